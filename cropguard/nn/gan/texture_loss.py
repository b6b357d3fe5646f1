"""A sliced Wasserstein distance between the textures of two leaves (Heitz et al. 2021).

It compares what is on each leaf, not where. A discriminator needs thousands of steps to learn that a
diseased leaf has spots; this says so at the first.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from cropguard.nn.layers.opponent import opponent

DIRECTIONS = 32
MOST_PLACES = 256
_LIGHTING = 0.9  # the share of a leaf's mean colour that is put down to light and camera


def sliced_distance(ours: Tensor, theirs: Tensor, directions: Tensor) -> Tensor:
    """Two sets of vectors [N, C, P], projected on unit `directions` [D, C], sorted, and compared in order."""
    return F.mse_loss(_sorted((directions @ ours).float()), _sorted((directions @ theirs).float()))


def _sorted(x: Tensor) -> Tensor:
    """NumPy's vectorised sort is several times as fast as torch's on a CPU."""
    return x.gather(-1, torch.from_numpy(x.detach().numpy().argsort())) if x.is_cpu else x.sort().values


def on_leaf(features: Tensor, leaf: Tensor) -> Tensor:
    """[N, C, P]: the features at places spread evenly over the leaf."""
    height, width = features.shape[2:]
    count = min(MOST_PLACES, height * width)
    area = (F.adaptive_avg_pool2d(leaf, (height, width)).flatten(1).float() + 1e-4).cumsum(1)
    marks = (torch.arange(count, device=leaf.device) + 0.5) / count * area[:, -1:]
    images = torch.arange(len(features), device=leaf.device)[:, None]
    return features.flatten(2).mT[images, torch.searchsorted(area, marks)].mT


def textures(image: Tensor, activations: Sequence[Tensor], leaf: Tensor) -> list[Tensor]:
    """What `texture_loss` compares: the leaf's colours, and a frozen network's first two stages."""
    colours = opponent(on_leaf(F.avg_pool2d(image, 4), leaf))
    colours = colours - _LIGHTING * colours.mean(2, keepdim=True)
    return [colours, *(on_leaf(features, leaf) for features in activations[:2])]


def texture_loss(ours: Sequence[Tensor], theirs: Sequence[Tensor]) -> Tensor:
    distances = []
    for one, other in zip(ours, theirs, strict=True):
        directions = F.normalize(torch.randn(DIRECTIONS, one.shape[1], device=one.device))
        distances.append(sliced_distance(one, other, directions))
    return torch.stack(distances).sum()
