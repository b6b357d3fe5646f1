"""From a path as a spreadsheet gives it to the photo that it means."""

import os
import re
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from cropguard.data.photo.listing import find_photos


class Locator:
    """Forgives backslashes, case, a missing extension or leading folders, and another computer's drive."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def direct(self, cell: str) -> Path:
        return Path(os.path.normpath(self.folder / cell.replace("\\", "/")))

    def candidates(self, cell: str) -> list[Path]:
        """The photos that fit. A folder that the cell names is never traded for another."""
        for path in (self.direct(cell), self.folder / cell):
            if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
                return [path]
        parts = _parts(cell)
        if found := self._by_ending.get(parts):
            return found
        if re.match(r"[A-Za-z]\w*:|[\\/]", cell):  # written before the folder moved, or by a labelling tool
            parts = _parts(unquote(cell).replace("?d=", "/")) or ("",)
            for start in range(1, len(parts)):
                ending = parts[start:]
                deepest = len(self.folder.parts) + len(ending)
                if found := [path for path in self._by_ending.get(ending, []) if len(path.parts) <= deepest]:
                    return found
            if "upload" in parts:  # Label Studio keeps no folder, and puts a hash before the name
                return self._by_ending.get((re.sub(r"^[0-9a-f]{8}-", "", parts[-1]),), [])
        return []

    @cached_property
    def _by_ending(self) -> dict[tuple[str, ...], list[Path]]:
        index = defaultdict(list)
        for path in find_photos(self.folder):
            *folders, name = _parts(path.relative_to(self.folder.parent).as_posix())
            for start in range(len(folders) + 1):
                for last in {name, name.rpartition(".")[0] or name}:
                    index[(*folders[start:], last)].append(path)
        return dict(index)


def _parts(text: str) -> tuple[str, ...]:
    parts = re.split(r"[\\/]", unicodedata.normalize("NFC", text).casefold())
    return tuple(part for part in parts if part not in {"", "."})
