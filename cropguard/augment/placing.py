"""Laying a donor's lesions on a host leaf."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from cropguard.augment.lesions import Floats, Lesion, MaskedPhoto, axis_of, feathered
from cropguard.data.photo.mask_values import LEAF, LESION
from cropguard.data.photo.reading import Pixels, resize

# These three are drawn evenly on a log scale, so that many images show an early infection.
SIZES = 0.5, 1.1  # of a lesion's size on its own leaf
SEVERITIES = 0.006, 0.15  # the share of the leaf at which no more lesions are added
COUNTS = 2, 9
SMALLEST = 0.05  # a lesion's side over the leaf's: a classifier would hardly see a smaller one
SMALLEST_CLOUD = 0.02  # the share of the leaf that a diffuse patch may always cover
FILM_EDGE, THINNEST = 0.012, 0.35  # its blur over the leaf's side, and its least opacity
MOST_ENLARGEMENT = 1.5  # in pixels: more would blur
ELONGATED = 2.5  # a lesion this much longer than wide follows the veins
RELIGHTING = 0.6  # less than all, since a paler leaf is not only a brighter light
LIKE_GREEN = 25.0  # grey levels from the donor's green, within which a pixel is sound tissue

Box = tuple[slice, slice]


class Spot(NamedTuple):
    """Where a lesion lies."""

    x: int
    y: int
    extent: int


class Moved(NamedTuple):
    photo: Pixels
    mask: Pixels
    opacity: Floats  # of the moved tissue, from 0 to 1
    spots: list[Spot]
    laid: set[int]  # the positions, among the lesions offered, of those that reached the leaf


def move_lesions(
    host: MaskedPhoto, lesions: Sequence[Lesion], rng: np.random.Generator, as_found: bool = False
) -> Moved:
    """Only the host's leaf changes. It gets a few of the lesions, or with `as_found` each one, whole."""
    photo, mask, opacity = host.photo.astype(np.float32), host.mask.copy(), np.zeros(host.mask.shape, "f4")
    side, leaf, spots, laid = host.side, (host.mask > 0).view(np.uint8), [], set()
    depth = cv2.distanceTransform(np.pad(leaf, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    places = np.argwhere((depth >= 0.15 * depth.max()) & (mask == LEAF))
    tissue, direction = _local_colour(host, 0.04 * side), axis_of(leaf)[0]
    size, severity, count = (np.exp(rng.uniform(*np.log(it))) for it in (SIZES, SEVERITIES, COUNTS))
    wanted, odds = float(severity * np.count_nonzero(leaf)), np.sqrt([it.area for it in lesions])
    chosen, smallest = rng.choice(len(lesions), int(count), p=odds / odds.sum()), SMALLEST
    if as_found:
        chosen, smallest, wanted = np.arange(len(lesions)), 0.0, np.inf
    for number in chosen.tolist() if len(places) else ():
        lesion, (y, x) = lesions[number], places[rng.integers(len(places))].tolist()
        scale = side * max(size * rng.uniform(0.8, 1.2) / lesion.leaf_side, smallest / lesion.area**0.5)
        scale = min(scale, MOST_ENLARGEMENT)
        outline = _cloud(lesion, max(wanted, SMALLEST_CLOUD * side**2) / scale**2, rng)
        pixels, inside, on_leaf = _turned(lesion, outline, scale, _angle(lesion, direction, rng))
        box, part = _overlap(mask.shape, len(inside), y, x)
        within = on_leaf[part] * np.clip(depth[box] / 2 - 0.5, 0, 1)
        alpha = feathered(inside)[part] * within
        shown = (inside[part] > 0) & (alpha > 0.5)
        if lesion.is_diffuse and not as_found:  # a film has no edge, and is thin at first
            alpha = cv2.GaussianBlur(alpha, (0, 0), FILM_EDGE * side) * within * rng.uniform(THINNEST, 1)
        colours = _relit(pixels[part], lesion.green, tissue[y, x], host.photo[box], tissue[box])
        photo[box] += alpha[..., None] * (colours - photo[box])
        opacity[box] = np.maximum(opacity[box], alpha)
        if alpha.any():
            laid.add(number)
        if (new := shown & (mask[box] == LEAF)).any():
            mask[box][new] = LESION
            spots.append(Spot(x, y, max(cv2.boundingRect(inside)[2:])))
        if (wanted := wanted - int(new.sum())) <= 0:
            break
    return Moved(photo.round().clip(0, 255).astype(np.uint8), mask, opacity, spots, laid)


def _local_colour(host: MaskedPhoto, reach: float) -> Floats:
    """The leaf's colour around each place, which the background does not bleed into."""
    weight, box = (host.mask > 0).astype(np.float32), (2 * round(reach) + 1,) * 2
    total = cv2.blur(host.photo * weight[..., None], box)
    return np.asarray(total / np.maximum(cv2.blur(weight, box), 1e-3)[..., None])


def _cloud(lesion: Lesion, area: float, rng: np.random.Generator) -> Pixels:
    """A spot's whole outline. Of a diffuse patch, about that area, as it might have been earlier."""
    if not lesion.is_diffuse or area >= lesion.area:
        return lesion.inside
    cloud = cv2.resize(
        rng.random((7, 7), np.float32), lesion.inside.shape[::-1], interpolation=cv2.INTER_CUBIC
    )
    level = np.quantile(cloud[lesion.inside > 0], max(0, 1 - area / lesion.area))
    return np.asarray(lesion.inside * (cloud >= level))


def _angle(lesion: Lesion, leaf_direction: float, rng: np.random.Generator) -> float:
    direction, elongation = axis_of(lesion.inside)
    if elongation > ELONGATED:
        return direction - leaf_direction + 180 * int(rng.integers(2))
    return rng.uniform(0, 360)


def _turned(lesion: Lesion, outline: Pixels, scale: float, angle: float) -> tuple[Floats, Pixels, Floats]:
    """Its pixels, its outline and its leaf, on a square whose middle is the outline's."""
    height, width = (max(1, round(scale * it)) for it in outline.shape)
    pixels, outline, leaf = (
        resize(it, width, height) for it in (lesion.pixels, 255 * outline, 255 * lesion.on_leaf)
    )
    left, top, across, down = cv2.boundingRect(outline)
    centre, side = (left + across / 2, top + down / 2), 2 * max(across, down) + 8
    matrix = np.asarray(cv2.getRotationMatrix2D(centre, angle, 1), float)
    matrix[:, 2] += side / 2 - np.array(centre)
    turned = cv2.warpAffine(
        pixels, matrix, (side, side), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )
    inside, on_leaf = (cv2.warpAffine(it, matrix, (side, side)) for it in (outline, leaf))
    on_leaf = cv2.blur(cv2.erode(on_leaf, np.ones((3, 3))), (3, 3))  # its rim holds some background
    return turned.astype(np.float32), (inside > 127).view(np.uint8), on_leaf / np.float32(255)


def _overlap(shape: tuple[int, ...], side: int, y: int, x: int) -> tuple[Box, Box]:
    """The parts of a photo and of a square that meet when the square is centred on (y, x)."""
    top, left = y - side // 2, x - side // 2
    rows, columns = (
        slice(max(top, 0), min(top + side, shape[0])),
        slice(max(left, 0), min(left + side, shape[1])),
    )
    return (rows, columns), np.s_[
        rows.start - top : rows.stop - top, columns.start - left : columns.stop - left
    ]


def _relit(pixels: Floats, green: Floats, tissue: Floats, host: Pixels, local: Floats) -> Floats:
    """In the host's light, with its veins showing through. The donor's sound tissue becomes the host's.

    Dead tissue keeps its hue: scaling each channel by the ratio of the two greens would turn it neon.
    """
    light = np.clip((tissue.sum() + 30) / (green.sum() + 30), 0.4, 2.0) ** RELIGHTING
    veins = np.sqrt((host.sum(2, keepdims=True) + 30) / (local.sum(2, keepdims=True) + 30))
    dead, sound = light * veins * pixels, host + light * (pixels - green)
    soundness = np.exp(-np.square((pixels - green) / LIKE_GREEN).mean(2, keepdims=True) / 2)
    return np.asarray(dead + soundness * (sound - dead))
