"""Which photos to segment, labelled or not, and what to call their outputs."""

import logging
import os
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from cropguard.data.content import contents_of
from cropguard.data.labels.layouts import find_manifest
from cropguard.data.manifest import Manifest
from cropguard.data.photo.listing import PHOTO_SUFFIXES, find_photos
from cropguard.data.source import Inventory, Source
from cropguard.errors import UsageError
from cropguard.runs.fingerprint import Fingerprint
from cropguard.wording import option

log = logging.getLogger(__name__)

LONGEST_NAME = 255  # bytes


@dataclass(frozen=True)
class Inputs:
    names: dict[Path, str]  # each photo's path below their common folder
    manifest: Manifest | None = None
    groups: dict[Path, str] = field(default_factory=dict)  # the plots, plants or leaves that the user named

    def fingerprint(self) -> Fingerprint:
        rows = {row.path: (row.label, row.split, row.group) for row in self.manifest or ()}
        facts = (
            (self.names[it], content, rows.get(it), self.groups.get(it))
            for it, content in contents_of(self.names).items()
        )
        return Fingerprint.of(
            facts, (list(self.names), [self.names, self.manifest and self.manifest.rows, self.groups])
        )


def collect(data: Source | Manifest) -> Inputs:
    if isinstance(data, Manifest):
        return Inputs(_names([row.path for row in data]), data)
    root = Path(data.root).expanduser().absolute()
    if root.is_file() and root.suffix.lower() in PHOTO_SUFFIXES:
        return Inputs(_names([root]))
    if find_manifest(root):
        return collect(data.manifest())
    folder = root.resolve() if root.is_dir() else None
    photos = find_photos(folder) if folder else []
    if folder and not photos and not any(folder.glob("*.csv")):
        raise UsageError(
            f"There are no photos in {data.root}. Give {option('data.root')} a folder of leaf photos."
        )
    entries, manifest = [], None
    try:
        entries = (inventory := Inventory(data)).entries
        manifest = inventory.manifest()
    except UsageError as error:
        if not (photos or entries) or data != Source(data.root):  # the user asked for labels or a split
            raise
        if len({photo.parent for photo in photos}) != 1 or any(root.glob("*.csv")):
            log.warning("Segmenting without labels, so no manifest is written. %s", error)
    labelled = [entry.path for entry in entries]
    groups = {entry.path: entry.group for entry in entries if entry.group}
    return Inputs(_names(labelled if data.preset else photos + labelled, folder), manifest, groups)


def _names(photos: list[Path], folder: Path | None = None) -> dict[Path, str]:
    if not photos:
        raise UsageError("There are no photos to segment.")
    # Without `..`, no name can lead out of the output folder.
    plain = {photo: Path(os.path.normpath(photo.absolute())) for photo in photos}
    if len({path.anchor for path in plain.values()}) > 1:  # on Windows, each drive becomes a folder
        plain = {photo: Path("/", path.drive.strip(":\\"), *path.parts[1:]) for photo, path in plain.items()}
        folder = None
    common = os.path.commonpath([path.parent for path in plain.values()] + ([folder] if folder else []))
    return {photo: _with_room(path.relative_to(common)).as_posix() for photo, path in plain.items()}


def _with_room(path: Path) -> Path:
    """A name too long to take `.png` is cut, and a hash keeps it apart from others."""
    name = os.fsencode(path.name)
    if len(name) + len(".png") <= LONGEST_NAME:
        return path
    return path.with_name(f"{name[:220].decode(errors='ignore')}~{zlib.crc32(name):08x}{path.suffix[:5]}")
