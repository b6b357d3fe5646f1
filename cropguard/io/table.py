"""Reading a CSV as spreadsheets save it: any separator, title rows, blank rows, stray spaces."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cropguard.errors import UsageError
from cropguard.io.files import unescape_cell

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
SAVE_AS = 'Save it as "CSV UTF-8".'
NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_PADDING = re.compile(r"^[\s\ufeff\u200b]+|[\s\ufeff\u200b]+$")


class OtherTableError(UsageError):
    """The file is not a table of the kind that was asked for."""


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, str]  # `column_key` to the heading as it is written
    rows: list[tuple[int, dict[str, str]]]  # line number, and cells by `column_key`


def column_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def trim(cell: str) -> str:
    return _PADDING.sub("", cell)


def read_table(
    path: Path, is_header: Callable[[set[str]], bool], wanted: str, *, raw_names: bool = False
) -> Table:
    """The rows below the first line whose column keys pass `is_header`. `wanted` describes that line.

    `raw_names` lets through bytes that are not UTF-8, which file names may have.
    """
    text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    not_text = f"{path} is not UTF-8 text. {SAVE_AS}" if NOT_TEXT.search(text) else None
    lines = io.StringIO(text)
    for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), start=1):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            headings = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
            keys = [column_key(heading) for heading in headings]
            if is_header(set(keys) - {""}):
                if not_text and ("\0" in text or not raw_names):
                    raise UsageError(not_text)
                if twice := [key for key, count in Counter(keys).items() if key and count > 1]:
                    raise UsageError(f"{path} has two columns called {twice[0]}. Rename or remove one.")
                columns = {
                    key: trim(unescape_cell(name)) for key, name in zip(keys, headings, strict=True) if key
                }
                return Table(path, columns, list(_rows(path, lines, separator, keys, number)))
    raise OtherTableError(not_text or f"{path} has no header row with {wanted}.")


def _rows(
    path: Path, lines: io.StringIO, separator: str, keys: list[str], header_line: int
) -> Iterator[tuple[int, dict[str, str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            if any(map(trim, cells[len(keys) :])):
                raise UsageError(
                    f"{path}, line {line}, has more cells than the header. "
                    f"Put double quotes around a value that contains {separator!r}."
                )
            is_header_again = all(column_key(cell) == key for cell, key in zip(cells, keys, strict=False))
            if any(map(trim, cells)) and not is_header_again:
                cells += [""] * (len(keys) - len(cells))
                yield line, {key: unescape_cell(cell) for key, cell in zip(keys, cells, strict=False) if key}
            line = header_line + reader.line_num + 1
    except csv.Error:
        raise UsageError(
            f"{path}, line {line}, opens a double quote that does not close at the cell's end."
        ) from None
