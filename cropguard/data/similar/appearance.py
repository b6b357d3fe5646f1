"""What a leaf looks like, in numbers that change little when it is moved, turned or shot again."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cropguard.data.photo.reading import Pixels

Floats = NDArray[np.float32]

SIDE = 64
RINGS, ANGLES, HARMONICS = 6, 32, 8
POLAR = (3, RINGS, ANGLES)  # outline, lightness, redness
TRAITS = 251

_QUANTILES = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])
_LOG = np.log((np.arange(256, dtype=np.float32) + 24) / 128)
_OPPONENT = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [0.3, 0.7, -1]], np.float32)
_PAIRS = np.triu_indices(9, 1)
# In standard deviations of the leaf's area, so that 2 is the rim of an oval leaf.
_CIRCLES = np.linspace(0.45, 2.2, RINGS)[:, None] * np.exp(2j * np.pi * np.arange(ANGLES) / ANGLES)
_GRID = np.stack([_CIRCLES.real, _CIRCLES.imag], -1)


def appearance(pixels: Pixels) -> tuple[Floats, NDArray[np.int8]]:
    """From a SIDE x SIDE photo: statistics of colour, texture and shape, and a polar picture of the leaf."""
    colour = cv2.transform(cv2.LUT(pixels, _LOG), _OPPONENT)  # lightness, redness, yellowness
    smooth = cv2.GaussianBlur(colour, (5, 5), 1)
    maps = cv2.merge([colour, colour - smooth, smooth - cv2.blur(smooth, (7, 7))]).reshape(-1, 9)
    leaf = _leaf_mask(smooth)
    cover = cv2.blur(leaf.astype(np.float32), (5, 5))
    inside, outside = _select(maps, cover > 0.9), _select(maps[:, :3], cover < 0.1)

    whole = maps[::3].T.copy()  # for the field, where the mask may find no leaf

    centred = inside - inside.mean(axis=1, keepdims=True)
    covariance = centred @ centred.T / inside.shape[1]
    spread = np.sqrt(covariance.diagonal() + 1e-6)
    polar, shape = _unroll(cover, smooth, leaf)
    traits = [
        _quantiles(inside),
        _quantiles(outside),
        _quantiles(whole),
        np.log(_quantiles(np.abs(whole[3:]))[:, 3] + 1e-3),
        np.log(whole[:3].std(axis=1) + 1e-3),
        np.log(spread),
        (covariance / np.outer(spread, spread))[_PAIRS],
        np.log(np.linalg.norm(np.fft.rfft(polar)[..., 1 : HARMONICS + 1], axis=1) + 0.1),
        polar.mean(axis=2),
        shape,
    ]
    polar -= polar.mean(axis=2, keepdims=True)
    polar *= 127 / (np.abs(polar).max(axis=(1, 2), keepdims=True) + 1e-6)
    return np.concatenate(traits, axis=None, dtype=np.float32), polar.astype(np.int8)


def _leaf_mask(colour: NDArray[Any]) -> NDArray[Any]:
    """The yellower part: the leaf on a bench, and in the field at least the same part in every shot."""
    yellowness = cv2.convertScaleAbs(np.clip(colour[..., 2], -0.3, 0.45), alpha=300, beta=90)
    mask = cv2.threshold(yellowness, 0, 1, cv2.THRESH_OTSU)[1]
    return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))


def _select(maps: NDArray[Any], where: NDArray[np.bool_]) -> Floats:
    """[maps, pixels] of a region, or of the whole photo if the region is next to nothing."""
    return (maps.compress(where.ravel(), axis=0) if np.count_nonzero(where) > 30 else maps).T.copy()


def _quantiles(values: NDArray[Any]) -> Floats:
    return np.sort(values)[:, (_QUANTILES * values.shape[1]).astype(int)]


def _unroll(cover: NDArray[Any], colour: NDArray[Any], leaf: NDArray[Any]) -> tuple[Floats, Floats]:
    """Rings around the leaf, stretched so that it is round, which undoes distance and tilt; and its shape."""
    moments = cv2.moments(leaf if leaf.any() else leaf + 1)
    area = moments["m00"]
    covariance = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / area
    variances, axes = np.linalg.eigh(covariance + np.eye(2))
    centre = np.array([moments["m10"], moments["m01"]]) / area
    points = (_GRID @ (axes * np.sqrt(variances) @ axes.T) + centre).astype(np.float32)
    sampled = cv2.remap(
        cv2.merge([cover, colour]), points, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )
    rings = sampled.transpose(2, 0, 1)[:3].astype(np.float32, order="C")
    on_leaf = rings[0] ** 2
    rings[1:] -= (rings[1:] * on_leaf).sum(axis=(1, 2), keepdims=True) / (on_leaf.sum() + 1e-3)
    rings[1:] *= on_leaf
    rim = cover.sum() - np.square(cover).sum() + 1
    return rings, np.log([area, rim, *variances, *np.abs(cv2.HuMoments(moments)[:4, 0]) + 1e-6])
