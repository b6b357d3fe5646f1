"""Training the segmenter, on masks of leaf and lesion and on masks of lesions alone."""

from copy import deepcopy
from pathlib import Path

import torch
import torch.nn.functional as F
from lightning.pytorch.utilities.types import OptimizerLRSchedulerConfig
from torch import Tensor, nn
from torchmetrics.classification import BinaryJaccardIndex

from cropguard.data.modules.scenes import LEAF_KNOWN, LEAF_PLANE, LESION_PLANE
from cropguard.errors import CropGuardError, UsageError
from cropguard.nn.cpu.fusion import fuse_for_cpu
from cropguard.nn.cpu.speed import tune
from cropguard.nn.segmenter import Segmenter
from cropguard.tasks.base import Task
from cropguard.tasks.optimizers import scheduled_optimizer
from cropguard.tasks.segmenter.onnx_file import load_network, save_segmenter
from cropguard.weights import SEGMENTER

SMOOTHING = 0.003  # of a crop's area: lesions much smaller than this do not dominate its overlap


def segmentation_loss(logits: Tensor, truth: Tensor, known: Tensor) -> Tensor:
    """Cross-entropy on leaf and lesion, plus soft overlap on lesions. All are [N, 2, H, W].

    Overlap is taken over the batch, as IoU is reported, and for each crop, so that small lesions count.
    """
    entropy = F.binary_cross_entropy_with_logits(logits, truth, known, reduction="none").mean((0, 2, 3))
    found, true = (
        part * known[:, LESION_PLANE] for part in (logits[:, LESION_PLANE].sigmoid(), truth[:, LESION_PLANE])
    )
    both, total = (found * true).mean((1, 2)), (found + true).mean((1, 2))
    each = (2 * both + SMOOTHING) / (total + SMOOTHING)
    pooled = (2 * both.sum() + SMOOTHING) / (total.sum() + SMOOTHING)
    return 0.5 * entropy[LEAF_PLANE] + entropy[LESION_PLANE] + 1 - (each.mean() + pooled) / 2


class Segmentation(Task):
    kind = "segmenter"

    def __init__(
        self,
        *,
        classes: list[str],
        start: str = "packaged",
        learning_rate: float = 3e-4,
        weight_decay: float = 0.05,
        warmup: float = 0.05,
    ) -> None:
        """The segmenter and how it learns.

        Args:
            classes: The collections of masks that validation reports on.
            start: The weights to start from: packaged, imagenet (the encoder alone), or a segmenter's file.
            learning_rate: The peak rate of AdamW, which then falls as a cosine.
            weight_decay: Not applied to biases and norms.
            warmup: Share of the steps over which the rate rises.
        """
        super().__init__({})
        if min(learning_rate, weight_decay) < 0 or not 0 <= warmup <= 1:
            raise UsageError("Rates cannot be negative, and warmup runs from 0 to 1.")
        self.network = tune(_starting_network(start))
        # With masks of lesions alone, fine-tuning would forget what a leaf is. The starting weights remember.
        self.teacher = None if start == "imagenet" else deepcopy(self.network).requires_grad_(False)
        self.learning_rate, self.weight_decay, self.warmup = learning_rate, weight_decay, warmup
        self.collections = classes
        self.overlaps = nn.ModuleList(BinaryJaccardIndex(zero_division=1) for _ in classes)

    def forward(self, photos: Tensor, network: nn.Module | None = None) -> Tensor:
        """Logits [N, 2, S, S] for uint8 photos [N, S, S, 3]."""
        logits = (network or self.network)(photos.permute(0, 3, 1, 2).float())
        return F.interpolate(logits.float().contiguous(), scale_factor=2.0, mode="bilinear")

    def on_fit_start(self) -> None:
        if self.device.type == "cpu":
            fuse_for_cpu(self.network, 64)

    def on_train_epoch_start(self) -> None:
        self.network.train()

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        photos, targets = batch
        planes = targets.permute(0, 3, 1, 2).contiguous() / 255
        if self.teacher and (unknown := planes[:, LEAF_KNOWN] < 1).any():
            remembered = self(photos, self.teacher.eval())[:, LEAF_PLANE].sigmoid()
            planes[:, LEAF_PLANE] = planes[:, LEAF_PLANE].where(~unknown, remembered)
            planes[:, LEAF_KNOWN] = 1
        loss = segmentation_loss(self(photos), *planes.chunk(2, dim=1))
        self.log("train_loss", loss, on_step=False, on_epoch=True, sync_dist=True, batch_size=len(photos))
        return loss

    def validation_step(self, batch: tuple[Tensor, Tensor, Tensor]) -> None:
        photos, targets, collections = batch
        found, true = (self(photos) > 0).all(dim=1), targets[..., LESION_PLANE] > 127
        for index, (name, overlap) in enumerate(zip(self.collections, self.overlaps, strict=True)):
            assert isinstance(overlap, BinaryJaccardIndex)
            if (chosen := collections == index).any():
                overlap.update(found[chosen], true[chosen])
            self.log(f"val_lesion_iou_{name}" if len(self.collections) > 1 else "val_lesion_iou", overlap)

    def configure_optimizers(self) -> OptimizerLRSchedulerConfig:
        return scheduled_optimizer(
            self.network.parameters(),
            optimizer="adamw",
            learning_rate=self.learning_rate,
            weight_decay=self.weight_decay,
            schedule="cosine",
            warmup=self.warmup,
            steps=self.trainer.estimated_stepping_batches,
            may_fuse=not self.trainer.gradient_clip_val,
        )

    def on_fit_end(self) -> None:
        if self.trainer.is_global_zero:
            with torch.autocast(self.device.type, enabled=False):
                save_segmenter(self.network, Path(self.trainer.default_root_dir) / SEGMENTER.name)


def _starting_network(start: str) -> Segmenter:
    if start == "imagenet":
        try:
            return Segmenter(pretrained=True)
        except CropGuardError as error:
            raise CropGuardError(
                "Could not download the ImageNet weights. Go online, or use --model.start packaged."
            ) from error
    if start != "packaged" and not Path(start).exists():
        raise UsageError(
            f"--model.start is packaged, imagenet or a segmenter's file, and there is no {start}."
        )
    return load_network(None if start == "packaged" else Path(start))
