"""Where the leaf is in a manifest's photo."""

from pathlib import Path

import numpy as np

from cropguard.data.manifest import Row
from cropguard.data.photo.cache import photo_cache
from cropguard.data.photo.reading import Pixels, read_mask, resize

_LEAST_LEAF = 0.02  # of the photo; a mask with less has missed the leaf


def leaf_of(row: Row, side: int) -> Pixels:
    """[side, side]: 255 on the leaf, or everywhere if no mask says where the leaf is."""

    def compute(mask: Path) -> Pixels:
        labels, knows_leaf = read_mask(mask, row.path)
        leaf = labels > 0
        if not knows_leaf or leaf.mean() < _LEAST_LEAF:
            leaf[:] = True
        return resize(leaf.astype(np.uint8) * 255, side, side)

    if row.mask is None:
        return np.full((side, side), 255, np.uint8)
    return photo_cache().get(row.mask, f"leaf-{side}-{row.path}", compute)
