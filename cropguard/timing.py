"""How long one answer takes."""

import statistics
import timeit
from collections.abc import Callable

REPEATS = 7


def median_milliseconds(work: Callable[[], object]) -> float:
    return 1000 * statistics.median(timeit.repeat(work, number=1, repeat=REPEATS))
