"""The order in which photos were shot, from their EXIF times and their names."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FAR = 100.0  # in shots: two photos this far apart are no neighbours
SECONDS_A_SHOT = 10.0
MOST_AT_ONCE = 10

# Identifiers that sharing sites add, such as a UUID or Roboflow's hash, say nothing about order.
_IDENTIFIER = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{16,}")
_NUMBER = re.compile(r"(\d+)")

Name = tuple[str | int, ...]  # text and numbers by turns, text first


def places_by_name(paths: Sequence[Path]) -> NDArray[np.float64]:
    """A place on one line for each photo: about 1 from the next file number, and FAR from another series."""
    names = [_name(path) for path in paths]
    in_folders = {(path.parent, name) for path, name in zip(paths, names, strict=True)}
    if len(set(names)) < 0.9 * len(in_folders):
        # Many names recur in other folders, so each folder counts on its own.
        names = [(f"{path.parent}/{name[0]}", *name[1:]) for path, name in zip(paths, names, strict=True)]
    order = sorted(range(len(names)), key=names.__getitem__)
    steps = np.array([_step(names[first], names[second]) for first, second in pairwise(order)])
    counted = steps[np.isfinite(steps)]
    # Names may count in tens, or be times of day.
    return _places(order, steps / (np.quantile(counted, 0.2) if len(counted) else 1))


def believable(seconds: NDArray[np.float64]) -> NDArray[np.float64]:
    """NaN in place of a time that many photos share: that is an unset clock."""
    _, which, sharing = np.unique(seconds, return_inverse=True, return_counts=True)
    return np.where(sharing[which] > MOST_AT_ONCE, np.nan, seconds)


def places_by_time(seconds: NDArray[np.float64], by_name: NDArray[np.float64]) -> NDArray[np.float64]:
    """Places from EXIF times, which are NaN where unknown."""
    order = np.lexsort((by_name, seconds))
    return _places(order.tolist(), np.nan_to_num(np.diff(seconds[order]) / SECONDS_A_SHOT, nan=FAR))


def _places(order: Sequence[int], steps: NDArray[np.float64]) -> NDArray[np.float64]:
    places = np.zeros(len(order))
    places[order[1:]] = np.clip(steps, 1, FAR).cumsum()
    return places


def _name(path: Path) -> Name:
    parts = _NUMBER.split(_IDENTIFIER.sub("", path.stem.lower()))
    return tuple(int(part) if index % 2 else part for index, part in enumerate(parts))


def _step(first: Name, second: Name) -> float:
    for index, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            if isinstance(one, int) and isinstance(other, int):
                return min(other - one, 10**9)
            return 1 if index else np.inf  # 12a and 12b are neighbours; different prefixes are not
    return 1 if len(first) > 1 else np.inf
