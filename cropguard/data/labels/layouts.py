"""Telling what `--data.root` is: folders, labels in CSV files, or an earlier stage's manifest."""

import logging
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from cropguard.data.labels.class_names import name_key
from cropguard.data.labels.entry import Entry, split_named
from cropguard.data.labels.folders import folder_entries
from cropguard.data.labels.leaf_map import with_leaves
from cropguard.data.labels.tables import csv_entries, read_labels
from cropguard.data.manifest import MANIFEST, Row, Split
from cropguard.data.photo.listing import find_photos, is_junk, subfolders
from cropguard.errors import UsageError
from cropguard.io.table import SAVE_AS, OtherTableError, Table, read_table, trim
from cropguard.runs.folder import RECORD
from cropguard.wording import counted, some

log = logging.getLogger(__name__)

Labelled = TypeVar("Labelled", Entry, Row)

_TABLES = {".csv", ".tsv"}
_WORKBOOKS = {".xlsx", ".xls", ".ods", ".numbers"}
_WRAPPERS = 3


def find_manifest(root: Path) -> Path | None:
    """The manifest that `root` is or holds. A user's own `manifest.csv` of labels is not one."""
    path = root / MANIFEST if root.is_dir() else root
    if path.is_file() and path.suffix.lower() in _TABLES:
        if path.name == MANIFEST and path.with_name(RECORD).exists():
            return path
        with suppress(UsageError):  # the reader of labels names the fault again
            read_table(
                path, lambda keys: len(keys & {"origin", "source", "mask", "format"}) > 2, "", raw_names=True
            )
            return path
    return None


def discover(root: Path, group_by: str | None = None, hold_out: str | None = None) -> list[Entry]:
    """Every labelled photo, with absolute paths, in an order that does not depend on how they were listed."""
    if not root.exists():
        raise UsageError(
            f"{root} does not exist. Give --data.root a folder with one folder of photos for each class, "
            f"or make a practice set with `cropguard data sample {root}`."
        )
    root = root.resolve() if root.is_dir() else root.parent.resolve() / root.name
    if (root / RECORD).exists():
        raise UsageError(f"{root} is a run's output with no {MANIFEST}. Finish that run, or name the photos.")
    tables, refused = _label_tables(root) if root.is_dir() else ([(_named_table(root), None)], [])
    if tables:
        entries = [
            entry for table, split in tables for entry in csv_entries(table, split, group_by, hold_out)
        ]
        if root.is_dir() and (unlisted := set(find_photos(root)) - {entry.path for entry in entries}):
            log.warning(
                "Left out %s with no label, such as %s.", counted(len(unlisted), "photo"), min(unlisted)
            )
    else:
        entries = _from_folders(root, refused)
        if group_by or hold_out:
            raise UsageError(f"--data.group_by and --data.hold_out need a labels CSV, and {root} has none.")
    entries.sort(key=lambda entry: unicodedata.normalize("NFC", entry.path.as_posix()))
    return with_leaves(one_spelling(entries))


def _named_table(path: Path) -> Table:
    if path.suffix.lower() in _WORKBOOKS:
        raise UsageError(f"{path} is a workbook. {SAVE_AS}")
    if path.suffix.lower() not in _TABLES | {".txt"}:
        raise UsageError(f"{path} is neither a folder nor a CSV file. If it is an archive, unpack it first.")
    return read_labels(path)


def _label_tables(folder: Path) -> tuple[list[tuple[Table, Split | None]], list[UsageError]]:
    """The folder's labels files with the split that each is for, and why other tables are none."""
    refused: list[UsageError] = []
    for _ in range(_WRAPPERS):
        inner = subfolders(folder)
        tables = [(table, split_named(table.path.stem)) for table in _tables_in(folder, refused)]
        for child in inner if not tables else ():
            if split := split_named(child.name):
                tables += [(table, split) for table in _tables_in(child, refused)]
        if tables or len(inner) != 1:
            break
        folder = inner[0]
    splits = [split for _, split in tables]
    if len(tables) > 1 and (None in splits or len(set(splits)) < len(splits)):
        names = some(table.path for table, _ in tables)
        raise UsageError(f"There are several labels files: {names}. Give --data.root the one to use.")
    if tables:
        log.info("Labels are from %s.", some(table.path for table, _ in tables))
    return tables, refused


def _tables_in(folder: Path, refused: list[UsageError]) -> list[Table]:
    tables = []
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() not in _TABLES | _WORKBOOKS or is_junk(path.name) or not path.is_file():
            continue
        try:
            table = _named_table(path)
        except UsageError as error:
            if path.suffix.lower() in _TABLES and not isinstance(error, OtherTableError):
                raise  # it may hold groups or a split, and the folders alone would then leak
            refused.append(error)
            continue
        is_prediction = {"status", "confidence"} <= table.columns.keys() or "submission" in path.name.lower()
        if not is_prediction:
            tables.append(table)
    return tables


def _from_folders(root: Path, refused: list[UsageError]) -> list[Entry]:
    """Where the folders give no classes, a table that could not be read was probably meant to."""
    try:
        entries = folder_entries(root)
    except UsageError:
        if refused:
            raise refused[0] from None
        raise
    if refused and {entry.label.lower() for entry in entries} <= {"images", "photos", "img", "imgs"}:
        raise refused[0]
    for error in refused:
        log.warning("Labels are from the folder names: %s", error)
    return entries


def one_spelling(entries: Sequence[Labelled]) -> list[Labelled]:
    """`Leaf rust` in test is `leaf_rust` in train. The commonest spelling among training photos wins."""
    counts = Counter(entry.label for entry in entries if entry.split in {None, "train"})
    spellings = defaultdict(list)
    for label in sorted({entry.label for entry in entries}, key=lambda label: (-counts[label], label)):
        spellings[name_key(label)].append(label)
    chosen: dict[str, str] = {}
    for first, *others in spellings.values():
        chosen |= dict.fromkeys((first, *others), trim(unicodedata.normalize("NFC", first)) or first)
        if others:
            log.warning("Taking %s to be the class %r.", some(map(repr, others)), first)
    return [e if chosen[e.label] == e.label else replace(e, label=chosen[e.label]) for e in entries]
