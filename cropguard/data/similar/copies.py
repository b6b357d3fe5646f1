"""Proposing photos that are one photo: resized, re-encoded, flipped, turned by right angles or brightened.

A short key that flips and turns leave unchanged proposes a few earlier photos for each photo. A pair counts
if its detail lines up in one of the eight orientations, and one tone curve explains what still differs.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cropguard.data.photo.reading import Pixels
from cropguard.data.similar.appearance import Floats
from cropguard.data.similar.neighbours import nearest

SIDE = 24
CANDIDATES = 4
BATCH = 256
MIN_CORRELATION = 0.9
MAX_MISFIT = 0.3  # as a share of the photo's contrast

_FREQUENCIES = 10
_COSINES = np.cos(np.pi * np.outer(np.arange(_FREQUENCIES), np.arange(SIDE) + 0.5) / SIDE).astype(np.float32)
_GREY = np.array([0.3, 0.5, 0.2], np.float32)
_CELLS = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
ORIENTATIONS = np.array([np.rot90(it, turns).ravel() for it in (_CELLS, _CELLS[::-1]) for turns in range(4)])


class Match(NamedTuple):
    """The later photo looks like the earlier, once flipped upside down and then turned anticlockwise."""

    earlier: int
    later: int
    is_flipped: bool
    degrees: float
    is_whole: bool  # or else only their largest circles match


def detail(thumbnail: Pixels) -> Floats:
    """Local contrast, evened out so that a strong outline does not outvote the veins and spots."""
    grey = thumbnail @ _GREY
    fine = grey - cv2.GaussianBlur(grey, (7, 7), 1.5)
    fine /= np.sqrt(cv2.GaussianBlur(fine * fine, (7, 7), 1.5) + 9)
    return fine / max(np.linalg.norm(fine), np.float32(1))  # a blank photo matches nothing


def candidates(keys: Floats) -> NDArray[np.intp]:
    """Pairs (earlier, later): for each key, the few before it that are most like it. It changes `keys`."""
    keys -= keys.mean(axis=0)
    keys /= keys.std(axis=0) + 1e-3
    keys /= np.linalg.norm(keys, axis=1, keepdims=True) + 1e-6
    earlier = nearest(keys, CANDIDATES, earlier=True)
    return np.column_stack([earlier[earlier >= 0], np.nonzero(earlier >= 0)[0]])


def whole_matches(thumbnails: Pixels) -> Iterator[Match]:
    """From [N, SIDE, SIDE, 3]."""
    details = np.empty((len(thumbnails), SIDE * SIDE), np.float16)
    keys = np.empty((len(thumbnails), _FREQUENCIES**2), np.float32)
    for start in range(0, len(thumbnails), BATCH):
        batch = np.array([detail(thumbnail) for thumbnail in thumbnails[start : start + BATCH]])
        details[start : start + BATCH] = batch.reshape(len(batch), -1)
        keys[start : start + BATCH] = keys_of(batch)
    every = candidates(keys)
    for start in range(0, len(every), BATCH):
        pairs = every[start : start + BATCH]
        ones, others = (details[side].astype(np.float32) for side in pairs.T)
        correlations = np.einsum("pc,poc->po", ones, others[:, ORIENTATIONS])
        for earlier, later in pairs[(ones == others).all(axis=1)].tolist():
            if np.array_equal(thumbnails[earlier], thumbnails[later]):  # blank photos have no detail
                yield Match(earlier, later, False, 0, is_whole=True)
        for row, way in best_first(correlations, MIN_CORRELATION):
            earlier, later = pairs[row].tolist()
            if _fits(thumbnails[earlier], thumbnails[later], way):
                yield Match(earlier, later, way > 3, 90 * (way % 4), is_whole=True)


def best_first(correlations: NDArray[Any], least: float) -> list[list[int]]:
    """The places that reach `least`. A symmetric leaf fits in several ways, of which one is right."""
    places = np.argwhere(correlations >= least)
    return list(places[np.argsort(-correlations[tuple(places.T)], kind="stable")].tolist())


def keys_of(details: Floats) -> Floats:
    """A flip changes only the signs of a cosine spectrum, and a quarter turn also transposes it."""
    spectra = np.abs(_COSINES @ details @ _COSINES.T)
    mirrored = spectra.transpose(0, 2, 1)
    return (np.triu(spectra + mirrored) + np.tril(np.abs(spectra - mirrored), -1)).reshape(len(details), -1)


def _fits(first: Pixels, second: Pixels, orientation: int) -> bool:
    """Both ways round, because brightening clips: only the darker photo predicts the other."""
    first, second = first.reshape(-1, 3), second.reshape(-1, 3)[ORIENTATIONS[orientation]]
    return _misfit(first, second) <= MAX_MISFIT or _misfit(second, first) <= MAX_MISFIT


def _misfit(source: Pixels, target: Pixels) -> float:
    powers = np.vander(source.ravel() / 128 - 1, 4)
    curve = np.linalg.solve(powers.T @ powers + 1e-3 * np.eye(4), powers.T @ target.ravel())
    return float(np.std(powers @ curve - target.ravel()) / (target.std(axis=0).mean() + 1e-6))
