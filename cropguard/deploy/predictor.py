"""Diagnosing photos with a finished model."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from cropguard.data.find import find_photos
from cropguard.data.photo import PhotoError, Pixels, read_photo
from cropguard.deploy.runtimes import open_runtime
from cropguard.errors import UsageError
from cropguard.models import find_model
from cropguard.progress import parallel_map, usable_cores
from cropguard.segment.methods import load_segmenter
from cropguard.segment.severity import area_matters, measure

Photo = str | os.PathLike[str] | Pixels
BATCH = 8
TOP = 5


@dataclass(frozen=True)
class Diagnosis:
    path: str | None
    status: Literal["ok", "error"]
    label: str | None = None
    confidence: float | None = None
    top: dict[str, float] | None = None  # the likeliest classes, best first
    severity: float | None = None  # percent of the leaf's area
    error: str | None = None

    def as_dict(self) -> dict[str, Any]:
        known = {key: value for key, value in asdict(self).items() if value is not None}
        return {"path": None, "status": None, "label": None, "confidence": None, "top": {}} | known


class Predictor:
    """`model` is a run's folder, a checkpoint or an export; by default the newest classifier in ./runs."""

    def __init__(self, model: str | os.PathLike[str] | None = None, *, severity: bool = True) -> None:
        self._runtime = open_runtime(find_model(None if model is None else Path(model)))
        self.classes: list[str] = self._runtime.metadata["classes"]
        # Decoding smaller than this would show in what the network sees.
        self._decoded_side = 2 * self._runtime.metadata["image_size"]
        self._segmenter = (
            load_segmenter() if severity and not self._runtime.metadata.get("takes_cutouts") else None
        )

    def diagnose(self, photo: Photo) -> Diagnosis:
        """One file, or one uint8 RGB array [H, W, 3]."""
        return self._diagnose_batch([photo])[0]

    def diagnose_all(self, photos: Photo | Iterable[Photo]) -> Iterator[Diagnosis]:
        """Files, folders and arrays, in order. A bad file gets the status `error`, and stops nothing."""
        given = [photos] if isinstance(photos, str | os.PathLike) else photos
        each = list(chain.from_iterable(map(_expand, given)))
        size = min(BATCH, -(-len(each) // usable_cores())) or 1
        batches = [each[start : start + size] for start in range(0, len(each), size)]
        return chain.from_iterable(parallel_map(self._diagnose_batch, batches, "Diagnosing"))

    def _diagnose_batch(self, photos: Sequence[Photo]) -> list[Diagnosis]:
        paths = [None if isinstance(photo, np.ndarray) else os.fspath(photo) for photo in photos]
        diagnoses: dict[int, Diagnosis] = {}
        readable: dict[int, Pixels] = {}
        for index, photo in enumerate(photos):
            try:
                readable[index] = self._pixels(photo)
            except PhotoError as error:
                diagnoses[index] = Diagnosis(paths[index], "error", error=str(error))
        if readable:
            for index, probabilities in zip(readable, self._runtime(list(readable.values())), strict=True):
                diagnoses[index] = self._answer(paths[index], readable[index], probabilities)
        return [diagnoses[index] for index in range(len(photos))]

    def _pixels(self, photo: Photo) -> Pixels:
        if not isinstance(photo, np.ndarray):
            path = Path(photo)
            if path.is_dir():
                raise PhotoError(f"{path} is a folder with no photos in it.")
            return read_photo(path, self._decoded_side)
        if photo.dtype != np.uint8 or photo.ndim != 3 or photo.shape[2] != 3 or not photo.size:
            raise UsageError(
                f"An array must be uint8 RGB of shape [H, W, 3], not {photo.dtype} {photo.shape}."
            )
        return photo

    def _answer(self, path: str | None, pixels: Pixels, probabilities: NDArray[np.float32]) -> Diagnosis:
        ranked = np.argsort(-probabilities, kind="stable")[:TOP]
        top = {self.classes[index]: round(float(probabilities[index]), 6) for index in ranked}
        label = self.classes[ranked[0]]
        return Diagnosis(path, "ok", label, top[label], top, self._severity(pixels, label))

    def _severity(self, pixels: Pixels, label: str) -> float | None:
        if not self._segmenter or not area_matters(label):
            return None
        severity = measure(self._segmenter(pixels)).severity
        return None if severity is None else round(severity, 2)


def _expand(photo: Photo) -> Sequence[Photo]:
    if isinstance(photo, np.ndarray) or not Path(photo).is_dir():
        return [photo]
    return find_photos(Path(photo)) or [photo]
