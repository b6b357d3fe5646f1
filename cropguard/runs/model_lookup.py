"""Which file a command's `--model` means."""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from cropguard.errors import CropGuardError, UsageError
from cropguard.runs.folder import RUNS, read_record
from cropguard.weights import READY
from cropguard.wording import option

log = logging.getLogger(__name__)

BEST = "best.ckpt"
LAST = "last.ckpt"
SUMMARY = "summary.json"  # of a whole chain; it names the classifier that was kept


def find_model(model: Path | None = None, *, or_ready: bool = False) -> Path:
    """A file as it is, a run's best checkpoint, or that of the newest classifier finished under ./runs.

    The word `ready` means the packaged model, which `or_ready` also takes where there is no run.
    """
    if model is None and (model := _newest_run()):
        log.info("Using the newest classifier, %s.", model)
    if model is None and not or_ready:
        raise UsageError(
            f"There is no finished classifier under ./{RUNS}. Train one with `cropguard fit`, or give "
            f"{option('model')} a run, a checkpoint, or the word ready."
        )
    if model is None:
        log.info("There is no classifier under ./%s, so the packaged ready model is used.", RUNS)
        return READY
    model = Path(model)
    if model == Path(READY.stem) and not model.exists():
        return READY
    if model.is_file():
        return model
    if (model / SUMMARY).is_file() and not (model / BEST).is_file():
        model /= read_summary(model)["classifier"]
    for found in (model / BEST, *sorted(model.glob("model.*"))):
        if found.is_file():
            return found
    raise UsageError(f"There is no model at {model}. Give a run's folder, a checkpoint or an export.")


def read_summary(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, RecursionError):
        match summary := json.loads((folder / SUMMARY).read_bytes()):
            case {"classifier": str(), "synthetic": str(), "tested": bool(), "exports": list()}:
                return dict(summary)
    raise CropGuardError(
        f"{folder / SUMMARY} is damaged or missing. Give {option('model')} the run's fit folder, or start a "
        "new run."
    )


def _newest_run() -> Path | None:
    records = ((read_record(folder), folder) for folder in RUNS.glob("*"))
    finished = [
        (record["finished"], folder)
        for record, folder in records
        if record.get("kind") in ("classifier", "run") and record["finished"]
    ]
    return max(finished)[1] if finished else None
