"""The pixel norm of ProGAN (Karras et al. 2018): each pixel's features over their root mean square."""

import math
from typing import Any

import torch
from torch import Tensor, nn

EPSILON = 1e-8


class PixelNorm(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        if self.training and x.is_cpu and not torch.compiler.is_compiling():
            return _FusedPixelNorm.apply(x)
        # A mean of squares overflows half precision.
        return x * (x.float().square().mean(1, keepdim=True) + EPSILON).rsqrt().to(x.dtype)


class _FusedPixelNorm(torch.autograd.Function):
    """Pixel norm is weight norm with a row for each pixel, and that has a one-pass backward kernel.

    Autograd's own gradient takes seven passes over the feature map, a quarter of CPDM's step on a CPU.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        pixels = x.permute(0, 2, 3, 1).contiguous()
        channels = x.shape[1]
        lengths = torch.linalg.vector_norm(pixels, dim=3, keepdim=True).float()
        lengths = lengths.square_().add_(channels * EPSILON).sqrt_()
        ctx.save_for_backward(pixels, lengths)
        return (pixels * (math.sqrt(channels) / lengths).to(x.dtype)).permute(0, 3, 1, 2)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        pixels, lengths = ctx.saved_tensors
        rows, lengths = pixels.flatten(0, 2), lengths.flatten(0, 2)
        gain = torch.full_like(lengths, math.sqrt(rows.shape[1]), dtype=rows.dtype)
        gradient = gradient.permute(0, 2, 3, 1).contiguous().view_as(rows)
        gradient, _ = torch.ops.aten._weight_norm_interface_backward(gradient, rows, gain, lengths, 0)
        return gradient.view_as(pixels).permute(0, 3, 1, 2)
