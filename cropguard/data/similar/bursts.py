"""Finding other shots of one leaf, from how photos look and when they were taken.

`bursts.npz` holds a projection in which shots of one leaf lie close, and a small network that weighs the
evidence for a pair. `fit_bursts.py`, in the benchmarks, refits both.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from cropguard.data.similar.appearance import Floats
from cropguard.data.similar.burst_features import Pairs, gather
from cropguard.data.similar.linking import average_linkage
from cropguard.data.similar.shooting_order import believable, places_by_name, places_by_time
from cropguard.data.similar.signature import Signatures

WEIGHTS = Path(__file__).with_suffix(".npz")
# A missed pair leaks, while a wrong one only makes the split coarser, so a small chance is enough.
MIN_CHANCE = 0.07
ONE_BREATH = 2.0  # seconds: too short to move on to another leaf, whatever the pixels say

Weights = Mapping[str, Floats]


def find_bursts(signatures: Signatures, paths: Sequence[Path]) -> list[tuple[int, int]]:
    """Pairs that connect each burst, among distinct photos of one class."""
    if largest_burst(len(paths)) < 2:
        return []
    pairs, odds = score_pairs(signatures, paths, _weights())
    chances = (1 + np.tanh(odds / 2)) / 2
    likely = chances > MIN_CHANCE / 4  # the rest hardly move a mean
    links = zip(*pairs[likely].T.tolist(), chances[likely].tolist(), strict=True)
    return average_linkage(len(paths), links, MIN_CHANCE, largest_burst(len(paths)))


def largest_burst(photos: int) -> int:
    """However alike its photos are, a class keeps at least four groups, and a large class twenty."""
    return max(min(photos // 4, 24), photos // 20)


def score_pairs(signatures: Signatures, paths: Sequence[Path], weights: Weights) -> tuple[Pairs, Floats]:
    """Likely pairs and the log odds of each. A pair may come twice: by file order and by EXIF time."""
    points, seconds = embed(signatures, weights), believable(signatures["seconds"])
    orders = [places_by_name(paths)]
    if np.isfinite(seconds).any():
        orders.append(places_by_time(seconds, orders[0]))
    found = [gather(points, signatures["polar"], places) for places in orders]
    pairs = np.concatenate([pairs for pairs, _ in found])
    odds = np.concatenate([_weigh(evidence, weights) for _, evidence in found])
    return pairs, np.where(np.ptp(seconds[pairs], axis=1) <= ONE_BREATH, np.maximum(odds, 1), odds)


def embed(signatures: Signatures, weights: Weights) -> Floats:
    standard = (signatures["traits"].astype(np.float32) - weights["centre"]) / weights["spread"]
    return np.clip(standard, -4, 4) @ weights["projection"]


def _weigh(evidence: Floats, weights: Weights) -> Floats:
    hidden = np.maximum(evidence @ weights["weight0"] + weights["bias0"], 0)
    hidden = np.maximum(hidden @ weights["weight1"] + weights["bias1"], 0)
    return (hidden @ weights["weight2"] + weights["bias2"])[:, 0]


@cache
def _weights() -> Weights:
    with np.load(WEIGHTS) as stored:
        return dict(stored)
