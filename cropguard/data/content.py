"""Knowing a file by its bytes, wherever it lies and whatever it is called."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from stat import S_ISREG

import numpy as np

from cropguard.data.photo.cache import photo_cache
from cropguard.data.photo.reading import Pixels
from cropguard.errors import CropGuardError
from cropguard.progress import track

_WORTH_CACHING = 500_000  # bytes; a smaller file is hashed sooner than it is looked up


def content_of(path: Path) -> str:
    """The start of its SHA-256, or nothing if it cannot be read."""
    try:
        stat = path.stat()
        return (
            _content(path.absolute(), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
            if S_ISREG(stat.st_mode)
            else ""
        )
    except (OSError, CropGuardError):
        return ""


@lru_cache(maxsize=1_000_000)
def _content(path: Path, size: int, *times: int) -> str:
    digest = photo_cache().get(path, "sha256", _digest) if size > _WORTH_CACHING else _digest(path)
    return f"x{digest.tobytes().hex()}"  # the letter stops a spreadsheet from taking it for a number


def contents_of(paths: Iterable[Path]) -> dict[Path, str]:
    distinct = dict.fromkeys(paths)
    return {path: content_of(path) for path in track(distinct, "Recognising photos", len(distinct))}


def _digest(path: Path) -> Pixels:
    with path.open("rb") as file:
        return np.frombuffer(hashlib.file_digest(file, "sha256").digest()[:10], np.uint8)
