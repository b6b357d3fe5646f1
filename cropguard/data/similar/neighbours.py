"""Each vector's nearest others, a block at a time, so that no table of all pairs is ever held."""

import numpy as np
from numpy.typing import NDArray

_BLOCK_CELLS = 2_000_000


def nearest(vectors: NDArray[np.float32], count: int, *, earlier: bool = False) -> NDArray[np.intp]:
    """[N, count] indices by rising distance; -1 where there are too few. `earlier` looks only backwards."""
    found = np.full((len(vectors), count), -1)
    queries = np.column_stack([vectors, np.ones(len(vectors), np.float32)])
    others = np.column_stack([vectors, -np.square(vectors).sum(axis=1) / 2])
    step = max(64, _BLOCK_CELLS // max(1, len(vectors)))
    for start in range(0, len(vectors), step):
        stop = min(start + step, len(vectors))
        rows = np.arange(stop - start)
        scores = queries[start:stop] @ others[: stop if earlier else None].T
        excluded = rows >= rows[:, None] if earlier else rows == rows[:, None]
        scores[:, start:stop][excluded] = -np.inf
        for place in range(count):  # for a few, this is faster than a partition
            best = scores.argmax(axis=1)
            found[start:stop, place] = np.where(scores[rows, best] > -np.inf, best, -1)
            scores[rows, best] = -np.inf
    return found
