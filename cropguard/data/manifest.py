"""The manifest: the table of photos that every stage reads and passes on."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self, cast, get_args

from cropguard.errors import CropGuardError, check_format
from cropguard.files import unescape_cell, write_csv

Split = Literal["train", "val", "test"]
Origin = Literal["real", "synthetic"]

MANIFEST = "manifest.csv"
FORMAT = 1
COLUMNS = ("path", "label", "group", "split", "origin", "source", "mask", "format")


@dataclass(frozen=True, slots=True)
class Row:
    path: Path
    label: str
    group: str
    split: Split
    origin: Origin = "real"
    source: Path | None = None  # the photo that this image was made from
    mask: Path | None = None  # 0 background, 1 leaf, 2 lesion


class Manifest:
    """Rows with absolute paths. No group spans two splits, and only training rows are synthetic."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = tuple(rows)
        self.classes = sorted({row.label for row in self.rows})
        split_of_group: dict[str, Split] = {}
        for row in self.rows:
            if row.split not in get_args(Split) or row.origin not in get_args(Origin):
                raise CropGuardError(f"{row.path} has an unknown split or origin: {row.split}, {row.origin}.")
            if row.origin == "synthetic" and row.split != "train":
                raise CropGuardError(f"{row.path} is synthetic, so it may only be a training row.")
            if split_of_group.setdefault(row.group, row.split) != row.split:
                raise CropGuardError(f"Group {row.group} is on two sides of the split. Keep it on one.")

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def select(self, split: Split) -> list[Row]:
        return [row for row in self.rows if row.split == split]

    def save(self, path: Path) -> None:
        """Files inside the manifest's folder are stored relative to it, so that the folder can move."""
        folder = path.parent.resolve()

        def stored(file: Path | None) -> str | None:
            return file and (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()

        cells = (
            (
                stored(row.path),
                row.label,
                row.group,
                row.split,
                row.origin,
                stored(row.source),
                stored(row.mask),
            )
            for row in self.rows
        )
        write_csv(path, COLUMNS, (dict(zip(COLUMNS, (*row, FORMAT), strict=True)) for row in cells))

    @classmethod
    def load(cls, path: Path) -> Self:
        folder = path.parent.resolve()
        with path.open(newline="", encoding="utf-8-sig", errors="surrogateescape") as file:
            records = [
                {name: unescape_cell(record[name]) for name in COLUMNS} for record in csv.DictReader(file)
            ]
        for version in {record["format"] for record in records}:
            check_format(version, FORMAT, path)
        return cls(
            Row(
                folder / record["path"],
                record["label"],
                record["group"],
                cast(Split, record["split"]),
                cast(Origin, record["origin"]),
                folder / record["source"] if record["source"] else None,
                folder / record["mask"] if record["mask"] else None,
            )
            for record in records
        )
