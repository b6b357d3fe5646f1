"""A command's output folder: claimed by one run at a time, resumable, and marked when finished."""

import json
import logging
import os
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from cropguard.errors import CropGuardError, UsageError, check_format
from cropguard.io.files import PARTIAL, write_json

log = logging.getLogger(__name__)

RUNS = Path("runs")
RECORD = "run.json"
FORMAT = 1
_LOCK = ".lock"
_BOOKKEEPING = {RECORD, _LOCK, "config.yaml", "settings.json", "also-learnt.json", "manifest.csv"}
# Lightning starts its other processes with the same command line; this tells them the folder.
_FOLDER_VARIABLE = "CROPGUARD_RUN_FOLDER"


def is_main_process() -> bool:
    return all(
        os.environ.get(name, "0") == "0" for name in ("RANK", "LOCAL_RANK", "NODE_RANK", "SLURM_PROCID")
    )


@dataclass(frozen=True)
class Run:
    folder: Path
    finished: bool  # already, when it was opened: there is nothing left to do

    def write_once(self, name: str, write: Callable[[Path], object]) -> Path:
        """The main process writes the file, atomically, unless it is there. The others wait for it."""
        path = self.folder / name
        if is_main_process() and not path.exists():
            write(path)
        _wait_until(path.exists)
        return path


@contextmanager
def open_run(
    kind: str, output: Path | None, settings: Mapping[str, Any], resume: bool = False
) -> Iterator[Run]:
    """Claim `output`, or a new folder under ./runs, and mark it finished if the block succeeds.

    `resume` carries on in `output`, or in the newest folder with this kind and these settings; with nothing
    to carry on, it starts. A failure before any real work was saved leaves no folder behind.
    """
    output = Path(output) if output else None
    identity = {"kind": kind, "settings": json.loads(json.dumps(settings, default=str))}
    if not is_main_process():
        shared = output or _main_process_folder()
        yield Run(shared, _is_finished(shared))
        _wait_until(lambda: _is_finished(shared))
        return

    from filelock import FileLock, Timeout  # slow to import, and `predict` needs no lock

    folder = output or (_newest_like(identity) if resume else None)
    is_new = folder is None or not folder.exists()
    folder = folder or _new_folder(kind)
    _check_claim(folder, identity, resume)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise CropGuardError(
            f"Another run is writing to {folder}. Wait, or choose another --output."
        ) from None
    with lock:
        _check_claim(folder, identity, resume)  # a rival may have come and gone since the first look
        if output is None:
            os.environ[_FOLDER_VARIABLE] = str(folder.resolve())
        if _is_finished(folder):
            log.info("%s is already finished.", folder)
            yield Run(folder, finished=True)
            return
        for leftover in list(folder.rglob(f"{PARTIAL}*")):
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink(missing_ok=True)
        try:
            write_json(folder / RECORD, {"format": FORMAT, **identity, "finished": None})
            yield Run(folder, finished=False)
        except BaseException:
            _remove_if_unused(folder, is_new)
            raise
        write_json(folder / RECORD, {"format": FORMAT, **identity, "finished": datetime.now(UTC).isoformat()})


def read_record(folder: Path) -> dict[str, Any]:
    """A folder's kind, settings and finishing time; empty if it is no run."""
    try:
        record = json.loads((folder / RECORD).read_text(encoding="utf-8"))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return {}
    if not isinstance(record, dict) or "kind" not in record:
        return {}
    check_format(record.get("format"), FORMAT, folder)
    return record


def _is_finished(folder: Path) -> bool:
    return bool(read_record(folder).get("finished"))


def _matches(folder: Path, identity: Mapping[str, Any]) -> bool:
    return identity.items() <= read_record(folder).items()


def _check_claim(folder: Path, identity: Mapping[str, Any], resume: bool) -> None:
    if folder.is_file():
        raise UsageError(f"{folder} is a file. Give --output a new folder.")
    if not any(path.name != _LOCK and not path.name.startswith(PARTIAL) for path in folder.glob("*")):
        return
    if not resume:
        remedy = ", or add --resume to carry on there" if _matches(folder, identity) else ""
        raise UsageError(f"{folder} is not empty. Choose another --output{remedy}.")
    if not _matches(folder, identity):
        raise UsageError(
            f"{folder} was not started by this command with these settings (see its {RECORD}). "
            "Repeat the original command, or choose another --output."
        )


def _newest_like(identity: Mapping[str, Any]) -> Path | None:
    folders = [folder for folder in RUNS.glob("*") if _matches(folder, identity)]
    return max(folders, key=lambda folder: (folder / RECORD).stat().st_mtime_ns, default=None)


def _new_folder(kind: str) -> Path:
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{kind}"
    attempts = count(1)
    while True:
        attempt = next(attempts)
        folder = RUNS / (stem if attempt == 1 else f"{stem}-{attempt}")
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            return folder


def _remove_if_unused(folder: Path, is_new: bool) -> None:
    if any(path.name not in _BOOKKEEPING for path in folder.rglob("*") if path.is_file()):
        return
    shutil.rmtree(folder, ignore_errors=True)
    if not is_new:
        folder.mkdir(exist_ok=True)
    elif folder.parent == RUNS:
        with suppress(OSError):
            RUNS.rmdir()


def _main_process_folder() -> Path:
    if _FOLDER_VARIABLE not in os.environ:
        raise UsageError("Under torchrun or SLURM, give --output: a folder that every process can reach.")
    return Path(os.environ[_FOLDER_VARIABLE])


def _wait_until(condition: Callable[[], bool]) -> None:
    parent = os.getppid()
    while not condition():
        if os.getppid() != parent:
            raise CropGuardError("The main process ended before this step was done.")
        time.sleep(0.1)
