"""A photo's detail in about a hundred bytes: enough to know a copy of it, and too little to show it."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from cropguard.data.photo.cache import photo_cache
from cropguard.data.photo.reading import Pixels, read_photo, resize
from cropguard.data.similar.copies import BATCH, ORIENTATIONS, SIDE, detail, keys_of
from cropguard.data.similar.signature import read_signatures

Sketches = NDArray[np.int8]  # [photos, CELLS]; all zero for a photo that could not be read

CELLS = SIDE * SIDE
MIN_CORRELATION = 0.85
_CANDIDATES = 16
_INSIDE = 0.65  # of a leaf's length and width: the box that stays clear of its outline
_PLAIN_GROUND = 0.65  # of the photo


def sketches_of(paths: Sequence[Path]) -> Sketches:
    """Checkpoints store these, so a change here is a new format."""
    signatures, unreadable = read_signatures(paths)
    sketches = np.zeros((len(paths), CELLS), np.int8)
    readable = (index for index in range(len(paths)) if index not in unreadable)
    for index, thumbnail in zip(readable, signatures["thumbnail"], strict=True):
        if (_off_ground(thumbnail) < 12).mean() > _PLAIN_GROUND:
            thumbnail = photo_cache().get(paths[index], "inside-leaf", _leaf_thumbnail)
        sketches[index] = np.rint(detail(thumbnail).ravel() * SIDE).clip(-2, 2)
    return sketches


def _off_ground(pixels: Pixels) -> NDArray[np.float64]:
    """In grey levels, from the photo's usual colour."""
    return np.asarray(np.abs(pixels - np.median(pixels, axis=(0, 1))).max(axis=2))


def _leaf_thumbnail(path: Path) -> Pixels:
    """The inside of a narrow leaf on a plain ground. Whole photos of those are all much the same stroke."""
    pixels = resize(read_photo(path, 256), 256, 256)
    points = cv2.findNonZero(cv2.medianBlur((_off_ground(pixels) > 30).astype(np.uint8), 5))
    if points is not None:
        centre, (width, height), angle = cv2.minAreaRect(points)
        corners = cv2.boxPoints((centre, (_INSIDE * width, _INSIDE * height), angle))[:3].astype(np.float32)
        square = cv2.getAffineTransform(corners, np.array([[0, 0], [256, 0], [256, 256]], np.float32))
        pixels = np.asarray(cv2.warpAffine(pixels, square, (256, 256)), np.uint8)
    return resize(pixels, SIDE, SIDE)


def originals_of(sketches: Sketches, known: Sketches) -> dict[int, int]:
    """For each sketch that is a copy of a known one, which."""
    if not len(known):
        return {}
    known_keys = _keys(known)
    centre, spread = known_keys.mean(axis=0) * (len(known) > BATCH), known_keys.std(axis=0) + 1e-3
    known_keys = _unit((known_keys - centre) / spread)
    count, found = min(_CANDIDATES, len(known)), {}
    for start in range(0, len(sketches), BATCH):
        block = sketches[start : start + BATCH]
        likeness = ((_keys(block) - centre) / spread) @ known_keys.T
        candidates = np.argpartition(-likeness, count - 1, axis=1)[:, :count]
        correlations = (_unit(known[candidates]) @ _unit(block)[:, ORIENTATIONS.T]).max(axis=2)
        for index in np.flatnonzero(correlations.max(axis=1) >= MIN_CORRELATION).tolist():
            found[start + index] = int(candidates[index, correlations[index].argmax()])
    return found


def _keys(sketches: Sketches) -> NDArray[np.float32]:
    blocks = np.array_split(sketches, len(sketches) // BATCH + 1)
    return np.concatenate([keys_of(_unit(block).reshape(-1, SIDE, SIDE)) for block in blocks])


def _unit(vectors: NDArray[np.generic]) -> NDArray[np.float32]:
    floats = vectors.astype(np.float32)
    return np.asarray(floats / np.linalg.norm(floats, axis=-1, keepdims=True).clip(1e-6))
