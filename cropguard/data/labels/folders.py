"""Labels from folders: one a class, perhaps inside train, val and test folders."""

import logging
from collections import defaultdict
from pathlib import Path

from cropguard.data.labels.entry import Entry, split_named
from cropguard.data.manifest import Split
from cropguard.data.photo.listing import find_photos, subfolders
from cropguard.errors import UsageError
from cropguard.wording import counted, some

log = logging.getLogger(__name__)

Parts = tuple[str, ...]
LAYOUT = "Put each class's photos in a folder of its own, such as healthy/ and rust/, or add a labels CSV."
# PlantVillage comes as three versions of the same photos.
_VERSIONS = {"color", "grayscale", "segmented"}


def folder_entries(root: Path) -> list[Entry]:
    photos = find_photos(root)
    if not photos:
        raise UsageError(f"There are no photos in {root}. {LAYOUT}")
    depth = len(root.parts)
    base, below = _unwrap(root, [photo.parts[depth:] for photo in photos])
    has_train = any(len(parts) > 1 and split_named(parts[0]) == "train" for parts in below)
    entries = []
    for parts in below:
        label, split = _place(parts[:-1], has_train)
        if label is not None:
            entries.append(Entry(base.joinpath(*parts), label, split))
    if not entries:
        raise UsageError(f"The photos in {root} are in no class folders. {LAYOUT}")
    if len(entries) < len(photos):
        used = {entry.path for entry in entries}
        folders = dict.fromkeys(photo.parent for photo in photos if photo not in used)
        left = counted(len(photos) - len(entries), "photo")
        log.warning("Left out %s outside the class folders, in: %s", left, some(folders))
    if empty := _empty_folders(base, below, has_train):
        log.warning("These folders hold no photos: %s", some(empty))
    return entries


def _unwrap(base: Path, below: list[Parts]) -> tuple[Path, list[Parts]]:
    """Step into folders that only wrap the data, as unzipping leaves them."""
    while True:
        inside: dict[str, list[Parts]] = defaultdict(list)
        for parts in below:
            if len(parts) > 1:
                inside[parts[0]].append(parts[1:])
        if "color" in inside and inside.keys() <= _VERSIONS:
            inside = {"color": inside["color"]}
        if len(inside) != 1:
            return base, below
        ((name, contents),) = inside.items()
        if split_named(name) or 2 * sum(len(parts) > 1 for parts in contents) <= len(contents):
            return base, below
        base, below = base / name, contents


def _place(folders: Parts, has_train: bool) -> tuple[str | None, Split | None]:
    """The label and split of a photo that lies in these folders."""
    if not folders:
        return None, None
    first, *rest = folders
    if split := split_named(first):
        while rest and (split_named(rest[0]) == split or (rest[0].lower() == "images" and rest[1:])):
            rest = rest[1:]  # train/train/rust, train/images/rust
        return (rest[0] if rest else None), split
    if has_train:
        return None, None
    return first, split_named(rest[0]) if rest else None  # rust/test


def _empty_folders(base: Path, below: list[Parts], has_train: bool) -> list[str]:
    filled = {parts[:length] for parts in below for length in (1, 2)}
    folders = subfolders(base)
    if has_train:
        folders += [inner for outer in folders if split_named(outer.name) for inner in subfolders(outer)]
    names = (folder.relative_to(base) for folder in folders)
    return [name.as_posix() for name in names if name.parts not in filled]
