"""Proposing copies that were turned about their centre by any angle, and perhaps flipped.

Only the largest circle in the photo counts, so what fills the corners does not matter. Unrolled into rings,
a turn is a shift, which leaves the strength of each harmonic as it was.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cropguard.data.photo.reading import Pixels
from cropguard.data.similar.copies import BATCH, Match, best_first, candidates, detail

RINGS = (10, 64)
MIN_CORRELATION = 0.8

_SIDE, _HARMONICS, _STEPS = 32, 12, 720
_RADII = np.linspace(0.15, 0.85, RINGS[0], dtype=np.float32)[:, None]
_POINTS = (_SIDE / 2 * _RADII * np.exp(2j * np.pi * np.arange(RINGS[1]) / RINGS[1])).astype(np.complex64)
_GRID = np.stack([_POINTS.real, _POINTS.imag], -1) + np.float32((_SIDE - 1) / 2)


def centre_square(pixels: Pixels, side: int) -> Pixels:
    """The square around the photo's largest circle."""
    height, width = pixels.shape[:2]
    radius = _own_side(pixels) / 2
    box = (width / 2 - radius, height / 2 - radius, width / 2 + radius, height / 2 + radius)
    return np.array(Image.fromarray(pixels).resize((side, side), Image.Resampling.BILINEAR, box))


def rings_of(pixels: Pixels) -> NDArray[np.int8]:
    rings = cv2.remap(detail(centre_square(pixels, _SIDE)), _GRID, None, cv2.INTER_LINEAR) * np.sqrt(_RADII)
    rings -= rings.mean(axis=1, keepdims=True)
    return (rings * (127 / max(np.abs(rings).max(), 1e-3))).astype(np.int8)


def turned_matches(rings: NDArray[np.int8]) -> Iterator[Match]:
    keys = np.empty((len(rings), RINGS[0] * _HARMONICS), np.float32)
    for start in range(0, len(rings), BATCH):
        strengths = np.abs(_spectra(rings[start : start + BATCH])[..., 1 : _HARMONICS + 1])
        keys[start : start + BATCH] = strengths.reshape(len(strengths), -1)
    every = candidates(keys)
    for start in range(0, len(every), BATCH):
        pairs = every[start : start + BATCH]
        earlier, later = _spectra(rings[pairs[:, 0]]), _spectra(rings[pairs[:, 1]])
        cross = np.stack([(earlier * it).sum(axis=1) for it in (later.conj(), later)], axis=1)
        is_close = np.abs(cross).sum(axis=2).max(axis=1) >= MIN_CORRELATION  # no turn can do better
        by_turn = np.fft.irfft(cross[is_close], _STEPS) * _STEPS / 2
        is_peak = (by_turn > np.roll(by_turn, 1, 2)) & (by_turn >= np.roll(by_turn, -1, 2))
        for row, is_flipped, step in best_first(by_turn * is_peak, MIN_CORRELATION):
            first, second = pairs[is_close][row].tolist()
            yield Match(first, second, bool(is_flipped), -360 * step / _STEPS, is_whole=False)


def _spectra(rings: NDArray[np.int8]) -> NDArray[np.complex64]:
    spectra = np.fft.rfft(rings.astype(np.float32))
    return (spectra / (np.linalg.norm(spectra, axis=(1, 2), keepdims=True) + 1)).astype(np.complex64)


def _own_side(pixels: Pixels) -> float:
    """The photo's shorter side, before its frame was widened to hold its turned corners."""
    corners = pixels[[0, 0, -1, -1], [0, -1, 0, -1]].astype(int)
    if np.ptp(corners, axis=0).max() <= 8:
        fill = corners.mean(axis=0)
        if (points := cv2.findNonZero(255 - cv2.inRange(pixels, fill - 20, fill + 20))) is not None:
            hull = cv2.convexHull(points)
            sides, reach = cv2.minAreaRect(hull)[1], np.ptp(hull[:, 0], axis=0) / pixels.shape[1::-1]
            if reach.min() > 0.9 and cv2.contourArea(hull) > 0.95 * sides[0] * sides[1]:
                return float(min(min(sides) - 0.5, *pixels.shape[:2]))
    return min(pixels.shape[:2])
