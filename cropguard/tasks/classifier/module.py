"""Training a classifier of whole photos."""

import random
from collections import deque
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from lightning.pytorch.utilities.types import OptimizerLRSchedulerConfig
from torch import Tensor
from torchmetrics import MetricCollection
from torchmetrics.classification import MulticlassAccuracy, MulticlassF1Score

from cropguard.data.manifest import Row, fair_sample
from cropguard.data.modules.loaders import gather_in_order
from cropguard.data.modules.photos import PhotoDataModule
from cropguard.data.modules.views import IGNORED
from cropguard.data.training_record import record_learnt, refuse_learnt
from cropguard.errors import UsageError
from cropguard.nn.cpu.fusion import fuse_for_cpu
from cropguard.nn.cpu.speed import tune
from cropguard.nn.freezing import freeze
from cropguard.nn.inference import InferenceGraph
from cropguard.nn.probe import fit_head
from cropguard.nn.refusals import Refusals
from cropguard.progress import track
from cropguard.runs.checkpoints import load_classifier, read_checkpoint, weights_under
from cropguard.runs.model_lookup import BEST, find_model
from cropguard.tasks.base import Task
from cropguard.tasks.classifier.calibration import LEAST_PHOTOS, calibrate, leave_uncalibrated
from cropguard.tasks.classifier.distillation import Teacher
from cropguard.tasks.classifier.features import describe, features_of, tokens_for
from cropguard.tasks.classifier.tempered_loss import TemperedLoss
from cropguard.tasks.optimizers import OptimizerName, ScheduleName, scheduled_optimizer

HEAD_PHOTOS_PER_CLASS = 200  # more would only delay fine-tuning
CALIBRATION_PHOTOS = 1500  # of train, and of each dataset's validation


class Classifier(Task):
    kind = "classifier"
    monitor = "val_loss"

    def __init__(
        self,
        *,
        classes: list[str],
        image_size: int,
        segmentation: dict[str, Any] | None = None,
        backbone: str = "mobilenetv3_large_100.ra_in1k",
        backbone_args: dict[str, Any] | None = None,
        pretrained: bool = True,
        start: Path | None = None,
        teacher: Path | None = None,
        frozen: bool | float = 0.0,
        frozen_statistics: bool = False,
        head_first: bool = True,
        optimizer: OptimizerName = "adamw",
        learning_rate: float = 1e-3,
        weight_decay: float = 0.05,
        schedule: ScheduleName = "cosine",
        warmup: float = 0.1,
        label_smoothing: float = 0.1,
        dropout: float = 0.2,
        error_rate: float = 0.1,
    ) -> None:
        """The classifier and how it learns.

        Args:
            backbone: A timm name, torchvision/NAME, a paper's network such as cpdm, or a class path.
            backbone_args: Keyword arguments for the backbone.
            pretrained: Start from the backbone's published weights.
            start: Start instead from this classifier's network and weights: a run, a checkpoint, or ready.
            teacher: A larger classifier of the same classes, whose answers and features to learn too.
            frozen: Share of a pretrained backbone's layers, from its input on, that do not learn. 1 is all.
            frozen_statistics: Keep a pretrained backbone's batch-norm statistics. Faster; wants a lower rate.
            head_first: Fit the head on a pretrained backbone's features before the first epoch.
            optimizer: sgd has momentum 0.9.
            learning_rate: The peak rate.
            weight_decay: Not applied to biases and norms.
            schedule: How the rate falls.
            warmup: Share of the steps over which the rate rises.
            label_smoothing: Of the training loss.
            dropout: Before the head.
            error_rate: Share of its answers that may be wrong. Below the confidence that needs, it is unsure.
        """
        started, spec = load_classifier(find_model(start)) if start else (None, None)
        if spec:
            backbone, backbone_args, pretrained = spec["backbone"], spec["backbone_args"], True
        super().__init__(
            {
                "classes": classes,
                "image_size": image_size,
                "segmentation": segmentation,
                "backbone": backbone,
                "backbone_args": backbone_args,
            }
        )
        shares = (frozen, warmup, label_smoothing, dropout)
        if min(learning_rate, weight_decay) < 0 or not all(0 <= share <= 1 for share in shares):
            raise UsageError(
                "Rates cannot be negative, and frozen, warmup, label_smoothing and dropout run from 0 to 1."
            )
        if not 0 < error_rate < 1:
            raise UsageError("--model.error_rate is a share between 0 and 1, such as 0.1.")
        if started:
            graph = InferenceGraph(
                started.backbone, classes=len(classes), image_size=image_size, dropout=dropout
            )
            if spec and spec["classes"] == classes:
                graph.head = started.head
        else:
            graph = InferenceGraph.from_spec(self.spec, pretrained=pretrained, dropout=dropout)
        self.graph = tune(graph).train()
        self.teacher = Teacher(teacher, classes, graph.head.in_features) if teacher else None
        self.builds_on = [find_model(model) for model in (start, teacher) if model]
        self.error_rate = error_rate
        self._known_features: tuple[list[Row], Tensor] | None = None  # while the backbone has not changed
        self.frozen_norms = freeze(self.graph.backbone, frozen, frozen_statistics) if pretrained else []
        self.head_first = head_first and pretrained
        self.label_smoothing = label_smoothing
        self.optimization: dict[str, Any] = {
            "optimizer": optimizer,
            "learning_rate": learning_rate,
            "weight_decay": weight_decay,
            "schedule": schedule,
            "warmup": warmup,
        }
        self.val_loss = TemperedLoss()
        self.val_scores = MetricCollection(
            {
                "val_accuracy": MulticlassAccuracy(len(classes), average="micro", ignore_index=IGNORED),
                "val_macro_f1": MulticlassF1Score(len(classes), average="macro", ignore_index=IGNORED),
            }
        )

    @property
    def data(self) -> PhotoDataModule:
        data: PhotoDataModule = self.trainer.datamodule  # type: ignore[attr-defined]
        return data

    def setup(self, stage: str) -> None:
        self.data.tokens = tokens_for(self.graph)
        if self.data.train_size != self.graph.image_size and not self.graph.takes(self.data.train_size):
            self.data.train_size = self.graph.image_size

        if self.data.tokens and self.data.backgrounds and self.data.options.views == 1:
            raise UsageError("This backbone sees new backgrounds only in cached views. Add --data.views 2.")
        if self.data.options.unlabelled and not self.teacher:
            raise UsageError("Only a teacher can make use of --data.unlabelled. Add --model.teacher.")
        for checkpoint in self.builds_on:
            refuse_learnt(checkpoint, self.data.manifest)
        if self.teacher and self.teacher.segmentation != self.spec["segmentation"]:
            raise UsageError("Teacher and student must both learn from photos, or from the same cut-outs.")

    def on_fit_start(self) -> None:
        if self.trainer.is_global_zero:
            extras = [*self.data.backgrounds, *(row.path for row in self.data.train_rows if not row.label)]
            record_learnt(Path(self.trainer.default_root_dir), self.data.manifest, extras, self.builds_on)
        if self.device.type == "cpu" and not self.data.tokens:
            fuse_for_cpu(self.graph.backbone, self.graph.image_size)
        if self.data.tokens:  # now, so that the epochs' time estimate is not that of the first
            loader = self.data.plain_loader(
                [row for row in self.data.manifest if row.split != "test"], self.trainer
            )
            deque(track(loader, "Encoding each photo once", len(loader)), maxlen=0)
        if self.teacher:
            self.teacher.study([row.path for row in self.data.train_rows], self.device)
        if self.head_first and not self.trainer.ckpt_path:
            self._fit_head(self.data)

    def on_train_start(self) -> None:
        """What was fitted to the starting weights would be wrong for the new ones."""
        self._known_features = None
        self.graph.refusals.load_state_dict(Refusals(*self.graph.head.weight.shape[::-1]).state_dict())

    def on_train_epoch_start(self) -> None:
        for norm in self.frozen_norms:
            norm.eval()

    def training_step(self, batch: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        inputs, labels, items = batch
        features = features_of(self.graph, inputs)
        logits = self.graph.head(self.graph.dropout(features))
        loss = F.cross_entropy(
            logits, labels, ignore_index=IGNORED, label_smoothing=self.label_smoothing, reduction="none"
        ).mean()
        if self.teacher:
            loss = loss + self.teacher(features, logits, items)
        self.log("train_loss", loss, on_step=False, on_epoch=True, sync_dist=True, batch_size=len(labels))
        return loss

    def validation_step(self, batch: tuple[Tensor, Tensor]) -> None:
        inputs, labels = batch
        logits = self.graph.head(features_of(self.graph, inputs)).float()
        self.val_loss.update(logits, labels)
        self.val_scores.update(logits.argmax(dim=1), labels)
        self.log("val_loss", self.val_loss)
        self.log_dict(self.val_scores)

    def configure_optimizers(self) -> OptimizerLRSchedulerConfig:
        return scheduled_optimizer(
            self.parameters(),
            steps=self.trainer.estimated_stepping_batches,
            may_fuse=not self.trainer.gradient_clip_val,  # Lightning cannot clip for a fused optimiser
            **self.optimization,
        )

    def _fit_head(self, data: PhotoDataModule) -> None:
        rows = [
            row
            for row in data.manifest.select("train")
            if row.origin == "real" or not data.options.real_finish
        ]
        limit = HEAD_PHOTOS_PER_CLASS * len(data.class_index)
        if self.trainer.max_epochs != 0 and len(rows) > limit:
            rows = fair_sample(rows, limit)
        loader = data.plain_loader(rows, self.trainer)
        self.graph.eval()
        with torch.no_grad(), self.trainer.precision_plugin.forward_context():
            batches = [
                features_of(self.graph, inputs.to(self.device)).float()
                for inputs, _ in track(loader, "Fitting the head", len(loader))
            ]
        self.graph.train()
        features = gather_in_order(torch.cat(batches), len(rows), self.trainer)
        labels = torch.tensor([data.class_index[row.label] for row in rows], device=self.device)
        fit_head(self.graph.head, features, labels, label_smoothing=self.label_smoothing)
        self._known_features = rows, features.cpu()

    @torch.no_grad()
    def finish(self, folder: Path) -> dict[str, Any]:
        """The best checkpoint, calibrated."""
        checkpoint, graph = read_checkpoint(folder / BEST, self.kind), self.graph
        graph.load_state_dict(weights_under(checkpoint, "graph"))
        graph.eval().to(self.trainer.strategy.root_device)

        def labels_of(rows: list[Row]) -> Tensor:
            return torch.tensor([self.data.class_index[row.label] for row in rows])

        if self._known_features is None:
            real = [row for row in self.data.manifest.select("train") if row.origin == "real"]
            real = fair_sample(real, max(CALIBRATION_PHOTOS, LEAST_PHOTOS * len(self.data.class_index)))
            self._known_features = real, describe(graph, [row.path for row in real], "Learning the familiar")
        known_rows, known = self._known_features
        # Not evened out by class: the error rate is that of photos as they come.
        shuffled = random.Random(0).sample(held := self.data.manifest.select("val"), len(held))
        rows = [
            row
            for name in sorted({row.dataset for row in held})
            for row in [row for row in shuffled if row.dataset == name][:CALIBRATION_PHOTOS]
        ]
        features = describe(graph, [row.path for row in rows], "Calibrating")
        graph.cpu().refusals.learn_classes(known, labels_of(known_rows))
        if len(rows) < LEAST_PHOTOS:
            leave_uncalibrated(graph.refusals, torch.cat([known, features]), len(rows))
        else:
            datasets = [row.dataset for row in rows]
            calibrate(
                graph.refusals, features, graph.head(features), labels_of(rows), datasets, self.error_rate
            )
        checkpoint["state_dict"] |= graph.refusals.state_dict(prefix="graph.refusals.")
        return checkpoint
