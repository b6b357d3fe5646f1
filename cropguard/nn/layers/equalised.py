"""The equalised convolution of ProGAN (Karras, Aila, Laine and Lehtinen 2018)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class EqualisedConv2d(nn.Module):
    """Weights drawn from N(0, 1) and scaled by sqrt(2 / fan_in) at run time, so all layers learn alike."""

    def __init__(self, *, inputs: int, outputs: int, kernel: int, padding: int = 0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs, kernel, kernel))
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.scale = math.sqrt(2 / (inputs * kernel**2))
        self.padding = padding

    def forward(self, x: Tensor) -> Tensor:
        return F.conv2d(x, self.weight * self.scale, self.bias, padding=self.padding)
