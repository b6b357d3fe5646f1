"""Sampling the GANs with one generator. They are quick, so each process makes the same images."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cropguard.augment.full_resolution import FULL_SIDE, as_tensor
from cropguard.augment.sampling import MOST_FOR_KID, PREVIEWS, TRIES_AN_IMAGE, Harvest, image_path
from cropguard.augment.screening import COLLAPSED, JUDGE_SIDE, NEAR_COPY, Judge, is_near_copy
from cropguard.augment.sheets import preview, save_image
from cropguard.data.manifest import Row
from cropguard.data.photo.reading import Pixels, read_photo
from cropguard.nn.gan.dcgan import NOISE
from cropguard.progress import track
from cropguard.runs.folder import is_main_process
from cropguard.tasks.gan.base import GanSpec

_LEAST_CONTRAST = 0.2  # of a real photo's
_LATEST_COMPARED = 200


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

    def harvest(
        self,
        photos: Mapping[str, list[Row]],
        wanted: Mapping[str, int],
        judge: Judge,
        folder: Path,
        *,
        screen: bool,
        seed: int,
    ) -> dict[str, Harvest]:
        """A photo can be enlarged only once, and its enlargement needs no screening."""
        is_drawn, harvests = self.design.gan != "sr", {}
        for label in track(wanted, "Sampling", len(wanted)):
            rng, rows = np.random.default_rng([seed, self.design.classes.index(label)]), photos[label]
            harvest = harvests[label] = Harvest(wanted[label] if is_drawn else min(wanted[label], len(rows)))
            order = rng.permutation(len(rows))
            thumbnails: list[Tensor] = []
            for number in range(TRIES_AN_IMAGE * harvest.wanted):
                if len(harvest.kept) == harvest.wanted:
                    break
                row = rows[order[number % len(rows)]]
                photo, image = self(row, int(rng.integers(2**31)))
                judged = as_tensor(image, JUDGE_SIDE)
                features, thumbnail = (
                    judge(judged[None].to(judge.device))[0],
                    F.adaptive_avg_pool2d(judged, 32),
                )
                fault = None
                if screen and is_drawn:
                    fault = _fault(thumbnail, as_tensor(photo, 32), thumbnails)
                    fault = fault or judge.class_fault(features, None, label)
                if fault:
                    harvest.dropped[fault] += 1
                else:
                    path = image_path(folder, self.design.classes, label, number)
                    if is_main_process():
                        save_image(path, image)
                    thumbnails.append(thumbnail)
                    source = None if is_drawn else row.path
                    harvest.kept.append(
                        Row(path, label, row.group, "train", "synthetic", source, None, row.dataset)
                    )
                if number < MOST_FOR_KID:
                    harvest.features.append(features)
                if number < PREVIEWS:
                    harvest.previews.append((fault, preview(photo, image)))
        return harvests


def _fault(thumbnail: Tensor, real: Tensor, kept: list[Tensor]) -> str | None:
    if thumbnail.std((1, 2)).mean() < _LEAST_CONTRAST * real.std((1, 2)).mean():
        return COLLAPSED
    return NEAR_COPY if any(is_near_copy(thumbnail, it) for it in (real, *kept[-_LATEST_COMPARED:])) else None
