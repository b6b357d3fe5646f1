"""Sampling a trained GAN on every device, until each class has its images or too many were dropped."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from lightning import LightningModule, Trainer
from torch import Tensor
from torch.nn import functional as F

from cropguard.augment.full_resolution import Canvas, Painter, Painting, as_tensor
from cropguard.augment.screening import JUDGE_SIDE, NEAR_COPY, Judge, is_near_copy, pixel_fault
from cropguard.augment.sheets import preview, save_image
from cropguard.data.manifest import Row
from cropguard.data.modules.loaders import Draw, ordered_loader
from cropguard.data.modules.unpaired import ORIENTATIONS, First
from cropguard.data.photo.reading import Pixels
from cropguard.progress import track, usable_cores

IMAGES = "synthetic"
BATCH = 8
TRIES_AN_IMAGE = 4
PREVIEWS, MOST_FOR_KID = 64, 1000  # of each class's first candidates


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


class Outcome(NamedTuple):
    candidate: Candidate
    fault: str | None
    path: Path  # written only if there is no fault
    features: Tensor
    thumbnail: Tensor
    preview: bytes | None


@dataclass
class Harvest:
    """What one class has so far."""

    wanted: int
    kept: list[Row] = field(default_factory=list)
    guides: list[Path] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    features: list[Tensor] = field(default_factory=list)
    previews: list[tuple[str | None, bytes]] = field(default_factory=list)
    _thumbnails: dict[tuple[Path, int], list[Tensor]] = field(default_factory=lambda: defaultdict(list))

    def next_try(self) -> int:
        missing, tried = self.wanted - len(self.kept), len(self.kept) + self.dropped.total()
        return min(missing * (2 if tried else 1), TRIES_AN_IMAGE * self.wanted - tried)

    def add(self, outcome: Outcome, screen: bool) -> None:
        if len(self.kept) == self.wanted:
            return
        (source, orientation, guide, *_), fault = outcome.candidate, outcome.fault
        siblings = self._thumbnails[source.path, orientation]
        if screen and not fault and any(is_near_copy(outcome.thumbnail, other) for other in siblings):
            fault = NEAR_COPY
        if fault:
            self.dropped[fault] += 1
        else:
            siblings.append(outcome.thumbnail)
            self.kept.append(
                replace(
                    source,
                    path=outcome.path,
                    label=guide.label,
                    origin="synthetic",
                    source=source.path,
                    mask=None,
                )
            )
            self.guides.append(guide.path)
        if len(self.features) < MOST_FOR_KID:
            self.features.append(outcome.features)
        if outcome.preview:
            self.previews.append((fault, outcome.preview))


class Sampler(LightningModule):
    """An image depends only on the seed, its class and its number: not on how many devices share the work."""

    def __init__(
        self, painter: Painter, judge: Judge, folder: Path, *, first: First, screen: bool, seed: int
    ) -> None:
        super().__init__()
        self.painter, self.judge, self.folder = painter, judge, folder
        self.first, self.screen, self.seed = first, screen, seed

    def harvest(
        self,
        trainer: Trainer,
        sources: Mapping[str, list[Row]],
        guides: Mapping[str, list[Row]],
        wanted: Mapping[str, int],
    ) -> dict[str, Harvest]:
        """Every process gets the whole result."""
        harvests = {target: Harvest(number) for target, number in wanted.items()}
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
        rng = np.random.default_rng([self.seed, self.painter.design.classes.index(target)])
        order = rng.permutation(len(sources))
        for number in count():
            lap, place = divmod(number, len(sources))
            guide, seed = guides[rng.integers(len(guides))], int(rng.integers(2**31))
            yield Candidate(sources[order[place]], (lap + place) % ORIENTATIONS, guide, number, seed)

    def predict_dataloader(self) -> Any:
        warnings.filterwarnings("ignore", "predict returned None")  # results are gathered in `harvest`
        loader = ordered_loader(lambda draw: draw, len(self.batches), self.trainer, batch_size=1, workers=0)
        self._progress = iter(track(range(len(loader)), "Sampling", len(loader)))
        next(self._progress)
        return loader

    def predict_step(self, draw: Draw) -> None:
        if draw.counts:
            self.outcomes += self.paint(self.batches[int(draw.item)])
        next(self._progress, None)

    def paint(self, batch: list[Candidate]) -> list[Outcome]:
        """Translate, screen and write candidates of one class."""
        with ThreadPoolExecutor(usable_cores()) as pool:  # OpenCV and Pillow release the interpreter lock
            sources, guides = zip(*pool.map(self._canvases, batch), strict=True)
            paintings = self.painter(sources, guides, batch[0].guide.label)
            images = list(pool.map(Painting.full, paintings))
            judged = torch.stack(list(pool.map(partial(as_tensor, side=JUDGE_SIDE), images)))
            return list(pool.map(self._finish, batch, paintings, images, self.judge(judged.to(self.device))))

    def _canvases(self, candidate: Candidate) -> tuple[Canvas, Canvas]:
        source, orientation, guide, _, seed = candidate
        return self.painter.canvases(source, guide, orientation, self.first, np.random.default_rng(seed))

    @torch.inference_mode()  # each thread has its own mode
    def _finish(self, candidate: Candidate, painting: Painting, image: Pixels, features: Tensor) -> Outcome:
        source, result, target = painting.source, painting.small(), candidate.guide.label
        fault = None
        if self.screen:
            fault = pixel_fault(source.small, painting.guide.small, result, source.small_leaf)
            fault = fault or self.judge.class_fault(features, candidate.source.label, target)
        path = image_path(self.folder, self.painter.design.classes, target, candidate.number)
        if not fault:
            save_image(path, image)
        shown = preview(source.untouched, image) if candidate.number < PREVIEWS else None
        return Outcome(
            candidate, fault, path, features.clone(), F.adaptive_avg_pool2d(result, 32).half(), shown
        )
