"""Several datasets, each already split, as one."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cropguard.data.labels.entry import Entry
from cropguard.data.labels.layouts import one_spelling
from cropguard.data.manifest import Row
from cropguard.data.similar.search import survey
from cropguard.data.split.grouping import UNIQUE_NUMBERS, group_entries, sharing_a_unit
from cropguard.wording import counted

log = logging.getLogger(__name__)


def combine(datasets: Mapping[Path, Sequence[Row]], placed: Collection[Path], by_units: bool) -> list[Row]:
    """Each row names its dataset. No photo, leaf, plant or plot is held out in one and learnt in another.

    `placed` are the photos whose split the user chose.
    """
    rows: list[Row] = []
    for name, part in zip(_names(list(datasets)), datasets.values(), strict=True):
        named = [replace(row, group=f"{name}/{row.group}", dataset=row.dataset or name) for row in part]
        rows = _joined_by_units(rows, named, placed) if by_units else rows + named
    real = [Entry(row.path, "", row.split) for row in rows if row.origin == "real"]
    found = survey([entry.path for entry in real], [""] * len(real), bursts=False)
    kept = {(entry.path, entry.split) for group in group_entries(real, found, "copies") for entry in group}
    learnable = {row.original for row in rows if row.origin == "real" and (row.path, row.split) in kept}
    learnable |= {path for path, _ in kept}
    return one_spelling(
        [
            row
            for row in rows
            if (row.path, row.split) in kept
            or (row.origin != "real" and (not row.source or row.source in learnable))
        ]
    )


def _names(roots: list[Path]) -> list[str]:
    """As many of their last parts as tell them apart."""
    parts = [root.resolve().parts for root in roots]
    length = 1
    while len({each[-length:] for each in parts}) < len(parts):
        length += 1
    return [Path(*each[-length:]).as_posix() for each in parts]


def _joined_by_units(earlier: list[Row], later: list[Row], placed: Collection[Path]) -> list[Row]:
    """A group follows the earlier dataset. Where it may not move, the held-out photos stay."""
    partners = sharing_a_unit([row.units for row in later], [row.units for row in earlier])
    follows = {later[index].group: earlier[partner] for index, partner in partners.items()}
    fixed = {row.group for row in later if row.path in placed}
    later = [
        replace(row, group=lead.group, split=lead.split)
        if (lead := follows.get(row.group)) and (lead.split == row.split or row.group not in fixed)
        else row
        for row in later
    ]
    leaks = {
        part[index]
        for part, other in ((earlier, later), (later, earlier))
        for split, held in (("train", ("val", "test")), ("val", ("test",)))
        for index in sharing_a_unit(
            [row.units for row in part], [row.units for row in other if row.split in held]
        )
        if part[index].split == split
    }
    if partners:
        log.warning(
            "The datasets name the same leaves, plants or plots, such as %s. Each is kept on one side of the "
            "split, which leaves out %s. %s",
            *(later[min(partners)].units[0], counted(len(leaks), "photo"), UNIQUE_NUMBERS),
        )
    return [row for row in earlier + later if row not in leaks]
