"""A classifier's probabilities for a list of photos, on as many devices as the Trainer has."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import torch
from lightning import LightningModule
from torch import Tensor
from torch.utils.data import DataLoader

from cropguard.data.datamodule import PhotoDataModule, channels_first
from cropguard.data.loading import Draw, gather_in_order, ordered_loader
from cropguard.data.manifest import Row
from cropguard.data.photo import read_photo
from cropguard.nn.inference import InferenceGraph, squeeze
from cropguard.progress import track
from cropguard.tasks.trainer import make_trainer


def _as_predict_sees(rows: Sequence[Row], side: int, draw: Draw) -> Tensor:
    """Not from the cache, whose rounding to whole grey levels would move the probabilities a little."""
    photo = torch.tensor(read_photo(rows[draw.item].path, 2 * side))
    return squeeze(channels_first(photo[None]), side)[0].permute(1, 2, 0)


class _Scorer(LightningModule):
    def __init__(self, graph: InferenceGraph, data: PhotoDataModule, rows: Sequence[Row]) -> None:
        super().__init__()
        self.graph, self.data, self.rows = graph, data, rows
        self.batches: list[Tensor] = []

    def test_dataloader(self) -> DataLoader[Any]:
        load, options = partial(_as_predict_sees, self.rows, self.graph.image_size), self.data.options
        loader = ordered_loader(
            load, len(self.rows), self.trainer, batch_size=options.batch_size, workers=options.workers
        )
        self.steps = iter(track(range(len(loader)), "Scoring", len(loader)))
        return loader

    def test_step(self, images: Tensor) -> None:
        next(self.steps)
        self.batches.append(self.graph.probabilities(channels_first(images)))

    def on_test_epoch_end(self) -> None:
        next(self.steps, None)
        self.probabilities = gather_in_order(torch.cat(self.batches), len(self.rows), self.trainer).cpu()


def probabilities_of(
    graph: InferenceGraph, data: PhotoDataModule, rows: Sequence[Row], options: Mapping[str, Any]
) -> Tensor:
    """[rows, classes], in every process. In fp32 and over every row, whatever training's options were."""
    scorer = _Scorer(graph, data, rows)
    make_trainer({**options, "precision": "32-true", "limit_test_batches": 1.0, "fast_dev_run": False}).test(
        scorer, verbose=False
    )
    return scorer.probabilities
