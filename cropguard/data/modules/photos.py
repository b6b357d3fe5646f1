"""Labelled photos for a classifier."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any

from lightning import LightningDataModule, Trainer
from torch import Tensor
from torch.utils.data import DataLoader

from cropguard.data.cutouts import segmentation_of
from cropguard.data.manifest import MANIFEST, Manifest, Row
from cropguard.data.modules.extra_photos import extra_photos
from cropguard.data.modules.loaders import ordered_loader, train_loader
from cropguard.data.modules.transforms import Augmenter, Step
from cropguard.data.modules.views import TokenCache, Views
from cropguard.data.photo.reading import photo_size
from cropguard.data.source import Source
from cropguard.errors import UsageError
from cropguard.runs.folder import Run

log = logging.getLogger(__name__)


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
        real_finish: The last share of the epochs, which leave out a GAN's images so that real ones prevail.
        epoch_size: Photos drawn in an epoch, to give sets of different sizes equal steps. By default all.
        min_epoch_size: A smaller training set is repeated up to this many photos an epoch.
        backgrounds: A folder of field photos to lay the leaves on. The root must be `segment`'s output.
        unlabelled: A folder of more photos, for --model.teacher to teach on.
        views: For the attentive backbone, which works from a cache: views of a photo. The first is the photo.
        workers: Loader processes for each device. By default none on a CPU, and up to 12 for a GPU.
    """

    image_size: int = 224
    train_scale: float = 1.0
    batch_size: int = 32
    augment: list[Step] = field(default_factory=lambda: ["crop", "turn", "brightness", "contrast"])
    balance: bool = False
    real_finish: float = 0.5
    epoch_size: int | None = None
    min_epoch_size: int = 0
    backgrounds: Path | None = None
    unlabelled: Path | None = None
    views: int = 1
    workers: int | None = None

    def __post_init__(self) -> None:
        limits = {
            "image_size": (16, 2048),
            "train_scale": (0.25, 2),
            "batch_size": (1, 65536),
            "real_finish": (0, 1),
            "epoch_size": (2, 10**9),
            "min_epoch_size": (0, 10**9),
            "views": (1, 100),
            "workers": (0, 256),
        }
        for name, (low, high) in limits.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise UsageError(f"--data.{name} must be from {low} to {high}, not {value}.")


class PhotoDataModule(LightningDataModule):
    """Batches of uint8 images [N, S, S, 3] and class indices. Training adds indices into `train_rows`.

    Once `tokens` is set, what it gives stands in for each image.
    """

    trainer: Any
    tokens: TokenCache | None = None

    def __init__(
        self, options: PhotoOptions, manifest: Manifest, classes: Sequence[str], seed: int = 0
    ) -> None:
        super().__init__()
        # Images drawn from noise have no source to lend them detail, and their blur would give them away.
        drawn = next((row for row in manifest if row.origin == "synthetic" and not row.source), None)
        self.sharpest = min(photo_size(drawn.path)) if drawn else math.inf
        if self.sharpest < options.image_size:
            log.warning(
                "The GAN drew at %d px, so that is the size at which all photos are seen.", self.sharpest
            )
            options = replace(options, image_size=int(self.sharpest), train_scale=1.0)
        self.options, self.manifest, self.seed = options, manifest, seed
        self.train_size = round(options.image_size * options.train_scale)
        self.class_index = {name: index for index, name in enumerate(classes)}
        self.train_rows = manifest.select("train")
        if options.backgrounds and not any(row.mask for row in self.train_rows):
            raise UsageError(
                "--data.backgrounds needs masks. Give --data.root what `cropguard segment` wrote."
            )
        self.backgrounds = extra_photos(options.backgrounds, manifest) if options.backgrounds else []
        if options.unlabelled:
            labelled = {row.path for row in self.train_rows}
            photos = extra_photos(options.unlabelled, manifest)
            self.train_rows += [Row(path, "", "", "train") for path in photos if path not in labelled]

    @classmethod
    def for_run(cls, options: PhotoOptions, run: Run, seed: int) -> "PhotoDataModule":
        """The split is made once, and kept in the run's folder."""
        manifest = Manifest.load(run.write_once(MANIFEST, lambda path: options.manifest().save(path)))
        return cls(options, manifest, manifest.classes, seed)

    def model_arguments(self) -> dict[str, Any]:
        return {
            "classes": list(self.class_index),
            "image_size": self.options.image_size,
            "segmentation": segmentation_of([*self.manifest, *self.train_rows]),
        }

    def train_dataloader(self) -> DataLoader[Any]:
        rows, options = self.train_rows, self.options
        return train_loader(
            self._views(
                rows, Augmenter(options.augment, self.train_size, self.sharpest), self.backgrounds
            ).for_training,
            len(rows),
            self.trainer,
            batch_size=options.batch_size,
            seed=self.seed,
            draws=self._epoch_size,
            workers=self._workers,
            weights=self._weights,
        )

    @property
    def _epoch_size(self) -> int:
        return max(self.options.epoch_size or len(self.train_rows), self.options.min_epoch_size)

    def _weights(self, epoch: int) -> list[float]:
        is_finishing = self._share_done(epoch) + self.options.real_finish > 1 - 1e-9
        used = [not is_finishing or row.origin == "real" for row in self.train_rows]
        counts = Counter(row.label for row in compress(self.train_rows, used))
        return [
            is_used and (1 / counts[row.label] if self.options.balance else 1)
            for row, is_used in zip(self.train_rows, used, strict=True)
        ]

    def _share_done(self, epoch: int) -> float:
        trainer = self.trainer
        photos_a_step = self.options.batch_size * trainer.world_size * trainer.accumulate_grad_batches
        lengths = trainer.max_epochs, trainer.max_steps * photos_a_step / self._epoch_size
        return float(max((epoch / length for length in lengths if length and length > 0), default=0))

    def val_dataloader(self) -> DataLoader[Any] | list[Any]:
        rows = self.manifest.select("val")
        return self.plain_loader(rows, self.trainer) if rows else []

    def plain_loader(self, rows: Sequence[Row], trainer: Trainer) -> DataLoader[Any]:
        """This process's share of the rows, in order and unaugmented."""
        return ordered_loader(
            self._views(rows, Augmenter((), self.options.image_size), []).plain,
            len(rows),
            trainer,
            batch_size=self.options.batch_size,
            workers=self._workers,
        )

    def _views(self, rows: Sequence[Row], augmenter: Augmenter, backgrounds: list[Path]) -> Views:
        return Views(rows, self.class_index, augmenter, backgrounds, self.tokens, self.options.views)

    @property
    def _workers(self) -> int | None:
        return 0 if self.tokens else self.options.workers  # a miss in the cache needs the network's device


def channels_first(images: Tensor) -> Tensor:
    """A batch seen as [N, 3, S, S]: channels-last in memory, with no copy."""
    return images.permute(0, 3, 1, 2)
