"""Labelled photos for a classifier."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
from lightning import LightningDataModule, Trainer
from torch import Tensor
from torch.utils.data import DataLoader

from cropguard.data.cache import square_photo
from cropguard.data.cutouts import segmentation_of
from cropguard.data.loading import Draw, ordered_loader, train_loader
from cropguard.data.manifest import MANIFEST, Manifest, Row
from cropguard.data.source import Source
from cropguard.data.transforms import Augmenter, Step
from cropguard.errors import UsageError
from cropguard.runs import Run

IGNORED = -1  # the label of a repeat that only evens out the processes' shares


@dataclass(frozen=True)
class PhotoOptions(Source):
    """The photos, their split, and how they reach the network.

    Args:
        image_size: Side in pixels of the square that each photo is squeezed into.
        train_scale: Training views are this share of `image_size`. Crops enlarge what they show, so with
            them about 0.7 matches the scale of whole photos, at half the cost.
        batch_size: Photos in a step, on each device.
        augment: Random changes to training photos.
        balance: Draw every class equally often.
        epoch_size: Photos drawn in an epoch, to give sets of different sizes equal steps. By default all.
        min_epoch_size: A smaller training set is repeated up to this many photos an epoch.
        workers: Loader processes for each device. By default none on a CPU, and up to 12 for a GPU.
    """

    image_size: int = 224
    train_scale: float = 1.0
    batch_size: int = 32
    augment: list[Step] = field(default_factory=lambda: ["crop", "turn", "brightness", "contrast"])
    balance: bool = False
    epoch_size: int | None = None
    min_epoch_size: int = 0
    workers: int | None = None

    def __post_init__(self) -> None:
        limits = {
            "image_size": (16, 2048),
            "train_scale": (0.25, 2),
            "batch_size": (1, 65536),
            "epoch_size": (2, 10**9),
            "min_epoch_size": (0, 10**9),
            "workers": (0, 256),
        }
        for name, (low, high) in limits.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise UsageError(f"--data.{name} must be from {low} to {high}, not {value}.")


class PhotoDataModule(LightningDataModule):
    """Batches of uint8 images [N, S, S, 3] and class indices."""

    trainer: Any

    def __init__(
        self, options: PhotoOptions, manifest: Manifest, classes: Sequence[str], seed: int = 0
    ) -> None:
        super().__init__()
        self.options, self.manifest, self.seed = options, manifest, seed
        self.train_size = round(options.image_size * options.train_scale)
        self.class_index = {name: index for index, name in enumerate(classes)}

    @classmethod
    def for_run(cls, options: PhotoOptions, run: Run, seed: int) -> "PhotoDataModule":
        """The split is made once, and kept in the run's folder."""
        manifest = Manifest.load(run.write_once(MANIFEST, lambda path: options.manifest().save(path)))
        return cls(options, manifest, manifest.classes, seed)

    def model_arguments(self) -> dict[str, Any]:
        return {
            "classes": list(self.class_index),
            "image_size": self.options.image_size,
            "segmentation": segmentation_of(self.manifest),
        }

    def train_dataloader(self) -> DataLoader[Any]:
        rows, options = self.manifest.select("train"), self.options
        counts = Counter(row.label for row in rows)
        return train_loader(
            partial(
                _load,
                rows,
                self.class_index,
                Augmenter(options.augment, self.train_size),
            ),
            len(rows),
            self.trainer,
            batch_size=options.batch_size,
            seed=self.seed,
            draws=max(options.epoch_size or len(rows), options.min_epoch_size),
            workers=options.workers,
            weights=[1 / counts[row.label] for row in rows] if options.balance else None,
        )

    def val_dataloader(self) -> DataLoader[Any] | list[Any]:
        rows = self.manifest.select("val")
        return self.plain_loader(rows, self.trainer) if rows else []

    def plain_loader(self, rows: Sequence[Row], trainer: Trainer) -> DataLoader[Any]:
        """This process's share of the rows, in order and unaugmented."""
        return ordered_loader(
            partial(_load, rows, self.class_index, Augmenter((), self.options.image_size)),
            len(rows),
            trainer,
            batch_size=self.options.batch_size,
            workers=self.options.workers,
        )


def channels_first(images: Tensor) -> Tensor:
    """A batch seen as [N, 3, S, S]: channels-last in memory, with no copy."""
    return images.permute(0, 3, 1, 2)


def _load(
    rows: Sequence[Row], class_index: dict[str, int], view: Augmenter, draw: Draw
) -> tuple[Tensor, int]:
    row = rows[draw.item]
    pixels = view(square_photo(row.path, view.source_side), draw.seed)
    return torch.from_numpy(np.ascontiguousarray(pixels)), class_index[row.label] if draw.counts else IGNORED
