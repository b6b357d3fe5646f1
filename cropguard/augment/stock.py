"""Which photos can give lesions, and which can take them."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from cropguard.augment.full_resolution import whole_photo
from cropguard.augment.lesions import MaskedPhoto, lesions_of, with_film
from cropguard.data.labels.class_names import is_healthy
from cropguard.data.labels.routes import Route
from cropguard.data.manifest import Row, fair_sample
from cropguard.data.photo.cache import photo_cache
from cropguard.data.photo.mask_values import LEAF, LESION
from cropguard.data.photo.reading import Pixels, read_mask
from cropguard.errors import UsageError
from cropguard.progress import parallel_map
from cropguard.segment.methods import Segmenter, load_segmenter, resolve
from cropguard.wording import option

MOST_PHOTOS = 400  # of a class, that are looked at
LEAST_DONORS = 0.25  # of a class's photos: in fewer, what the segmenter marks is likely not the disease
LEAST_LEAF = 0.02  # of a host's photo
MOST_MARKED = 0.05  # of a healthy host's leaf: with more, its label or its mask is wrong
_WHOLE_LEAF = re.compile(
    r"wilt|curl|mosaic|virus|greening|huanglong|deficien|萎|曲叶|花叶|病毒|黄龙|缺", re.I
)
_FILM = re.compile(r"powdery|白粉", re.I)


class NothingToMove(UsageError):
    """No class has both lesions and leaves to take them."""


@dataclass
class Stock:
    """By the class to make."""

    hosts: dict[str, list[Row]] = field(default_factory=dict)
    donors: dict[str, list[Row]] = field(default_factory=dict)
    unmoved: dict[str, str] = field(default_factory=dict)  # why it cannot be made


def take_stock(photos: Mapping[str, list[Row]], routes: Sequence[Route], named: bool) -> Stock:
    """`named`: the user chose the targets, so their names rule nothing out."""
    if not routes:
        raise NothingToMove(
            f"Every class is healthy, so there are no lesions to move. Add diseased photos with "
            f"{option('data.also')}."
        )
    stock = Stock()
    for target in dict.fromkeys(target for _, target in routes):
        if not named and _WHOLE_LEAF.search(target):
            stock.unmoved[target] = "it changes the whole leaf, so has no lesions to cut out"
    routes = [route for route in routes if route[1] not in stock.unmoved]
    targets = sorted({target for _, target in routes})
    diseased = {row.dataset for target in targets for row in photos[target]}
    offered = {source: fair_sample(_at_home(photos[source], diseased), MOST_PHOTOS) for source, _ in routes}
    tried = {target: fair_sample(photos[target], MOST_PHOTOS) for target in targets}
    rows = list(dict.fromkeys(row for part in (*offered.values(), *tried.values()) for row in part))
    fitness = dict(zip(rows, parallel_map(_gives_and_takes, rows, "Finding lesions"), strict=True))
    for target in targets:
        donors = [row for row in tried[target] if fitness[row][0]]
        hosts = [row for source, end in routes if end == target for row in offered[source] if fitness[row][1]]
        hosts = _at_home(hosts, diseased)  # among healthy classes too
        if len(donors) < LEAST_DONORS * len(tried[target]):
            stock.unmoved[target] = f"lesions were found in only {len(donors)} of {len(tried[target])} photos"
        elif not hosts:
            stock.unmoved[target] = "no sound leaf was found to lay its lesions on"
        else:
            stock.hosts[target], stock.donors[target] = hosts, donors
    if not stock.donors:
        reasons = "".join(f" {label}: {reason}." for label, reason in list(stock.unmoved.items())[:5])
        raise NothingToMove(
            f"No lesions can be moved.{reasons} Use the masks of your own segmenter, or translate whole "
            f"leaves with {option('guided')}."
        )
    return stock


def _at_home(rows: list[Row], diseased: set[str]) -> list[Row]:
    """A dataset with no diseased photos is the one that needs lesions, so its leaves come alone."""
    return [row for row in rows if row.dataset not in diseased] or rows


def _gives_and_takes(row: Row) -> tuple[bool, bool]:
    leaf = masked_photo(row)
    sound, marked = (np.mean(leaf.mask == part) for part in (LEAF, LESION))
    is_doubtful = is_healthy(row.label) and marked > MOST_MARKED * (sound + marked)
    return bool(lesions_of(leaf)), bool(sound >= LEAST_LEAF and not is_doubtful)


def masked_photo(row: Row) -> MaskedPhoto:
    """What the row's mask does not say, the packaged segmenter does."""
    photo = whole_photo(row.path)
    given = read_mask(row.mask, row.path) if row.mask else None
    if given:
        mask = np.asarray(cv2.resize(given.labels, photo.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT))
    if not given or not given.knows_leaf:
        found = _segmented(row.path)
        mask = np.maximum(np.minimum(found, LEAF), mask) if given else found
    leaf = MaskedPhoto(photo, mask.astype(np.uint8))
    return with_film(leaf) if _FILM.search(row.label) else leaf


def _segmented(path: Path) -> Pixels:
    segmenter, name = _packaged_segmenter()
    return photo_cache().get(path, f"mask-{name}", lambda _: segmenter(whole_photo(path)))


@cache
def _packaged_segmenter() -> tuple[Segmenter, str]:
    return load_segmenter(), hashlib.sha256(resolve(None, None)[1].read_bytes()).hexdigest()
