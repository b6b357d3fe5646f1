"""CPDM: the ProGAN discriminator made into a classifier (Deng, Feng, Niu and Kang 2024).

The paper's layer table is lost. These widths are ours, chosen to meet its 8.2 M parameters.
"""

from itertools import pairwise
from typing import cast

import torch
from torch import Tensor, nn

from cropguard.nn.layers.cbam import CBAM
from cropguard.nn.layers.conv3x3 import Conv3x3
from cropguard.nn.layers.equalised import EqualisedConv2d
from cropguard.nn.layers.minibatch_std import MinibatchStd
from cropguard.nn.layers.pixel_norm import PixelNorm

WIDTHS = (16, 32, 64, 128, 256, 512, 512)
SLOPE = 0.2


def _halve() -> nn.Module:
    return nn.MaxPool2d(2, ceil_mode=True)  # rounding up lets a small photo through all six pools


def _widen(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        EqualisedConv2d(inputs=inputs, outputs=outputs, kernel=1), nn.LeakyReLU(SLOPE, inplace=True)
    )


def _block(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        _widen(inputs, outputs), PixelNorm(), Conv3x3(inputs=outputs, outputs=outputs), PixelNorm()
    )


def _stage(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(CBAM(channels=inputs), _block(inputs, outputs), _halve())


@torch.no_grad()
def _tune_start(layer: nn.Module) -> None:
    if isinstance(layer, Conv3x3) and layer.in_channels == layer.out_channels:
        # Pixel norm follows, so the spread only sets how far a step moves the layer: alike at every width.
        layer.weight.normal_(std=0.05)
        nn.init.zeros_(cast(Tensor, layer.bias))
    if isinstance(layer, Conv3x3 | EqualisedConv2d) and layer.weight.shape[1] > 3:
        # LeakyReLU and max pooling give all photos a common positive part, which pixel norm does not remove.
        layer.weight.sub_(layer.weight.mean(1, keepdim=True))


class CPDM(nn.Module):
    """Normalised images to 512 features.

    Args:
        fade: The weight of the stem's convolved branch, alpha in the paper's equation 3.
        tuned_start: Our starting weights, which learn faster than PyTorch's. The paper states none.
    """

    def __init__(self, *, fade: float = 0.2, tuned_start: bool = True) -> None:
        super().__init__()
        first, stem, *_, last = WIDTHS
        self.fade = fade
        self.convolved = nn.Sequential(_widen(3, first), _block(first, stem), _halve())
        self.pooled = nn.Sequential(_halve(), _widen(3, stem))
        self.norm = nn.BatchNorm2d(stem)
        self.stages = nn.Sequential(*(_stage(*pair) for pair in pairwise(WIDTHS[1:])))
        self.head = nn.Sequential(
            MinibatchStd(), Conv3x3(inputs=last + 1, outputs=last), nn.LeakyReLU(SLOPE, inplace=True)
        )
        if tuned_start:
            self.apply(_tune_start)

    def forward(self, images: Tensor) -> Tensor:
        faded = self.pooled(images).lerp(self.convolved(images), self.fade)
        return self.head(self.stages(self.norm(faded))).mean((2, 3))
