"""C-DCGAN: a DCGAN (Radford et al. 2016) whose generator and discriminator are both told the class."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from cropguard.nn.layers.minibatch_std import MinibatchStd

NOISE, CLASS_CODE = 100, 8  # a longer code drowns the noise, and each class collapses to one image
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
        self.of_class = nn.Embedding(classes, CLASS_CODE)
        layers: list[nn.Module] = [
            nn.Linear(NOISE + CLASS_CODE, widths[0] * side**2),
            nn.Unflatten(1, (-1, side, side)),
        ]
        for inputs, outputs in pairwise([*widths, 3]):
            doubling = nn.ConvTranspose2d(inputs, outputs, 4, 2, 1)
            layers += [nn.BatchNorm2d(inputs), nn.ReLU(inplace=True), doubling]
        self.layers = nn.Sequential(*layers)
        _start_small(self)

    def forward(self, noise: Tensor, label: Tensor) -> Tensor:
        return self.layers(torch.cat([noise, self.of_class(label)], dim=1)).float().tanh()


class Critic(nn.Module):
    """Scores [N, 2, H, W]: of the whole image, and of each patch.

    The class enters by projection (Miyato and Koyama 2018). It sees how varied its batch is, so give it real
    and drawn images apart.
    """

    def __init__(self, *, classes: int, size: int, width: int) -> None:
        super().__init__()
        widths = [width * 2**step for step in range(HALVINGS)]
        halvings = [
            nn.Sequential(nn.Conv2d(inputs, outputs, 4, 2, 1), nn.BatchNorm2d(outputs), nn.LeakyReLU(0.2))
            for inputs, outputs in pairwise(widths)
        ]
        self.fine = nn.Sequential(nn.Conv2d(3, width, 4, 2, 1), nn.LeakyReLU(0.2), *halvings[:-1])
        self.coarse = halvings[-1]
        self.patch_score = nn.Conv2d(widths[-2], 1, 3)
        self.score = nn.Sequential(MinibatchStd(), nn.Conv2d(widths[-1] + 1, 1, size // 2**HALVINGS))
        self.of_class = nn.Parameter(torch.zeros(classes, widths[-1], 1, 1))
        _start_small(self)

    def forward(self, image: Tensor, label: Tensor) -> Tensor:
        coarse = self.coarse(fine := self.fine(image))
        of_class = (coarse.mean((2, 3), keepdim=True) * self.of_class[label]).sum(1, keepdim=True)
        scores = torch.broadcast_tensors(self.score(coarse) + of_class, self.patch_score(fine))
        return torch.cat(scores, dim=1).float()
