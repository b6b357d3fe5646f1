"""CycleGAN's ResNet generator (Zhu et al. 2017), told which class to make. Images are in [-1, 1]."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cropguard.nn.instance_norm import ClassNorm
from cropguard.nn.self_attention import SelfAttention

STRIDE = 4  # from an image to the bottleneck
NOISE_CHANNELS = 4


def _reflecting(inputs: int, outputs: int, kernel: int, bias: bool = False) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, padding_mode="reflect", bias=bias)


class _Layer(nn.Module):
    def __init__(self, convolution: nn.Conv2d | nn.ConvTranspose2d, classes: int) -> None:
        super().__init__()
        nn.init.normal_(convolution.weight, std=0.02)
        self.convolution = convolution
        self.norm = ClassNorm(convolution.out_channels, classes)

    def forward(self, x: Tensor, label: Tensor) -> Tensor:
        return self.norm(self.convolution(x), label)


class _Residual(nn.Module):
    def __init__(self, channels: int, classes: int) -> None:
        super().__init__()
        self.first = _Layer(_reflecting(channels, channels, 3), classes)
        self.second = _Layer(_reflecting(channels, channels, 3), classes)

    def forward(self, x: Tensor, label: Tensor) -> Tensor:
        return x + self.second(self.first(x, label).relu_(), label)


class Translator(nn.Module):
    """Two steps down, residual blocks, two steps up.

    With `paints`, it gives a colour and an opacity for each pixel and lays them over the source, so it
    starts near the identity. It also takes noise then, so that one leaf can get many patterns of lesions.
    """

    def __init__(self, *, classes: int, width: int, blocks: int, attention: bool, paints: bool) -> None:
        super().__init__()
        outer_kernel = 3 if paints else 7
        self.down = nn.ModuleList(
            [_Layer(_reflecting(3, width, outer_kernel), classes)]
            + [_Layer(nn.Conv2d(n, 2 * n, 3, 2, 1, bias=False), classes) for n in (width, 2 * width)]
        )
        self.noise = nn.Conv2d(NOISE_CHANNELS, 4 * width, 1, bias=False) if paints else None
        self.blocks = nn.ModuleList(_Residual(4 * width, classes) for _ in range(blocks))
        self.attention = SelfAttention(4 * width) if attention else nn.Identity()
        self.up = nn.ModuleList(
            _Layer(
                _reflecting(2 * n, n, 3) if paints else nn.ConvTranspose2d(2 * n, n, 3, 2, 1, 1, bias=False),
                classes,
            )
            for n in (2 * width, width)
        )
        self.out = _reflecting(width, 4 if paints else 3, outer_kernel, bias=True)
        nn.init.normal_(self.out.weight, std=0.02 / outer_kernel)

    def forward(self, image: Tensor, label: Tensor, noise: Tensor | None = None) -> Tensor:
        """`noise` is [N, NOISE_CHANNELS, H / STRIDE, W / STRIDE], and is drawn here if not given."""
        x = image
        for layer in self.down:
            x = layer(x, label).relu_()
        if self.noise is not None:
            if noise is None:
                noise = torch.randn(len(x), NOISE_CHANNELS, *x.shape[2:], device=x.device)
            x = x + self.noise(_blotches(noise))
        for block in self.blocks:
            x = block(x, label)
        x = self.attention(x)
        if self.noise is None:
            return self.out(self.up[1](self.up[0](x, label).relu_(), label).relu_()).float().tanh()
        # Transposed convolutions leave a chequerboard that takes long to train away.
        x = self.up[1](_doubled(self.up[0](x, label).relu_()), label).relu_()
        colour, opacity = _doubled(self.out(x).float()).contiguous().split([3, 1], dim=1)
        return image.contiguous().lerp(colour.tanh(), (3 * opacity - 2).sigmoid())


def _doubled(x: Tensor) -> Tensor:
    return F.interpolate(x, scale_factor=2, mode="bilinear")


def _blotches(noise: Tensor) -> Tensor:
    """Each channel is twice as coarse as the one before, for lesions of all sizes."""
    size = noise.shape[2:]
    grains = [channel[..., :: 2**n, :: 2**n] for n, channel in enumerate(noise.split(1, dim=1))]
    blotches = torch.cat([F.interpolate(grain, size, mode="bicubic") for grain in grains], dim=1)
    return blotches
