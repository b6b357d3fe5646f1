"""Photos with their masks, for fitting and scoring a segmenter."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path

from cropguard.data.manifest import Split
from cropguard.data.photo.reading import PhotoError, read_photo
from cropguard.data.similar.linking import Groups
from cropguard.data.split.mask_files import LEAF_SUFFIX, Pair, list_pairs
from cropguard.data.split.mask_meaning import settle
from cropguard.errors import CropGuardError
from cropguard.progress import parallel_map

log = logging.getLogger(__name__)

__all__ = ["LEAF_SUFFIX", "Pair", "copy_groups", "find_pairs", "readable", "split_pairs"]


def find_pairs(root: Path, mask_values: str | None = None) -> list[Pair]:
    """Each photo under `root` that has a mask, with what the mask's values mean."""
    return settle(list_pairs(root), mask_values)


def readable(pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs whose photo and mask can be read and fit each other. The others are named in warnings."""

    def is_readable(pair: Pair) -> bool:
        try:
            read_photo(pair.photo, 64)
            if pair.mask:
                pair.read()
        except PhotoError as error:
            log.warning("Left out: %s", error)
            return False
        return True

    verdicts = parallel_map(is_readable, pairs, "Checking masks")
    return [pair for pair, is_good in zip(pairs, verdicts, strict=True) if is_good]


def copy_groups(photos: Sequence[Path]) -> list[int]:
    """A number for each photo, shared by copies of one photo."""
    from cropguard.data.similar.search import survey

    copies = survey(photos, [""] * len(photos), bursts=False).copies
    return list(map(Groups(len(photos), copies).find, range(len(photos))))


def split_pairs(
    root: Path, val: float, seed: int = 0, mask_values: str | None = None
) -> tuple[list[Pair], list[Pair]]:
    """Training and validation pairs. No test photo, and no copy of one, is in either.

    Without a `val` folder, the share `val` of the training photos is held out, copies together.
    """
    pairs = readable(find_pairs(root, mask_values))
    grouped = list(zip(copy_groups([pair.photo for pair in pairs]), pairs, strict=True))

    def groups_in(split: Split) -> set[int]:
        return {group for group, pair in grouped if pair.split == split}

    test, held = groups_in("test"), groups_in("val")
    if copies := sum(group in test and pair.split != "test" for group, pair in grouped):
        log.warning("%d photos are copies of test photos, and are left out.", copies)
    if not held and val:
        candidates = sorted(groups_in("train") - test)
        count = min(len(candidates), max(1, round(val * len(candidates))))
        held = set(random.Random(seed).sample(candidates, count))
    usable = [(group, pair) for group, pair in grouped if group not in test]
    train = [pair for group, pair in usable if group not in held]
    if not any(pair.mask for pair in train):
        raise CropGuardError(f"{root} has too few readable photos with masks to learn from. Add some.")
    return train, [pair for group, pair in usable if group in held and pair.mask]
