"""A generator for few photos and few steps: it takes its symptoms from a guide, a photo of the target class.

Learning to draw lesions takes tens of thousands of steps. Learning which parts of a real one to lay over a
leaf, and how to tint them, takes hundreds, and the lesions are sharp at any size.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cropguard.nn.gan.translator import Bottleneck, Normed, Paint, reflecting
from cropguard.nn.layers.opponent import opponent

MOST_TINT = 0.3
_CLEAR = -2.0  # the logit of an opacity at which the guide hardly shows


class GuidedTranslator(nn.Module):
    """It starts near the identity, but for where the guide is paler or browner than is usual for it.

    With `heals`, it starts by covering such places of the source instead.
    """

    def __init__(self, *, classes: int, width: int, blocks: int, attention: bool, heals: bool) -> None:
        super().__init__()
        self.heals = heals
        self.first = Normed(nn.Conv2d(8, 2 * width, 2, 2, bias=False), classes)
        self.down = Normed(nn.Conv2d(2 * width, 4 * width, 3, 2, 1, bias=False), classes)
        self.bottleneck = Bottleneck(4 * width, classes=classes, blocks=blocks, attention=attention)
        self.up = Normed(reflecting(4 * width, 2 * width, 3), classes)
        self.out = nn.Conv2d(2 * width, 4, 1)
        nn.init.normal_(self.out.weight, std=0.02)
        nn.init.zeros_(self.out.bias)  # type: ignore[arg-type]
        self.symptom = nn.Parameter(torch.tensor([0.5, 1.0, 0.3]))

    def forward(self, image: Tensor, label: Tensor, guide: Tensor) -> Paint:
        ours, theirs = opponent(image), opponent(guide)
        sick, well = (ours, theirs) if self.heals else (theirs, ours)
        symptom = (self.symptom @ sick.flatten(2)).float().view_as(image[:, :1])
        symptom = symptom - _quantile(symptom, 0.4)
        # Paint goes on what is green or, where nothing is (a purple leaf, a cut-out), on the nearest to it.
        green = (_quantile(well[:, 1:2], 0.1) + 0.25).relu() - well[:, 1:2]
        x = torch.cat([ours, theirs, symptom, symptom.relu()], dim=1)
        fine = self.first(x, label).relu_()
        coarse = self.up(self.bottleneck(self.down(fine, label).relu_(), label), label)
        layers = self.out((_doubled(coarse) + fine).relu_()).float().contiguous()
        tint, learnt = _doubled(layers).split([3, 1], 1)
        logit = _CLEAR + 8 * symptom + 3 * learnt
        # Half of the picture always stays, or the easy way to look real would be to copy the guide.
        logit = logit - (_quantile(logit, 0.5) - _CLEAR).relu()
        opacity = logit.sigmoid() * (12 * green - 1).sigmoid()
        return Paint(opacity, opacity * (MOST_TINT * tint.tanh()))


def _doubled(x: Tensor) -> Tensor:
    """Transposed convolutions would leave a chequerboard that takes long to train away."""
    return F.interpolate(x, scale_factor=2, mode="bilinear")


def _quantile(x: Tensor, share: float) -> Tensor:
    """Of each image, from a sample. Its gradient is the mean's: its own would all go to one pixel."""
    sample, mean = x.detach()[..., ::4, ::4].flatten(2), x.mean((2, 3), keepdim=True)
    return sample.kthvalue(int(share * sample.shape[2])).values[..., None, None] + (mean - mean.detach())


def without_background(guide: Tensor, leaf: Tensor) -> Tensor:
    """The leaf on its own mean colour, so that soil is not taken for a symptom."""
    colour = (guide * leaf).sum((2, 3), keepdim=True) / leaf.sum((2, 3), keepdim=True).clamp(min=1)
    return colour.lerp(guide, leaf)
