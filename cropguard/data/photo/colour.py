"""From any pixel format and colour profile to 8-bit sRGB."""

from functools import lru_cache
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform


def to_eight_bits(image: Image.Image) -> Image.Image:
    """The image as RGB, CMYK or greyscale. What is transparent becomes white, as a viewer shows it."""
    if image.mode.startswith("I") or image.mode == "F":
        values = np.nan_to_num(np.asarray(image, dtype=np.float32))
        # Only a 16-bit file states its range.
        full = 65535 if ";16" in image.mode or values.max() > 255 else 255 if values.max() > 1 else 1
        return Image.fromarray((values * (255 / full)).round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        layer, paper = image.convert("RGBA"), Image.new("RGB", image.size, "white")
        paper.paste(layer, mask=layer)
        return paper
    return image if image.mode in {"RGB", "CMYK", "L"} else image.convert("RGB")


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    """None for sRGB itself, and for a profile that is damaged or of another mode: viewers ignore those."""
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, TypeError, ImageCms.PyCMSError):
        return None
    if mode == "RGB":
        levels = np.array([0, 20, 64, 128, 192, 255], dtype=np.uint8)
        chart = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(1, -1, 3)
        if np.abs(np.asarray(transform.apply(Image.fromarray(chart)), dtype=int) - chart).max() <= 1:
            return None
    return transform
