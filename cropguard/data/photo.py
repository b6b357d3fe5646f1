"""The one reader of photos: upright, 8-bit sRGB, whatever the file is."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from cropguard.errors import CropGuardError

Pixels = NDArray[np.uint8]


class PhotoError(CropGuardError):
    """A file that cannot be read as a photo."""


def read_photo(path: Path, at_least: int | None = None) -> Pixels:
    """RGB, [H, W, 3]. With `at_least`, a large photo may come back smaller, with both sides still that long."""
    try:
        with Image.open(path) as image:
            if at_least:
                image.draft("RGB", (at_least, at_least))
            return np.array(ImageOps.exif_transpose(image).convert("RGB"))
    except OSError as error:
        raise PhotoError(f"{path}: {error}") from error


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """Antialiased bilinear: the filter that the inference graph uses."""
    return np.array(Image.fromarray(pixels).resize((width, height), Image.Resampling.BILINEAR))
