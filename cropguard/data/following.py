"""Finding a manifest's photos again after they were moved, renamed or relabelled."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from cropguard.data.content import content_of, contents_of
from cropguard.data.labels.entry import Entry
from cropguard.data.manifest import INPUT, MANIFEST, Manifest, Row
from cropguard.data.source import Inventory, Source
from cropguard.errors import UsageError
from cropguard.runs.folder import Run, is_main_process
from cropguard.wording import counted

log = logging.getLogger(__name__)


def follow_moves(run: Run, inventory: Inventory) -> None:
    """Point a resumed run's manifests to where its photos are now."""
    for file in (*run.folder.rglob(MANIFEST), *run.folder.rglob(INPUT)) if is_main_process() else ():
        rows = Manifest.load(file).rows
        present = _found([row for row in rows if row.content and row.origin == "real"], inventory.entries)
        places = {
            row.original: entry for row, entry in present.items() if entry.path not in (row.path, row.source)
        }
        if places:
            Manifest(_at(row, places[row.original]) if row.original in places else row for row in rows).save(
                file
            )


def as_they_are_now(rows: Sequence[Row], manifest: Manifest, of_format_1: Source | None = None) -> list[Row]:
    """Rows of the manifest, with their present paths and labels. Those that are gone are left out.

    Format 1 does not say what listed a row, so the run's own source stands in.
    """
    sources = {Source(row.root, **json.loads(row.read_with or "{}")) for row in rows if row.root}
    entries = [entry for source in sources or filter(None, [of_format_1]) for entry in _listed(source)]
    found, roots = _found(rows, entries), {entry.root for entry in entries}
    class_of = {row.listed_as: row.label for row in manifest if row.origin == "real"}
    present, relabelled = [], 0
    for row in rows:
        if entry := found.get(row):
            # A label that was edited in the manifest stands until the listing's own changes.
            if (entry.listed_as != row.listed_as) if row.listed_as else (entry.label != row.label):
                row = replace(row, label=class_of.get(entry.listed_as, entry.label))
                relabelled += 1
            present.append(row if entry.path == row.path else _at(row, entry))
        elif row.root not in roots and row.path.is_file() and (row.source or _is_at(row, row.path)):
            present.append(row)
    if relabelled:
        log.warning(
            "%s changed since the training. The present ones are scored.", counted(relabelled, "label")
        )
    if present and (gone := len(rows) - len(present)):
        log.warning("Left out %s no longer listed, or changed since the training.", counted(gone, "photo"))
    return present


def _listed(source: Source) -> list[Entry]:
    try:
        return source.entries()
    except UsageError as error:
        log.warning("The labels could not be read again: %s", error)
        return []


def _found(rows: Sequence[Row], entries: Iterable[Entry]) -> dict[Row, Entry]:
    """By content, or in format 1 by name. Most photos have not moved, and then no other is opened."""
    by_path = {entry.path: entry for entry in entries}
    found = {
        row: by_path[path]
        for row in rows
        for path in (row.path, row.original)
        if path in by_path and (path != row.original or _is_at(row, path))
    }
    if lost := [row for row in rows if row not in found]:
        taken = {entry.path for entry in found.values()}
        others = [path for path in by_path if path not in taken]
        keys = contents_of(others) if lost[0].content else {path: path.name for path in others}
        candidates = defaultdict(list)
        for path, key in keys.items():
            candidates[key].append(by_path[path])
        for row in lost:
            same = candidates[row.content or row.original.name]
            if len(same) == 1 or (same and row.content):
                found[row] = min(same, key=lambda entry: entry.listed_as != row.listed_as)
    return found


def _is_at(row: Row, path: Path) -> bool:
    return not row.content or content_of(path) == row.content


def _at(row: Row, entry: Entry) -> Row:
    if row.source:
        return replace(row, source=entry.path, root=entry.root)
    return replace(row, path=entry.path, root=entry.root)
