"""Reading a CSV or a workbook as people save it: any separator, title rows, blank rows, stray spaces."""

import csv
import io
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from cropguard.errors import UsageError
from cropguard.io.files import unescape_cell

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
WORKBOOKS = {".xlsx", ".xlsm"}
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
    sheet: str = ""

    def __str__(self) -> str:
        return f"{self.path}, sheet {self.sheet}" if self.sheet else str(self.path)


def column_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def _key(heading: str) -> str:
    """A column headed only # or % is kept too."""
    return column_key(heading) or trim(heading)


def trim(cell: str) -> str:
    return _PADDING.sub("", cell)


def read_sheets(path: Path) -> dict[str, str]:
    """Each sheet's text as a CSV. A text file is one sheet with no name."""
    if path.suffix.lower() not in WORKBOOKS:
        return {"": path.read_text(encoding="utf-8-sig", errors="surrogateescape")}
    content = path.read_bytes()
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other things that are not read
            return _workbook(content)
    except ImportError:
        raise
    except Exception as error:  # openpyxl lets through whatever its ZIP and XML readers raise
        raise OtherTableError(f"{path} is a damaged or locked workbook. {SAVE_AS}") from error


@lru_cache(maxsize=1)
def _workbook(content: bytes) -> dict[str, str]:
    from openpyxl import load_workbook

    texts = {}
    for sheet in load_workbook(io.BytesIO(content), data_only=True).worksheets:
        rows = [list(row) for row in sheet.iter_rows(values_only=True)]
        for merged in sheet.merged_cells.ranges:  # a plot's name, written once beside all its photos
            for row in rows[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(
            ["" if cell is None else str(cell).replace("\n", " ").removesuffix(" 00:00:00") for cell in row]
            for row in rows
        )
        texts[sheet.title] = text.getvalue()
    return texts


def read_table(
    path: Path,
    is_header: Callable[[set[str]], bool],
    wanted: str,
    *,
    raw_names: bool = False,
    sheet: str = "",
) -> Table:
    """The rows below the first line whose column keys pass `is_header`. `wanted` describes that line.

    `raw_names` lets through bytes that are not UTF-8, which file names may have.
    The default `sheet` is the first.
    """
    sheets = read_sheets(path)
    text = sheets[sheet] if sheet else next(iter(sheets.values()), "")
    not_text = f"{path} is not UTF-8 text. {SAVE_AS}" if NOT_TEXT.search(text) else None
    lines = io.StringIO(text)
    for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), start=1):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            headings = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
            if is_header(set(map(column_key, headings)) - {""}):
                keys = list(map(_key, headings))
                if not_text and ("\0" in text or not raw_names):
                    raise UsageError(not_text)
                if twice := [key for key, count in Counter(keys).items() if key and count > 1]:
                    raise UsageError(f"{path} has two columns called {twice[0]}. Rename or remove one.")
                columns = {
                    key: trim(unescape_cell(name)) for key, name in zip(keys, headings, strict=True) if key
                }
                return Table(path, columns, list(_rows(path, lines, separator, keys, number)), sheet)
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
            is_header_again = all(_key(cell) == key for cell, key in zip(cells, keys, strict=False))
            if any(map(trim, cells)) and not is_header_again:
                cells += [""] * (len(keys) - len(cells))
                yield line, {key: unescape_cell(cell) for key, cell in zip(keys, cells, strict=False) if key}
            line = header_line + reader.line_num + 1
    except csv.Error:
        raise UsageError(
            f"{path}, line {line}, opens a double quote that does not close at the cell's end."
        ) from None
