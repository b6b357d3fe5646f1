"""A small encoder-decoder that finds leaves and lesions, and the cut-out made from its answer."""

from typing import Literal, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.ops import Conv2dNormActivation

from cropguard.nn.backbones.registry import timm_model
from cropguard.weights import SEGMENTER_SIDE

PRETRAINED = "mobilenetv3_large_100.ra_in1k"
MIN_CONTRAST = 1.0  # grey levels
MIN_LEAF_SHARE = 0.005


def _double(maps: Tensor) -> Tensor:
    return F.interpolate(maps, scale_factor=2.0, mode="bilinear")


class _Merge(nn.Module):
    """Adds coarse context to a finer map of the encoder."""

    def __init__(self, coarse: int, fine: int, width: int) -> None:
        super().__init__()
        self.coarse = nn.Conv2d(coarse, width, 1, bias=False)
        self.fine = nn.Conv2d(fine, width, 1, bias=False)
        self.mix = Conv2dNormActivation(width, width, 3)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.mix(self.fine(fine) + _double(self.coarse(coarse)))


class Segmenter(nn.Module):
    """MobileNetV3 without its last block, and a decoder.

    Takes float RGB 0..255, [N, 3, H, W] with sides divisible by 32, and gives two logits for every 2x2
    pixels: leaf (lesions included) and lesion. They are separate, so that masks of lesions alone can teach.
    """

    def __init__(self, *, pretrained: bool = False) -> None:
        super().__init__()
        encoder = timm_model(PRETRAINED, pretrained)
        blocks = [list(stage.children()) for stage in encoder.get_submodule("blocks").children()]
        stem = [encoder.get_submodule(name) for name in ("conv_stem", "bn1")]
        # Frozen: it finds generic edges and colours, and would be half of the cost of training.
        self.stem = nn.Sequential(*stem, *blocks[0], *blocks[1]).requires_grad_(False).eval()
        self.stages = nn.ModuleList(
            nn.Sequential(*stage) for stage in (blocks[2], blocks[3] + blocks[4], blocks[5][:2])
        )
        self.context = Conv2dNormActivation(160, 128, 1)
        self.merges = nn.ModuleList([_Merge(128, 112, 64), _Merge(64, 40, 40), _Merge(40, 24, 24)])
        # The last step sees the pixels themselves, so that outlines are finer than the encoder's maps.
        self.colour = nn.Conv2d(3, 8, 2, stride=2)
        self.guide = nn.Conv2d(24, 8, 1, bias=False)
        self.head = nn.Conv2d(8, 2, 1)
        self.rough_head = nn.Conv2d(24, 2, 1)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.stem.eval()
        return self

    def forward(self, pixels: Tensor) -> Tensor:
        pixels = (pixels - 114.5) / 57.6
        if self.training and pixels.is_cpu:  # one photo's maps fit in the processor's cache
            maps = [torch.cat([self.stem(photo) for photo in pixels.split(1)])]
        else:
            maps = [self.stem(pixels)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        features = self.context(maps.pop())
        for merge in self.merges:
            features = merge(features, maps.pop())
        fine = F.relu(self.colour(pixels) + _double(self.guide(features)))
        return self.head(fine) + _double(self.rough_head(features))


class Outliner(nn.Module):
    """The segmenter as it is stored and used: a square photo in, and no leaf in a blank photo."""

    def __init__(self, network: Segmenter) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> Tensor:
        logits = self.network(pixels)
        contrast = (pixels - pixels.mean((2, 3), keepdim=True)).abs().mean((1, 2, 3), keepdim=True)
        leaf_share = (logits[:, :1] > 0).float().mean((2, 3), keepdim=True)
        found = ((contrast > MIN_CONTRAST) & (leaf_share >= MIN_LEAF_SHARE)).float()
        return logits * found - (1 - found)


class Cutout(nn.Module):
    """Blacks out all but the leaf, or all but its lesions. RGB 0..255, [N, 3, H, W], in; floats out."""

    def __init__(self, network: Segmenter, part: Literal["leaf", "lesion"]) -> None:
        super().__init__()
        self.outliner = Outliner(network).requires_grad_(False)
        self.part = part
        self.eval()

    def train(self, mode: bool = True) -> Self:
        return super().train(False)  # it is fixed preprocessing, even inside a model that is learning

    def forward(self, pixels: Tensor) -> Tensor:
        pixels = pixels.float()
        square = F.interpolate(pixels, (SEGMENTER_SIDE, SEGMENTER_SIDE), mode="bilinear", antialias=True)
        inside = F.interpolate(self.outliner(square), pixels.shape[2:], mode="bilinear") > 0
        keep = inside[:, :1] if self.part == "leaf" else inside[:, :1] & inside[:, 1:]
        return pixels * keep.to(pixels.dtype)
