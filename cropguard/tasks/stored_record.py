"""The training record of a stored model, and what stands in for it in format 1."""

import hashlib
import json
import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import fields, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from cropguard.data.manifest import INPUT, MANIFEST, Manifest, Row
from cropguard.data.source import Inventory, Source
from cropguard.data.training_record import TrainingRecord
from cropguard.errors import UsageError
from cropguard.runs.checkpoints import KEY, RECORD_STATE, read_checkpoint
from cropguard.runs.folder import read_record
from cropguard.runs.model_lookup import find_model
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
        record = _from_format_1(path, checkpoint[KEY]["spec"], at_hand)
    if not record.photos:
        log.warning(
            "%s does not say which photos it learnt from, so they cannot be kept out of a score.", path
        )
    return record


def inventory_of_format_1(run: Path) -> Inventory | None:
    """Its manifest does not say what listed the photos, but its settings do."""
    record = read_record(run)
    if record.get("format") == 1 and (data := record["settings"].get("data")):
        inventory = Inventory(Source(**{it.name: data[it.name] for it in fields(Source) if it.name in data}))
        with suppress(UsageError):
            return inventory if inventory.entries else None
    return None


def _from_format_1(path: Path, spec: Mapping[str, Any], at_hand: Iterable[Row]) -> TrainingRecord:
    """It knew photos by their paths, in files beside the checkpoint."""
    stored, extras = path.with_name(INPUT if "seen" in spec else MANIFEST), path.with_name("also-learnt.json")
    if not stored.exists():
        seen = set(spec.get("seen", ()))
        return TrainingRecord.of(
            replace(row, split="train") for row in at_hand if seen and _mark(row) in seen
        )
    rows = list(Manifest.load(stored))
    if gone := sum(not row.original.is_file() for row in rows if row.origin == "real"):
        log.warning("%s of %s have moved, so are known by name alone.", counted(gone, "photo"), stored)
    inherited = record_of(READY).learnt() if _built_on_ready(path.parent) else TrainingRecord()
    doubtful = {*inherited.met(rows), *_replaced(rows, stored)}
    rows = [replace(row, split="train") if row in doubtful else row for row in rows]
    rows += [
        Row(Path(it), "", "", "train") for it in (json.loads(extras.read_bytes()) if extras.exists() else ())
    ]
    return inherited + TrainingRecord.of(rows)


def _built_on_ready(run: Path, depth: int = 10) -> bool:
    model = read_record(run).get("settings", {}).get("model") or {}
    for name in filter(None, (model.get("start"), model.get("teacher")) if isinstance(model, dict) else ()):
        with suppress(UsageError):
            if (found := find_model(name)) == READY or (depth and _built_on_ready(found.parent, depth - 1)):
                return True
    return False


def _replaced(rows: list[Row], manifest: Path) -> list[Row]:
    """Files that were written or renamed since the run. Any of them may now be a training photo."""
    record, inventory = read_record(manifest.parent), inventory_of_format_1(manifest.parent)
    if not inventory or inventory.fingerprint().in_format_1() == record["settings"].get("photos"):
        return []
    written = manifest.stat().st_ctime
    if record["finished"] and written > datetime.fromisoformat(record["finished"]).timestamp():
        log.warning(
            "%s was copied, and knows its photos only by name. If they were renumbered, train again.",
            manifest.parent,
        )
        return []
    replaced = [row for row in rows if row.original.is_file() and row.original.stat().st_ctime > written]
    if replaced:
        log.warning(
            "%s of %s were replaced since, and it knows them only by name, so they count as learnt. "
            "Train again to score them.",
            *(counted(len(replaced), "photo"), manifest.parent),
        )
    return replaced


def _mark(row: Row) -> str:
    return hashlib.sha256(ascii((row.label, row.path.name, row.path.stat().st_size)).encode()).hexdigest()[
        :16
    ]
