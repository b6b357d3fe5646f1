"""The frozen network whose activations AR-GAN compares (Nazki et al. 2020)."""

from typing import Any, Self

import torch
from torch import Tensor, nn


class Activations(nn.Module):
    """The outputs of a timm network's stages 1 to `layer` (a ResNet's `layer1`...), for images in [-1, 1].

    With `rescale`, each map has a root mean square of 1, so that one loss weight suits any network and layer.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, network: Any, *, layer: int, rescale: bool) -> None:
        super().__init__()
        self.stages = list(range(1, layer + 1))
        network.prune_intermediate_layers(self.stages)
        self.network = network.requires_grad_(False).eval()
        self.rescale = rescale
        for name in ("mean", "std"):
            self.register_buffer(name, torch.tensor(network.pretrained_cfg[name]).view(3, 1, 1), False)

    def train(self, mode: bool = True) -> Self:
        return super().train(False)

    def forward(self, image: Tensor) -> list[Tensor]:
        x = ((image + 1) / 2 - self.mean) / self.std
        maps = self.network.forward_intermediates(x, self.stages, stop_early=True, intermediates_only=True)
        if self.rescale:
            maps = [x * (x.float().square().mean((1, 2, 3), keepdim=True) + 1e-8).rsqrt() for x in maps]
        return maps
