"""Finding the photos in a folder, by what the files are and not only by their names."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cropguard.runs.folder import RECORD

MASKS = "masks"
RESULTS_MARK = ".cropguard-results"  # a file in each folder of pictures that is no run
RAW_SUFFIXES = frozenset({".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2", ".srw"})
PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff"}
    | {".heic", ".heif", ".hif", ".avif"}
)
VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mts", ".mpg", ".3gp", ".wmv"})
HEAD_BYTES = 32
# Keyed by Pillow's name for the format. AVIF comes before HEIF, whose container it shares.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "WEBP": rb"RIFF.{4}WEBP",
    "BMP": rb"BM.{13}\0\0\0",
    "GIF": rb"GIF8[79]a",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "AVIF": rb".{4}ftyp(.{4})*avi[fs]",
    "HEIF": rb".{4}ftyp(hei[cxms]|hev[cxms]|mif1|msf1)",
}
_JUNK = re.compile(
    r"\..*|~\$.*|__MACOSX|__pycache__|@eaDir|@__thumb|@Recycle|#recycle|#snapshot|\$RECYCLE\.BIN|RECYCLER"
    r"|System Volume Information|lost\+found|(eh)?Thumbs\.db|desktop\.ini",
    re.IGNORECASE | re.DOTALL,
)


def photo_format(head: bytes) -> str | None:
    """The format of a file that starts with these `HEAD_BYTES`."""
    return next((name for name, mark in _SIGNATURES.items() if re.match(mark, head, re.DOTALL)), None)


def is_junk(name: str) -> bool:
    """Whether a system, an editor or an archiver left this file or folder."""
    return bool(_JUNK.fullmatch(name))


def find_photos(folder: Path) -> list[Path]:
    """Every photo under `folder`, sorted. Junk, `masks` folders and CropGuard's own results are passed over.

    A file with a photo's extension is listed whatever it holds, and so is a locked folder, so that the
    reader can report them.
    """
    real = folder.resolve()
    return list(_walk(folder, frozenset({real, *real.parents})))


def subfolders(folder: Path) -> list[Path]:
    """The folders directly in `folder` that may hold the user's photos."""
    return [folder / entry.name for entry in _listing(folder) if _is_photo_folder(entry)]


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    for entry in _listing(folder):
        path = folder / entry.name
        if _is_photo_folder(entry):
            if (real := path.resolve()) not in above:
                yield from _walk(path, above | {real}) if os.access(path, os.R_OK | os.X_OK) else [path]
        elif not _is_folder(entry) and is_photo(path):
            yield path


def _listing(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return sorted((entry for entry in entries if not is_junk(entry.name)), key=lambda entry: entry.name)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False


def _is_photo_folder(entry: os.DirEntry[str]) -> bool:
    marks = (Path(entry.path, name) for name in (RECORD, RESULTS_MARK))
    return _is_folder(entry) and entry.name.lower() != MASKS and not any(map(os.path.exists, marks))


def is_photo(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in PHOTO_SUFFIXES or suffix in RAW_SUFFIXES:
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return photo_format(file.read(HEAD_BYTES)) is not None
    except OSError:
        return False
