"""The one graph from pixels to probabilities, behind training, `test`, `predict` and every export."""

from typing import Any, Self

import torch
import torch.nn.functional as F
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn

from cropguard.errors import CropGuardError, UsageError
from cropguard.nn.backbones.registry import create_backbone, require_trust
from cropguard.nn.cpu.fusion import fuse_for_cpu
from cropguard.nn.cpu.speed import tune
from cropguard.nn.pruning import take_shapes
from cropguard.nn.refusals import NEVER, Refusals


def squeeze(photos: Tensor, side: int) -> Tensor:
    """The whole photo as a square: a crop could lose a lesion at a long leaf's tip."""
    return F.interpolate(photos.float(), size=[side, side], mode="bilinear", antialias=True)


class InferenceGraph(nn.Module):
    """uint8 RGB [N, 3, H, W] of any size to probabilities [N, classes] and statuses [N]."""

    mean: Tensor
    std: Tensor

    def __init__(self, backbone: nn.Module, *, classes: int, image_size: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.image_size = image_size
        self.backbone = backbone
        trained_with = getattr(backbone, "pretrained_cfg", {})
        for name, default in (("mean", IMAGENET_DEFAULT_MEAN), ("std", IMAGENET_DEFAULT_STD)):
            self.register_buffer(name, 255 * torch.tensor(trained_with.get(name, default)).view(1, 3, 1, 1))
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(self._feature_count(image_size), classes)
        self.refusals = Refusals(self.head.in_features, classes)

    @classmethod
    def from_spec(cls, spec: dict[str, Any], *, pretrained: bool = False, dropout: float = 0.0) -> Self:
        backbone = create_backbone(spec["backbone"], pretrained, spec["image_size"], spec["backbone_args"])
        return cls(backbone, classes=len(spec["classes"]), image_size=spec["image_size"], dropout=dropout)

    @classmethod
    def restore(cls, spec: dict[str, Any], weights: dict[str, Tensor], trusted: str = "") -> Self:
        """From a stored model. `trusted` is a class path that the user has just named."""
        name = spec["backbone"]
        if name != trusted:
            require_trust(name)
        graph = cls.from_spec(spec)
        take_shapes(graph, weights)  # it may have been pruned
        try:
            graph.load_state_dict(weights)
        except RuntimeError as error:
            raise CropGuardError(
                f"The stored weights do not fit {name}. Its code, or timm's, has changed since the training."
            ) from error
        if not graph.refusals.photos or graph.refusals.unsure_below >= 1:  # format 1 let these say `ok`
            graph.refusals.unsure_below.fill_(NEVER)
        return graph.eval()

    def for_speed(self) -> Self:
        """The same answers sooner on a CPU. Export the plain graph, whose runtime has its own ways."""
        if any(isinstance(layer, nn.BatchNorm2d) for layer in self.modules()):
            fuse_for_cpu(tune(self.backbone), self.image_size)
        return self

    def forward(self, photos: Tensor) -> tuple[Tensor, Tensor]:
        return self.answer(self.resize(photos))

    def resize(self, photos: Tensor) -> Tensor:
        return squeeze(photos, self.image_size)

    def normalise(self, images: Tensor) -> Tensor:
        return (images - self.mean) / self.std

    def features(self, images: Tensor) -> Tensor:
        """Of images, or of the tokens [N, T, C] that a frozen transformer has made of them."""
        backbone: Any = self.backbone
        return backbone.pool(images) if images.ndim == 3 else backbone(self.normalise(images))

    def logits(self, images: Tensor) -> Tensor:
        return self.head(self.dropout(self.features(images)))

    def answer(self, images: Tensor) -> tuple[Tensor, Tensor]:
        features = self.features(images)
        return self.refusals(features.float(), self.head(features).float())

    def takes(self, side: int) -> bool:
        """Whether the backbone works on images of another size. Most transformers do not."""
        try:
            return self._feature_count(side) == self.head.in_features
        except UsageError:
            return False

    @torch.no_grad()
    def _feature_count(self, side: int) -> int:
        try:
            shape = self.backbone.eval()(self.mean.new_zeros(1, 3, side, side)).shape
        except (RuntimeError, AssertionError) as error:
            raise UsageError(f"The backbone cannot take {side} px images: {error}") from error
        finally:
            self.backbone.train(self.training)
        if len(shape) != 2:
            raise UsageError(f"A backbone must give one vector for each image, not {list(shape)}.")
        return int(shape[1])
