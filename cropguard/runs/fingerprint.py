"""What a run's inputs were, so that a resumed run never mixes old and new."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Fingerprint:
    """A setting that stands for files. It goes by their content, so it survives a move."""

    digest: str
    in_format_1: Callable[[], object]  # those runs went by paths and file times

    @classmethod
    def of(cls, facts: Iterable[object], format_1: tuple[Sequence[Path], object] | None = None) -> Self:
        """The order of the facts does not count. `format_1` are its files and facts, if it had this one."""
        digest = hashlib.sha256("".join(sorted(map(ascii, facts))).encode()).hexdigest()[:16]
        return cls(digest, lambda: format_1 and _by_paths_and_times(*format_1))

    @classmethod
    def of_file(cls, path: Path) -> Self:
        with path.open("rb") as file:
            return cls(hashlib.file_digest(file, "sha256").hexdigest()[:16], lambda: str(path.resolve()))


def _by_paths_and_times(files: Sequence[Path], facts: object) -> str:
    digest = hashlib.sha256(ascii(facts).encode())
    for file in files:
        with suppress(OSError):
            stat = file.stat()
            digest.update(ascii((file, stat.st_size, stat.st_mtime_ns)).encode())
    return digest.hexdigest()[:16]
