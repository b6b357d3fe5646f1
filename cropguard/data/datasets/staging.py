"""Filling a new data folder so that a failure or a kill leaves no half of a dataset in sight."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from cropguard.data.photo.listing import is_junk
from cropguard.errors import CropGuardError, UsageError

WORK = ".unfinished"


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A hidden folder whose contents move into `folder` if the block succeeds.

    Files put beside it outlive a failure, so that the next try can carry on from them.
    """
    work, is_new = folder / WORK, not folder.exists()
    stage, ready, lock = work / "stage", work / "ready", work / "lock"
    if not is_new and not ready.exists():
        _refuse_used(folder)
    work.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock).acquire(blocking=False)
    except Timeout:
        raise CropGuardError(
            f"Another command is filling {folder}. Wait, or choose another folder."
        ) from None
    finished = False
    try:
        with held:
            if ready.exists():  # killed while moving in: take back what was moved, and start again
                for name in ready.read_text(encoding="utf-8").split("\0"):
                    if not (stage / name).exists() and (folder / name).exists():
                        (folder / name).rename(stage / name)
                ready.unlink()
            _refuse_used(folder)
            shutil.rmtree(stage, ignore_errors=True)
            stage.mkdir()
            yield stage
            names = sorted(path.name for path in stage.iterdir())
            ready.write_text("\0".join(names), encoding="utf-8")
            for name in names:
                (stage / name).rename(folder / name)
            finished = True
    finally:
        if not ready.exists():
            shutil.rmtree(stage, ignore_errors=True)
        if finished or set(work.iterdir()) <= {lock}:
            shutil.rmtree(work)
            if is_new and not any(folder.iterdir()):
                folder.rmdir()


def _refuse_used(folder: Path) -> None:
    if not folder.is_dir() or not all(is_junk(path.name) for path in folder.iterdir()):
        raise UsageError(f"{folder} already exists and is not an empty folder. Name a new one.")
