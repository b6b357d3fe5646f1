"""Several datasets, each already split, as one."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cropguard.data.labels.entry import Entry
from cropguard.data.labels.layouts import one_spelling
from cropguard.data.manifest import Row
from cropguard.data.similar.search import survey
from cropguard.data.split.grouping import group_entries


def combine(datasets: Mapping[Path, Sequence[Row]]) -> list[Row]:
    """Each row names its dataset. Copies of another dataset's held-out photos are left out."""
    roots = [root.resolve() for root in datasets]
    base = os.path.commonpath([root.parent for root in roots])
    names = [root.name for root in roots]
    if len(set(names)) < len(names):
        names = [root.relative_to(base).as_posix() for root in roots]
    rows = [
        replace(row, group=f"{name}/{row.group}", dataset=row.dataset or name)
        for name, part in zip(names, datasets.values(), strict=True)
        for row in part
    ]
    real = [Entry(row.path, "", row.split) for row in rows if row.origin == "real"]
    found = survey([entry.path for entry in real], [""] * len(real), bursts=False)
    kept = {(entry.path, entry.split) for group in group_entries(real, found, "copies") for entry in group}
    dropped = {entry.path for entry in real if (entry.path, entry.split) not in kept}
    return one_spelling(
        [
            row
            for row in rows
            if (row.path, row.split) in kept or (row.origin != "real" and row.source not in dropped)
        ]
    )
