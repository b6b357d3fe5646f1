"""From a real photo to a synthetic one that is just as sharp."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from cropguard.checkpoints import KEY, read_checkpoint, weights_under
from cropguard.data.cache import photo_cache
from cropguard.data.manifest import Row
from cropguard.data.photo import Pixels, read_photo, resize
from cropguard.data.unpaired import First, leaf_of, vary
from cropguard.errors import CropGuardError
from cropguard.nn.speed import tune
from cropguard.nn.translator import NOISE_CHANNELS, STRIDE
from cropguard.tasks.callbacks import LAST
from cropguard.tasks.translation import Translation, TranslationSpec

FULL_SIDE = 512  # a larger photo is reduced, but never below this


class Canvas(NamedTuple):
    """A source photo, ready for the generator."""

    photo: Pixels  # at full size
    leaf: Pixels
    small: Tensor  # at the GAN's size, in [-1, 1]
    small_leaf: Tensor
    noise: Tensor

    def painted(self, result: Tensor) -> Pixels:
        """The photo plus the enlarged change. Enlarging the result itself would teach a classifier blur."""
        change = ((result - self.small) * 127.5).permute(1, 2, 0).contiguous().numpy()
        change = cv2.resize(change, self.photo.shape[1::-1], interpolation=cv2.INTER_CUBIC)
        if self.leaf.min() < 255:
            change *= self.leaf[..., None] * np.float32(1 / 255)
        return np.asarray(cv2.add(self.photo, change, dtype=cv2.CV_8U))


class Painter(nn.Module):
    """A GAN's two averaged generators."""

    def __init__(self, design: TranslationSpec, to_a: nn.Module, to_b: nn.Module) -> None:
        super().__init__()
        self.design, self.to_a, self.to_b = design, to_a, to_b

    def canvas(self, row: Row, orientation: int, first: First, rng: np.random.Generator) -> Canvas:
        size = self.design.size
        photo = photo_cache().get(row.path, f"whole-{FULL_SIDE}", lambda path: read_photo(path, FULL_SIDE))
        leaf = np.full(photo.shape[:2], 255, np.uint8)
        if row.mask and not self.design.plain:
            leaf = resize(leaf_of(row, FULL_SIDE), photo.shape[1], photo.shape[0])
        layers = vary(cv2.merge([photo, leaf]), orientation, first, rng)
        photo, leaf = np.asarray(cv2.cvtColor(layers, cv2.COLOR_RGBA2RGB)), layers[..., 3].copy()
        noise = rng.standard_normal((NOISE_CHANNELS, size // STRIDE, size // STRIDE), np.float32)
        small_leaf = torch.from_numpy(resize(leaf, size, size))[None] / 255
        return Canvas(photo, leaf, as_tensor(photo, size), small_leaf, torch.from_numpy(noise))

    @torch.no_grad()
    def forward(self, canvases: list[Canvas], target: str) -> Tensor:
        """The translations at the GAN's size, on the CPU."""
        is_forward = any(target == end for _, end in self.design.routes)
        device = next(self.parameters()).device
        images = torch.stack([canvas.small for canvas in canvases]).to(device)
        noise = torch.stack([canvas.noise for canvas in canvases]).to(device)
        labels = torch.full((len(canvases),), self.design.classes.index(target), device=device)
        return (self.to_b if is_forward else self.to_a)(images, labels, noise).cpu()


def as_tensor(pixels: Pixels, side: int) -> Tensor:
    return torch.from_numpy(resize(pixels, side, side)).permute(2, 0, 1).contiguous() / 127.5 - 1


def load_painter(model: Path) -> Painter:
    """From an augment run's folder, or its checkpoint."""
    path = model / LAST if model.is_dir() else model
    checkpoint = read_checkpoint(path, Translation.kind)
    try:
        design = TranslationSpec(**checkpoint[KEY]["spec"])
        to_a, to_b = design.generator(), design.generator()
        to_a.load_state_dict(weights_under(checkpoint, "a.averaged"))
        to_b.load_state_dict(weights_under(checkpoint, "b.averaged"))
    except (KeyError, TypeError, RuntimeError) as error:
        raise CropGuardError(f"{path} is damaged: its weights do not fit its settings.") from error
    return tune(Painter(design, to_a, to_b)).eval()
