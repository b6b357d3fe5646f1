"""DataLoaders whose order and randomness depend only on the seed, the epoch and the item.

So augmentation differs between workers and between epochs, and a resumed run sees what an unbroken one
would have. They share the items among the Trainer's processes themselves, and also work with no Trainer.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from lightning import Trainer
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, DistributedSampler, default_collate

from cropguard.progress import usable_cores


class Draw(NamedTuple):
    """What a dataset is asked for."""

    item: int
    seed: int  # for this item's augmentation
    counts: bool = True  # false on the repeats that give every process as many items


Load = Callable[[Draw], Any]
Weights = Callable[[int], Sequence[float]]  # from the epoch's number, how often to draw each item


class _Items(Dataset[Any]):
    def __init__(self, load: Load, items: int) -> None:
        self.load, self.items = load, items

    def __len__(self) -> int:
        return self.items

    def __getitem__(self, draw: Draw | int) -> Any:
        return self.load(draw if isinstance(draw, Draw) else Draw(range(self.items)[draw], draw))


class _Shard(DistributedSampler[Draw]):
    """This process's share, in order. Lightning would share out any other kind of sampler a second time."""

    def __init__(self, trainer: Trainer | None, items: int, draws: int, evened: bool = True) -> None:
        self.num_replicas, self.rank = (trainer.world_size, trainer.global_rank) if trainer else (1, 0)
        progress: Any = trainer and trainer.fit_loop.epoch_progress.current
        self.items, self.epoch = items, progress.processed if trainer else 0
        self.total_size = math.ceil(draws / self.num_replicas) * self.num_replicas if evened else draws
        self.positions = range(self.rank, self.total_size, self.num_replicas)
        self.num_samples = len(self.positions)

    def __iter__(self) -> Iterator[Draw]:
        return (Draw(position % self.items, position, position < self.items) for position in self.positions)


class _ShuffledShard(_Shard):
    def __init__(
        self, trainer: Trainer | None, items: int, draws: int, seed: int, weights: Weights | None
    ) -> None:
        super().__init__(trainer, items, draws)
        self.seed, self.weights = seed, weights

    def __iter__(self) -> Iterator[Draw]:
        rng = np.random.default_rng([self.seed, self.epoch])
        weights = np.array(self.weights(self.epoch)) if self.weights else np.ones(self.items)
        if np.ptp(weights[weights > 0]):
            order = rng.choice(self.items, self.total_size, p=weights / weights.sum())
        else:
            order = np.resize(rng.permutation(np.flatnonzero(weights)), self.total_size)
        seeds = rng.integers(2**31, size=self.total_size)
        for position in self.positions:
            yield Draw(int(order[position]), int(seeds[position]))


def train_loader(
    load: Load,
    items: int,
    trainer: Trainer | None,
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
    load: Load,
    items: int,
    trainer: Trainer | None,
    *,
    batch_size: int,
    workers: int | None = None,
    evened: bool = True,
) -> DataLoader[Any]:
    """Each item `counts` in exactly one process. `evened` adds repeats, so that all take as many steps."""
    return _loader(load, _Shard(trainer, items, items, evened), trainer, batch_size, workers, drop_last=False)


def gather_in_order(share: Tensor, trainer: Trainer) -> Tensor:
    """Every process's results for its shard, as one would have got them, on the CPU. Repeats come last."""
    shares = [share.cpu()] * trainer.world_size
    if trainer.world_size > 1:
        torch.distributed.all_gather_object(shares, shares[0])
    turns = torch.cat([torch.arange(len(each)) for each in shares])
    return torch.cat(shares)[turns.argsort(stable=True)]


def channels_first(images: Tensor) -> Tensor:
    """A batch seen as [N, C, S, S]: channels-last in memory, with no copy."""
    return images.permute(0, 3, 1, 2)


def _collate(items: list[Any]) -> Any:
    batch = default_collate(items)
    if not isinstance(batch, list):
        return batch
    return [channels_first(part) if isinstance(part, Tensor) and part.ndim == 4 else part for part in batch]


def _loader(
    load: Load,
    sampler: _Shard,
    trainer: Trainer | None,
    batch_size: int,
    workers: int | None,
    drop_last: bool,
) -> DataLoader[Any]:
    device = trainer.strategy.root_device.type if trainer else "cpu"
    if workers is None:  # on a CPU, workers would only take cores from the network
        workers = min(12, usable_cores() // trainer.num_devices) if trainer and device != "cpu" else 0
    return DataLoader(
        _Items(load, sampler.items),
        batch_size=batch_size,
        sampler=sampler,
        drop_last=drop_last,
        num_workers=workers,
        collate_fn=_collate,
        persistent_workers=workers > 0,
        pin_memory=device == "cuda",
        generator=torch.Generator(),  # or starting an epoch would draw from the model's random stream
    )
