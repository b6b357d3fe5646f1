"""Photos without labels that training also sees: for distillation, or as backgrounds."""

import logging
from pathlib import Path

from cropguard.data.manifest import Manifest
from cropguard.data.photo.listing import find_photos
from cropguard.data.similar.search import unlike
from cropguard.errors import UsageError
from cropguard.wording import counted

log = logging.getLogger(__name__)


def extra_photos(folder: Path, manifest: Manifest) -> list[Path]:
    """The readable photos in `folder` that are not validation or test photos, nor copies of them."""
    found = find_photos(folder.expanduser().resolve()) if folder.expanduser().is_dir() else []
    held_out = [row.original for row in manifest if row.split != "train"]
    kept = [found[index] for index in unlike(found, held_out)]
    if not kept:
        raise UsageError(f"{folder} is not a folder with photos other than the held-out ones.")
    if left_out := len(found) - len(kept):
        log.warning("Left out %s of %s: unreadable or held out.", counted(left_out, "photo"), folder)
    return kept
