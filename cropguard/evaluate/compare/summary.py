"""From a comparison's trials to one line of results for each row."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from cropguard.evaluate.compare.statistics import Estimate, Hits, accuracy, holm, paired_difference
from cropguard.evaluate.compare.table import Table, Variant
from cropguard.evaluate.compare.trial import Trial
from cropguard.evaluate.metrics import classification_scores

TrialsBySeed = Mapping[int, Sequence[Trial]]  # each seed's folds


@dataclass(frozen=True)
class Result:
    name: str
    accuracy: Estimate
    scores: dict[str, float]
    published: float | None
    pretrained: bool
    parameters: int | None
    megabytes: float
    training_seconds: float
    milliseconds_per_photo: float
    split: str
    photos: int
    trainings: int
    is_reference: bool
    gain: Estimate | None = None  # over the first row, if both were scored on the same photos
    p: float | None = None

    def record(self) -> dict[str, Any]:
        """Flat, for CSV and JSON. Scores are shares of 1."""
        fields: dict[str, Any] = {**vars(self), "published": self.published and self.published / 100}
        record: dict[str, Any] = {}
        for name, value in fields.items():
            if name in ("accuracy", "gain"):
                record[name] = value and value.value
                record |= {f"{name}_low": value and value.low, f"{name}_high": value and value.high}
            else:
                record |= value if name == "scores" else {name: value}
        return {k: float(f"{v:.5g}") if isinstance(v, float) else v for k, v in record.items()}


def summarise(table: Table, trials: Mapping[str, TrialsBySeed]) -> list[Result]:
    """Rows that are not in `trials` are left out. If the first is one of them, nothing is paired."""
    hits = {name: _hits(by_seed) for name, by_seed in trials.items()}
    results = {
        v.name: _result(table, v, trials[v.name], *hits[v.name]) for v in table.variants if v.name in hits
    }
    if (first := table.variants[0].name) in hits:
        reference, groups = hits.pop(first)
        tests = {
            name: paired_difference(own, reference, list(groups.values()))
            for name, (own, own_groups) in hits.items()
            if own_groups.keys() == groups.keys()
        }
        for (name, (gain, _)), p in zip(tests.items(), holm([p for _, p in tests.values()]), strict=True):
            results[name] = replace(results[name], gain=gain, p=p)
    return list(results.values())


def _hits(by_seed: TrialsBySeed) -> tuple[Hits, dict[str, str]]:
    """With each photo's group. A photo that several folds scored still counts once."""
    groups: dict[str, str] = {}
    outcomes: dict[tuple[int, str], list[bool]] = defaultdict(list)
    for seed, folds in by_seed.items():
        for trial in folds:
            groups.update(zip(trial.photos, trial.groups, strict=True))
            for photo, label, answer in zip(trial.photos, trial.labels, trial.answers, strict=True):
                outcomes[seed, photo].append(label == answer)
    groups = dict(sorted(groups.items()))
    return np.array([[fmean(outcomes[seed, photo]) for photo in groups] for seed in by_seed]), groups


def _result(
    table: Table, variant: Variant, by_seed: TrialsBySeed, hits: Hits, groups: dict[str, str]
) -> Result:
    trials = [trial for folds in by_seed.values() for trial in folds]
    scores = [_class_averages(folds) for folds in by_seed.values()]
    return Result(
        name=variant.name,
        accuracy=accuracy(hits, list(groups.values())),
        scores={name: fmean(seed[name] for seed in scores) for name in scores[0]},
        published=variant.published,
        pretrained=not variant.classical and variant.recipe.model["pretrained"],
        parameters=trials[0].parameters,
        megabytes=fmean(trial.megabytes for trial in trials),
        training_seconds=fmean(trial.training_seconds for trial in trials),
        milliseconds_per_photo=fmean(trial.milliseconds_per_photo for trial in trials),
        split=table.score_on,
        photos=len(groups),
        trainings=len(trials),
        is_reference=variant is table.variants[0],
    )


def _class_averages(folds: Sequence[Trial]) -> dict[str, float]:
    labels = [label for trial in folds for label in trial.labels]
    answers = [answer for trial in folds for answer in trial.answers]
    groups = [group for trial in folds for group in trial.groups]
    classes, indices = np.unique([labels, answers], return_inverse=True)
    scores = classification_scores(indices[0], indices[1], classes.tolist(), groups)
    return {name: value for name, value in scores.items() if name.startswith("macro_")}
