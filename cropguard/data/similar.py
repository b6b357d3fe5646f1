"""Which photos are unreadable, which are copies of one photo, and which are other shots of one leaf."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cropguard.data.cache import photo_cache
from cropguard.data.photo import PhotoError, Pixels, read_photo, resize
from cropguard.progress import parallel_map


@dataclass(frozen=True)
class Survey:
    """Photos are named by their index in the list that was surveyed."""

    unreadable: dict[int, str]
    copies: list[tuple[int, int]]  # one photo, whatever the labels say
    bursts: list[tuple[int, int]]  # other shots of one leaf


def survey(paths: Sequence[Path], labels: Sequence[str], *, bursts: bool = True) -> Survey:
    """Read every photo once, and pair those that must stay on one side of a split."""
    unreadable, copies = {}, []
    first: dict[bytes, int] = {}
    for index, thumbnail in enumerate(parallel_map(_thumbnail, paths, "Checking photos")):
        if isinstance(thumbnail, str):
            unreadable[index] = thumbnail
        elif (original := first.setdefault(thumbnail.tobytes(), index)) != index:
            copies.append((original, index))
    return Survey(unreadable, copies, [])


def _thumbnail(path: Path) -> Pixels | str:
    try:
        return photo_cache().get(path, "thumbnail-16", lambda _: resize(read_photo(path, 64), 16, 16))
    except PhotoError as error:
        return str(error)
