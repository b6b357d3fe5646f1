"""The pairs in one class that might show one leaf, and the evidence for each."""

import numpy as np
from numpy.typing import NDArray

from cropguard.data.similar.appearance import ANGLES, Floats
from cropguard.data.similar.neighbours import nearest
from cropguard.data.similar.shooting_order import FAR

LOOK_ALIKES = 8
WINDOW = 4  # photos on either side in shooting order

_BATCH = 512

Pairs = NDArray[np.intp]


def gather(points: Floats, polar: NDArray[np.int8], places: NDArray[np.float64]) -> tuple[Pairs, Floats]:
    """Pairs [P, 2] and their evidence [P, F], for photos embedded as `points` and shot at `places`.

    Most evidence is relative to the class, so that look-alike leaves need a closer match than varied ones.
    """
    count = len(points)
    points = points - points.mean(axis=0)
    order = np.argsort(places, kind="stable")
    position = np.argsort(order)
    alike = nearest(points, min(LOOK_ALIKES, count - 1))
    everyone = np.arange(count)

    candidates = [np.column_stack([everyone, column]) for column in alike.T]
    for shift in range(1, WINDOW + 1):
        pairs = np.column_stack([order[:-shift], order[shift:]])
        candidates.append(pairs[places[pairs[:, 1]] - places[pairs[:, 0]] < FAR])
    codes = np.unique(np.sort(position[np.concatenate(candidates)], axis=1) @ [count, 1])
    early, late = np.divmod(codes, count)
    first, second = order[early], order[late]

    squares = np.square(points).sum(axis=1)
    typical = np.log(squares + squares.mean() + 1)  # how far each photo is from a random other
    ranks = np.minimum([0, 2, LOOK_ALIKES - 1], count - 2)
    scales = np.column_stack([*(_distance(points, everyone, alike[:, rank]) for rank in ranks), typical])
    distance = _distance(points, first, second)

    steps = _distance(points, order[:-1], order[1:])
    is_step = np.diff(places[order]) < FAR
    # Near 0 where the order means nothing, and well below where neighbours look alike.
    surprise = (steps - (typical[order[:-1]] + typical[order[1:]]) / 2)[is_step]
    trust = np.quantile(surprise, [0.25, 0.6]) if len(surprise) else np.zeros(2)
    gap = np.minimum(places[second] - places[first], FAR)
    is_near = (gap < FAR) & (late - early <= WINDOW)
    widest_step = np.max([steps[np.minimum(early + shift, late - 1)] for shift in range(WINDOW)], axis=0)
    around = [
        _distance(points, order[np.maximum(early - 1, 0)], second),
        _distance(points, first, order[np.minimum(late + 1, count - 1)]),
    ]
    evidence = [
        distance,
        np.minimum(scales[first], scales[second]) - distance[:, None],
        np.maximum(scales[first], scales[second]) - distance[:, None],
        np.concatenate([_match(polar[first[part]], polar[second[part]]) for part in _batches(len(first))]),
        np.log(gap),
        np.where(gap < FAR, np.log(np.minimum(late - early, FAR)), np.log(FAR)),
        np.where(is_near, [widest_step, np.min(around, axis=0), np.max(around, axis=0)] - distance, 0).T,
        np.broadcast_to([*trust, is_step.mean(), np.log(min(count, 1000))], (len(first), 4)),
    ]
    return np.column_stack([first, second]), np.column_stack(evidence).astype(np.float32)


def _batches(count: int) -> list[slice]:
    return [slice(start, start + _BATCH) for start in range(0, count, _BATCH)]


def _distance(points: Floats, first: Pairs, second: Pairs) -> Floats:
    """The logarithm of the squared distance."""
    squares = [np.square(points[first[part]] - points[second[part]]).sum(1) for part in _batches(len(first))]
    return np.log(np.concatenate(squares) + 1)


_WAVES = np.exp(-2j * np.pi * np.outer(np.arange(ANGLES), np.arange(1, 13)) / ANGLES).astype(np.complex64)


def _match(first: NDArray[np.int8], second: NDArray[np.int8]) -> Floats:
    """How well outline, lightness and redness each correlate, at the turn that suits the three best."""
    one, other = (_spectrum(polar) for polar in (first, second))
    cross = np.einsum("pcrk,pcrk->pck", one, other.conj())
    by_turn = (cross.reshape(-1, cross.shape[-1]) @ _WAVES.T).real.reshape(*cross.shape[:2], ANGLES)
    return by_turn[np.arange(len(by_turn)), :, by_turn.sum(axis=1).argmax(axis=1)]


def _spectrum(polar: NDArray[np.int8]) -> NDArray[np.complex64]:
    # Higher harmonics are stressed: the lowest are much the same for every leaf of a crop.
    waves = (_WAVES * np.sqrt(np.arange(1, 13, dtype=np.float32))).view(np.float32)
    parts = (polar.reshape(-1, ANGLES).astype(np.float32) @ waves).reshape(*polar.shape[:3], -1)
    parts /= np.sqrt(np.einsum("pcrk,pcrk->pc", parts, parts) + 1)[..., None, None]
    return parts.view(np.complex64)
