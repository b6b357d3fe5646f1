"""Colour and texture around each pixel: the features of Man et al. 2023, for the classical methods."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from cropguard.data.photo.reading import Pixels

Maps = NDArray[np.float32]

WAVELENGTH = 4  # pixels; each further scale halves the photo instead of doubling the filter


def to_lab(pixels: Pixels) -> Maps:
    """CIELAB, [H, W, 3]: lightness 0 to 100, green (-) to red (+), blue (-) to yellow (+)."""
    stored = cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB).astype(np.float32)
    to_units = np.array([[100 / 255, 0, 0, 0], [0, 1, 0, -128], [0, 0, 1, -128]])
    return np.asarray(cv2.transform(stored, to_units))


def local_histograms(pixels: Pixels, bins: int = 6, window: int = 7) -> Maps:
    """[3 * bins, H, W]: the red, green and blue histograms of the window around each pixel.

    A value is shared between its two nearest bins, so a slight change of light is a slight change here.
    """
    position = np.linspace(0, bins - 1, 256, dtype=np.float32)
    shares = [np.maximum(1 - np.abs(position - index), 0) for index in range(bins)]
    return np.array(
        [cv2.blur(cv2.LUT(plane, share), (window, window)) for plane in cv2.split(pixels) for share in shares]
    )


def gabor_energy(pixels: Pixels, scales: int = 3, orientations: int = 4) -> Maps:
    """[scales, orientations, H, W]: the strength of stripes 4, 8, 16... pixels apart, in grey levels."""
    height, width = pixels.shape[:2]
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    energy = np.empty((scales, orientations, height, width), np.float32)
    for scale in range(scales):
        for orientation, pair in enumerate(_gabor_bank(orientations)):
            even, odd = (cv2.filter2D(grey, -1, kernel) for kernel in pair)
            energy[scale, orientation] = cv2.resize(np.sqrt(even * even + odd * odd), (width, height))
        grey = np.asarray(cv2.pyrDown(grey))
    return energy


@cache
def _gabor_bank(orientations: int) -> list[list[Maps]]:
    """An even and an odd filter for each orientation, both blind to plain brightness."""

    def kernel(angle: float, phase: float) -> Maps:
        weights = np.asarray(cv2.getGaborKernel((7, 7), 1.8, angle, WAVELENGTH, 1, phase), np.float32)
        weights -= weights.mean()
        return weights / np.abs(weights).sum()

    angles = np.linspace(0, np.pi, orientations, endpoint=False)
    return [[kernel(angle, phase) for phase in (0, np.pi / 2)] for angle in angles]
