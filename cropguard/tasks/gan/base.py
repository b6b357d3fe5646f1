"""What the GANs' LightningModules share."""

from dataclasses import asdict, dataclass
from typing import Any

import torch
from torch import Tensor, nn

from cropguard.data.modules.unpaired import Route
from cropguard.nn.gan.guided_translator import GuidedTranslator
from cropguard.nn.gan.translator import Translator
from cropguard.tasks.base import Task

AVERAGING = 0.001  # the least weight of the newest generator in the averaged one
ONE_GENERATOR = ("cdcgan", "sr")  # the others translate, there and back


@dataclass(frozen=True, kw_only=True)
class GanSpec:
    """All that defines the networks and their losses. `AugmentSettings` explains the fields."""

    classes: list[str]
    routes: list[Route]
    seen: list[str]  # fingerprints of the training photos
    gan: str
    plain: bool
    size: int
    width: int
    blocks: int
    learning_rate: float
    cycle_weight: float
    activation_weight: float
    identity_weight: float
    texture_weight: float
    smooth_l1_threshold: float
    activation_network: str
    activation_layer: int
    pretrained: bool

    def generator(self, *, backwards: bool) -> nn.Module:
        sizes: dict[str, Any] = {"classes": len(self.classes), "width": self.width, "blocks": self.blocks}
        if not self.plain:
            return GuidedTranslator(**sizes, attention=self.gan == "iar", heals=backwards)
        return Translator(**sizes, attention=self.gan == "iar")


class Gan(Task):
    """One backward pass trains all its networks.

    A discriminator's step uses images made before the generator's step, so the two are independent. Each loss
    reaches only its own networks, which gives the same update from a single optimiser.
    """

    kind = "gan"

    def __init__(self, design: GanSpec) -> None:
        super().__init__(asdict(design))
        self.design = design

    def generators(self) -> list[tuple[nn.Module, nn.Module]]:
        """Each averaged generator, with the one that learns."""
        raise NotImplementedError

    def logged_sum(self, losses: dict[str, Tensor], images: int) -> Tensor:
        self.log_dict(losses, on_step=False, on_epoch=True, sync_dist=True, batch_size=images)
        return torch.stack(list(losses.values())).sum()

    def configure_optimizers(self) -> torch.optim.Optimizer:
        trained = [weight for weight in self.parameters() if weight.requires_grad]
        may_fuse = not self.trainer.gradient_clip_val  # Lightning cannot clip for a fused optimiser
        return torch.optim.Adam(trained, self.design.learning_rate, betas=(0.5, 0.999), fused=may_fuse)

    @torch.no_grad()
    def on_train_batch_end(self, *_: Any) -> None:
        """Average about the last tenth of the steps, so that a short run does not keep its random start."""
        newest = 1.0 if self.design.plain else max(AVERAGING, 10 / (self.global_step + 9))
        for mean, learning in self.generators():
            for averaged, weight in zip(_tensors(mean), _tensors(learning), strict=True):
                if weight.is_floating_point():  # batch norm's statistics too, but not its count
                    averaged.lerp_(weight, min(newest, 1.0))


def _tensors(network: nn.Module) -> list[Tensor]:
    return [*network.parameters(), *network.buffers()]
