"""From pairs to groups."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray


class Groups:
    """Disjoint sets of the numbers below `count`, each named by its smallest member."""

    def __init__(self, count: int, pairs: Iterable[tuple[int, int]] = ()) -> None:
        self._parent = list(range(count))
        self._size = [1] * count
        for first, second in pairs:
            self.join(first, second)

    def find(self, member: int) -> int:
        while (parent := self._parent[member]) != member:
            self._parent[member] = member = self._parent[parent]
        return member

    def join(self, first: int, second: int, at_most: float = np.inf) -> bool:
        """Whether two sets became one. They do not if it would have more than `at_most` members."""
        low, high = sorted((self.find(first), self.find(second)))
        if low == high or self._size[low] + self._size[high] > at_most:
            return False
        self._parent[high] = low
        self._size[low] += self._size[high]
        return True

    def names(self) -> NDArray[np.intp]:
        return np.array([self.find(member) for member in range(len(self._parent))], np.intp)
