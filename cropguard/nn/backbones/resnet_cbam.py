"""ResNet with CBAM in every residual block, for maize (Xiong et al. 2023)."""

from typing import Any, Literal, cast

from torch import Tensor, nn

from cropguard.nn.backbones.registry import timm_model
from cropguard.nn.layers.cbam import CBAM


class ResNetCBAM(nn.Module):
    """Normalised images to features. It starts out giving the plain ResNet's.

    Args:
        depth: Layers of the ResNet.
        pretrained: Start from ImageNet weights.
    """

    def __init__(self, *, depth: Literal[18, 34, 50] = 50, pretrained: bool = True) -> None:
        super().__init__()
        self.resnet = timm_model(f"resnet{depth}.a1_in1k", pretrained, num_classes=0)
        for stage in cast(Any, self.resnet).feature_info[1:]:
            for block in self.resnet.get_submodule(stage["module"]).children():
                # timm's place for attention: on the residual branch, before the sum.
                block.se = CBAM(channels=stage["num_chs"], identity=True)

    def forward(self, images: Tensor) -> Tensor:
        return self.resnet(images)
