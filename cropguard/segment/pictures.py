"""What is drawn and saved for each photo."""

from pathlib import Path

import cv2
import numpy as np

from cropguard.data.photo.listing import MASKS
from cropguard.data.photo.mask_values import LEAF, LESION
from cropguard.data.photo.reading import Pixels
from cropguard.io.files import atomic
from cropguard.segment.scaling import shrink, stretch_labels

PARTS = {"leaf": LEAF, "lesion": LESION}
_OUTLINES = {"leaf": (255, 255, 255), "lesion": (255, 0, 255)}


def cut_out(pixels: Pixels, mask: Pixels, part: str) -> Pixels:
    """Black, but for the leaf with its lesions, or but for the lesions."""
    return np.asarray(cv2.copyTo(pixels, (mask >= PARTS[part]).view(np.uint8)))


def overlay(pixels: Pixels, mask: Pixels) -> Pixels:
    """The background dimmed, the leaf outlined in white and its lesions in magenta."""
    picture = np.asarray(cv2.copyTo(pixels, mask, pixels // 3), np.uint8)
    return _outlined(picture, mask, 1 + min(mask.shape) // 600)


def small_overlay(picture: Pixels, mask: Pixels, side: int) -> Pixels:
    """An overlay shrunk to `side`, and outlined again, since thin lines fade as they shrink."""
    small = shrink(picture, side * side * min(mask.shape) // max(mask.shape) + 1)
    return _outlined(small, stretch_labels(mask, small.shape), 1 + max(small.shape) // 300)


def _outlined(picture: Pixels, mask: Pixels, thickness: int) -> Pixels:
    for part, colour in _OUTLINES.items():
        region = (mask >= PARTS[part]).view(np.uint8)
        outlines, _ = cv2.findContours(region, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(picture, outlines, -1, colour, thickness)
    return picture


def mask_file(folder: Path, name: str) -> Path:
    return folder / MASKS / f"{name}.png"


def overlay_file(folder: Path, name: str) -> Path:
    return folder / "overlays" / f"{name}.jpg"


def save_picture(path: Path, pixels: Pixels) -> None:
    """RGB or grey, as PNG or JPEG."""
    stored = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    with atomic(path) as partial:
        partial.write_bytes(cv2.imencode(path.suffix, stored)[1].data)
