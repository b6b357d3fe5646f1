"""Joining photos that must stay on one side of a split, and stopping leaks into the user's own test set."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from cropguard.data.labels.entry import Entry
from cropguard.data.manifest import Units
from cropguard.data.similar.linking import Groups
from cropguard.wording import counted, some

if TYPE_CHECKING:
    from cropguard.data.similar.search import Survey

log = logging.getLogger(__name__)

Grouping = Literal["all", "known", "copies", "none"]
Pair = tuple[int, int]
_RANK = {None: 0, "train": 0, "val": 1, "test": 2}
UNIQUE_NUMBERS = "If numbers restart at each site, make them unique."


def sharing_a_unit(photos: Sequence[Units], others: Sequence[Units]) -> dict[int, int]:
    """For each photo that shows a leaf, plant or plot of one of the others, which.

    Finer numbers may restart within a coarser unit, so the one in common must be the coarsest of either.
    """
    every = {unit: index for index, units in enumerate(others) for unit in units}
    coarsest = {units[0]: index for index, units in enumerate(others) if units}
    return {
        index: every[unit] if place == 0 else coarsest[unit]
        for index, units in enumerate(photos)
        for place, unit in enumerate(units)
        if unit in (coarsest if place else every)
    }


def group_entries(entries: Sequence[Entry], found: "Survey", grouping: Grouping) -> list[list[Entry]]:
    """The readable entries in groups, none of which crosses a split that the user made."""
    kept = [index for index in range(len(entries)) if index not in found.unreadable]
    sets = Groups(len(entries), found.copies)
    if grouping == "none":
        if leaks := _behind(entries, kept, sets):
            log.warning("With no grouping, %s of held-out photos stay in.", counted(len(leaks), "duplicate"))
        return [[entries[index]] for index in kept]

    _report_conflicts(entries, kept, sets)
    kept = _without_leaks(entries, kept, sets, "duplicate")
    if grouping != "copies":
        first: dict[str, int] = {}
        for index in kept:
            if group := entries[index].group:
                sets.join(first.setdefault(group, index), index)
        kept = _without_leaks(entries, kept, sets, "share a leaf, plant or plot with")
    if grouping == "all":
        _join_bursts(entries, sets, found.bursts)
        # A guess never moves or drops a photo that the user placed.
        if doubtful := _behind(entries, kept, sets):
            log.warning(
                "Found %s that may show the same leaf as one of your test or validation photos. "
                "Your split is kept, so its score may be too high.",
                counted(len(doubtful), "photo"),
            )
    return _members(entries, kept, sets)


def _report_conflicts(entries: Sequence[Entry], kept: list[int], copies: Groups) -> None:
    conflicts: dict[int, str] = {}
    for index in kept:
        first, entry = entries[copies.find(index)], entries[index]
        if first.label != entry.label:
            conflicts[copies.find(index)] = " = ".join(f"{e.path.name} ({e.label})" for e in (first, entry))
    if conflicts:
        log.warning(
            "Found %s with copies under different labels: %s. The copies stay on one side of the split; "
            "`cropguard data audit` shows them.",
            counted(len(conflicts), "photo"),
            some(conflicts.values(), 3),
        )


def _without_leaks(entries: Sequence[Entry], kept: list[int], sets: Groups, relation: str) -> list[int]:
    """Where a set spans the user's splits, its test photos stay (or else its validation photos)."""
    leaks = set(_behind(entries, kept, sets))
    for rank, kind, held in ((0, "training", "test or validation"), (1, "validation", "test")):
        if paths := [entries[index].path for index in sorted(leaks) if _RANK[entries[index].split] == rank]:
            photos = counted(len(paths), f"{kind} photo")
            names = some(f"{path.parent.name}/{path.name}" for path in paths)
            hint = "" if relation == "duplicate" else f". {UNIQUE_NUMBERS}"
            log.warning("Left out %s found to %s your %s photos: %s%s", photos, relation, held, names, hint)
    return [index for index in kept if index not in leaks]


def _join_bursts(entries: Sequence[Entry], sets: Groups, bursts: Sequence[Pair]) -> None:
    """A guess may add a photo to a known leaf, but never joins two known leaves."""
    known = {sets.find(index) for index, entry in enumerate(entries) if entry.group}
    for pair in bursts:
        roots = {sets.find(index) for index in pair}
        if not roots <= known and sets.join(*pair) and roots & known:
            known.add(sets.find(pair[0]))


def _behind(entries: Sequence[Entry], kept: list[int], sets: Groups) -> list[int]:
    """The photos whose set reaches into a later split: train, then validation, then test."""
    highest: dict[int, int] = defaultdict(int)
    for index in kept:
        highest[sets.find(index)] = max(highest[sets.find(index)], _RANK[entries[index].split])
    return [index for index in kept if _RANK[entries[index].split] < highest[sets.find(index)]]


def _members(entries: Sequence[Entry], kept: list[int], sets: Groups) -> list[list[Entry]]:
    """The sets, cut where they cross the user's split."""
    found = defaultdict(list)
    for index in kept:
        found[sets.find(index), _RANK[entries[index].split]].append(entries[index])
    return list(found.values())
