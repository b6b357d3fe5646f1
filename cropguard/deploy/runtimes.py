"""What every way of running a model shares."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cropguard.data.photo.reading import Pixels
from cropguard.errors import CropGuardError, check_format

METADATA = "cropguard.json"
FORMAT = 1
EXAMPLE_SHAPE = 2, 3, 300, 400  # to trace with: unequal sides and two photos, so no size looks constant


class Answers(NamedTuple):
    probabilities: NDArray[np.float32]  # [photos, classes]
    statuses: NDArray[np.int64]  # indices into STATUSES

    @classmethod
    def joined(cls, outputs: Iterable[Sequence[Any]]) -> "Answers":
        return cls(*(np.concatenate(part) for part in zip(*outputs, strict=True)))


class Runtime(Protocol):
    """Callable from several threads at once."""

    metadata: dict[str, Any]

    def __call__(self, photos: Sequence[Pixels]) -> Answers:
        """For RGB photos of any sizes."""


def parse_metadata(text: str | bytes, path: Path) -> dict[str, Any]:
    try:
        metadata: dict[str, Any] = json.loads(text)
    except ValueError as error:
        raise CropGuardError(f"{path} is damaged. Export it again.") from error
    check_format(metadata.get("format"), FORMAT, path)
    return metadata


def least_confidence(metadata: dict[str, Any]) -> float:
    """For `ok`. It is out of reach for a model that was never calibrated, whatever its graph says."""
    return float(metadata["unsure_below"]) if metadata["calibration_photos"] else 2.0


def as_batch(photo: Pixels) -> Pixels:
    return np.ascontiguousarray(photo.transpose(2, 0, 1)[None])
