"""A classifier's probabilities for a list of photos, on as many devices as the Trainer has."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from lightning import LightningModule
from torch import Tensor
from torch.utils.data import DataLoader

from cropguard.data.datamodule import PhotoDataModule, channels_first
from cropguard.data.loading import gather_in_order
from cropguard.data.manifest import Row
from cropguard.nn.inference import InferenceGraph
from cropguard.progress import track
from cropguard.tasks.trainer import make_trainer


class _Scorer(LightningModule):
    def __init__(self, graph: InferenceGraph, data: PhotoDataModule, rows: Sequence[Row]) -> None:
        super().__init__()
        self.graph, self.data, self.rows = graph, data, rows
        self.batches: list[Tensor] = []

    def test_dataloader(self) -> DataLoader[Any]:
        loader = self.data.plain_loader(self.rows, self.trainer)
        self.steps = iter(track(range(len(loader)), "Scoring", len(loader)))
        return loader

    def test_step(self, batch: tuple[Tensor, Tensor]) -> None:
        next(self.steps)
        self.batches.append(self.graph.probabilities(channels_first(batch[0])))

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
