"""Instance norm that stays channels-last, with a scale and shift for each class (Dumoulin et al. 2017)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

EPSILON = 1e-5


def instance_norm(x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    """Normalise each channel of each image, then apply that image's `scale` and `shift`, both [N, C]."""
    if x.is_cpu and x.is_contiguous(memory_format=torch.channels_last):
        return _ChannelsLastNorm.apply(x.float(), scale.float(), shift.float()).to(x.dtype)
    return F.instance_norm(x, eps=EPSILON) * scale[..., None, None] + shift[..., None, None]


class _ChannelsLastNorm(torch.autograd.Function):
    """torch's own kernel copies to channels-first, and each convolution then copies back.

    This one works on whole pixel rows, [N, H, W * C], which are long enough to vectorise when C is small.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
        rows, channels = _rows(x), x.shape[1]
        centred = rows - _along(_mean(rows, channels), rows)
        inverse_std = (_mean(centred * centred, channels) + EPSILON).rsqrt()
        gain = scale * inverse_std
        ctx.save_for_backward(centred, inverse_std, gain)
        out = torch.empty_like(x)
        torch.addcmul(_along(shift, rows), centred, _along(gain, rows), out=_rows(out))
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        centred, inverse_std, gain = ctx.saved_tensors
        grad = grad.contiguous(memory_format=torch.channels_last)
        rows, (_, channels, height, width) = _rows(grad), grad.shape
        d_shift, d_scale = _mean(rows, channels), _mean(rows * centred, channels) * inverse_std
        d_x = torch.empty_like(grad)
        torch.addcmul(_along(-gain * d_shift, rows), rows, _along(gain, rows), out=_rows(d_x))
        _rows(d_x).addcmul_(centred, _along(-gain * inverse_std * d_scale, rows))
        return d_x, d_scale * (height * width), d_shift * (height * width)


def _rows(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1).flatten(2)


def _mean(rows: Tensor, channels: int) -> Tensor:
    return rows.sum(1).view(len(rows), -1, channels).sum(1) * (channels / rows[0].numel())


def _along(values: Tensor, rows: Tensor) -> Tensor:
    count, channels = values.shape
    return values[:, None].expand(count, rows.shape[2] // channels, channels).reshape(count, 1, -1)


class ClassNorm(nn.Module):
    """Starts as plain instance norm. Classes share one scale and shift, and each learns its own offset."""

    def __init__(self, channels: int, classes: int) -> None:
        super().__init__()
        self.shared = nn.Parameter(torch.cat([torch.ones(channels), torch.zeros(channels)]))
        self.offsets = nn.Parameter(torch.zeros(classes, 2 * channels))

    def forward(self, x: Tensor, label: Tensor) -> Tensor:
        # Adam moves a weight by about its rate a step; the factor lets classes part within a short run.
        scale, shift = (self.shared + 10 * self.offsets[label]).chunk(2, dim=1)
        return instance_norm(x, scale, shift)
