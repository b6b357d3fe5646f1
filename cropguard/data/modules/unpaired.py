"""Unpaired photos from two domains, for a translation GAN."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np
import torch
from lightning import LightningDataModule
from torch import Tensor
from torch.utils.data import DataLoader

from cropguard.data.manifest import Row
from cropguard.data.modules.loaders import Draw, train_loader
from cropguard.data.photo.cache import square_photo
from cropguard.data.photo.leaf_mask import leaf_of
from cropguard.data.photo.reading import Pixels

First = Literal["none", "ab", "rt"]
Route = tuple[str, str]  # from this class, to that one

ORIENTATIONS = 8
MOST_STEPS_AN_EPOCH = 100


class Leaves(NamedTuple):
    image: Tensor  # uint8 RGB
    leaf: Tensor  # uint8, one channel: 255 where the image may change
    label: Tensor


def vary(
    photo: Pixels, leaf: Pixels, orientation: int, first: First, rng: np.random.Generator
) -> tuple[Pixels, Pixels]:
    """Flip and turn a photo with its leaf, then adjust brightness (AB) or rotate and translate (RT)."""
    photo, leaf = _oriented(photo, orientation), _oriented(leaf, orientation)
    if first == "ab":
        photo = np.asarray(cv2.convertScaleAbs(photo, alpha=rng.uniform(0.7, 1.3)))
    if first == "rt":
        size = photo.shape[1], photo.shape[0]
        turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), rng.uniform(-45, 45), 1)
        matrix = np.asarray(turn, float)
        matrix[:, 2] += rng.uniform(-0.1, 0.1, 2) * size
        photo, leaf = (  # Lanczos, because a bilinear turn would blur
            np.asarray(
                cv2.warpAffine(pixels, matrix, size, flags=kernel, borderMode=cv2.BORDER_REFLECT), np.uint8
            )
            for pixels, kernel in ((photo, cv2.INTER_LANCZOS4), (leaf, cv2.INTER_LINEAR))
        )
    return photo, leaf


def _oriented(pixels: Pixels, orientation: int) -> Pixels:
    turned = cv2.transpose(pixels) if orientation >= 4 else pixels
    return np.asarray(cv2.flip(turned, orientation % 4 - 2) if orientation % 4 else turned)


@dataclass(frozen=True)
class PairMaker:
    """Draws a route, then a patch of a photo at each end of it.

    Routes are equally likely, so a rare disease is trained as much as a common one.
    """

    photos: dict[str, list[Row]]
    classes: Sequence[str]
    routes: Sequence[Route]
    size: int
    patch: int
    first: First

    def __call__(self, draw: Draw) -> tuple[Leaves, Leaves]:
        rng = np.random.default_rng(draw.seed)
        source, target = self.routes[int(rng.integers(len(self.routes)))]
        return self._patch(source, rng), self._patch(target, rng)

    def _patch(self, label: str, rng: np.random.Generator) -> Leaves:
        row = self.photos[label][rng.integers(len(self.photos[label]))]
        photo, leaf = square_photo(row.path, self.size), leaf_of(row, self.size)
        photo, leaf = vary(photo, leaf, int(rng.integers(ORIENTATIONS)), self.first, rng)
        # The mean of two draws leans to the middle, where the leaf usually is.
        top, left = rng.integers(self.size - self.patch + 1, size=(2, 2)).sum(0) // 2
        window = np.s_[top : top + self.patch, left : left + self.patch]
        image = torch.from_numpy(photo[window]).permute(2, 0, 1)
        return Leaves(image, torch.from_numpy(leaf[window])[None], torch.tensor(self.classes.index(label)))


class UnpairedData(LightningDataModule):
    def __init__(self, pairs: PairMaker, *, batch_size: int, seed: int) -> None:
        super().__init__()
        self.pairs, self.batch_size, self.seed = pairs, batch_size, seed

    def train_dataloader(self) -> DataLoader[Any]:
        """An epoch has as many pairs as there are photos, up to a limit that keeps checkpoints frequent."""
        assert self.trainer
        photos = sum(len(self.pairs.photos[label]) for label in set().union(*self.pairs.routes))
        items = min(photos, MOST_STEPS_AN_EPOCH * self.batch_size * self.trainer.world_size)
        return train_loader(self.pairs, items, self.trainer, batch_size=self.batch_size, seed=self.seed)
