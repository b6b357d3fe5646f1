"""From a host and a donor to a synthetic photo and its mask, with or without a GAN."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from cropguard.augment.lesions import MaskedPhoto, feathered, lesions_of
from cropguard.augment.placing import Moved, Spot, move_lesions
from cropguard.augment.sheets import mosaic
from cropguard.augment.stock import masked_photo
from cropguard.data.labels.class_names import is_healthy
from cropguard.data.manifest import Row
from cropguard.data.modules.unpaired import CLOSE_UPS_A_PHOTO, ORIENTATIONS, CloseUps, First, vary
from cropguard.data.photo.mask_values import LEAF, LESION
from cropguard.data.photo.reading import Pixels
from cropguard.progress import parallel_map
from cropguard.tasks.gan.design import GanSpec

DONORS = 4  # of an image. One alone may be unlike its disease, and would make the label wrong
LESIONS_A_DONOR = 4  # its largest
AS_FOUND = 0.4  # of the images get all of one donor's lesions, whose number and sizes tell diseases apart
SURROUNDINGS = 2.5  # a close-up's side over its lesion's
MOVES_LEARNT_FROM = 150  # for each class


class Move(NamedTuple):
    host: Pixels  # as it was turned
    donors: list[Row]  # those that gave a lesion
    donors_picture: Pixels
    moved: Moved


class Mover(nn.Module):
    """`fitter` is the generator that makes a moved lesion look grown there."""

    def __init__(self, design: GanSpec, fitter: nn.Module | None = None) -> None:
        super().__init__()
        self.design, self.fitter = design, fitter

    def forward(self, host: Row, donors: Sequence[Row], orientation: int, first: First, seed: int) -> Move:
        rng, leaf, givers = np.random.default_rng(seed), masked_photo(host), list(map(masked_photo, donors))
        mask = np.minimum(leaf.mask, LEAF) if is_healthy(host.label) else leaf.mask
        taker = MaskedPhoto(*vary(leaf.photo, mask, orientation, first, rng, has_labels=True))
        as_found = bool(rng.random() < AS_FOUND)
        givers, most = (givers[:1], None) if as_found else (givers, LESIONS_A_DONOR)
        offered = [(n, lesion) for n, giver in enumerate(givers) for lesion in lesions_of(giver)[:most]]
        moved = move_lesions(taker, [lesion for _, lesion in offered], rng, as_found)
        if self.fitter and moved.spots:
            moved = self._fitted(moved, donors[0].label)
        used = sorted({offered[n][0] for n in moved.laid})
        return Move(taker.photo, [donors[n] for n in used], mosaic([givers[n].photo for n in used]), moved)

    @torch.no_grad()
    def _fitted(self, moved: Moved, label: str) -> Moved:
        """Only the change is enlarged, so the lesions stay as sharp as they were."""
        assert self.fitter
        device, size = next(self.parameters()).device, self.design.size
        seen = torch.from_numpy(_close_ups(moved.photo, moved.opacity, moved.spots, size))
        seen = seen.to(device).permute(0, 3, 1, 2)
        labels = torch.full((len(seen),), self.design.classes.index(label), device=device)
        changes = self.fitter(seen[:, :3] / 127.5 - 1, labels, seen[:, 3:] / 255).change * 127.5
        total = np.zeros((*moved.mask.shape, 4), np.float32)
        rim = np.minimum(np.arange(size), np.arange(size)[::-1]) / size
        weight = np.outer(rim, rim)[..., None].astype(
            np.float32
        )  # where close-ups overlap, the nearer counts
        for spot, change in zip(moved.spots, changes.permute(0, 2, 3, 1).cpu().numpy(), strict=True):
            layers = np.dstack([change * weight, weight])
            total += cv2.warpAffine(layers, _from_close_up(spot, size), moved.mask.shape[::-1])
        change = total[..., :3] / np.maximum(total[..., 3:], 1e-3) * moved.opacity[..., None]
        return moved._replace(photo=(moved.photo + change).round().clip(0, 255).astype(np.uint8))


def close_ups_to_learn_from(donors: Mapping[str, list[Row]], size: int, seed: int) -> dict[str, CloseUps]:
    """Each class's lesions where they grew, and moved onto other leaves of that class.

    On healthy hosts, a discriminator would tell the two apart by the farm around them.
    """
    mover, rng = Mover(GanSpec(classes=[], routes=[])), np.random.default_rng(seed)
    moves = [
        (rows[rng.integers(len(rows))], rows[n % len(rows)], n % ORIENTATIONS, int(rng.integers(2**31)))
        for rows in donors.values()
        for n in range(MOVES_LEARNT_FROM)
    ]

    def both(move: tuple[Row, Row, int, int]) -> tuple[Pixels, Pixels]:
        host, donor, orientation, its_seed = move
        giver, moved = masked_photo(donor), mover(host, [donor], orientation, "none", its_seed).moved
        _, parts, facts, _ = cv2.connectedComponentsWithStats((giver.mask == LESION).view(np.uint8))
        largest = 1 + np.argsort(-facts[1:, cv2.CC_STAT_AREA], kind="stable")[:CLOSE_UPS_A_PHOTO]
        spots = [Spot(x + w // 2, y + h // 2, max(w, h)) for x, y, w, h, _ in facts[largest].tolist()]
        opacity = np.max([feathered((parts == number).view(np.uint8)) for number in largest], axis=0)
        return (
            _close_ups(moved.photo, moved.opacity, moved.spots[:CLOSE_UPS_A_PHOTO], size),
            _close_ups(giver.photo, opacity, spots, size),
        )

    found = list(parallel_map(both, moves, "Cutting out lesions"))
    shares = (found[n : n + MOVES_LEARNT_FROM] for n in range(0, len(found), MOVES_LEARNT_FROM))
    return {
        label: CloseUps(*map(np.concatenate, zip(*share, strict=True)))
        for label, share in zip(donors, shares, strict=True)
    }


def _close_ups(photo: Pixels, opacity: NDArray[Any], spots: Sequence[Spot], size: int) -> Pixels:
    """[spots, size, size, 4]: RGB and opacity. Every lesion is seen at about one size."""
    layers = np.dstack([photo, (255 * opacity).astype(np.uint8)])
    views = np.zeros((len(spots), size, size, 4), np.uint8)
    for view, spot in zip(views, spots, strict=True):
        side = max(size, round(_side(spot, size)))
        matrix, flags = _from_close_up(spot, size), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        matrix[:, :2] *= size / side
        whole = cv2.warpAffine(layers, matrix, (side, side), flags=flags, borderMode=cv2.BORDER_REFLECT)
        view[:] = cv2.resize(whole, (size, size), interpolation=cv2.INTER_AREA)
    return views


def _side(spot: Spot, size: int) -> float:
    return max(SURROUNDINGS * spot.extent, size / 2)


def _from_close_up(spot: Spot, size: int) -> NDArray[Any]:
    side = _side(spot, size)
    return np.array([[side / size, 0, spot.x - side / 2], [0, side / size, spot.y - side / 2]])
