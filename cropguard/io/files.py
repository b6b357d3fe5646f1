"""Writing files so that a kill or a full disk leaves the old file or the new one, never half of either."""

import csv
import hashlib
import json
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from cropguard.errors import UsageError

PARTIAL = ".partial-"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A hidden neighbour to write to, with the same extension. It becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL}{uuid.uuid4().hex}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def refuse_existing(path: Path, overwrite: bool, keep: Iterable[Path] = ()) -> None:
    """`keep` are the command's inputs, which no option lets it replace."""
    if path.exists() and any(path.samefile(kept) for kept in keep):
        raise UsageError(f"{path} is this command's input. Choose another --output.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give --output the name of a file.")
    if path.exists() and not overwrite:
        raise UsageError(f"{path} already exists. Choose another --output, or add --overwrite.")


def fingerprint(files: Iterable[Path], facts: object) -> str:
    """Changes when a file or a fact does, so that a resumed run never mixes old and new."""
    digest = hashlib.sha256(ascii(facts).encode())
    for file in files:
        with suppress(OSError):
            stat = file.stat()
            digest.update(ascii((file, stat.st_size, stat.st_mtime_ns)).encode())
    return digest.hexdigest()[:16]


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="backslashreplace")


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False, default=str) + "\n")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """UTF-8 CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with (
        atomic(path) as partial,
        partial.open("w", newline="", encoding="utf-8", errors="surrogateescape") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([_escape_cell(row.get(column)) for column in columns] for row in rows)


def _escape_cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str | Path) and _FORMULA.match(str(value)) else value


def unescape_cell(cell: str) -> str:
    """The text that `write_csv` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
