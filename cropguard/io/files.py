"""Writing files so that a kill or a full disk leaves the old file or the new one, never half of either."""

import codecs
import csv
import json
import re
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from cropguard.errors import CropGuardError, UsageError
from cropguard.wording import option

PARTIAL = ".partial-"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class FileInUseError(CropGuardError, PermissionError):
    """The old file stays, since it could not be replaced."""


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A hidden neighbour to write to, with the same extension. It becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL}{uuid.uuid4().hex}{path.suffix[:16]}")
    try:
        yield partial
        _replace(partial, path)
    except OSError as error:
        if error.errno and (error.filename is None or PARTIAL in str(error.filename)):
            error.filename = str(path)  # a full disk names no file, and the hidden one means nothing
        raise
    finally:
        with suppress(OSError):
            partial.unlink()


def _replace(partial: Path, path: Path) -> None:
    """Windows refuses while another program has the file open. A virus scanner soon lets go."""
    for pause in (0, 0.05, 0.2, 0.75):
        time.sleep(pause)
        with suppress(PermissionError):
            partial.replace(path)
            return
    raise FileInUseError(f"{path} is open in another program, or is read-only. Close it, and try again.")


def refuse_existing(path: Path, overwrite: bool, keep: Iterable[Path] = ()) -> None:
    """`keep` are the command's inputs, which no option lets it replace."""
    if path.exists() and any(kept.exists() and path.samefile(kept) for kept in keep):
        raise UsageError(f"{path} is this command's input. Choose another {option('output')}.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give {option('output')} the name of a file.")
    if path.exists() and not overwrite:
        raise UsageError(
            f"{path} already exists. Choose another {option('output')}, or add {option('overwrite')}."
        )


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="backslashreplace")


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False, default=str) + "\n")


def write_csv(
    path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]], errors: str = "surrogateescape"
) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe.

    By default a file name that is not UTF-8 keeps its bytes, so that the file can be found again.
    """
    with atomic(path) as partial:
        with partial.open("w", newline="", encoding="utf-8", errors=errors) as file:
            writer = csv.writer(file)
            writer.writerow(map(_escape_cell, columns))
            writer.writerows([_escape_cell(row.get(column)) for column in columns] for row in rows)
        # Excel needs the mark for all but ASCII. Elsewhere it would only trip plain UTF-8 readers.
        if not (content := partial.read_bytes()).isascii():
            partial.write_bytes(codecs.BOM_UTF8 + content)


def read_csv(path: Path) -> list[dict[str, str]]:
    """The rows that `write_csv` was given, as text."""
    with path.open(newline="", encoding="utf-8-sig", errors="surrogateescape") as file:
        rows = csv.DictReader(file, restval="")
        return [{column: unescape_cell(cell) for column, cell in row.items() if column} for row in rows]


def _escape_cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str | Path) and _FORMULA.match(str(value)) else value


def unescape_cell(cell: str) -> str:
    """The text that `write_csv` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
