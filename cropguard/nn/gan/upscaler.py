"""A small SRGAN generator (Ledig et al. 2017), which doubles an image's sides."""

from torch import Tensor, nn
from torch.nn import functional as F


def halved(images: Tensor) -> Tensor:
    return F.interpolate(images, scale_factor=0.5, mode="bicubic", antialias=True)


def bicubic(images: Tensor) -> Tensor:
    return F.interpolate(images, scale_factor=2.0, mode="bicubic")


class Upscaler(nn.Module):
    """It starts as bicubic enlargement, and learns what that leaves out."""

    def __init__(self, *, width: int, blocks: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(3, width, 5, padding=2, padding_mode="replicate")
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(width, width, 3, padding=1), nn.ReLU(), nn.Conv2d(width, width, 3, padding=1)
            )
            for _ in range(blocks)
        )
        self.detail = nn.Conv2d(width, 12, 3, padding=1, bias=False)
        nn.init.zeros_(self.detail.weight)

    def forward(self, images: Tensor) -> Tensor:
        maps = self.first(images)
        for block in self.blocks:
            maps = maps + block(maps)
        return bicubic(images) + 0.1 * F.pixel_shuffle(self.detail(maps), 2).float()
