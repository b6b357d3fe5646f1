"""What `predict` and `export` may write to, even when told to overwrite."""

from collections.abc import Iterable
from pathlib import Path

from cropguard.data.manifest import MANIFEST, Manifest
from cropguard.data.photo.listing import is_photo
from cropguard.errors import UsageError
from cropguard.io.files import refuse_existing
from cropguard.runs.folder import read_record
from cropguard.weights import READY


def check_output(path: Path, overwrite: bool, inputs: Iterable[Path | str | None], mark: bytes) -> None:
    """`mark` is in every file of this kind. It tells an earlier output from the files of a run around it."""
    if is_photo(path):
        raise UsageError(f"{path} is a photo, or is named like one. Choose another name for the output.")
    given = list(map(Path, filter(None, inputs)))
    if path.is_file() and mark not in path.read_bytes():
        if any(map(read_record, (*path.absolute().parents, *path.resolve().parents))):
            raise UsageError(f"{path} belongs to a run. Choose another name for the output.")
        if any(map(path.resolve().is_relative_to, _data_of(given))):
            raise UsageError(f"{path} belongs to the model's data. Choose another name for the output.")
    refuse_existing(path, overwrite, keep=[*given, *READY.parent.iterdir()])


def _data_of(inputs: list[Path]) -> set[Path]:
    """The folders and tables that listed a checkpoint's photos."""
    splits = (file.with_name(MANIFEST) for file in inputs if file.suffix == ".ckpt")
    return {row.root for split in splits if split.exists() for row in Manifest.load(split) if row.root}
