"""One row of a comparison, trained once and scored."""

import json
import pickle
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Self

import torch

from cropguard.data.manifest import Manifest, Row
from cropguard.data.modules.loaders import channels_first
from cropguard.data.photo.cache import square_photo
from cropguard.evaluate.compare.classical import describe, describe_rows, fit_classical
from cropguard.evaluate.compare.table import Classical
from cropguard.io.files import read_csv, write_json
from cropguard.runs.model_lookup import BEST
from cropguard.tasks.classifier.module import Classifier
from cropguard.tasks.classifier.scoring import answers_of
from cropguard.tasks.fitting import fit
from cropguard.tasks.recipe import Recipe
from cropguard.tasks.trainer import HARDWARE_OPTIONS
from cropguard.timing import median_milliseconds


@dataclass(frozen=True)
class Trial:
    """The four lists have an entry for each scored photo."""

    photos: list[str]  # the originals, so that a row on cut-outs pairs with a row on whole photos
    groups: list[str]
    labels: list[str]
    answers: list[str]
    parameters: int | None
    megabytes: float
    training_seconds: float
    milliseconds_per_photo: float

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_text(encoding="utf-8")))


def network_trial(recipe: Recipe, manifest: Manifest, scored: Sequence[Row], folder: Path) -> Trial:
    started = time.perf_counter()
    fit(recipe, folder, resume=True)
    seconds = time.perf_counter() - started
    if (history := folder / "metrics.csv").exists():  # after a resume, the clock has missed earlier epochs
        seconds = max(seconds, sum(float(epoch["seconds"]) for epoch in read_csv(history)))
    # The user's own recipe names the code to run, so a class path needs no CROPGUARD_TRUST here.
    own = {name: recipe.model[name] for name in ("backbone", "optimizer", "schedule")}
    model = Classifier.load_from_checkpoint(folder / BEST, **own)
    graph, device = model.graph, {name: recipe.trainer[name] for name in HARDWARE_OPTIONS}
    best = answers_of(model, scored, device, recipe.data.batch_size, recipe.data.workers)[0].argmax(dim=1)
    image = channels_first(torch.tensor(square_photo(scored[0].path, graph.image_size))[None])
    with torch.inference_mode():
        milliseconds = median_milliseconds(partial(graph.cpu().eval().answer, image))
    return Trial(
        *_truth(scored),
        answers=[model.classes[index] for index in best.tolist()],
        parameters=sum(weights.numel() for weights in graph.parameters()),
        megabytes=sum(weights.nbytes for weights in graph.parameters()) / 1e6,
        training_seconds=seconds,
        milliseconds_per_photo=milliseconds,
    )


def classical_trial(method: Classical, recipe: Recipe, manifest: Manifest, scored: Sequence[Row]) -> Trial:
    started, size = time.perf_counter(), recipe.data.image_size
    model = fit_classical(method, manifest, size, recipe.seed)
    return Trial(
        *_truth(scored),
        training_seconds=time.perf_counter() - started,
        answers=model.predict(describe_rows(scored, size)).tolist(),
        parameters=None,
        megabytes=len(pickle.dumps(model)) / 1e6,
        milliseconds_per_photo=median_milliseconds(
            lambda: model.predict([describe(square_photo(scored[0].path, size))])
        ),
    )


def _truth(rows: Sequence[Row]) -> tuple[list[str], list[str], list[str]]:
    photos = [str(row.original) for row in rows]
    return photos, [row.group for row in rows], [row.label for row in rows]
