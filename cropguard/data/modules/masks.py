"""Photos with masks, for the segmenter."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from lightning import LightningDataModule
from torch.utils.data import DataLoader

from cropguard.data.modules.loaders import Draw, ordered_loader, train_loader
from cropguard.data.modules.scenes import Scene, SceneMaker, load_scene
from cropguard.data.photo.reading import Pixels, resize
from cropguard.data.split.mask_pairs import Pair, find_pairs, split_pairs
from cropguard.errors import UsageError
from cropguard.io.files import fingerprint
from cropguard.runs.folder import Run
from cropguard.weights import SEGMENTER_SIDE

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MaskOptions:
    """The photos, their masks, and how they reach the network.

    Args:
        root: A folder with images/ and masks/, or any tree of such folders. Test folders are left out.
        val: Share of the photos to validate on, where there is no val folder.
        split_seed: Seed of that choice.
        shares: How often to draw from each folder that holds a masks/, by its name. By default by size.
        paste: Share of the crops whose leaves are pasted on another background.
        crop: Side in pixels of a training crop, a multiple of 32.
        crops_per_epoch: By default four for each training photo.
        batch_size: Crops in a step, on each device.
        workers: Loader processes for each device. By default none on a CPU, and up to 12 for a GPU.
    """

    root: Path = Path("data")
    val: float = 0.15
    split_seed: int = 0
    shares: dict[str, float] = field(default_factory=dict)
    paste: float = 0.2
    crop: int = 224
    crops_per_epoch: int | None = None
    batch_size: int = 16
    workers: int | None = None

    def fingerprint(self) -> str:
        """Of the photos and the masks."""
        pairs = find_pairs(self.root)
        return fingerprint((file for it in pairs for file in (it.photo, it.mask, it.leaf) if file), pairs)


class MaskDataModule(LightningDataModule):
    """Batches of uint8 photos [N, S, S, 3] and targets [N, S, S, 4]. Validation adds a collection's index."""

    trainer: Any

    def __init__(self, options: MaskOptions, seed: int = 0) -> None:
        super().__init__()
        if options.crop < 64 or options.crop % 32:
            raise UsageError("--data.crop must be a multiple of 32, from 64 up.")
        if options.batch_size < 1 or (options.crops_per_epoch or 0) < 0 or (options.workers or 0) < 0:
            raise UsageError("--data.batch_size, --data.crops_per_epoch and --data.workers must be positive.")
        if not (0 <= options.val < 1 and 0 <= options.paste <= 1):
            raise UsageError("--data.val and --data.paste are shares, such as 0.15.")
        self.options, self.seed = options, seed
        self.train_pairs, self.val_pairs = split_pairs(options.root, options.val, options.split_seed)
        names = sorted({pair.collection for pair in self.train_pairs})
        if not all(name in names and share > 0 for name, share in options.shares.items()):
            raise UsageError(f"--data.shares gives positive shares to these folders: {', '.join(names)}.")
        self.collections = sorted({pair.collection for pair in self.val_pairs})
        log.info("%d training and %d validation photos.", len(self.train_pairs), len(self.val_pairs))

    @classmethod
    def for_run(cls, options: MaskOptions, run: Run, seed: int) -> "MaskDataModule":
        return cls(options, seed)

    def model_arguments(self) -> dict[str, Any]:
        return {"classes": self.collections}

    def train_dataloader(self) -> DataLoader[Any]:
        options = self.options
        maker = SceneMaker(self.train_pairs, SEGMENTER_SIDE, options.crop, options.shares, options.paste)
        return train_loader(
            partial(_make_crop, maker),
            options.crops_per_epoch or 4 * len(self.train_pairs),
            self.trainer,
            batch_size=options.batch_size,
            seed=self.seed,
            workers=options.workers,
        )

    def val_dataloader(self) -> DataLoader[Any] | list[Any]:
        if not self.val_pairs:
            return []
        load = partial(_load_whole, self.val_pairs, self.collections)
        return ordered_loader(
            load, len(self.val_pairs), self.trainer, batch_size=2, workers=self.options.workers
        )


def _make_crop(maker: SceneMaker, draw: Draw) -> Scene:
    return maker.make(np.random.default_rng(draw.seed))


def _load_whole(pairs: Sequence[Pair], collections: list[str], draw: Draw) -> tuple[Pixels, Pixels, int]:
    pair, side = pairs[draw.item], SEGMENTER_SIDE
    pixels, target = load_scene(pair, side)
    target = np.dstack([resize(plane, side, side) for plane in np.moveaxis(target, -1, 0)])
    return resize(pixels, side, side), target, collections.index(pair.collection) if draw.counts else -1
