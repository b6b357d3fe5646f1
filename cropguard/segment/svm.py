"""The two-stage method of Man et al. 2023: GrabCut takes the leaf, then an SVM takes its lesions."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import cv2
import numpy as np

from cropguard.data.photo import Pixels
from cropguard.data.texture import Maps, gabor_energy, local_histograms, to_lab
from cropguard.errors import CropGuardError, check_format
from cropguard.files import atomic
from cropguard.segment.grabcut import Region, find_leaf, is_green
from cropguard.segment.scaling import shrink, stretch

FORMAT = 1
WORKING_AREA = 384 * 384
CLEAR, FAR = 0.1, 1000  # margins: safely on one side, and beyond any
CHUNK = 256  # pixels whose kernel values fit in the processor's cache


def pixel_features(pixels: Pixels, leaf: Region) -> Maps:
    """[features, pixels in `leaf`], each scaled so that a step of 1 is a clear difference."""
    lab = to_lab(pixels)
    inside = np.flatnonzero(leaf)
    unusual = (lab - _healthy_colour(lab.reshape(-1, 3)[inside[:: 1 + len(inside) // 2000]])) / np.array(
        [16, 6, 10], np.float32
    )
    weight = np.dstack([leaf.astype(np.float32)] * 3)
    around = [
        cv2.blur(unusual * weight, box) / (cv2.blur(weight, box) + 1e-3) for box in ((13, 13), (49, 49))
    ]
    colours = (cv2.blur(unusual, (3, 3)), *around, lab / np.array([40, 8, 16], np.float32))
    texture = np.log1p(gabor_energy(pixels))
    # The outline mixes leaf and background, and would pass for a lesion.
    depth = np.minimum(cv2.distanceTransform(leaf.view(np.uint8), cv2.DIST_L2, 3), 5) / 3
    planes = [
        *(plane for colour in colours for plane in cv2.split(np.asarray(colour, np.float32))),
        *local_histograms(pixels),
        *(0.6 * texture.min(1)),  # the weakest and strongest orientation: a leaf may lie any way round
        *(0.6 * texture.max(1)),
        depth,
    ]
    local = [plane.ravel()[inside] for plane in planes]
    rows, columns = np.divmod(inside, leaf.shape[1])
    off_centre = np.hypot(rows / leaf.shape[0] - 0.5, columns / leaf.shape[1] - 0.5)
    # A faint patch means more on a mottled leaf than on an even one.
    whole_leaf = (1.5 * local[1].std(), local[0].std(), 3 * leaf.mean())
    return np.array(
        [*local, 4 * off_centre, *(np.full(len(inside), value) for value in whole_leaf)], np.float32
    )


def _healthy_colour(colours: Maps) -> Maps:
    """The leaf's own green, or a typical one as that runs out, so that a dead leaf is not its own norm."""
    green = colours[is_green(colours)]
    trust = min(len(green) / (0.15 * len(colours)), 1)
    typical = np.array([np.median(colours[:, 0]), -18, 24], np.float32)
    return trust * np.median(green, axis=0) + (1 - trust) * typical if trust else typical


def gaussian_kernel(features: Maps, centres: Maps, gamma: float) -> Maps:
    """[centres, pixels]"""
    exponent = (2 * gamma * centres) @ features
    exponent -= gamma * (centres**2).sum(1, keepdims=True)
    exponent -= gamma * (features**2).sum(0)
    return np.exp(np.maximum(exponent, -60, out=exponent), out=exponent)  # denormal numbers are slow


@dataclass(frozen=True)
class LesionSvm:
    """An SVM with a Gaussian kernel on a few fixed centres (Nyström's approximation)."""

    centres: Maps
    weights: Maps
    gamma: float
    bias: float

    def __call__(self, pixels: Pixels) -> Pixels:
        small = shrink(pixels, WORKING_AREA)
        leaf = find_leaf(small)
        if not leaf.any():
            return np.zeros(pixels.shape[:2], np.uint8)
        lesion = stretch(self.margins(small, leaf), pixels.shape) > 0
        return (stretch(leaf.astype(np.float32), pixels.shape) > 0.5) * (1 + lesion.view(np.uint8))

    def margins(self, pixels: Pixels, leaf: Region) -> Maps:
        """Above 0 on lesions."""
        features = pixel_features(pixels, leaf)
        margins = np.full(leaf.shape, np.nan, np.float32)

        def judge(chosen: Region) -> None:
            picked = features[:, chosen[leaf]]
            chunks = np.array_split(picked, 1 + picked.shape[1] // CHUNK, axis=1)
            scores = [self.weights @ gaussian_kernel(chunk, self.centres, self.gamma) for chunk in chunks]
            margins[chosen] = np.concatenate(scores) + self.bias

        # One pixel in nine first. The others are judged only where their neighbours leave a doubt.
        grid = np.zeros_like(leaf)
        grid[1::3, 1::3] = leaf[1::3, 1::3]
        judge(grid)
        around = np.ones((5, 5), np.uint8)
        highest = cv2.dilate(np.where(grid, margins, np.float32(-FAR)), around)
        lowest = cv2.erode(np.where(grid, margins, np.float32(FAR)), around)
        is_clear = (lowest <= highest) & ((highest < -CLEAR) | (lowest > CLEAR))
        judge(leaf & ~grid & ~is_clear)
        margins = np.where(
            np.isnan(margins), np.where(leaf, (lowest + highest) / 2, np.float32(-0.5)), margins
        )
        return np.asarray(cv2.GaussianBlur(margins, (0, 0), 1))

    def save(self, path: Path) -> None:
        with atomic(path) as partial, partial.open("wb") as file:
            np.savez(file, format=FORMAT, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path) as stored:
                check_format(stored["format"], FORMAT, path)
                centres, weights, gamma, bias = (stored[field.name] for field in fields(cls))
        except (ValueError, KeyError, EOFError, TypeError, BadZipFile):
            raise CropGuardError(
                f"{path} is not a lesion SVM. Make one with `cropguard segment fit`."
            ) from None
        return cls(centres, weights, float(gamma), float(bias))
