"""Training the GAN for a time or a number of epochs, with pictures along the way."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import asdict, fields, replace
from datetime import timedelta
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from lightning import Callback, Trainer
from lightning.pytorch.callbacks import Timer

from cropguard.augment.full_resolution import Painter
from cropguard.augment.moving import Mover, close_ups_to_learn_from
from cropguard.augment.settings import AugmentSettings
from cropguard.augment.sheets import PAIRS_A_ROW, preview, save_sheet
from cropguard.augment.stock import Stock
from cropguard.augment.trained_generators import Maker
from cropguard.data.labels.routes import Route
from cropguard.data.manifest import Manifest, Row, by_class
from cropguard.data.modules.unpaired import CloseUpDataModule, UnpairedDataModule
from cropguard.data.photo.reading import Pixels
from cropguard.progress import track
from cropguard.tasks.checkpoint_writing import Pace
from cropguard.tasks.gan.base import Gan, RecentAverage
from cropguard.tasks.gan.design import ONE_GENERATOR, GanSpec
from cropguard.tasks.gan.generation import GenerationGAN
from cropguard.tasks.gan.translation import TranslationGAN
from cropguard.tasks.trainer import train

GRIDS = "samples"
MOST_CLASSES_IN_A_GRID = 8

Photos = Mapping[str, list[Row]]


class TimeBudget(Timer):
    """Lightning's timer, which a checkpoint remembers, shown as a progress bar."""

    def __init__(self, minutes: float) -> None:
        super().__init__(timedelta(minutes=minutes), verbose=False)
        self._seconds: Iterator[int] = iter(())

    def on_train_start(self, trainer: Trainer, task: Any) -> None:
        super().on_train_start(trainer, task)
        self._shown = max(0, ceil(self.time_remaining() or 0))
        self._seconds = iter(track(range(self._shown), "Training (seconds)", self._shown))
        next(self._seconds, None)

    def on_train_batch_end(self, trainer: Trainer, *arguments: Any, **named: Any) -> None:
        super().on_train_batch_end(trainer, *arguments, **named)
        while self._shown > max(0, self.time_remaining() or 0):
            self._shown -= 1
            next(self._seconds, None)

    def teardown(self, *_: Any, **__: Any) -> None:
        self._seconds = iter(())  # closes the bar

    on_exception = teardown


class SampleGrids(Callback):
    """The same photos after each epoch, or on a GPU as often as a checkpoint is written."""

    def __init__(self, folder: Path, sources: Photos, guides: Photos) -> None:
        """Both are by the class to make."""
        self.folder, self.sources, self.guides, self._pace = folder, sources, guides, Pace()

    def on_train_epoch_end(self, trainer: Trainer, task: Any) -> None:
        if not trainer.is_global_zero or not self._pace.is_due(trainer):
            return
        rng = np.random.default_rng(0)
        averages = [it.averaged for it in trainer.callbacks if isinstance(it, RecentAverage)]  # type: ignore[attr-defined]
        shown, previews = (averages[0] if averages else deepcopy(task)).eval(), {}
        for target in list(self.sources)[:MOST_CLASSES_IN_A_GRID]:
            sources, guides = (
                [rows[n] for n in rng.integers(len(rows), size=PAIRS_A_ROW)]
                for rows in (self.sources[target], self.guides[target])
            )
            previews[target] = [(None, preview(*pair)) for pair in _before_and_after(shown, sources, guides)]
        save_sheet(self.folder / f"epoch-{trainer.current_epoch + 1:04}.jpg", previews)


def _before_and_after(task: Gan, sources: list[Row], guides: list[Row]) -> list[tuple[Pixels, ...]]:
    averaged = task.generators()
    if task.design.gan in ONE_GENERATOR:
        return [Maker(task.design, *averaged)(row, seed) for seed, row in enumerate(sources)]
    if task.design.moves:
        mover = Mover(task.design, averaged[1])
        made = (mover(source, guides, 0, "none", seed) for seed, source in enumerate(sources))
        return [(it.host, it.donors_picture, it.moved.photo) for it in made]
    painter, rng = Painter(task.design, *averaged), np.random.default_rng(0)
    both = (painter.canvases(*rows, 0, "none", rng) for rows in zip(sources, guides, strict=True))
    source_canvases, guide_canvases = zip(*both, strict=True)
    return [
        (it.source.untouched, it.full()) for it in painter(source_canvases, guide_canvases, guides[0].label)
    ]


def gan_for(settings: AugmentSettings, routes: list[Route]) -> Gan:
    """`settings` must be filled."""
    names = {field.name for field in fields(GanSpec)}
    chosen = {name: value for name, value in asdict(settings).items() if name in names}
    task_class = GenerationGAN if settings.gan in ONE_GENERATOR else TranslationGAN
    return task_class(sorted(set().union(*routes)), routes, **chosen, moves=settings.moves)


def train_gan(
    task: Gan,
    manifest: Manifest,
    settings: AugmentSettings,
    folder: Path,
    options: Mapping[str, Any],
    seed: int,
    stock: Stock | None = None,
) -> Trainer:
    """`stock` is for a GAN that fits moved lesions."""
    assert settings.patch and settings.batch_size
    design = task.design
    rows = [row for row in manifest.select("train") if row.origin == "real" and row.label in design.classes]
    # Its record says what was held out, and `val` rows would make it validate.
    held_out = [replace(row, split="test") for row in manifest if row.split != "train"]
    learnt = Manifest([*rows, *held_out])
    data: CloseUpDataModule | UnpairedDataModule
    if stock:
        close_ups = close_ups_to_learn_from(stock.donors, design.size, seed)
        data = CloseUpDataModule(learnt, close_ups, design.classes, settings.batch_size)
        sources, guides = stock.hosts, stock.donors
    else:
        data = UnpairedDataModule(
            size=design.size, patch=settings.patch, batch_size=settings.batch_size, first=settings.first
        )
        data.manifest, data.routes, guides = learnt, design.routes, by_class(rows)
        sources = {target: guides[source] for source, target in design.routes}
    data.seed = seed
    given = options.get("callbacks") or []
    callbacks = [
        *(given if isinstance(given, list) else [given]),
        SampleGrids(folder / GRIDS, sources, guides),
    ]
    if settings.minutes:
        callbacks.append(TimeBudget(settings.minutes))
    return train(task, data, folder, {"max_epochs": -1, **options, "callbacks": callbacks}, seed=seed)
