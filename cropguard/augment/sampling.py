"""Sampling a trained GAN on every device, until each class has its images or too many were dropped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from lightning import LightningModule, Trainer
from torch import Tensor
from torch.nn import functional as F

from cropguard.augment.full_resolution import Canvas, Painter, Painting, as_tensor
from cropguard.augment.moving import DONORS, Mover
from cropguard.augment.screening import (
    NEAR_COPY,
    Judge,
    drawing_fault,
    is_near_copy,
    moving_fault,
    pixel_fault,
)
from cropguard.augment.sheets import preview, save_image, save_mask
from cropguard.augment.trained_generators import Maker
from cropguard.data.manifest import Row
from cropguard.data.modules.loaders import Draw, ordered_loader
from cropguard.data.modules.unpaired import ORIENTATIONS, First
from cropguard.data.photo.listing import MASKS
from cropguard.data.photo.reading import Pixels
from cropguard.progress import track, usable_cores
from cropguard.tasks.trainer import HARDWARE_OPTIONS, make_trainer

IMAGES = "synthetic"
BATCH = 8
TRIES_AN_IMAGE = 4
PREVIEWS, MOST_FOR_KID = 64, 1000  # of each class's first candidates
LATEST_COMPARED = 200  # of the kept images that a new one might repeat
THUMBNAIL = 32


def image_path(run: Path, classes: list[str], label: str, number: int) -> Path:
    """The class's number keeps folders apart where names differ only in what a path cannot hold."""
    folder = "-".join([str(classes.index(label)), *re.findall(r"\w+", label[:40])])
    return run.resolve() / IMAGES / folder / f"{number:06}.jpg"


class Candidate(NamedTuple):
    source: Row
    orientation: int
    guide: Row  # of the class to make
    number: int  # within that class
    seed: int
    others: tuple[Row, ...] = ()  # that may give lesions beside the guide


class Made(NamedTuple):
    image: Pixels
    real: tuple[Pixels, ...]  # shown beside it
    source: Row | None  # none if it was drawn from noise
    thumbnail: Tensor | None  # none where it would be too small to show what differs
    fault: str | None  # that its pixels show
    mask: Pixels | None = None
    guides: Sequence[Row] = ()  # whose symptoms it shows


class Outcome(NamedTuple):
    candidate: Candidate
    fault: str | None
    row: Row  # its image is written only if there is no fault
    features: Tensor
    thumbnail: Tensor | None
    preview: bytes | None
    guides: Sequence[Row] = ()


@dataclass
class Harvest:
    """What one class has so far."""

    wanted: int
    kept: list[Row] = field(default_factory=list)
    guides: list[list[Path]] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    features: list[Tensor] = field(default_factory=list)
    previews: list[tuple[str | None, bytes]] = field(default_factory=list)
    _thumbnails: dict[object, list[Tensor]] = field(default_factory=lambda: defaultdict(list))

    def next_try(self) -> int:
        missing, tried = self.wanted - len(self.kept), len(self.kept) + self.dropped.total()
        return min(missing * (2 if tried else 1), TRIES_AN_IMAGE * self.wanted - tried)

    def add(self, outcome: Outcome, screen: bool) -> None:
        if len(self.kept) == self.wanted:
            return
        fault, siblings = outcome.fault, self._thumbnails[outcome.row.source, outcome.candidate.orientation]
        if screen and not fault and outcome.thumbnail is not None:
            if any(is_near_copy(outcome.thumbnail, other) for other in siblings[-LATEST_COMPARED:]):
                fault = NEAR_COPY
            else:
                siblings.append(outcome.thumbnail)
        if fault:
            self.dropped[fault] += 1
        else:
            self.kept.append(outcome.row)
            self.guides.append([it.path for it in outcome.guides])
        if len(self.features) < MOST_FOR_KID:
            self.features.append(outcome.features)
        if outcome.preview:
            self.previews.append((fault, outcome.preview))


def sampling_trainer(options: Mapping[str, Any]) -> Trainer:
    """On the hardware of training's `options`; but on one device where forks would keep their results."""
    trainer = make_trainer({name: options.get(name) for name in (*HARDWARE_OPTIONS, "strategy", "precision")})
    launcher = trainer.strategy.launcher
    if launcher and (launcher.is_interactive_compatible or "spawn" in str(options.get("strategy"))):
        first = 1 if trainer.strategy.root_device.type == "cpu" else trainer.device_ids[:1]
        return make_trainer(
            {name: options.get(name) for name in ("accelerator", "precision")} | {"devices": first}
        )
    return trainer


class Sampler(LightningModule):
    """An image depends only on the seed, its class and its number: not on how many devices share the work."""

    def __init__(
        self,
        gan: Painter | Maker | Mover,
        judge: Judge,
        folder: Path,
        *,
        first: First,
        screen: bool,
        seed: int,
    ) -> None:
        super().__init__()
        self.gan, self.judge, self.folder = gan, judge, folder
        self.enlarges = gan.design.gan == "sr"  # which a photo can be only once, and which needs no screening
        self.first, self.screen, self.seed = first, screen and not self.enlarges, seed

    def harvest(
        self,
        trainer: Trainer,
        sources: Mapping[str, list[Row]],
        guides: Mapping[str, list[Row]],
        wanted: Mapping[str, int],
    ) -> dict[str, Harvest]:
        """Every process gets the whole result."""
        harvests = {
            target: Harvest(min(number, len(sources[target])) if self.enlarges else number)
            for target, number in wanted.items()
        }
        queues = {target: self._candidates(sources[target], guides[target], target) for target in wanted}
        while tries := [list(islice(queues[t], h.next_try())) for t, h in harvests.items() if h.next_try()]:
            self.batches = [part[n : n + BATCH] for part in tries for n in range(0, len(part), BATCH)]
            self.outcomes: list[Outcome] = []
            trainer.predict(self, return_predictions=False)
            shares = [self.outcomes] * trainer.world_size
            if trainer.world_size > 1:
                torch.distributed.all_gather_object(shares, self.outcomes)
            outcomes = [outcome for share in shares for outcome in share]
            for outcome in sorted(outcomes, key=lambda outcome: outcome.candidate.number):
                harvests[outcome.candidate.guide.label].add(outcome, self.screen)
        return harvests

    def _candidates(self, sources: list[Row], guides: list[Row], target: str) -> Iterator[Candidate]:
        """Each source is used once before any is used twice, and then in another orientation."""
        rng = np.random.default_rng([self.seed, self.gan.design.classes.index(target)])
        order = rng.permutation(len(sources))
        for number in count():
            lap, place = divmod(number, len(sources))
            source, others = sources[order[place]], list[Row]()
            if isinstance(self.gan, Painter):
                orientation, guide = (lap + place) % ORIENTATIONS, guides[rng.integers(len(guides))]
            elif isinstance(self.gan, Mover):
                orientation = (lap + place) % ORIENTATIONS
                guide, *others = (guides[n] for n in rng.permutation(len(guides))[:DONORS])
            else:
                orientation, guide = 0, source
            yield Candidate(source, orientation, guide, number, int(rng.integers(2**31)), tuple(others))

    def predict_dataloader(self) -> Any:
        loader = ordered_loader(lambda draw: draw, len(self.batches), self.trainer, batch_size=1, workers=0)
        self._progress = iter(track(range(len(loader)), "Sampling", len(loader)))
        next(self._progress)
        return loader

    def predict_step(self, draw: Draw) -> list[Outcome]:
        outcomes = self._sample(self.batches[int(draw.item)]) if draw.counts else []
        self.outcomes += outcomes
        next(self._progress, None)
        return outcomes

    def _sample(self, batch: list[Candidate]) -> list[Outcome]:
        """Make, screen and write candidates of one class."""
        with ThreadPoolExecutor(usable_cores()) as pool:  # OpenCV and Pillow release the interpreter lock
            if isinstance(self.gan, Painter):
                sources, guides = zip(*pool.map(self._canvases, batch), strict=True)
                made = list(pool.map(_translated, batch, self.gan(sources, guides, batch[0].guide.label)))
            elif isinstance(self.gan, Mover):
                made = list(pool.map(self._moved, batch))
            else:
                made = list(map(self._generated, batch))
            return list(pool.map(self._finish, batch, made, self.judge([it.image for it in made])))

    def _canvases(self, candidate: Candidate) -> tuple[Canvas, Canvas]:
        assert isinstance(self.gan, Painter)
        source, orientation, guide, _, seed, _ = candidate
        return self.gan.canvases(source, guide, orientation, self.first, np.random.default_rng(seed))

    def _moved(self, candidate: Candidate) -> Made:
        source, orientation, guide, _, seed, others = candidate
        host, donors, picture, moved = self.gan(source, [guide, *others], orientation, self.first, seed)
        fault = moving_fault(host, moved.photo, moved.mask)
        return Made(moved.photo, (host, picture), source, None, fault, moved.mask, donors)

    def _generated(self, candidate: Candidate) -> Made:
        with torch.autocast(self.device.type, enabled=False):  # bf16 has too few digits for 256 grey levels
            real, image = self.gan(candidate.source, candidate.seed)
        thumbnail = as_tensor(image, THUMBNAIL)
        fault = drawing_fault(as_tensor(real, THUMBNAIL), thumbnail)
        return Made(image, (real,), candidate.source if self.enlarges else None, thumbnail, fault)

    @torch.inference_mode()  # each thread has its own mode
    def _finish(self, candidate: Candidate, made: Made, features: Tensor) -> Outcome:
        target, source, fault = candidate.guide.label, made.source, None
        if self.screen:
            fault = made.fault
        if self.screen and not fault and made.mask is None:
            fault = self.judge.class_fault(features, source.label if source else None, target)
        path = image_path(self.folder, self.gan.design.classes, target, candidate.number)
        run = self.folder.resolve()
        mask = None if made.mask is None else run / MASKS / f"{path.relative_to(run)}.png"
        if not fault:
            save_image(path, made.image)
        if not fault and mask and made.mask is not None:
            save_mask(mask, made.mask)
        if source:
            row = replace(source, path=path, label=target, origin="synthetic", source=source.path, mask=mask)
        else:  # it has none of a real photo's content
            row = Row(
                path, target, candidate.guide.group, "train", "synthetic", dataset=candidate.guide.dataset
            )
        shown = preview(*made.real, made.image) if candidate.number < PREVIEWS else None
        thumbnail = None if made.thumbnail is None else made.thumbnail.half()
        return Outcome(candidate, fault, row, features.clone(), thumbnail, shown, made.guides)


@torch.inference_mode()
def _translated(candidate: Candidate, painting: Painting) -> Made:
    source, result = painting.source, painting.small()
    fault = pixel_fault(source.small, painting.guide.small, result, source.small_leaf)
    thumbnail, guides = F.adaptive_avg_pool2d(result, THUMBNAIL), [candidate.guide]
    return Made(painting.full(), (source.untouched,), candidate.source, thumbnail, fault, guides=guides)
