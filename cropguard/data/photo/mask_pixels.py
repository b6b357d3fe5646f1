"""The values that a mask's pixels hold, before anything is known of their meaning."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cropguard.errors import CropGuardError

Colour = tuple[int, ...]
Bytes = NDArray[np.uint8]

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
NEAR = 48  # in each channel: closer colours are one colour, once JPEG or smoothing has been at them
_MOST_COLOURS = 8  # in a mask with soft edges
_RIPPLE = 16  # how far JPEG moves a colour, away from edges
_PLACES = np.array([65536, 256, 1], np.int32)  # to make one number of a colour


class Value(NamedTuple):
    number: int | None  # a grey level, or a place in the palette
    colour: Colour

    @classmethod
    def of(cls, colour: Colour) -> "Value":
        return cls(colour[0] if len(set(colour)) == 1 else None, colour)

    @property
    def is_grey(self) -> bool:
        return len(set(self.colour)) == 1

    def __str__(self) -> str:
        return "/".join(map(str, self.colour)) if self.number is None else str(self.number)


def distance(one: Colour, other: Colour) -> int:
    return max(abs(a - b) for a, b in zip(one, other, strict=True))


def mask_pixels(image: Image.Image) -> tuple[Bytes, dict[int, Value]]:
    """A code for each pixel, and the value of each code that occurs."""
    is_lossy = image.format in {"JPEG", "AVIF", "HEIF"}
    if image.mode.startswith("I") or image.mode == "F":
        image = _eight_bits(np.asarray(image))
    indexed = _indexed(image)
    if indexed and not is_lossy and not _has_blends(*indexed):
        return indexed
    return _sharpened(_colours(image))


def _eight_bits(levels: NDArray[np.number]) -> Image.Image:
    scaled = levels // 257 if levels.max() >= 2**15 else levels
    if (scaled != (narrow := scaled.astype(np.uint8))).any():
        raise CropGuardError("the mask's values are not whole numbers from 0 to 255. Save it in 8 bits.")
    return Image.fromarray(narrow)


def _colours(image: Image.Image) -> Bytes:
    """What is transparent is black."""
    rgba = np.array(image.convert("RGBA"))
    colours, is_clear = rgba[..., :3], rgba[..., 3] == 0
    colours[is_clear] = 0
    if is_clear.any() and not is_clear.all() and not colours.any():
        raise CropGuardError("the mask is drawn in black on a transparent ground. Draw it in white.")
    if not colours[..., 1:].any() and colours.max() < NEAR:  # numbers in the red channel alone
        return colours[..., :1].repeat(3, axis=-1)
    return colours


def _indexed(image: Image.Image) -> tuple[Bytes, dict[int, Value]] | None:
    """None if there are more colours than codes."""
    if image.mode not in {"L", "P"}:
        colours = _colours(image)
        if not (found := Image.fromarray(colours).getcolors(256)):
            return None
        table = np.array(sorted(colour for _, colour in found))
        codes = np.searchsorted(table @ _PLACES, colours @ _PLACES).astype(np.uint8)
        return codes, {code: Value.of(tuple(colour)) for code, colour in enumerate(table.tolist())}
    used = np.flatnonzero(image.histogram()).tolist()
    palette = np.array(image.getpalette() or [], int).reshape(-1, 3)
    if not palette.any():  # grey, or a palette never filled in
        return np.asarray(image), {code: Value.of((code,) * 3) for code in used}
    swatch = image.crop((0, 0, len(used), 1))  # keeps the palette and its transparency
    swatch.putdata(used)
    shown = zip(used, map(tuple, _colours(swatch)[0].tolist()), strict=True)
    is_grey = (palette == palette[:, :1]).all()
    return np.asarray(image), {code: Value.of(rgb) if is_grey else Value(code, rgb) for code, rgb in shown}


def _flat(planes: Bytes, tolerance: int) -> NDArray[np.bool_]:
    """The pixels that are like their four neighbours, in [H, W, channels]."""
    wide = np.pad(planes.astype(np.int16), ((1, 1), (1, 1), (0, 0)), "edge")
    flat = np.ones(planes.shape[:2], bool)
    for neighbour in (wide[2:, 1:-1], wide[:-2, 1:-1], wide[1:-1, 2:], wide[1:-1, :-2]):
        flat &= (np.abs(neighbour - planes) <= tolerance).all(-1)
    return flat


def _has_blends(codes: Bytes, values: dict[int, Value]) -> bool:
    """Whether several values occur only in thin lines, as a smoothed edge leaves them."""
    if len(values) < 5 or max(max(value.colour) for value in values.values()) < NEAR:
        return False
    return len(values) - len(np.unique(codes[_flat(codes[..., None], 0)])) >= 3


def _sharpened(colours: Bytes) -> tuple[Bytes, dict[int, Value]]:
    """The colours of the flat areas. A blend takes the colour beside it, which its own may not resemble."""
    from scipy.ndimage import distance_transform_edt  # slow to import

    if 0 < colours.max() < NEAR:
        raise CropGuardError("compression has mixed up the mask's small values. Export it again as PNG.")
    flat = _flat(colours, NEAR // 4)
    paints = _paints(colours[flat])
    if (colours == colours[..., :1]).all() and {*paints} <= {BLACK, WHITE}:
        paints, reach = [BLACK, WHITE], 128  # halfway, which also keeps specks that have no flat area
    else:
        reach = NEAR
    gaps = np.stack([np.abs(colours - np.array(paint, np.int16)).max(-1) for paint in paints or [BLACK]])
    codes, gap = gaps.argmin(0).astype(np.uint8), gaps.min(0)
    if len(paints) > _MOST_COLOURS or flat.mean() < 0.5 or (gap[flat] > _RIPPLE).mean() > 0.03:
        raise CropGuardError("this looks like a photo, not like a mask. Export the mask itself, as PNG.")
    if (gap >= reach).any():
        codes = codes[
            tuple(distance_transform_edt(gap >= reach, return_distances=False, return_indices=True))
        ]
    return codes, {code: Value.of(paints[code]) for code in np.unique(codes).tolist()}


def _paints(left: Bytes) -> list[Colour]:
    """The distinct colours among these, commonest first, up to one more than a mask may have."""
    paints: list[Colour] = []
    while len(left) and len(paints) <= _MOST_COLOURS:
        _, first, counts = np.unique(left @ _PLACES, return_index=True, return_counts=True)
        paint = tuple(left[first[counts.argmax()]].tolist())
        paints.append(next((pure for pure in (BLACK, WHITE) if distance(pure, paint) < _RIPPLE), paint))
        left = left[np.abs(left - np.array(paint, np.int16)).max(-1) >= NEAR]
    return list(dict.fromkeys(paints))
