"""The features of whole loaders, and the callback that fits the head to them before the first epoch."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

import torch
from lightning import Callback, Trainer
from torch import Tensor

from cropguard.data.manifest import Row, fair_sample
from cropguard.data.modules.loaders import gather_in_order
from cropguard.data.modules.photos import PhotoDataModule
from cropguard.data.modules.views import IGNORED
from cropguard.nn.probe import fit_head
from cropguard.progress import track

HEAD_PHOTOS_PER_CLASS = 200  # more would only delay fine-tuning


class Described(NamedTuple):
    """On the CPU."""

    features: Tensor
    labels: Tensor
    rows: list[Row]  # none from a DataLoader of the user's own


def photo_data(trainer: Trainer) -> PhotoDataModule | None:
    data = trainer.datamodule  # type: ignore[attr-defined]
    return data if isinstance(data, PhotoDataModule) else None


@torch.no_grad()
def describe_for(
    trainer: Trainer, photos: list[Row] | Iterable[Any], limit: int, description: str
) -> Described:
    """Of rows of the DataModule, or of up to `limit` photos of a loader, from all processes together."""
    task: Any = trainer.lightning_module
    rows = photos if isinstance(photos, list) else []
    loader: Any = data.plain_loader(rows) if rows and (data := photo_data(trainer)) else photos
    steps = (
        len(loader) if rows else -(-limit // (getattr(loader, "batch_size", None) or 1) // trainer.world_size)
    )
    modes = {module: module.training for module in task.graph.modules()}
    task.graph.eval()
    features, labels = [task.graph.mean.new_zeros(0, task.graph.head.in_features)], [torch.zeros(0).long()]
    for batch in track(islice(loader, steps), description, steps):
        task.check_images(batch)
        inputs, label, *_ = batch
        features.append(task.features(inputs.to(task.graph.mean.device)))
        labels.append(label.cpu())
    for module, mode in modes.items():
        module.training = mode
    every, label = (
        gather_in_order(torch.cat(part).to(task.graph.mean.device), trainer) for part in (features, labels)
    )
    return Described(every[label != IGNORED].float(), label[label != IGNORED], rows)


class FitHead(Callback):
    """Fine-tuning behind a random head wrecks good features before the head has learnt anything."""

    def __init__(self) -> None:
        self.described: Described | None = None  # while the backbone has not changed

    def on_fit_start(self, trainer: Trainer, task: Any) -> None:
        if not task.needs_head or trainer.ckpt_path:
            return
        limit = HEAD_PHOTOS_PER_CLASS * len(task.classes)
        if data := photo_data(trainer):
            rows = data.manifest.select("train")
            photos: Any = [row for row in rows if row.origin == "real" or not data.options.real_finish]
            photos = fair_sample(photos, limit) if trainer.max_epochs != 0 and len(photos) > limit else photos
        else:
            trainer.fit_loop.setup_data()
            photos = trainer.train_dataloader or []
        with trainer.precision_plugin.forward_context():
            self.described = describe_for(trainer, photos, limit, "Fitting the head")
        features, labels = (part.to(task.device) for part in self.described[:2])
        fit_head(task.graph.head, features, labels, label_smoothing=task.hparams.label_smoothing)
        task.needs_head = False

    def on_train_start(self, trainer: Trainer, task: Any) -> None:
        task.needs_head, self.described = False, None
