"""A classifier's probabilities for a list of photos, on as many devices as the Trainer has."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import torch
from lightning import LightningModule
from torch import Tensor

from cropguard.data.manifest import Row
from cropguard.data.modules.loaders import Draw, gather_in_order, ordered_loader
from cropguard.data.modules.photos import channels_first
from cropguard.data.photo.reading import read_photo
from cropguard.nn.inference import InferenceGraph, squeeze
from cropguard.progress import track
from cropguard.tasks.trainer import make_trainer

WHOLE_AND_EXACT = {"precision": "32-true", "limit_test_batches": 1.0, "fast_dev_run": False}


def answers_of(
    graph: InferenceGraph,
    rows: Sequence[Row],
    options: Mapping[str, Any],
    batch_size: int,
    workers: int | None,
) -> tuple[Tensor, ...]:
    """Probabilities [rows, classes] and statuses [rows], in every process. `options` are the Trainer's."""
    scorer = _Scorer(graph, rows, batch_size, workers)
    make_trainer({**options, **WHOLE_AND_EXACT}).test(scorer, verbose=False)
    return scorer.answers


class _Scorer(LightningModule):
    def __init__(
        self, graph: InferenceGraph, rows: Sequence[Row], batch_size: int, workers: int | None
    ) -> None:
        super().__init__()
        self.graph, self.rows, self.batch_size, self.workers = graph, rows, batch_size, workers
        self.batches: list[tuple[Tensor, Tensor]] = []

    def test_dataloader(self) -> Any:
        load = partial(_as_predict_sees, self.rows, self.graph.image_size)
        loader = ordered_loader(
            load, len(self.rows), self.trainer, batch_size=self.batch_size, workers=self.workers
        )
        self.steps = iter(track(range(len(loader)), "Scoring", len(loader)))
        return loader

    def test_step(self, images: Tensor) -> None:
        next(self.steps)
        self.batches.append(self.graph.answer(channels_first(images)))

    def on_test_epoch_end(self) -> None:
        next(self.steps, None)
        parts = (torch.cat(part) for part in zip(*self.batches, strict=True))
        self.answers = tuple(gather_in_order(part, len(self.rows), self.trainer).cpu() for part in parts)


def _as_predict_sees(rows: Sequence[Row], side: int, draw: Draw) -> Tensor:
    """Not from the cache, whose rounding to whole grey levels would move the probabilities a little."""
    photo = torch.tensor(read_photo(rows[draw.item].path, 2 * side))
    return squeeze(channels_first(photo[None]), side)[0].permute(1, 2, 0)
