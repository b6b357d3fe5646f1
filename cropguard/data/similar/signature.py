"""All that the search for copies and bursts keeps of a photo: under 4 kB, from one small decode."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cropguard.data.photo.cache import photo_cache
from cropguard.data.photo.reading import PhotoError, Pixels, photo_time, read_photo, resize
from cropguard.data.similar import appearance, copies, turning
from cropguard.progress import parallel_map

SIGNATURE = np.dtype(
    [
        ("seconds", np.float64),  # NaN without an EXIF time
        ("traits", np.float16, appearance.TRAITS),
        ("polar", np.int8, appearance.POLAR),
        ("thumbnail", np.uint8, (copies.SIDE, copies.SIDE, 3)),
        ("rings", np.int8, turning.RINGS),
    ],
    align=True,
)
Signatures = NDArray[np.void]


def read_signatures(paths: Sequence[Path]) -> tuple[Signatures, dict[int, str]]:
    """A signature for each readable photo, in order; and by index, why each of the others has none."""
    signatures = np.empty(len(paths), SIGNATURE)
    unreadable: dict[int, str] = {}
    for index, result in enumerate(parallel_map(_cached, paths, "Checking photos")):
        if isinstance(result, str):
            unreadable[index] = result
        else:
            signatures[index - len(unreadable)] = result.view(SIGNATURE)[0]
    return signatures[: len(paths) - len(unreadable)], unreadable


def signature_of(pixels: Pixels, seconds: float | None = None) -> Signatures:
    """An array of one."""
    rings = turning.rings_of(pixels)
    pixels = resize(pixels, appearance.SIDE, appearance.SIDE)
    thumbnail = resize(pixels, copies.SIDE, copies.SIDE)
    signature = np.zeros(1, SIGNATURE)
    signature[0] = (np.nan if seconds is None else seconds, *appearance.appearance(pixels), thumbnail, rings)
    return signature


def _cached(path: Path) -> Pixels | str:
    try:
        return photo_cache().get(path, "signature-3", _compute)
    except PhotoError as error:
        return str(error)


def _compute(path: Path) -> Pixels:
    # Plain bytes load faster than named fields.
    return signature_of(read_photo(path, appearance.SIDE), photo_time(path)).view(np.uint8)
