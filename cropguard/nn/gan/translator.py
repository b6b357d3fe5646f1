"""CycleGAN's ResNet generator (Zhu et al. 2017), told which class to make. Images are in [-1, 1]."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from cropguard.nn.layers.instance_norm import ClassNorm
from cropguard.nn.layers.self_attention import SelfAttention


class Paint(NamedTuple):
    """A translation as two layers, which can be enlarged and laid over the full-size photo."""

    opacity: Tensor  # of the guide, one channel
    change: Tensor  # added after that

    def over(self, image: Tensor, guide: Tensor) -> Tensor:
        return image.lerp(guide, self.opacity) + self.change

    def within(self, leaf: Tensor) -> "Paint":
        return Paint(self.opacity * leaf, self.change * leaf)


def reflecting(inputs: int, outputs: int, kernel: int, bias: bool = False) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, padding_mode="reflect", bias=bias)


class Normed(nn.Module):
    def __init__(self, convolution: nn.Conv2d | nn.ConvTranspose2d, classes: int) -> None:
        super().__init__()
        nn.init.normal_(convolution.weight, std=0.02)
        self.convolution = convolution
        self.norm = ClassNorm(convolution.out_channels, classes)

    def forward(self, x: Tensor, label: Tensor) -> Tensor:
        return self.norm(self.convolution(x), label)


class Bottleneck(nn.Module):
    """Residual blocks, then IAR-GAN's self-attention."""

    def __init__(self, channels: int, *, classes: int, blocks: int, attention: bool) -> None:
        super().__init__()
        self.firsts, self.seconds = (
            nn.ModuleList(Normed(reflecting(channels, channels, 3), classes) for _ in range(blocks))
            for _ in range(2)
        )
        self.attention = SelfAttention(channels) if attention else nn.Identity()

    def forward(self, x: Tensor, label: Tensor) -> Tensor:
        for first, second in zip(self.firsts, self.seconds, strict=True):
            x = x + second(first(x, label).relu_(), label)
        return self.attention(x)


class Translator(nn.Module):
    """Two steps down, the bottleneck, two steps up. It draws the whole image, and ignores the guide."""

    def __init__(self, *, classes: int, width: int, blocks: int, attention: bool) -> None:
        super().__init__()
        down = [
            reflecting(3, width, 7),
            *(nn.Conv2d(n, 2 * n, 3, 2, 1, bias=False) for n in (width, 2 * width)),
        ]
        up = [nn.ConvTranspose2d(2 * n, n, 3, 2, 1, 1, bias=False) for n in (2 * width, width)]
        self.down = nn.ModuleList(Normed(convolution, classes) for convolution in down)
        self.bottleneck = Bottleneck(4 * width, classes=classes, blocks=blocks, attention=attention)
        self.up = nn.ModuleList(Normed(convolution, classes) for convolution in up)
        self.out = reflecting(width, 3, 7, bias=True)

    def forward(self, image: Tensor, label: Tensor, guide: Tensor) -> Paint:
        x = image
        for layer in self.down:
            x = layer(x, label).relu_()
        x = self.bottleneck(x, label)
        for layer in self.up:
            x = layer(x, label).relu_()
        return Paint(torch.zeros_like(image[:, :1]), self.out(x).float().tanh() - image)
