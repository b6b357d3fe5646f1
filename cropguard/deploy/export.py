"""Exporting a classifier, and keeping the file only if it answers as its checkpoint does."""

import json
import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from torch import nn

from cropguard import __version__
from cropguard.checkpoints import load_classifier
from cropguard.data.manifest import MANIFEST, Manifest
from cropguard.data.photo import PhotoError, Pixels, read_photo, resize
from cropguard.deploy.cutter import cutter_for, grabcut_for
from cropguard.deploy.formats import FORMATS, FormatName
from cropguard.deploy.runtimes import FORMAT, open_runtime
from cropguard.deploy.torch_runtimes import CheckpointRuntime
from cropguard.errors import CropGuardError, UsageError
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
    takes_cutouts: bool = False,
) -> Export:
    """Write a classifier as one file that takes photos of any size, and check it against its checkpoint.

    Args:
        format: onnx needs only onnxruntime to run, and torchscript only torch.
        model: A run's folder or a checkpoint. By default the newest classifier in ./runs.
        output: The file to write. By default in a new folder in ./runs.
        overwrite: Replace the output if it exists.
        takes_cutouts: For a classifier of GrabCut's cut-outs: you will segment the export's input yourself.
    """
    checkpoint = find_model(model)
    if output:
        refuse_existing(output, overwrite, keep=[checkpoint])
        return _write_checked(checkpoint, format, output, takes_cutouts)
    with open_run("export", None, {"model": checkpoint, "format": format}) as run:
        return _write_checked(
            checkpoint, format, run.folder / f"model{FORMATS[format].suffix}", takes_cutouts
        )


def _write_checked(checkpoint: Path, format: FormatName, path: Path, takes_cutouts: bool) -> Export:
    graph, spec = load_classifier(checkpoint)
    if takes_cutouts != bool(grabcut_for(spec)):
        raise UsageError(
            "--takes_cutouts is only for a classifier of GrabCut's cut-outs."
            if takes_cutouts
            else "This classifier learnt from GrabCut's cut-outs, and GrabCut cannot go into an export. Train on "
            "those of `segment --method net`, or add --takes_cutouts and segment the export's input yourself."
        )
    metadata = {
        "format": FORMAT,
        "cropguard": __version__,
        "classes": spec["classes"],
        "image_size": spec["image_size"],
        "takes_cutouts": spec["segmentation"]["part"] if takes_cutouts else None,
    }
    real = _validation_photos(checkpoint, 2 * spec["image_size"], takes_cutouts)
    photos = real + _odd_sized_patterns()
    log.info("Exporting to %s.", format)
    with atomic(path) as partial:
        try:
            FORMATS[format].write(
                nn.Sequential(cutter_for(spec), graph).eval(), json.dumps(metadata), partial
            )
        except RuntimeError as error:
            reason = str(error.__cause__ or error).strip().split("\n")[0]
            raise CropGuardError(f"{spec['backbone']} could not be exported to {format}: {reason}") from error
        expected = CheckpointRuntime(checkpoint, grabcut=False)(photos)
        difference = float(np.abs(open_runtime(partial)(photos) - expected).max())
        if not difference <= TOLERANCE:
            raise CropGuardError(
                f"The {format} file's probabilities differ from the checkpoint's by up to {difference:.2g}, "
                "so it was not kept. Try the other format."
            )
    return Export(path, len(real), difference)


def _validation_photos(checkpoint: Path, side: int, takes_cutouts: bool) -> list[Pixels]:
    if not (checkpoint.parent / MANIFEST).exists():
        return []
    manifest = Manifest.load(checkpoint.parent / MANIFEST)
    rows = manifest.select("val") or manifest.select("train")
    photos = []
    for row in rows[:: max(1, len(rows) // CHECKED_PHOTOS)][:CHECKED_PHOTOS]:
        with suppress(PhotoError):  # moved since training; the result says how many were used
            photos.append(read_photo(row.path if takes_cutouts else row.source or row.path, side))
    return photos


def _odd_sized_patterns() -> list[Pixels]:
    blotches = np.random.default_rng(0).integers(0, 256, (12, 12, 3), dtype=np.uint8)
    return [resize(blotches, width, height) for width, height in ((37, 23), (150, 701), (640, 480))]
