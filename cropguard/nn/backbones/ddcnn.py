"""DDCNN, the dilated and deformable network, and DICNN (Man, Rao, Zhang, Qiao and Wang 2023).

The paper gives the kernels. Strides, the pools' places and the Inception module are Inception-V3's.
"""

from torch import Tensor, nn
from torchvision.models.inception import InceptionA
from torchvision.ops import Conv2dNormActivation

from cropguard.nn.layers.deformable import DeformableConv2d


def _layer(inputs: int, outputs: int, kernel: int, deformable: bool = False) -> nn.Sequential:
    if not deformable:
        return Conv2dNormActivation(inputs, outputs, kernel)
    convolution = DeformableConv2d(inputs=inputs, outputs=outputs, kernel=kernel)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _pool() -> nn.Module:
    return nn.MaxPool2d(3, stride=2, padding=1)


class DDCNN(nn.Module):
    """Normalised images to 1,000 features.

    Args:
        deformable: Whether the fourth and fifth convolutions are deformable.
    """

    def __init__(self, *, deformable: bool = True) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            Conv2dNormActivation(3, 32, 3, stride=2, dilation=2),
            _layer(32, 32, 3),
            _layer(32, 64, 3),
            _pool(),
            _layer(64, 80, 1, deformable),
            _layer(80, 192, 3, deformable),
            _pool(),
            InceptionA(192, pool_features=32),
            _pool(),
            _layer(256, 1000, 1),
        )

    def forward(self, images: Tensor) -> Tensor:
        return self.layers(images).mean((2, 3))


class DICNN(DDCNN):
    """DDCNN with ordinary convolutions for the deformable ones."""

    def __init__(self) -> None:
        super().__init__(deformable=False)
