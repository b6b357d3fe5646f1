"""CBAM, the convolutional block attention module (Woo, Park, Lee and Kweon 2018)."""

import torch
from torch import Tensor, nn


class CBAM(nn.Module):
    """Weights the channels, then the pixels.

    Args:
        channels: Channels of the feature map.
        identity: Start as the identity, with gates between 0 and 2. The published gates, between 0 and 1,
            start by scaling every activation to about a quarter, which wrecks a pretrained network.
    """

    def __init__(self, *, channels: int, identity: bool = False) -> None:
        super().__init__()
        hidden = max(channels // 16, 4)
        self.squeeze = nn.Linear(channels, hidden, bias=False)
        self.excite = nn.Linear(hidden, channels, bias=False)
        self.spatial = nn.Conv2d(2, 1, 7, padding=3, bias=False)
        self.ceiling = 2.0 if identity else 1.0
        if identity:
            nn.init.zeros_(self.excite.weight)
            nn.init.zeros_(self.spatial.weight)

    def forward(self, x: Tensor) -> Tensor:
        pooled = torch.stack([x.mean((2, 3)), x.amax((2, 3))])
        x = x * self._gate(self.excite(self.squeeze(pooled).relu()).sum(0))[:, :, None, None].to(x.dtype)
        pooled = torch.stack([x.mean(1), x.amax(1)], dim=1)
        return x * self._gate(self.spatial(pooled))

    def _gate(self, logits: Tensor) -> Tensor:
        return self.ceiling * logits.sigmoid()
