"""A 3x3 convolution that trains faster on a CPU where it has many channels."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cropguard.nn.cpu.winograd import TILE, winograd_conv2d

# Below these, Winograd's change of basis costs more than it saves.
FEWEST_CHANNELS, FEWEST_TILES = 64, 32


class Conv3x3(nn.Conv2d):
    """`nn.Conv2d(inputs, outputs, 3, padding=1)`: the same weights and, but for rounding, the same answers.

    Evaluation, exports, GPUs and half precision all use PyTorch's own kernel.
    """

    def __init__(self, *, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, 3, padding=1)

    def forward(self, input: Tensor) -> Tensor:
        return train_conv3x3(input, self.weight, self.bias) if self.training else super().forward(input)


def train_conv3x3(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """`F.conv2d(x, weight, bias, padding=1)`, by whichever way is quickest forwards plus backwards."""
    count, channels, height, width = x.shape
    if channels < FEWEST_CHANNELS or not _is_eager_fp32_on_cpu(x):
        return F.conv2d(x, weight, bias, padding=1)
    if count * (height // TILE) * (width // TILE) < FEWEST_TILES:
        return _as_matrix_product(x, weight, bias)
    output = winograd_conv2d(x, weight)
    return output if bias is None else output.add_(bias[:, None, None])


def _as_matrix_product(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """On a tiny map, PyTorch's kernel spends most of its time rearranging the weights."""
    height, width = x.shape[2:]
    padded = F.pad(x.permute(0, 2, 3, 1), (0, 0, 1, 1, 1, 1))
    taps = [padded[:, top : top + height, left : left + width] for top in range(3) for left in range(3)]
    return F.linear(torch.cat(taps, dim=3), weight.permute(0, 2, 3, 1).flatten(1), bias).permute(0, 3, 1, 2)


def _is_eager_fp32_on_cpu(x: Tensor) -> bool:
    is_plain = not (torch.is_autocast_enabled("cpu") or torch.compiler.is_compiling())
    return x.is_cpu and x.dtype == torch.float32 and is_plain
