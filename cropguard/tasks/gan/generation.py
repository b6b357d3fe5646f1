"""The GANs with one generator: C-DCGAN draws a class from noise, and SRGAN doubles a photo's resolution."""

from copy import deepcopy

import torch
from torch import Tensor, nn

from cropguard.data.modules.unpaired import Leaves
from cropguard.nn.backbones.registry import timm_model
from cropguard.nn.cpu.speed import tune
from cropguard.nn.gan.activations import Activations
from cropguard.nn.gan.dcgan import NOISE, Critic, Drawer
from cropguard.nn.gan.diff_augment import diff_augment
from cropguard.nn.gan.losses import activation_loss, fooling_loss, pixel_loss, telling_loss
from cropguard.nn.gan.patch_discriminator import PatchDiscriminator
from cropguard.nn.gan.upscaler import Upscaler, halved
from cropguard.tasks.gan.base import Gan, GanSpec

SR_ADVERSARIAL_WEIGHT, SR_FEATURE_WEIGHT = 0.002, 0.05


def single_generator(design: GanSpec) -> nn.Module:
    if design.gan == "sr":
        return Upscaler(width=2 * design.width, blocks=design.blocks)
    return Drawer(classes=len(design.classes), size=design.size, width=design.width)


class Generation(Gan):
    def __init__(self, design: GanSpec) -> None:
        super().__init__(design)
        self.generator = single_generator(design)
        self.averaged = deepcopy(self.generator).requires_grad_(False).eval()
        sizes = {"classes": len(design.classes), "width": design.width}
        if design.gan == "sr":
            self.discriminator: nn.Module = PatchDiscriminator(**sizes)
            network = timm_model(design.activation_network, design.pretrained)
            self.activations = Activations(network, layer=1, rescale=True)
        else:
            self.discriminator = Critic(**sizes, size=design.size)
        tune(self)

    def training_step(self, batch: tuple[Leaves, Leaves]) -> Tensor:
        real = torch.cat([half.image for half in batch]) / 127.5 - 1
        labels = torch.cat([half.label for half in batch])
        if is_upscaling := self.design.gan == "sr":
            fake = self.generator(halved(real))
            features = activation_loss(
                self.activations(real)[-1], self.activations(fake)[-1], attention=False
            )
            losses = {"pixel": pixel_loss(fake, real, 0.0), "feature": SR_FEATURE_WEIGHT * features}
        else:
            fake, losses = self.generator(torch.randn(len(real), NOISE, device=self.device), labels), {}
        self.discriminator.requires_grad_(False)
        weight = SR_ADVERSARIAL_WEIGHT if is_upscaling else 1.0
        losses["adversarial"] = weight * fooling_loss(self._score(fake, labels))
        self.discriminator.requires_grad_(True)
        losses["discriminator"] = telling_loss(self._score(real, labels), self._score(fake.detach(), labels))
        return self.logged_sum(losses, len(real))

    def _score(self, images: Tensor, labels: Tensor) -> Tensor:
        return self.discriminator(images if self.design.plain else diff_augment(images), labels)

    def generators(self) -> list[tuple[nn.Module, nn.Module]]:
        return [(self.averaged, self.generator)]
