"""Single-path bilinear pooling (after Lin, RoyChowdhury and Maji 2015)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

EPSILON = 1e-5


class BilinearPool(nn.Module):
    """[N, C, H, W] to [N, C * C]: the Gram matrix of the channels, its signed root, then unit length."""

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast(x.device.type, enabled=False):  # the products overflow half precision
            pixels = x.float().flatten(2)
            gram = (pixels @ pixels.transpose(1, 2)).flatten(1) / pixels.shape[2]
            # sign(g) * sqrt(|g|), with a finite slope at zero
            return F.normalize(gram * (gram.abs() + EPSILON).rsqrt(), dim=1)
