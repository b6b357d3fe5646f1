"""Photos with their masks, for fitting and scoring a segmenter."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cropguard.data.labels.entry import split_named
from cropguard.data.manifest import Split
from cropguard.data.photo.listing import MASKS, find_photos
from cropguard.data.photo.reading import PhotoError, read_mask, read_photo
from cropguard.data.similar.linking import Groups
from cropguard.errors import CropGuardError, UsageError
from cropguard.progress import parallel_map
from cropguard.wording import option

log = logging.getLogger(__name__)

LEAF_SUFFIX = ".leaf.png"


@dataclass(frozen=True)
class Pair:
    photo: Path
    mask: Path | None
    leaf: Path | None  # grey: how likely each pixel is to be leaf, for a photo whose mask does not say
    collection: str  # the name of the folder that holds `masks`
    split: Split


def find_pairs(root: Path) -> list[Pair]:
    """Each photo under `root` that has a mask.

    The mask of `DIR/images/a/b.jpg`, or of `DIR/a/b.jpg`, is `DIR/masks/a/b.jpg.png` or `DIR/masks/a/b.png`.
    """
    if not root.is_dir():
        raise UsageError(
            f"There is no folder {root}. Give {option('data.root')} a folder with images/ and masks/."
        )
    photos = find_photos(root)
    pairs = [pair for photo in photos if (pair := _pair(photo, root))]
    if not pairs:
        raise CropGuardError(
            f"No photo in {root} has a mask. Put the mask of images/NAME.jpg at masks/NAME.png."
        )
    if len(pairs) < len(photos):
        log.warning("%d of %d photos have no mask, and are left out.", len(photos) - len(pairs), len(photos))
    owners: dict[Path, Path] = {}
    for pair in pairs:
        if pair.mask and (other := owners.setdefault(pair.mask, pair.photo)) != pair.photo:
            raise CropGuardError(
                f"{pair.mask} could be the mask of {other} or of {pair.photo}. "
                f"Name each mask after the whole file, as in {other.name}.png."
            )
    return pairs


def _pair(photo: Path, root: Path) -> Pair | None:
    parts = photo.relative_to(root).parts
    split: Split = next(filter(None, map(split_named, parts[:-1])), "train")
    for depth in reversed(range(len(parts))):
        folder, rest = root.joinpath(*parts[:depth]), parts[depth:]
        base = folder.joinpath(MASKS, *rest[rest[0].lower() == "images" :])
        names = (f"{name}.{suffix}" for name in (base.name, base.stem) for suffix in ("png", "PNG"))
        mask = next((path for name in names if (path := base.with_name(name)).is_file()), None)
        leaf = base.with_name(base.name + LEAF_SUFFIX)
        if mask or leaf.is_file():
            return Pair(photo, mask, leaf if leaf.is_file() else None, folder.name, split)
    return None


def readable(pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs whose photo and mask can be read and fit each other. The others are named in warnings."""

    def is_readable(pair: Pair) -> bool:
        try:
            read_photo(pair.photo, 64)
            if pair.mask:
                read_mask(pair.mask, pair.photo)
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


def split_pairs(root: Path, val: float, seed: int = 0) -> tuple[list[Pair], list[Pair]]:
    """Training and validation pairs. No test photo, and no copy of one, is in either.

    Without a `val` folder, the share `val` of the training photos is held out, copies together.
    """
    pairs = readable(find_pairs(root))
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
