"""Which photos a model may be scored on: of its own classes, and not ones that it learnt from."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from cropguard.data.labels.class_names import match_classes
from cropguard.data.manifest import Manifest, Row, Split
from cropguard.data.similar.linking import Groups
from cropguard.data.similar.search import survey
from cropguard.data.source import Source
from cropguard.errors import UsageError
from cropguard.wording import counted, some

log = logging.getLogger(__name__)


def unseen_rows(
    source: Source, split: Split, classes: Sequence[str], own: Manifest | None, extras: set[Path]
) -> list[Row]:
    """Other data's `split` if it has one, else all of it, under the model's class names.

    `own` is the manifest that the model was trained with, and `extras` what else it learnt from.
    """
    entries = source.entries()
    entries = [entry for entry in entries if entry.split == split] or entries
    names = match_classes({entry.label for entry in entries}, classes)
    unmatched = Counter(entry.label for entry in entries if entry.label not in names)
    if not names:
        raise UsageError(
            f"No class in {source.root} ({some(unmatched)}) has the name of one of the model's "
            f"({some(classes)}). Rename the folders or labels."
        )
    if unmatched:
        listed = ", ".join(f"{name} ({counted(count, 'photo')})" for name, count in unmatched.items())
        log.warning("Not scored, because the model has no class of that name: %s.", listed)
    entries = [entry for entry in entries if entry.label in names]

    if own is None:
        log.warning(
            "The model's manifest is not beside it, so photos that it learnt from cannot be left out."
        )
    seen = [row for row in own or () if row.split != split and row.origin == "real"]
    seen_paths = {path for row in seen for path in (row.path, row.source) if path} | extras
    paths = [entry.path for entry in entries] + sorted(path for path in seen_paths if path.is_file())
    found = survey(paths, [""] * len(paths), bursts=False)
    unreadable = {index for index in found.unreadable if index < len(entries)}
    for index in sorted(unreadable):
        log.warning("Left out %s", found.unreadable[index])
    copies = Groups(len(paths), found.copies)
    copy_of = [copies.find(index) for index in range(len(paths))]
    learnt = set(copy_of[len(entries) :])
    groups = {row.path: row.group for row in own or ()}  # its bursts were found when it was split
    rows = [
        Row(entry.path, names[entry.label], groups.get(entry.path, entry.group) or str(copy_of[index]), split)
        for index, entry in enumerate(entries)
        if index not in unreadable and copy_of[index] not in learnt and entry.path not in seen_paths
    ]
    if leaked := len(entries) - len(unreadable) - len(rows):
        kept_apart = " or keeps for its test" * (split == "val")
        log.warning(
            "Left out %s that the model learnt from%s, or copies of them.",
            counted(leaked, "photo"),
            kept_apart,
        )
    return rows
