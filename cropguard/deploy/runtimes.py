"""Running a checkpoint or an export. Each runtime imports its own library only: ONNX needs no torch."""

import json
import pkgutil
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cropguard.data.photo import Pixels
from cropguard.errors import CropGuardError, check_format

METADATA = "cropguard.json"
FORMAT = 1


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


def open_runtime(path: Path) -> Runtime:
    """By what the file is, whatever its name."""
    if not zipfile.is_zipfile(path):
        return OnnxRuntime(path)
    with zipfile.ZipFile(path) as archive:
        names = {member.partition("/")[2] for member in archive.namelist()}
    kind = (
        "Pt2"
        if "archive_format" in names
        else "TorchScript"
        if f"extra/{METADATA}" in names
        else "Checkpoint"
    )
    runtime: Runtime = pkgutil.resolve_name(f"cropguard.deploy.torch_runtimes.{kind}Runtime")(path)
    return runtime


def parse_metadata(text: str | bytes, path: Path) -> dict[str, Any]:
    metadata: dict[str, Any] = json.loads(text)
    check_format(metadata.get("format"), FORMAT, path)
    return metadata


def as_batch(photo: Pixels) -> Pixels:
    return np.ascontiguousarray(photo.transpose(2, 0, 1)[None])


class OnnxRuntime:
    def __init__(self, path: Path) -> None:
        from cropguard.onnx_session import open_session

        try:
            self.session = open_session(path)
            metadata = self.session.get_modelmeta().custom_metadata_map[METADATA]
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise CropGuardError(f"{path} is damaged, or is not a CropGuard checkpoint or export.") from error
        self.metadata = parse_metadata(metadata, path)

    def __call__(self, photos: Sequence[Pixels]) -> Answers:
        return Answers.joined(self.session.run(None, {"photos": as_batch(photo)}) for photo in photos)
