"""Finding photos that are one photo: resized, re-encoded, flipped, turned by right angles or brightened.

A short key that flips and turns leave unchanged proposes a few earlier photos for each photo. A pair counts
if its detail lines up in one of the eight orientations, and one tone curve explains what still differs.
"""

import cv2
import numpy as np

from cropguard.data.photo.reading import Pixels
from cropguard.data.similar.appearance import Floats
from cropguard.data.similar.neighbours import nearest

SIDE = 24
CANDIDATES = 4
MIN_CORRELATION = 0.9
MAX_MISFIT = 0.3  # as a share of the photo's contrast

_FREQUENCIES = 10
_BATCH = 256
_COSINES = np.cos(np.pi * np.outer(np.arange(_FREQUENCIES), np.arange(SIDE) + 0.5) / SIDE).astype(np.float32)
_GREY = np.array([0.3, 0.5, 0.2], np.float32)
_CELLS = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
_ORIENTATIONS = np.array([np.rot90(side, turns).ravel() for side in (_CELLS, _CELLS.T) for turns in range(4)])


def detail(thumbnail: Pixels) -> Floats:
    """Local contrast, evened out so that a strong outline does not outvote the veins and spots."""
    grey = thumbnail @ _GREY
    fine = grey - cv2.GaussianBlur(grey, (7, 7), 1.5)
    fine /= np.sqrt(cv2.GaussianBlur(fine * fine, (7, 7), 1.5) + 9)
    return fine / max(np.linalg.norm(fine), np.float32(1))  # a blank photo matches nothing


def find_copies(thumbnails: Pixels) -> list[tuple[int, int]]:
    """From [N, SIDE, SIDE, 3], pairs (earlier, later) that connect each family of copies."""
    if len(thumbnails) < 2:
        return []
    details = np.empty((len(thumbnails), SIDE * SIDE), np.float16)
    keys = np.empty((len(thumbnails), _FREQUENCIES**2), np.float32)
    for start in range(0, len(thumbnails), _BATCH):
        batch = np.array([detail(thumbnail) for thumbnail in thumbnails[start : start + _BATCH]])
        details[start : start + _BATCH] = batch.reshape(len(batch), -1)
        keys[start : start + _BATCH] = _keys(batch)
    keys -= keys.mean(axis=0)
    keys /= keys.std(axis=0) + 1e-3
    keys /= np.linalg.norm(keys, axis=1, keepdims=True) + 1e-6

    pairs = []
    for later, candidates in enumerate(nearest(keys, CANDIDATES, earlier=True)):
        candidates = candidates[candidates >= 0]
        turned = details[later].astype(np.float32)[_ORIENTATIONS]
        correlations = details[candidates].astype(np.float32) @ turned.T
        for earlier, by_orientation in zip(candidates.tolist(), correlations, strict=True):
            best = by_orientation.argmax()
            if (
                by_orientation[best] >= MIN_CORRELATION
                and _fits(thumbnails[earlier], thumbnails[later], best)
            ) or (np.array_equal(thumbnails[earlier], thumbnails[later])):
                pairs.append((earlier, later))
    return pairs


def _keys(details: Floats) -> Floats:
    """A flip changes only the signs of a cosine spectrum, and a quarter turn also transposes it."""
    spectra = np.abs(_COSINES @ details @ _COSINES.T)
    mirrored = spectra.transpose(0, 2, 1)
    return (np.triu(spectra + mirrored) + np.tril(np.abs(spectra - mirrored), -1)).reshape(len(details), -1)


def _fits(first: Pixels, second: Pixels, orientation: np.intp) -> bool:
    """Both ways round, because brightening clips: only the darker photo predicts the other."""
    first, second = first.reshape(-1, 3), second.reshape(-1, 3)[_ORIENTATIONS[orientation]]
    return _misfit(first, second) <= MAX_MISFIT or _misfit(second, first) <= MAX_MISFIT


def _misfit(source: Pixels, target: Pixels) -> float:
    powers = np.vander(source.ravel() / 128 - 1, 4)
    curve = np.linalg.solve(powers.T @ powers + 1e-3 * np.eye(4), powers.T @ target.ravel())
    return float(np.std(powers @ curve - target.ravel()) / (target.std(axis=0).mean() + 1e-6))
