"""The record of the photos that a model has seen, and the one check of other photos against it."""

import io
import json
import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from cropguard.data.content import content_of
from cropguard.data.manifest import Manifest, Row, Split, Units
from cropguard.data.similar.sketch import CELLS, Sketches, originals_of, sketches_of
from cropguard.data.split.grouping import UNIQUE_NUMBERS, sharing_a_unit
from cropguard.errors import UsageError
from cropguard.wording import counted

log = logging.getLogger(__name__)


class Seen(NamedTuple):
    content: str  # the file's hash; or its folder and name, if format 1 recorded it and it is gone
    split: Split
    units: Units


@dataclass(frozen=True)
class TrainingRecord:
    """It holds no path and no picture, so it can travel inside the model."""

    photos: Sequence[Seen] = ()
    sketches: Sketches = field(default_factory=lambda: np.zeros((0, CELLS), np.int8))

    @classmethod
    def of(cls, rows: Iterable[Row], sketched: Collection[str] = ("train", "val", "test")) -> Self:
        """Photos of other splits than `sketched` are not opened, and copies of them are not recognised."""
        real = [row for row in rows if row.origin == "real"]
        photos = [Seen(_content(row) or _name(row), row.split, row.units) for row in real]
        sketches = np.zeros((len(real), CELLS), np.int8)
        opened = [index for index, row in enumerate(real) if row.split in sketched]
        sketches[opened] = sketches_of([real[index].original for index in opened])
        return cls(photos, sketches)

    def learnt(self) -> "TrainingRecord":
        """What a model that builds on this one inherits."""
        return self._part([index for index, photo in enumerate(self.photos) if photo.split == "train"])

    def __add__(self, other: "TrainingRecord") -> "TrainingRecord":
        both = TrainingRecord([*self.photos, *other.photos], np.concatenate([self.sketches, other.sketches]))
        places = {photo: index for index, photo in enumerate(both.photos)}
        return both._part([places[photo] for photo in sorted(places)])

    def met(self, rows: Sequence[Row], splits: Collection[str] = ("train",)) -> list[Row]:
        """The rows that it saw in `splits`: as the same file, as a copy, or as the same leaf, plant or plot.

        What it held out itself is no leak, even where its own split let copies through.
        """
        splits_of: dict[str, set[Split]] = defaultdict(set)
        for photo in self.photos:
            splits_of[photo.content].add(photo.split)
        own = [splits_of.get(_content(row)) or splits_of.get(_name(row)) for row in rows]
        new = [row for row, found in zip(rows, own, strict=True) if not found]
        seen = self._part([index for index, photo in enumerate(self.photos) if photo.split in splits])
        related = sharing_a_unit([row.units for row in new], [photo.units for photo in seen.photos])
        if related:
            log.warning("The model also saw %s. %s", new[min(related)].units[0], UNIQUE_NUMBERS)
        if seen.photos:
            related |= originals_of(sketches_of([row.original for row in new]), seen.sketches)
        leaked = {new[index] for index in related}
        return [
            row
            for row, found in zip(rows, own, strict=True)
            if (found and found <= set(splits)) or row in leaked
        ]

    def refuse(self, rows: Iterable[Row], model: object, remedy: str) -> None:
        """Stop if it learnt from any of the held-out rows."""
        if leaked := self.met([row for row in rows if row.split != "train"]):
            raise UsageError(
                f"{model} learnt from {counted(len(leaked), 'photo')} held out here, such as "
                f"{leaked[0].original}. {remedy}"
            )

    def kept_in_train(self, manifest: Manifest, model: object) -> Manifest:
        """The manifest, with every held-out group that the model learnt from moved to train."""
        groups = {row.group for row in self.met([row for row in manifest if row.split != "train"])}
        if moved := sum(row.group in groups for row in manifest):
            log.warning(
                "%s has learnt from %s that would be held out, so they go to train.",
                model,
                counted(moved, "photo"),
            )
        return Manifest(replace(row, split="train") if row.group in groups else row for row in manifest)

    def to_bytes(self) -> bytes:
        photos, file = np.frombuffer(json.dumps(self.photos).encode(), np.uint8), io.BytesIO()
        np.savez_compressed(file, photos=photos, sketches=self.sketches)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        if not content:
            return cls()
        with np.load(io.BytesIO(content)) as stored:
            photos = json.loads(stored["photos"].tobytes())
            return cls([Seen(name, split, tuple(units)) for name, split, units in photos], stored["sketches"])

    def _part(self, indices: list[int]) -> "TrainingRecord":
        return TrainingRecord([self.photos[index] for index in indices], self.sketches[indices])


def _content(row: Row) -> str:
    return row.content or content_of(row.original)


def _name(row: Row) -> str:
    return f"{row.original.parent.name}/{row.original.name}"
