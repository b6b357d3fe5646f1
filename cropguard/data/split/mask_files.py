"""Which file holds each photo's mask, in the layouts that annotation tools export."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from cropguard.data.labels.entry import split_named
from cropguard.data.manifest import Split
from cropguard.data.photo.drawings import Drawing, paint, read_coco, read_labelme
from cropguard.data.photo.listing import MASKS, PHOTO_SUFFIXES, find_photos, is_junk
from cropguard.data.photo.reading import Mask, fit_to_photo, read_mask
from cropguard.data.split.mask_labels import label_file_in
from cropguard.errors import CropGuardError, UsageError
from cropguard.wording import option

log = logging.getLogger(__name__)

LEAF_SUFFIX = ".leaf.png"
_MASK_FOLDERS = (MASKS, "SegmentationClassPNG", "SegmentationClass")
_PHOTO_FOLDERS = {"images", "jpegimages"}
_TOOLS_OWN = re.compile("Segmentation(Class|Object)(PNG|Visualization|Npy)?")
_ENDING = re.compile(r"[_.-](mask|label|gt|seg)$", re.IGNORECASE)


@dataclass(frozen=True)
class Pair:
    photo: Path
    mask: Path | None
    leaf: Path | None  # grey: how likely each pixel is to be leaf, for a photo whose mask does not say
    collection: str  # the name of the folder that holds `masks`
    split: Split
    # Format 1 fingerprints are of the repr, so these stay out of it.
    dataset: Path = field(default=Path(), repr=False)  # that folder, with train, val and test as one
    label_file: Path | None = field(default=None, repr=False)
    drawing: Drawing | None = field(default=None, repr=False, compare=False)
    meaning: Mapping[Any, int] = field(default_factory=dict, repr=False, compare=False)

    def read(self) -> Mask:
        """The labels, at the upright photo's size."""
        assert self.mask
        if self.drawing:
            return fit_to_photo(paint(self.drawing, self.meaning), self.mask, self.photo)
        return read_mask(self.mask, self.photo, self.meaning)


def list_pairs(root: Path) -> list[Pair]:
    """Each photo under `root` that has a mask, whose meaning is still to be settled."""
    if not root.is_dir():
        raise UsageError(
            f"There is no folder {root}. Give {option('data.root')} a folder with images/ and masks/."
        )
    finder = _Finder(root)
    found = {
        photo: finder.pair(photo)
        for photo in find_photos(root)
        if not any(map(_TOOLS_OWN.fullmatch, photo.relative_to(root).parts[:-1]))
    }
    masks = {pair.mask for pair in found.values() if pair}
    photos = [photo for photo in found if photo not in masks]
    pairs = [pair for photo in photos if (pair := found[photo])]
    if not pairs:
        raise CropGuardError(
            f"No photo in {root} has a mask. Put the mask of images/NAME.jpg at masks/NAME.png, "
            "or labelme's or COCO's JSON beside the photos."
        )
    if len(pairs) < len(photos):
        log.warning("%d of %d photos have no mask, and are left out.", len(photos) - len(pairs), len(photos))
    owners: dict[object, Path] = {}
    for pair in pairs:
        place = pair.mask, pair.drawing and pair.drawing.entry
        if pair.mask and (other := owners.setdefault(place, pair.photo)) != pair.photo:
            remedy = f"Name each mask after the whole file, as in {other.name}.png."
            raise CropGuardError(
                f"{pair.mask} could be the mask of {other} or of {pair.photo}. "
                + ("Give each photo its own name." if pair.drawing else remedy)
            )
    return pairs


class _Finder:
    """It lists each folder once."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.pictures, self.coco, self.label_file = cache(_pictures), cache(_coco), cache(label_file_in)

    def pair(self, photo: Path) -> Pair | None:
        parts = photo.relative_to(self.root).parts
        split: Split = next(filter(None, map(split_named, parts[:-1])), "train")
        # Each folder above the photo, nearest first, with the way from there to the photo.
        places = [
            (
                self.root.joinpath(*parts[:depth]),
                Path(*parts[depth + (parts[depth].lower() in _PHOTO_FOLDERS) :]),
            )
            for depth in reversed(range(len(parts)))
        ]

        def made(folder: Path, mask: Path | None, leaf: Path | None = None) -> Pair:
            own = [part for part in folder.relative_to(self.root).parts if not split_named(part)]
            return Pair(photo, mask, leaf, folder.name, split, self.root.joinpath(*own))

        for folder, rest in places:
            masks = (self.picture(folder / name / rest, bare=True) for name in _MASK_FOLDERS)
            mask, leaf = next(filter(None, masks), None), folder / MASKS / f"{rest}{LEAF_SUFFIX}"
            if mask or leaf.is_file():
                return self.labelled(made(folder, mask, leaf if leaf.is_file() else None))
        home = next(it for it, _ in places if it.name.lower() not in _PHOTO_FOLDERS or it == self.root)
        if mask := self.picture(photo, bare=False):
            return self.labelled(made(home, mask))
        for folder, rest in places:
            if drawing := _labelme(folder, rest) or _coco_entry(photo, self.coco(folder)):
                return replace(made(min(folder, home), drawing.file), drawing=drawing)
        return None

    def picture(self, base: Path, bare: bool) -> Path | None:
        """The mask called like `base`. Beside the photo itself, only its ending tells it for a mask."""
        files = self.pictures(base.parent)
        found = [file for name in dict.fromkeys((base.name, base.stem)) for file in files.get(name, ())]
        if not bare:
            found = [file for file in found if file.stem[:-5] in (base.name, base.stem)]
            found = [file for file in found if file.stem.lower().endswith("mask")]
        plain = [it for it in found if it.stem in (base.name, base.stem) and it.suffix.lower() == ".png"]
        _refuse_several(base, found := plain[:1] or found)
        return found[0] if found else None

    def labelled(self, pair: Pair) -> Pair:
        if not pair.mask:
            return pair
        folders = [self.root / folder for folder in pair.mask.relative_to(self.root).parents]
        if split_named((real := self.root.resolve()).name):  # one part of a set
            folders.append(real.parent)
        return replace(pair, label_file=next(filter(None, map(self.label_file, folders)), None))


def _refuse_several(photo: Path, files: list[Path]) -> None:
    if len(files) > 1:
        raise CropGuardError(f"Both {files[0]} and {files[1]} could hold the mask of {photo.name}. Keep one.")


def _files(folder: Path) -> Iterator[Path]:
    return (file for file in sorted(folder.glob("*")) if not is_junk(file.name) and file.is_file())


def _pictures(folder: Path) -> dict[str, list[Path]]:
    """By the names of the photos that they may belong to."""
    files = defaultdict(list)
    for file in _files(folder):
        if file.suffix.lower() in PHOTO_SUFFIXES:
            for name in {file.stem, _ENDING.sub("", file.stem)}:
                files[name].append(file)
    return files


def _labelme(folder: Path, rest: Path) -> Drawing | None:
    files = (folder / name / rest.with_suffix(".json") for name in ("", MASKS, "annotations", "labels"))
    return next(filter(None, (read_labelme(file) for file in files if file.is_file())), None)


def _coco(folder: Path) -> dict[str, list[Drawing]]:
    """By the photo's file name."""
    drawings = defaultdict(list)
    for file in (file for name in ("", MASKS, "annotations") for file in _files(folder / name)):
        for drawing in read_coco(file) if file.suffix.lower() == ".json" else ():
            drawings[Path(drawing.entry).name].append(drawing)
    return drawings


def _coco_entry(photo: Path, drawings: dict[str, list[Drawing]]) -> Drawing | None:
    """Among entries of one name, the folder decides: in the entry's path, or as in instances_train.json."""
    found = drawings.get(photo.name, [])
    found = [it for it in found if Path(it.entry).parts[-2:] == photo.parts[-2:]] or found
    found = [it for it in found if it.file.stem.endswith(f"_{photo.parent.name}")] or found
    _refuse_several(photo, [it.file for it in found])
    return found[0] if found else None
