"""The minibatch standard deviation of ProGAN (Karras et al. 2018), made safe for a classifier."""

import torch
from torch import Tensor, nn

EPSILON = 1e-8
MOMENTUM = 0.1


class MinibatchStd(nn.Module):
    """Appends one channel that holds the features' mean standard deviation over the batch.

    Evaluation uses a running value, as batch norm does, so a photo's answer does not depend on its batch.
    """

    running_std: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("running_std", torch.ones(()))

    def forward(self, x: Tensor) -> Tensor:
        if self.training and x.shape[0] > 1:
            std = (x.float().var(0, correction=0) + EPSILON).sqrt().mean()
            self.running_std.lerp_(std.detach(), MOMENTUM)
        else:
            std = self.running_std.clone()
        return torch.cat([x, torch.ones_like(x[:, :1]) * std.to(x.dtype)], dim=1)
