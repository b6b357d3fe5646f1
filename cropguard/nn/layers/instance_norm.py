"""Instance norm that stays channels-last, with a scale and shift for each class (Dumoulin et al. 2017)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def instance_norm(x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    """Normalise each channel of each image, then apply that image's `scale` and `shift`, both [N, C]."""
    if x.is_cpu and x.is_contiguous(memory_format=torch.channels_last):
        # torch's instance norm would copy to channels-first; batch norm of one image is the same sum.
        parts = zip(x.split(1), scale, shift, strict=True)
        return torch.cat(
            [F.batch_norm(image, None, None, weight, bias, True) for image, weight, bias in parts]
        )
    return F.instance_norm(x) * scale[..., None, None] + shift[..., None, None]


class ClassNorm(nn.Module):
    """Starts as plain instance norm. Classes share one scale and shift, and each learns its own offset."""

    def __init__(self, channels: int, classes: int) -> None:
        super().__init__()
        self.shared = nn.Parameter(torch.cat([torch.ones(channels), torch.zeros(channels)]))
        self.offsets = nn.Parameter(torch.zeros(classes, 2 * channels))

    def forward(self, x: Tensor, label: Tensor) -> Tensor:
        # Adam moves a weight by about its rate a step; the factor lets classes part within a short run.
        scale, shift = self.shared.add(self.offsets.index_select(0, label), alpha=10).chunk(2, dim=1)
        return instance_norm(x, scale, shift)
