"""What `predict` and `export` may write to, even when told to overwrite."""

from collections.abc import Iterable
from pathlib import Path

from cropguard.data.photo.listing import is_photo
from cropguard.errors import UsageError
from cropguard.io.files import refuse_existing
from cropguard.runs.folder import read_record
from cropguard.weights import READY


def check_output(path: Path, overwrite: bool, inputs: Iterable[Path | str | None], mark: bytes) -> None:
    """`mark` is in every file of this kind. It tells an earlier output from the files of a run around it."""
    if is_photo(path):
        raise UsageError(f"{path} is a photo, or is named like one. Choose another name for the output.")
    is_in_run = path.is_file() and any(map(read_record, (*path.absolute().parents, *path.resolve().parents)))
    if is_in_run and mark and mark not in path.read_bytes():
        raise UsageError(f"{path} belongs to a run. Choose another name for the output.")
    refuse_existing(path, overwrite, keep=[*map(Path, filter(None, inputs)), *READY.parent.iterdir()])
