"""Laying a leaf on another background, so that a classifier cannot learn the bench that it was shot on."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from cropguard.data.manifest import Row
from cropguard.data.photo.cache import square_photo
from cropguard.data.photo.leaf_mask import leaf_of
from cropguard.data.photo.reading import Pixels

SHARE = 0.8


def on_background(pixels: Pixels, row: Row, backgrounds: Sequence[Path], seed: int) -> Pixels:
    """The square photo's leaf, turned and a little smaller, on a blurred part of one of `backgrounds`."""
    rng, side = np.random.default_rng(seed), len(pixels)
    if row.mask is None or rng.random() > SHARE:
        return pixels
    ground = np.rot90(
        square_photo(backgrounds[int(rng.integers(len(backgrounds)))], side), int(rng.integers(4))
    )
    behind = cv2.GaussianBlur(ground, (0, 0), rng.uniform(0.003, 0.015) * side)
    matrix = cv2.getRotationMatrix2D((side / 2, side / 2), rng.uniform(0, 360), rng.uniform(0.75, 1.1))
    leaf, alpha = (cv2.warpAffine(part, matrix, (side, side)) for part in (pixels, leaf_of(row, side)))
    # The outline's outer half would bring the old background with it.
    weight = np.clip(cv2.blur(alpha, (3, 3)) / np.float32(128) - 1, 0, 1)
    return np.asarray(cv2.blendLinear(leaf, behind, weight, 1 - weight))
