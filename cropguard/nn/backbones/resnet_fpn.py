"""ResNet with a feature pyramid (Lin et al. 2017), which Xiong et al. 2023 tried for small lesions.

They do not say how the pyramid reaches the classifier. We average each level and join the four.
"""

from typing import Any, Literal, cast

import torch
from torch import Tensor, nn
from torchvision.ops import FeaturePyramidNetwork

from cropguard.nn.backbones.registry import timm_model

WIDTH = 256


class ResNetFPN(nn.Module):
    """Normalised images to 1,024 features, the finest level's first.

    Args:
        depth: Layers of the ResNet.
        pretrained: Start the ResNet from ImageNet weights.
    """

    def __init__(self, *, depth: Literal[18, 34, 50] = 50, pretrained: bool = True) -> None:
        super().__init__()
        self.resnet = timm_model(
            f"resnet{depth}.a1_in1k", pretrained, features_only=True, out_indices=(1, 2, 3, 4)
        )
        self.pyramid = FeaturePyramidNetwork(cast(Any, self.resnet).feature_info.channels(), WIDTH)

    def forward(self, images: Tensor) -> Tensor:
        levels = self.pyramid({str(index): level for index, level in enumerate(self.resnet(images))})
        return torch.cat([level.mean((2, 3)) for level in levels.values()], dim=1)
