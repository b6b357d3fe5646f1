"""Bilinear-VGG13, for tomato (Xiao and Fang): VGG13's convolutions, bilinear pooling and a dense layer."""

from typing import Literal

from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.models.vgg import cfgs, make_layers

from cropguard.nn.backbones.registry import timm_model
from cropguard.nn.layers.bilinear_pool import BilinearPool

WIDTH = 512
# Which of the donor's convolutions start VGG13's ten: the first two of each block.
_DONATED = {"vgg13": range(10), "vgg16": (0, 1, 2, 3, 4, 5, 7, 8, 10, 11)}


def _convolutions(network: nn.Module) -> list[nn.Conv2d]:
    return [layer for layer in network.modules() if isinstance(layer, nn.Conv2d)]


class _Standardise(nn.BatchNorm1d):
    """Pooled vectors differ little from photo to photo, and without this the dense layer learns slowly."""

    running_var: Tensor

    def __init__(self, length: int) -> None:
        super().__init__(length, eps=1e-8)
        self.running_var.fill_(1 / length)  # the vectors have unit length

    def forward(self, input: Tensor) -> Tensor:
        has_spread = self.training and len(input) > 1
        state = (self.running_mean, self.running_var, self.weight, self.bias)
        return F.batch_norm(input, *state, training=has_spread, eps=self.eps)


class BilinearVGG13(nn.Module):
    """Normalised images to 512 features.

    Args:
        channels: Channels that are pooled. Below 512, a 1x1 convolution narrows them first: all 512 need
            134 M weights in the dense layer, and 64 need 2 M.
        pretrained: Start the convolutions from ImageNet weights.
        donor: The network whose ImageNet weights those are.
    """

    def __init__(
        self, *, channels: int = 64, pretrained: bool = True, donor: Literal["vgg13", "vgg16"] = "vgg16"
    ) -> None:
        super().__init__()
        self.features = make_layers(cfgs["B"][:-1])  # bilinear pooling takes the last max pool's place
        for convolution in _convolutions(self.features):
            nn.init.kaiming_normal_(convolution.weight, nonlinearity="relu")
        if pretrained:
            donated = _convolutions(timm_model(f"{donor}.tv_in1k", pretrained, features_only=True))
            for convolution, index in zip(_convolutions(self.features), _DONATED[donor], strict=True):
                convolution.load_state_dict(donated[index].state_dict())
        self.narrow = nn.Conv2d(WIDTH, channels, 1) if channels != WIDTH else nn.Identity()
        self.pool = BilinearPool()
        self.standardise = _Standardise(channels**2)
        self.dense = nn.Sequential(nn.Linear(channels**2, WIDTH), nn.ReLU(inplace=True))

    def forward(self, images: Tensor) -> Tensor:
        return self.dense(self.standardise(self.pool(self.narrow(self.features(images)))))
