"""3x3 convolution by Winograd's F(4x4, 3x3) (Lavin and Gray 2016).

It needs a quarter of the multiplications. PyTorch's CPU kernels do not use it; its GPU kernels choose for
themselves. Tiles of the image and the kernels go into a basis where convolution is one product an element.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

TILE, WINDOW = 4, 6


def _both_axes(rows: list[list[float]]) -> Tensor:
    matrix = torch.tensor(rows, dtype=torch.float32, device="cpu")
    return torch.kron(matrix, matrix)


_IMAGE = _both_axes(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
_KERNEL = _both_axes([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24**2
_OUTPUT = _both_axes([[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]])


def winograd_conv2d(x: Tensor, weight: Tensor) -> Tensor:
    """`F.conv2d(x, weight, padding=1)` in fp32. The change of basis loses too many of bf16's few digits."""
    return _Winograd.apply(x, weight)


class _Winograd(torch.autograd.Function):
    """Inside, the first axis is the place within a tile and the last is the channel."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        count, inputs, height, width = x.shape
        down, across = -(-height // TILE), -(-width // TILE)
        margins = (0, 0, 1, 1 + across * TILE - width, 1, 1 + down * TILE - height)
        windows = _windows(F.pad(x.permute(0, 2, 3, 1), margins)).reshape(WINDOW**2, -1)
        tiles = (_IMAGE @ windows).view(WINDOW**2, -1, inputs)
        kernels = (_KERNEL @ weight.permute(2, 3, 0, 1).reshape(9, -1)).view(WINDOW**2, -1, inputs)
        ctx.save_for_backward(tiles, kernels)
        result = (_OUTPUT @ (tiles @ kernels.mT).flatten(1)).view(TILE, TILE, count, down, across, -1)
        output = torch.empty(
            (count, len(weight), down * TILE, across * TILE), dtype=x.dtype, memory_format=torch.channels_last
        )
        _tiles(output).copy_(result)
        return output if output.shape[2:] == x.shape[2:] else output[:, :, :height, :width].clone()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        tiles, kernels = ctx.saved_tensors
        count, outputs, height, width = gradient.shape
        if height % TILE or width % TILE:
            gradient = F.pad(gradient, (0, -width % TILE, 0, -height % TILE))
        products = (_OUTPUT.T @ _tiles(gradient).reshape(TILE**2, -1)).view(WINDOW**2, -1, outputs)
        of_weight = (_KERNEL.T @ (products.mT @ tiles).flatten(1)).view(3, 3, outputs, -1)

        padded = tiles.new_zeros(count, gradient.shape[2] + 2, gradient.shape[3] + 2, tiles.shape[2])
        windows = _windows(padded)
        of_windows = (_IMAGE.T @ (products @ kernels).flatten(1)).view(windows.shape)
        parts = (slice(TILE), slice(TILE, None))  # windows overlap, but no such part overlaps its like
        for rows in parts:
            for columns in parts:
                windows[rows, columns].add_(of_windows[rows, columns])
        of_x = padded[:, 1 : height + 1, 1 : width + 1].contiguous().permute(0, 3, 1, 2)
        return of_x, of_weight.permute(2, 3, 0, 1)


def _windows(padded: Tensor) -> Tensor:
    """[N, H, W, C] seen as [6, 6, N, down, across, C]."""
    return padded.unfold(1, WINDOW, TILE).unfold(2, WINDOW, TILE).permute(4, 5, 0, 1, 2, 3)


def _tiles(image: Tensor) -> Tensor:
    """[N, C, H, W] seen as [4, 4, N, down, across, C]."""
    return image.unfold(2, TILE, TILE).unfold(3, TILE, TILE).permute(4, 5, 0, 2, 3, 1)
