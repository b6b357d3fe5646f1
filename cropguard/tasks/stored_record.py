"""The training record of a stored model."""

import hashlib
import json
import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cropguard.data.manifest import INPUT, MANIFEST, Manifest, Row
from cropguard.data.training_record import TrainingRecord
from cropguard.runs.checkpoints import KEY, RECORD_STATE, read_checkpoint
from cropguard.weights import READY, READY_RECORD
from cropguard.wording import counted

log = logging.getLogger(__name__)


def record_of(path: Path, kind: str = "classifier", at_hand: Iterable[Row] = ()) -> TrainingRecord:
    """`at_hand` are rows that a lone GAN of format 1 may know by their names and sizes."""
    if path == READY:
        return TrainingRecord.from_bytes(READY_RECORD.read_bytes())
    checkpoint = read_checkpoint(path, kind)
    if RECORD_STATE in checkpoint["state_dict"]:
        record = TrainingRecord.from_bytes(checkpoint["state_dict"][RECORD_STATE].numpy().tobytes())
    else:
        record = TrainingRecord.of(_rows_of_format_1(path, checkpoint[KEY]["spec"], at_hand))
    if not record.photos:
        log.warning(
            "%s does not say which photos it learnt from, so they cannot be kept out of a score.", path
        )
    return record


def _rows_of_format_1(path: Path, spec: Mapping[str, Any], at_hand: Iterable[Row]) -> list[Row]:
    """It left the record in files beside the checkpoint."""
    stored, extras = path.with_name(INPUT if "seen" in spec else MANIFEST), path.with_name("also-learnt.json")
    rows = list(Manifest.load(stored)) if stored.exists() else []
    rows += [
        Row(Path(it), "", "", "train") for it in (json.loads(extras.read_bytes()) if extras.exists() else ())
    ]
    if gone := sum(not row.original.is_file() for row in rows if row.origin == "real"):
        log.warning("%s of %s have moved, so are known by name alone.", counted(gone, "photo"), stored)
    seen = set(spec.get("seen", ()))
    return rows or [replace(row, split="train") for row in at_hand if seen and _mark(row) in seen]


def _mark(row: Row) -> str:
    return hashlib.sha256(ascii((row.label, row.path.name, row.path.stat().st_size)).encode()).hexdigest()[
        :16
    ]
