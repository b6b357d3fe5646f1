"""What the values in a mask mean, as annotation tools save them."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cropguard.errors import CropGuardError

BACKGROUND, LEAF, LESION = 0, 1, 2
_MAX_COLOURS = 4096
_EDGE_SHARE = 0.05  # of the pixels: how many may be blends, left by smoothing or by JPEG
_REMEDY = "Save it as a PNG with 0 for background, 1 for leaf and 2 for lesion, or with 255 for lesion alone."


def mask_labels(image: Image.Image) -> tuple[NDArray[np.uint8], bool]:
    """Labels, and whether they tell leaf from background."""
    if image.mode.startswith("I") or image.mode == "F":
        values = np.asarray(image)
        return _from_grey((values // 257 if values.max() > 255 else values).astype(np.uint8))
    rgba = np.array(image.convert("RGBA"))
    rgba[rgba[..., 3] == 0] = 0
    colours = rgba[..., :3]
    if (colours[..., :1] == colours).all():
        if image.mode == "P" and colours.max() == 0 and rgba[..., 3].all():  # a palette never filled in
            return _from_grey(np.asarray(image))
        return _from_grey(colours[..., 0])
    if not colours[..., 1:].any() and colours.max() <= LESION:  # labels in the red channel alone
        return _from_grey(colours[..., 0])
    if image.mode == "P" and _holds_label_numbers(image):
        return np.array(image), True
    return _from_colours(colours)


def _holds_label_numbers(image: Image.Image) -> bool:
    """Whether palette entries 0, 1 and 2 are the labels. An image editor orders its palette as it likes."""
    palette = np.array(image.getpalette() or [], dtype=np.int16).reshape(-1, 3)[:3]
    if np.asarray(image).max() != LESION or len(palette) < 3:
        return False
    is_pascal_voc = palette.tolist() == [[0, 0, 0], [128, 0, 0], [0, 128, 0]]  # as labelme saves it
    names_its_parts = _is_green(palette).any() and (_is_black(palette) | _is_white(palette)).any()
    return is_pascal_voc or not (names_its_parts or _is_black(palette[1:]).any())


def _is_black(colours: NDArray[np.integer]) -> NDArray[np.bool_]:
    return np.asarray(colours.max(axis=-1) < 48)


def _is_white(colours: NDArray[np.integer]) -> NDArray[np.bool_]:
    return np.asarray(colours.min(axis=-1) > 208)


def _is_green(colours: NDArray[np.integer]) -> NDArray[np.bool_]:
    return np.asarray(colours[..., 1].astype(np.int16) - 24 > np.maximum(colours[..., 0], colours[..., 2]))


def _from_grey(grey: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], bool]:
    counts = np.bincount(grey.ravel(), minlength=256)
    levels = np.flatnonzero(counts)
    if levels[-1] <= LESION:
        return grey.copy(), bool(counts[LEAF])
    middle = levels[(levels > 0) & (levels < 255)]
    if len(middle) == 1 and (counts[255] or middle[0] in {127, 128}):  # black, grey, white
        return ((grey > 0).astype(np.uint8) + (grey == 255)), True
    is_two_tone = counts[:32].sum() + counts[224:].sum() >= (1 - _EDGE_SHARE) * grey.size
    if is_two_tone and levels[-1] >= 128 and not 0 < len(middle) <= 2:
        return (grey >= 128).astype(np.uint8) * LESION, False
    shown = ", ".join(map(str, levels[:8])) + ", ..." * (len(levels) > 8)
    raise CropGuardError(f"the mask holds the values {shown}. {_REMEDY}")


def _from_colours(colours: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], bool]:
    """Black is background (white, if there is no black), green is leaf, and any other colour is lesion."""
    found = Image.fromarray(colours).getcolors(_MAX_COLOURS) or []
    pixels = colours.shape[0] * colours.shape[1]
    if sum(sorted(count for count, _ in found)[-8:]) < (1 - _EDGE_SHARE) * pixels:
        raise CropGuardError(f"this looks like a photo, not like a mask. {_REMEDY}")
    black = _is_black(colours)
    background = black if black.any() else _is_white(colours)
    leaf = _is_green(colours) & ~background
    lesion = ~background & ~leaf
    if not leaf.any() and 2 < len(found) <= 8:
        raise CropGuardError(f"the mask has several colours, and none is green for the leaf. {_REMEDY}")
    return (leaf * LEAF + lesion * LESION).astype(np.uint8), bool(leaf.any())
