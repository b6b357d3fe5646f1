"""Pictures of what was made, each beside the photos that it was made from."""

import math
from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from cropguard.data.photo.reading import Pixels, resize
from cropguard.io.files import atomic

SIDE, CAPTION, GAP = 176, 22, 8
PAIRS_A_ROW = 4


def save_image(path: Path, pixels: Pixels) -> None:
    with atomic(path) as partial:
        Image.fromarray(pixels).save(partial, quality=95, subsampling=0)


def save_mask(path: Path, mask: Pixels) -> None:
    with atomic(path) as partial:
        Image.fromarray(mask).save(partial)


def preview(*pictures: Pixels) -> bytes:
    """Side by side, as a JPEG: small enough to hold many, and to send between processes."""
    file = BytesIO()
    pair = np.hstack([resize(pixels, SIDE, SIDE) for pixels in pictures])
    Image.fromarray(pair).save(file, "JPEG", quality=92)
    return file.getvalue()


def mosaic(pictures: Sequence[Pixels]) -> Pixels:
    """In a square grid, which is white where they do not fill it."""
    across = max(1, math.ceil(len(pictures) ** 0.5))
    side = SIDE // across
    tiles = [resize(pixels, side, side) for pixels in pictures]
    tiles += [np.full((side, side, 3), 255, np.uint8)] * (across**2 - len(tiles))
    return np.vstack([np.hstack(tiles[n : n + across]) for n in range(0, len(tiles), across)])


def save_sheet(path: Path, previews: Mapping[str, Sequence[tuple[str | None, bytes]]]) -> None:
    """A row a class, from (fault, preview): the first that were kept, and the first that was dropped."""
    widest = max((Image.open(BytesIO(pairs[0][1])).width for pairs in previews.values() if pairs), default=0)
    names = "host | donors | made" if widest > 2 * SIDE else "real | made"
    width, height = widest + GAP, SIDE + CAPTION + GAP
    sheet = Image.new("RGB", (GAP + PAIRS_A_ROW * width, len(previews) * height), "white")
    draw = ImageDraw.Draw(sheet)
    for row, (label, pairs) in enumerate(previews.items()):
        kept, dropped = [pair for pair in pairs if not pair[0]], [pair for pair in pairs if pair[0]]
        shown = [*kept[: PAIRS_A_ROW - bool(dropped)], *dropped][:PAIRS_A_ROW]
        for column, (fault, pair) in enumerate(shown):
            left, top = GAP + column * width, row * height
            caption = f"dropped ({fault}): {label}" if fault else f"{names}: {label}"
            draw.rectangle((left - GAP, top, sheet.width, top + CAPTION), "white")  # cuts a long caption
            draw.text(
                (left, top + 4), caption.split("\n")[0], "firebrick" if fault else "black", font_size=14
            )
            sheet.paste(Image.open(BytesIO(pair)), (left, top + CAPTION))
    save_image(path, np.asarray(sheet))
