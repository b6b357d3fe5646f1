"""Running a checkpoint or an export. Each runtime imports its own library only: ONNX needs no torch."""

import json
import pkgutil
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from cropguard.data.photo import Pixels
from cropguard.errors import CropGuardError, check_format

METADATA = "cropguard.json"
FORMAT = 1


class Runtime(Protocol):
    """Callable from several threads at once."""

    metadata: dict[str, Any]

    def __call__(self, photos: Sequence[Pixels]) -> NDArray[np.float32]:
        """Probabilities [photos, classes] for RGB photos of any sizes."""


def open_runtime(path: Path) -> Runtime:
    """By what the file is, whatever its name."""
    name = "cropguard.deploy.runtimes.OnnxRuntime"
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            is_script = any(member.endswith(f"/extra/{METADATA}") for member in archive.namelist())
        name = f"cropguard.deploy.torch_runtimes.{'TorchScript' if is_script else 'Checkpoint'}Runtime"
    runtime: Runtime = pkgutil.resolve_name(name)(path)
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

    def __call__(self, photos: Sequence[Pixels]) -> NDArray[np.float32]:
        return np.concatenate([self.session.run(None, {"photos": as_batch(photo)})[0] for photo in photos])
