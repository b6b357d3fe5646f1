"""The manifest: the table of photos that every stage reads and passes on."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self, cast, get_args

from cropguard.errors import CropGuardError, check_format
from cropguard.io.files import write_csv
from cropguard.io.table import NOT_TEXT, SAVE_AS, read_table, trim

Split = Literal["train", "val", "test"]
Origin = Literal["real", "synthetic"]

SPLIT_NAMES = {"train": "training", "val": "validation", "test": "test"}
MANIFEST = "manifest.csv"
FORMAT = 1
COLUMNS = ("path", "label", "group", "split", "origin", "source", "mask", "dataset", "format")
_MAY_BE_EMPTY = {"source", "mask", "dataset"}


@dataclass(frozen=True, slots=True)
class Row:
    path: Path
    label: str
    group: str
    split: Split
    origin: Origin = "real"
    source: Path | None = None  # the photo that this image was made from
    mask: Path | None = None  # 0 background, 1 leaf, 2 lesion
    dataset: str = ""  # where there are several, each is scored apart too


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
            if file is None:
                return None
            return (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()

        cells = (
            (
                stored(row.path),
                row.label,
                row.group,
                row.split,
                row.origin,
                stored(row.source),
                stored(row.mask),
                row.dataset,
            )
            for row in self.rows
        )
        write_csv(path, COLUMNS, (dict(zip(COLUMNS, (*row, FORMAT), strict=True)) for row in cells))

    @classmethod
    def load(cls, path: Path) -> Self:
        folder = path.parent.resolve()
        remedy = "Make it again with the command that wrote it."
        wanted = f"a manifest's columns ({', '.join(COLUMNS)})"
        table = read_table(path, lambda keys: keys >= {"path", "format"}, wanted, raw_names=True)
        records = []
        for line, cells in table.rows:
            record = {"dataset": ""} | {name: trim(cell) for name, cell in cells.items()}
            version = record["format"].removesuffix(".0")
            if not version.isdecimal():
                raise CropGuardError(f"{path}, line {line}, is cut short or has no format number. {remedy}")
            check_format(int(version), FORMAT, path)  # first, since a later format may have other columns
            if lost := [n for n in COLUMNS if n not in record or not (record[n] or n in _MAY_BE_EMPTY)]:
                raise CropGuardError(f"{path}, line {line}, has no {lost[0]}. {remedy}")
            # Bytes that are not UTF-8 belong only in the names of files that really have them.
            if NOT_TEXT.search(record["path"] + record["label"]) and not (
                (folder / record["path"]).exists() and record["label"] in record["path"] + record["source"]
            ):
                raise CropGuardError(f"{path}, line {line}, is not UTF-8 text. {SAVE_AS}")
            records.append(record)
        if not records:
            raise CropGuardError(f"{path} lists no photos. {remedy}")
        return cls(
            Row(
                folder / record["path"],
                record["label"],
                record["group"],
                cast(Split, record["split"].lower()),
                cast(Origin, record["origin"].lower()),
                folder / record["source"] if record["source"] else None,
                folder / record["mask"] if record["mask"] else None,
                record["dataset"],
            )
            for record in records
        )


def by_class(rows: Iterable[Row]) -> dict[str, list[Row]]:
    classes: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        classes[row.label].append(row)
    return dict(classes)


def fair_sample(rows: Sequence[Row], limit: int) -> list[Row]:
    """At most `limit` rows, taken in turn from each class of each dataset, so that a small one is whole."""
    taken: Counter[tuple[str, str]] = Counter()

    def turn(row: Row) -> int:
        taken[row.dataset, row.label] += 1
        return taken[row.dataset, row.label]

    return sorted(random.Random(0).sample(rows, len(rows)), key=turn)[:limit]
