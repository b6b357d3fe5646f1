"""DataLoaders whose order and randomness depend only on the seed, the epoch and the item.

So augmentation differs between workers and between epochs, and a resumed run sees what an unbroken one
would have.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from lightning import Trainer
from torch.utils.data import DataLoader, Dataset, Sampler

from cropguard.progress import usable_cores


class Draw(NamedTuple):
    """What a dataset is asked for."""

    item: int
    seed: int  # for this item's augmentation
    counts: bool = True  # false on the repeats that give every process as many items


Load = Callable[[Draw], Any]
Weights = Callable[[int], Sequence[float]]  # from the epoch's number, how often to draw each item


class _Items(Dataset[Any]):
    def __init__(self, load: Load) -> None:
        self.load = load

    def __getitem__(self, draw: Draw) -> Any:
        return self.load(draw)


class _ShuffledShard(Sampler[Draw]):
    def __init__(self, trainer: Trainer, items: int, draws: int, seed: int, weights: Weights | None) -> None:
        self.trainer, self.items, self.draws, self.seed, self.weights = trainer, items, draws, seed, weights

    def __len__(self) -> int:
        return math.ceil(self.draws / self.trainer.world_size)

    def __iter__(self) -> Iterator[Draw]:
        epochs: Any = self.trainer.fit_loop.epoch_progress.current
        rng = np.random.default_rng([self.seed, epochs.processed])
        total = len(self) * self.trainer.world_size
        weights = np.array(self.weights(epochs.processed)) if self.weights else np.ones(self.items)
        if np.ptp(weights[weights > 0]):
            order = rng.choice(self.items, total, p=weights / weights.sum())
        else:
            order = np.resize(rng.permutation(np.flatnonzero(weights)), total)
        seeds = rng.integers(2**31, size=total)
        for position in range(self.trainer.global_rank, total, self.trainer.world_size):
            yield Draw(int(order[position]), int(seeds[position]))


def train_loader(
    load: Load,
    items: int,
    trainer: Trainer,
    *,
    batch_size: int,
    seed: int,
    draws: int | None = None,
    workers: int | None = None,
    weights: Weights | None = None,
) -> DataLoader[Any]:
    """Full batches only: a last batch of one or two would wreck batch norm's statistics."""
    sampler = _ShuffledShard(trainer, items, draws or items, seed, weights)
    return _loader(load, sampler, trainer, min(batch_size, len(sampler)), workers, drop_last=True)


def ordered_loader(
    load: Load, items: int, trainer: Trainer, *, batch_size: int, workers: int | None = None
) -> DataLoader[Any]:
    """This process's share, in order. Each item `counts` in exactly one process."""
    total = math.ceil(items / trainer.world_size) * trainer.world_size
    positions = range(trainer.global_rank, total, trainer.world_size)
    draws = [Draw(position % items, position, position < items) for position in positions]
    return _loader(load, draws, trainer, batch_size, workers, drop_last=False)


def gather_in_order(share: torch.Tensor, items: int, trainer: Trainer) -> torch.Tensor:
    """Every process's results for an `ordered_loader`, as one process would have got them."""
    shares = trainer.strategy.all_gather(share).reshape(trainer.world_size, *share.shape)
    return shares.transpose(0, 1).flatten(end_dim=1)[:items]


def _loader(
    load: Load, sampler: Any, trainer: Trainer, batch_size: int, workers: int | None, drop_last: bool
) -> DataLoader[Any]:
    device = trainer.strategy.root_device.type
    if workers is None:  # on a CPU, workers would only take cores from the network
        workers = 0 if device == "cpu" else min(12, usable_cores() // trainer.num_devices)
    return DataLoader(
        _Items(load),
        batch_size=batch_size,
        sampler=sampler,
        drop_last=drop_last,
        num_workers=workers,
        persistent_workers=workers > 0,
        pin_memory=device == "cuda",
        generator=torch.Generator(),  # or starting an epoch would draw from the model's random stream
    )
