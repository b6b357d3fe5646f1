"""CycleGAN's PatchGAN, which scores each patch as a real example of a given class."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cropguard.nn.layers.instance_norm import ClassNorm


class PatchDiscriminator(nn.Module):
    """Three halvings and one more convolution. The class enters by projection (Miyato and Koyama 2018)."""

    def __init__(self, *, classes: int, width: int) -> None:
        super().__init__()
        widths = [width, 2 * width, 4 * width, 8 * width]
        self.first = nn.Conv2d(3, width, 4, 2, 1)
        self.convolutions = nn.ModuleList(
            nn.Conv2d(inputs, outputs, 4, stride, 1, bias=False)
            for (inputs, outputs), stride in zip(pairwise(widths), (2, 2, 1), strict=True)
        )
        self.norms = nn.ModuleList(ClassNorm(channels, classes) for channels in widths[1:])
        self.shared = nn.Parameter(0.02 * torch.randn(widths[-1]))
        self.of_class = nn.Parameter(0.02 * torch.randn(classes, widths[-1]))
        self.bias = nn.Parameter(torch.tensor(0.5))

    def forward(self, image: Tensor, label: Tensor) -> Tensor:
        """[N, patches]"""
        x = F.leaky_relu(self.first(image), 0.2)
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            x = F.leaky_relu(norm(convolution(x), label), 0.2)
        direction = self.shared + self.of_class[label]
        return (x.flatten(2).mT @ direction[..., None])[..., 0].float() + self.bias
