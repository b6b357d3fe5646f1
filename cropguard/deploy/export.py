"""Exporting a classifier, and keeping the file only if it answers as its checkpoint does."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cropguard import __version__
from cropguard.checkpoints import load_classifier
from cropguard.data.manifest import MANIFEST, Manifest
from cropguard.data.photo import Pixels, read_photo, resize
from cropguard.deploy.formats import FORMATS, FormatName
from cropguard.deploy.runtimes import FORMAT, open_runtime
from cropguard.deploy.torch_runtimes import CheckpointRuntime
from cropguard.errors import CropGuardError
from cropguard.files import atomic, refuse_existing
from cropguard.models import find_model
from cropguard.runs import open_run

log = logging.getLogger(__name__)

TOLERANCE = 1e-3
CHECKED_PHOTOS = 32


@dataclass(frozen=True)
class Export:
    path: Path
    photos: int  # real photos that it was checked on
    largest_difference: float  # in any probability, from the checkpoint's


def export(
    format: FormatName = "onnx",
    model: Path | None = None,
    output: Path | None = None,
    overwrite: bool = False,
) -> Export:
    """Write a classifier as one file that takes photos of any size, and check it against its checkpoint.

    Args:
        format: onnx needs only onnxruntime to run, and torchscript only torch.
        model: A run's folder or a checkpoint. By default the newest classifier in ./runs.
        output: The file to write. By default in a new folder in ./runs.
        overwrite: Replace the output if it exists.
    """
    checkpoint = find_model(model)
    if output:
        refuse_existing(output, overwrite, keep=[checkpoint])
        return _write_checked(checkpoint, format, output)
    with open_run("export", None, {"model": checkpoint, "format": format}) as run:
        return _write_checked(checkpoint, format, run.folder / f"model{FORMATS[format].suffix}")


def _write_checked(checkpoint: Path, format: FormatName, path: Path) -> Export:
    graph, spec = load_classifier(checkpoint)
    metadata = {
        "format": FORMAT,
        "cropguard": __version__,
        "classes": spec["classes"],
        "image_size": spec["image_size"],
    }
    real = _validation_photos(checkpoint, 2 * spec["image_size"])
    photos = real + _odd_sized_patterns()
    log.info("Exporting to %s.", format)
    with atomic(path) as partial:
        try:
            FORMATS[format].write(graph, json.dumps(metadata), partial)
        except RuntimeError as error:
            reason = str(error.__cause__ or error).strip().split("\n")[0]
            raise CropGuardError(f"{spec['backbone']} could not be exported to {format}: {reason}") from error
        difference = float(
            np.abs(open_runtime(partial)(photos) - CheckpointRuntime(checkpoint)(photos)).max()
        )
        if not difference <= TOLERANCE:
            raise CropGuardError(
                f"The {format} file's probabilities differ from the checkpoint's by up to {difference:.2g}, "
                "so it was not kept. Try the other format."
            )
    return Export(path, len(real), difference)


def _validation_photos(checkpoint: Path, side: int) -> list[Pixels]:
    if not (checkpoint.parent / MANIFEST).exists():
        return []
    manifest = Manifest.load(checkpoint.parent / MANIFEST)
    paths = [row.path for row in manifest.select("val") or manifest.select("train") if row.path.is_file()]
    return [
        read_photo(path, side) for path in paths[:: max(1, len(paths) // CHECKED_PHOTOS)][:CHECKED_PHOTOS]
    ]


def _odd_sized_patterns() -> list[Pixels]:
    blotches = np.random.default_rng(0).integers(0, 256, (12, 12, 3), dtype=np.uint8)
    return [resize(blotches, width, height) for width, height in ((37, 23), (150, 701), (640, 480))]
