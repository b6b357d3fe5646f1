"""A history of generated images for the discriminator (Shrivastava et al. 2017)."""

import torch
from torch import Tensor


class ImagePool:
    """Once full, it swaps each new image for an old one half of the time."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.held: list[tuple[Tensor, Tensor]] = []

    def exchange(self, images: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        chosen = [
            self._swap((image.detach().clone(), label)) for image, label in zip(images, labels, strict=True)
        ]
        return (
            torch.stack([image.to(images.device) for image, _ in chosen]),
            torch.stack([label.to(images.device) for _, label in chosen]),
        )

    def _swap(self, new: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        if len(self.held) < self.size:
            self.held.append(new)
        elif (slot := int(torch.randint(2 * self.size, ()))) < self.size:
            new, self.held[slot] = self.held[slot], new
        return new
