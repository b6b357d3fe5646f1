"""Images from the GANs that have one generator."""

import torch
from torch import nn

from cropguard.augment.full_resolution import FULL_SIDE
from cropguard.data.manifest import Row
from cropguard.data.photo.reading import Pixels, read_photo
from cropguard.nn.gan.dcgan import NOISE
from cropguard.tasks.gan.design import GanSpec


class Maker(nn.Module):
    """An averaged generator."""

    def __init__(self, design: GanSpec, generator: nn.Module) -> None:
        super().__init__()
        self.design, self.generator = design, generator

    @torch.no_grad()
    def forward(self, row: Row, seed: int) -> tuple[Pixels, Pixels]:
        """The real photo, and either its enlargement or a new image of its class."""
        photo, device = read_photo(row.path, FULL_SIDE), next(self.parameters()).device
        if self.design.gan == "sr":
            image = self.generator(torch.tensor(photo, device=device)[None].permute(0, 3, 1, 2) / 127.5 - 1)
        else:
            noise = torch.randn(1, NOISE, generator=torch.Generator().manual_seed(seed)).to(device)
            image = self.generator(noise, torch.tensor([self.design.classes.index(row.label)], device=device))
        return photo, ((image[0] + 1) * 127.5).round().clamp(0, 255).byte().permute(1, 2, 0).cpu().numpy()
