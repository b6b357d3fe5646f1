"""Self-attention over the places of a feature map (Zhang et al. 2019, SAGAN)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class SelfAttention(nn.Module):
    """Starts as the identity. Keys and values are pooled 2x2, which quarters the cost."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        inner = max(channels // 4, 1)
        self.query = nn.Linear(channels, inner, bias=False)
        self.key_and_value = nn.Linear(channels, 2 * inner, bias=False)
        self.out = nn.Linear(inner, channels)
        self.gate = nn.Parameter(torch.zeros(()))

    def forward(self, x: Tensor) -> Tensor:
        key, value = self.key_and_value(_places(F.avg_pool2d(x, 2))).chunk(2, dim=-1)
        attended = self.out(F.scaled_dot_product_attention(self.query(_places(x)), key, value))
        return x + self.gate * attended.view(len(x), *x.shape[2:], -1).permute(0, 3, 1, 2)


def _places(x: Tensor) -> Tensor:
    """[N, 1 head, H * W, C]"""
    return x.flatten(2).mT[:, None]
