"""Joining photos that must stay on one side of a split, and stopping leaks into the user's own test set."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

from cropguard.data.entry import Entry, counted, some

if TYPE_CHECKING:
    from cropguard.data.similar import Survey

log = logging.getLogger(__name__)

Grouping = Literal["all", "known", "copies", "none"]
Pair = tuple[int, int]
_RANK = {None: 0, "train": 0, "val": 1, "test": 2}


class _Sets:
    """Disjoint sets of indices, each named by its lowest."""

    def __init__(self, size: int) -> None:
        self._parent = list(range(size))

    def find(self, index: int) -> int:
        while (parent := self._parent[index]) != index:
            self._parent[index] = self._parent[parent]
            index = parent
        return index

    def join(self, one: int, other: int) -> int:
        low, high = sorted((self.find(one), self.find(other)))
        self._parent[high] = low
        return low

    def members(self, indices: Iterable[int]) -> list[list[int]]:
        found = defaultdict(list)
        for index in indices:
            found[self.find(index)].append(index)
        return list(found.values())


def group_entries(entries: Sequence[Entry], found: "Survey", grouping: Grouping) -> list[list[Entry]]:
    """The readable entries in groups, none of which crosses a split that the user made."""
    kept = [index for index in range(len(entries)) if index not in found.unreadable]
    if grouping == "none":
        if crossing := _crossing(entries, found.copies):
            log.warning(
                "With no grouping, %s of test or validation photos stay.", counted(crossing, "duplicate")
            )
        return [[entries[index]] for index in kept]

    sets = _Sets(len(entries))
    for pair in found.copies:
        sets.join(*pair)
    _report_conflicts(entries, sets.members(kept))
    kept = _without_leaks(entries, kept, sets, "duplicate")
    if grouping != "copies":
        first: dict[str, int] = {}
        for index in kept:
            if group := entries[index].group:
                sets.join(first.setdefault(group, index), index)
        kept = _without_leaks(entries, kept, sets, "share a leaf, plant or plot with")
    if grouping == "all":
        _join_bursts(entries, set(kept), sets, found.bursts)
    return [[entries[index] for index in members] for members in sets.members(kept)]


def _report_conflicts(entries: Sequence[Entry], copies: list[list[int]]) -> None:
    conflicts = []
    for members in copies:
        if len(by_label := {entries[index].label: entries[index].path for index in members}) > 1:
            conflicts.append(" = ".join(f"{path.name} ({label})" for label, path in by_label.items()))
    if conflicts:
        log.warning(
            "Found %s with copies under different labels: %s. The copies stay on one side of the split; "
            "`cropguard data audit` shows them.",
            counted(len(conflicts), "photo"),
            some(conflicts),
        )


def _without_leaks(entries: Sequence[Entry], kept: list[int], sets: _Sets, relation: str) -> list[int]:
    """Where a set spans the user's splits, its test photos stay (or else its validation photos)."""
    highest: dict[int, int] = defaultdict(int)
    for index in kept:
        highest[sets.find(index)] = max(highest[sets.find(index)], _RANK[entries[index].split])
    leaks = {index for index in kept if _RANK[entries[index].split] < highest[sets.find(index)]}
    for rank, kind, held in ((0, "training", "test or validation"), (1, "validation", "test")):
        if paths := [entries[index].path for index in sorted(leaks) if _RANK[entries[index].split] == rank]:
            photos = counted(len(paths), f"{kind} photo")
            names = some(f"{path.parent.name}/{path.name}" for path in paths)
            log.warning("Left out %s found to %s your %s photos: %s", photos, relation, held, names)
    return [index for index in kept if index not in leaks]


def _join_bursts(entries: Sequence[Entry], kept: set[int], sets: _Sets, bursts: Sequence[Pair]) -> None:
    """A guess never joins two known leaves, and never moves or drops a photo that the user placed."""
    known = {sets.find(index) for index in kept if entries[index].group}
    unsettled = []
    for one, other in bursts:
        roots = {sets.find(one), sets.find(other)}
        if one not in kept or other not in kept or roots <= known:
            continue
        if _RANK[entries[one].split] != _RANK[entries[other].split]:
            unsettled.append((one, other))
            continue
        root = sets.join(one, other)
        if roots & known:
            known.add(root)
    if crossing := _crossing(entries, unsettled):
        log.warning(
            "Found %s that may show the same leaf as one of your test or validation photos. Your split is "
            "kept, so its score may be too high; `cropguard data audit` shows the pairs.",
            counted(crossing, "photo"),
        )


def _crossing(entries: Sequence[Entry], pairs: Iterable[Pair]) -> int:
    """How many photos are paired with one in a later split."""
    ranked = (sorted((_RANK[entries[index].split], index) for index in pair) for pair in pairs)
    return len({index for (low, index), (high, _) in ranked if low < high})
