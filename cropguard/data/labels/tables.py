"""Labels from a CSV: a path and a label (or one-hot columns), with an optional group and split."""

import logging
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from cropguard.data.labels.class_names import crop_of, name_key
from cropguard.data.labels.entry import Entry, split_named
from cropguard.data.labels.path_matching import Locator
from cropguard.data.manifest import Split
from cropguard.errors import UsageError
from cropguard.io.table import OtherTableError, Table, column_key, read_table, trim
from cropguard.wording import counted, some

log = logging.getLogger(__name__)

# In each list the first column that is present counts. Groups go from coarse to fine.
PATHS = "path filepath imagepath imgpath photopath filename imagefile imagename file image photo img imageid"
PATHS += " photoid imgid fname 路径 文件名 图片 id name"
LABELS = "label labels class classname classlabel disease diagnosis category target 标签 类别 病害 classid"
GROUPS = "group groupid plot plotid plant plantid leafid leaf"
SPLITS = "split set subset partition"
_NOT_CLASSES = f"{PATHS} {GROUPS} {SPLITS} site date fold index".split()
_YES, _NO = {"1", "true", "yes"}, {"0", "false", "no", ""}
_NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "-", "?"}
_WANTED = "a `path` column and a `label` column (or one column of 0 and 1 for each class)"

Cells = dict[str, str]


def read_labels(path: Path) -> Table:
    """The table, if it gives labels to photos that are there."""
    table = _with_label_columns(path)
    locator, key = Locator(path.parent), _first(PATHS, table.columns) or ""
    names = [name for _, cells in table.rows if (name := trim(cells[key]))]
    if names and not any(map(locator.candidates, names)):
        raise OtherTableError(
            f"None of the photos that {path} lists is there, such as {names[0]}. "
            "Write their paths from the CSV's own folder."
        )
    return table


def _with_label_columns(path: Path) -> Table:
    try:
        return read_table(path, lambda keys: bool(_first(PATHS, keys) and _first(LABELS, keys)), _WANTED)
    except OtherTableError:
        table = read_table(path, lambda keys: bool(_first(PATHS, keys)) and len(keys) > 2, _WANTED)
    classes = _one_hot_columns(table)
    marked = sum(any(_flag(cells[key]) in _YES for key in classes) for _, cells in table.rows)
    if len(classes) < 2 or 2 * marked <= len(table.rows):
        raise OtherTableError(f"{path} has no header row with {_WANTED}.")
    return table


def csv_entries(table: Table, given: Split | None, group_by: str | None, hold_out: str | None) -> list[Entry]:
    """`given` is the split of rows that name none. `hold_out`, as `site=North,East`, picks the test rows."""
    path_key, split_key = _first(PATHS, table.columns) or "", _first(SPLITS, table.columns) or ""
    unit_keys = list(
        dict.fromkeys([*([_column(table, group_by)] if group_by else []), *_unit_columns(table)])
    )
    group_key = unit_keys[0] if unit_keys else ""
    label_of, is_held = _label_reader(table), _hold_out_test(table, hold_out)
    locator = Locator(table.path.parent)
    seen: dict[Path, tuple[int, Entry]] = {}
    incomplete = []
    for line, cells in table.rows:
        where, name = f"{table.path}, line {line}", trim(cells[path_key])
        label = label_of(cells, f"{where}: {name}")
        if not name or not label:
            incomplete.append(line)
            continue
        split = _split(_flag(cells.get(split_key, "")), where) or given
        if hold_out:
            split = "test" if is_held(cells) else None if split == "test" else split
        found = _narrow(locator.candidates(name), label, split)
        if len(found) > 1:
            raise UsageError(f"{where}: {name} could be {found[0]} or {found[1]}. Write its whole path.")
        group = _flag(cells.get(group_key, ""))
        units = tuple(
            f"{key.removesuffix('id')}={value}" for key in unit_keys if (value := _flag(cells[key]))
        )
        entry = Entry(found[0] if found else locator.direct(name), label, split, group or None, units)
        first_line, first = seen.setdefault(entry.path, (line, entry))
        if name_key(first.label) != name_key(label):
            raise UsageError(
                f"{table.path}, lines {first_line} and {line}: {name} has two labels, "
                f"{first.label} and {label}. Keep one."
            )
        if (first.split, first.group) != (entry.split, entry.group):
            raise UsageError(
                f"{table.path}, lines {first_line} and {line}: {name} has two splits or groups. Keep one."
            )
    if not seen:
        raise UsageError(f"{table.path} has no row with both a path and a label.")
    if incomplete:
        rows = counted(len(incomplete), "row")
        log.warning("Left out %s of %s with no path or no label: line %s", rows, table.path, some(incomplete))
    if group_key:
        log.info("Column %s of %s gives the groups.", table.columns[group_key], table.path.name)
    return [entry for _, entry in seen.values()]


def _first(names: str, keys: Iterable[str]) -> str | None:
    return next((name for name in names.split() if name in keys), None)


def _column(table: Table, name: str) -> str:
    if column_key(name) not in table.columns:
        raise UsageError(f"{table.path} has no column {name}. It has: {some(table.columns.values())}.")
    return column_key(name)


def _unit_columns(table: Table) -> Iterator[str]:
    """Coarsest first. A `plant` column that says Tomato or Potato names the crop, and is no group."""
    for key in GROUPS.split():
        values = {_flag(cell) for cell in {cells.get(key, "") for _, cells in table.rows}} - {""}
        if 2 * sum(bool(crop_of(value)) and not re.search(r"\d", value) for value in values) < len(values):
            yield key


def _value(cell: str) -> str:
    """The cell's text, or nothing for a spreadsheet's ways to say nothing."""
    text = " ".join(unicodedata.normalize("NFC", trim(cell)).split())
    return "" if text.casefold() in _NO_VALUE else text


def _flag(cell: str) -> str:
    """The value in one spelling, for comparing. pandas writes 3 as `3.0`."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", unicodedata.normalize("NFKC", _value(cell)).casefold())


def _split(value: str, where: str) -> Split | None:
    if value and not split_named(value):
        raise UsageError(f"{where}: the split is {value!r}. Write train, val or test, or leave it empty.")
    return split_named(value)


def _narrow(paths: list[Path], label: str, split: Split | None) -> list[Path]:
    """Among files of one name, those in a folder named for the row's split, then for its label."""
    if len(paths) > 1 and split:
        paths = [path for path in paths if split in map(split_named, path.parts[-3:-1])] or paths
    if len(paths) > 1:
        paths = [path for path in paths if path.parent.name == label] or paths
    return paths


def _one_hot_columns(table: Table) -> list[str]:
    """Columns that are mostly 0 and 1, so that one mistyped cell is reported and does not hide a class."""
    classes = []
    for key in table.columns:
        flags = [flag for _, cells in table.rows if (flag := _flag(cells[key]))]
        if key not in _NOT_CLASSES and 2 * sum(flag in _YES or flag in _NO for flag in flags) > len(flags):
            classes.append(key)
    return classes


def _label_reader(table: Table) -> Callable[[Cells, str], str]:
    label_key = _first(LABELS, table.columns) or ""
    labels = {_value(cells.get(label_key, "")) for _, cells in table.rows}
    classes = [] if label_key else _one_hot_columns(table)

    def read(cells: Cells, where: str) -> str:
        if label_key:
            label = _value(cells[label_key])
            named = _labels_in(label, labels)
        else:
            if odd := [key for key in classes if _flag(cells[key]) not in _YES | _NO]:
                raise UsageError(
                    f"{where} has {cells[odd[0]]!r} under {table.columns[odd[0]]}. Write 0 or 1."
                )
            named = [table.columns[key] for key in classes if _flag(cells[key]) in _YES]
        if len(named) > 1:
            raise UsageError(
                f"{where} has several labels: {some(named)}. A photo takes one: "
                f"keep one, or give the mixture a class of its own, such as {'_'.join(named)}."
            )
        return named[0] if named else ""

    return read


def _labels_in(label: str, labels: set[str]) -> list[str]:
    """`rust;scab` is two labels. So is `rust scab`, where each is also a label alone."""
    for separator in (r"[;|]", r"[,/+&]| and ", r" "):
        parts = [part.strip() for part in re.split(separator, label) if part.strip()]
        if len(parts) > 1 and (separator == r"[;|]" or labels.issuperset(parts)):
            return parts
    return [label]


def _hold_out_test(table: Table, hold_out: str | None) -> Callable[[Cells], bool]:
    if not hold_out:
        return lambda _: False
    name, _, listed = hold_out.partition("=")
    key = _column(table, name)
    present = {_flag(cells[key]): _value(cells[key]) for _, cells in table.rows}
    values = {_flag(listed)} if _flag(listed) in present else set(map(_flag, listed.split(",")))
    if "" in values or not values <= present.keys():
        raise UsageError(
            f"Write --data.hold_out {name}=VALUE, with values that {table.path.name} has there: "
            f"{some(sorted(filter(None, present.values())))}."
        )
    return lambda cells: _flag(cells[key]) in values
