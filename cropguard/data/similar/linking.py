"""From pairs to groups."""

import heapq
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray


class Groups:
    """Disjoint sets of the numbers below `count`, each named by its smallest member."""

    def __init__(self, count: int, pairs: Iterable[tuple[int, int]] = ()) -> None:
        self._parent = list(range(count))
        for first, second in pairs:
            self.join(first, second)

    def find(self, member: int) -> int:
        while (parent := self._parent[member]) != member:
            self._parent[member] = self._parent[parent]
            member = parent
        return member

    def join(self, first: int, second: int) -> bool:
        """Whether they were in two sets until now."""
        low, high = sorted((self.find(first), self.find(second)))
        self._parent[high] = low
        return low != high

    def names(self) -> NDArray[np.intp]:
        return np.array([self.find(member) for member in range(len(self._parent))], np.intp)


def average_linkage(
    count: int, links: Iterable[tuple[int, int, float]], threshold: float, largest: int
) -> list[tuple[int, int]]:
    """Merge groups, best first, while the mean weight between them is enough. Returns a pair for each merge.

    A missing link weighs 0, so one stray link cannot chain two groups. Of repeated links the heaviest counts.
    """
    totals: list[dict[int, float]] = [{} for _ in range(count)]
    for first, second, weight in links:
        totals[first][second] = totals[second][first] = max(weight, totals[first].get(second, 0))
    sizes = [1] * count

    def offer(one: int, other: int) -> tuple[float, int, int]:
        return -totals[one].get(other, 0) / (sizes[one] * sizes[other]), min(one, other), max(one, other)

    queue = [offer(one, other) for one in range(count) for other in totals[one] if one < other]
    heapq.heapify(queue)
    merges = []
    while queue and -queue[0][0] >= threshold:
        _, kept, gone = best = heapq.heappop(queue)
        if not sizes[kept] * sizes[gone] or best != offer(kept, gone) or sizes[kept] + sizes[gone] > largest:
            continue
        merges.append((kept, gone))
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], 0
        for other, weight in totals[gone].items():
            del totals[other][gone]
            if other != kept:
                totals[kept][other] = totals[other][kept] = totals[kept].get(other, 0) + weight
        totals[gone] = {}
        for other in totals[kept]:
            heapq.heappush(queue, offer(kept, other))
    return merges
