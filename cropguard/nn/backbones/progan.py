"""The plain ProGAN discriminator (Karras et al. 2018), which Deng et al. 2024 compare CPDM with.

They cut it to 20.7 M parameters at 256 px without saying where. We leave out the last 3x3 convolution.
"""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional as F

from cropguard.nn.layers.equalised import EqualisedConv2d
from cropguard.nn.layers.minibatch_std import MinibatchStd

WIDTHS = (64, 128, 256, 512, 512, 512, 512)
LAST_SIDE = 4


def _layer(inputs: int, outputs: int, kernel: int, padding: int = 0) -> nn.Sequential:
    return nn.Sequential(
        EqualisedConv2d(inputs=inputs, outputs=outputs, kernel=kernel, padding=padding),
        nn.LeakyReLU(0.2, inplace=True),
    )


def _block(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        _layer(inputs, inputs, 3, 1), _layer(inputs, outputs, 3, 1), nn.AvgPool2d(2, ceil_mode=True)
    )


class ProGANDiscriminator(nn.Module):
    """Normalised images to 512 features."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks = nn.Sequential(_layer(3, WIDTHS[0], 1), *(_block(*pair) for pair in pairwise(WIDTHS)))
        self.head = nn.Sequential(MinibatchStd(), _layer(WIDTHS[-1] + 1, WIDTHS[-1], LAST_SIDE), nn.Flatten())

    def forward(self, images: Tensor) -> Tensor:
        # At 256 px the map is 4x4 already.
        return self.head(F.interpolate(self.blocks(images), (LAST_SIDE, LAST_SIDE), mode="bilinear"))
