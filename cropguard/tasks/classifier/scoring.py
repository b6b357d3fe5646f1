"""A classifier's answers for a list of photos, on as many devices as the Trainer has."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer

from cropguard.data.manifest import Manifest, Row
from cropguard.data.modules.loaders import gather_in_order
from cropguard.data.modules.photos import PhotoDataModule
from cropguard.io.files import atomic
from cropguard.progress import track
from cropguard.tasks.classifier.module import Classifier, Prediction
from cropguard.tasks.trainer import make_trainer, quietly

WHOLE_AND_EXACT = {"precision": "32-true", "limit_test_batches": 1.0, "fast_dev_run": False}


def answers_of(
    model: Classifier, rows: Sequence[Row], options: Mapping[str, Any], batch_size: int, workers: int | None
) -> Prediction:
    """In every process. `options` are the Trainer's."""
    data = PhotoDataModule(batch_size=batch_size, workers=workers)
    data.manifest = Manifest(replace(row, split="test") for row in rows)
    model.graph.for_speed()
    with TemporaryDirectory() as scratch, quietly():
        file = Path(scratch, "answers.pt")
        make_trainer({**options, **WHOLE_AND_EXACT}, [_Collect(file)]).test(model, data, verbose=False)
        return Prediction(*(part[: len(rows)] for part in torch.load(file, weights_only=True)))


class _Collect(Callback):
    """Into a file, since a forked process returns nothing else."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.batches: list[Prediction] = []

    def on_test_start(self, trainer: Trainer, task: LightningModule) -> None:
        steps = int(trainer.num_test_batches[0])
        self.steps = iter(track(range(steps), "Scoring", steps))
        next(self.steps)

    def on_test_batch_end(self, trainer: Trainer, task: LightningModule, outputs: Any, *_: Any) -> None:
        self.batches.append(Prediction(**outputs))
        next(self.steps, None)

    def on_test_end(self, trainer: Trainer, task: LightningModule) -> None:
        parts = [gather_in_order(torch.cat(part), trainer) for part in zip(*self.batches, strict=True)]
        with atomic(self.file) as partial:
            torch.save(parts, partial)
