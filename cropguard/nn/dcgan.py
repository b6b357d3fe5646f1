"""C-DCGAN: a DCGAN (Radford et al. 2016) whose generator and discriminator are both told the class."""

from itertools import pairwise

import torch
from torch import Tensor, nn

NOISE = 100
HALVINGS = 4


def _start_small(network: nn.Module) -> None:
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d | nn.Linear):
            nn.init.normal_(layer.weight, std=0.02)


class Drawer(nn.Module):
    """Noise [N, NOISE] and classes [N] to images in [-1, 1], whose `size` is a multiple of 16."""

    def __init__(self, *, classes: int, size: int, width: int) -> None:
        super().__init__()
        widths, side = [width * 2**step for step in reversed(range(HALVINGS))], size // 2**HALVINGS
        self.of_class = nn.Embedding(classes, NOISE)
        layers: list[nn.Module] = [
            nn.Linear(2 * NOISE, widths[0] * side**2),
            nn.Unflatten(1, (-1, side, side)),
        ]
        for inputs, outputs in pairwise([*widths, 3]):
            # Not batch norm, whose statistics would not suit the averaged weights.
            layers += [
                nn.GroupNorm(1, inputs),
                nn.ReLU(inplace=True),
                nn.ConvTranspose2d(inputs, outputs, 4, 2, 1),
            ]
        self.layers = nn.Sequential(*layers)
        _start_small(self)

    def forward(self, noise: Tensor, label: Tensor) -> Tensor:
        return self.layers(torch.cat([noise, self.of_class(label)], dim=1)).float().tanh()


class Critic(nn.Module):
    """One score for each whole image. The class enters by projection (Miyato and Koyama 2018)."""

    def __init__(self, *, classes: int, size: int, width: int) -> None:
        super().__init__()
        widths = [width * 2**step for step in range(HALVINGS)]
        layers: list[nn.Module] = [nn.Conv2d(3, width, 4, 2, 1), nn.LeakyReLU(0.2)]
        for inputs, outputs in pairwise(widths):
            layers += [nn.Conv2d(inputs, outputs, 4, 2, 1), nn.GroupNorm(1, outputs), nn.LeakyReLU(0.2)]
        self.layers = nn.Sequential(*layers)
        self.score = nn.Conv2d(widths[-1], 1, size // 2**HALVINGS)
        self.of_class = nn.Parameter(torch.zeros(classes, widths[-1]))
        _start_small(self)

    def forward(self, image: Tensor, label: Tensor) -> Tensor:
        maps = self.layers(image)
        return (self.score(maps).flatten() + (maps.mean((2, 3)) * self.of_class[label]).sum(1)).float()
