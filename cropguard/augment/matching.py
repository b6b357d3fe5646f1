"""Making two leaves alike in place, size and green, so that a translation does not look like a collage."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cropguard.data.photo.reading import Pixels, resize

_MARGIN = 1.15  # so that the guide also covers the source's lobes
_STRETCH = 0.7, 1.4  # more would blur or roughen the symptoms
_MOST_BRIGHTENING = 1.5  # more would burn out a sunlit patch
_SAMPLED_SIDE = 48


def laid_on(target_leaf: Pixels, photo: Pixels, leaf: Pixels) -> tuple[Pixels, Pixels]:
    """The photo and its leaf, moved so that the leaf has the centre, axes and spread of the target's."""
    if leaf.size != target_leaf.size:  # the limits are on the stretch beyond the photos' own sizes
        height, width = (round(side * (target_leaf.size / leaf.size) ** 0.5) for side in leaf.shape)
        photo, leaf = resize(photo, width, height), resize(leaf, width, height)
    (centre, spread, axes), (to_centre, to_spread, to_axes) = _ellipse(leaf), _ellipse(target_leaf)
    linear = to_axes * np.clip(_MARGIN * to_spread / spread, *_STRETCH) @ axes.T
    matrix, size = np.column_stack([linear, to_centre - linear @ centre]), target_leaf.shape[::-1]
    return (
        np.asarray(cv2.warpAffine(photo, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)),
        np.asarray(cv2.warpAffine(leaf, matrix, size)),
    )


def recoloured(photo: Pixels, leaf: Pixels, like: Pixels, like_leaf: Pixels) -> Pixels:
    """The photo, with its leaf in shades of the other's green. Scaling each channel can turn it purple."""
    green = _green(like, like_leaf)
    brightness = max(_green(photo, leaf).sum(), green.sum() / _MOST_BRIGHTENING)
    shades, share = cv2.transform(photo, np.outer(green / brightness, np.ones(3))), leaf * np.float32(1 / 255)
    return np.asarray(cv2.blendLinear(shades, photo, share, 1 - share))


def _ellipse(leaf: Pixels) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    moments = cv2.moments(leaf)
    mass = max(moments["m00"], 1)
    covariance = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / mass
    variances, axes = np.linalg.eigh(covariance)
    return np.array([moments["m10"], moments["m01"]]) / mass, np.sqrt(variances + 1), axes


def _green(photo: Pixels, leaf: Pixels) -> NDArray[Any]:
    """The mean colour of the leaf's greener half, which leaves out its lesions."""
    step = max(1, min(leaf.shape) // _SAMPLED_SIDE)
    inside = leaf[::step, ::step]
    colours = photo[::step, ::step][inside >= inside.max() / 2] + 1.0
    greenness = colours[:, 1] / colours.sum(1)
    return colours[greenness >= np.median(greenness)].mean(0)
