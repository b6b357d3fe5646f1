"""The audit's two checks that fit a model. No photo is judged by a model that saw its group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cropguard.data.photo.reading import Pixels
from cropguard.evaluate.metrics import wilson
from cropguard.progress import track

BACKBONE = "MobileNetV3"  # for messages
FOLDS = 5
MOST_FOR_BACKGROUND = 5000
FEWEST_GROUPS = 5  # in a class, for a model to know it well enough to doubt a label
DOUBT = 30  # how many times likelier another class must be than the given one

Array = NDArray[Any]


@dataclass(frozen=True)
class Background:
    """How well the class can be told from a photo's border alone."""

    accuracy: float
    interval: tuple[float, float]  # 95%, counting each group once
    chance: float  # always answering the largest class
    biased: bool
    by_class: dict[str, float]


@dataclass(frozen=True)
class Doubt:
    index: int
    suggested: str
    confidence: float


def background_bias(thumbnails: Pixels, labels: Array, groups: Array) -> Background | None:
    """From the outermost pixels of small thumbnails. None without two classes and enough groups."""
    from sklearn.ensemble import ExtraTreesClassifier

    chosen = np.random.default_rng(0).permutation(len(labels))[:MOST_FOR_BACKGROUND]
    thumbnails, labels, groups = thumbnails[chosen], labels[chosen], groups[chosen]
    classes, sizes = np.unique(labels, return_counts=True)
    independent = len(np.unique(groups))
    if len(classes) < 2 or independent < 2 * FOLDS:
        return None
    sides = [thumbnails[:, 0], thumbnails[:, -1], thumbnails[:, 1:-1, 0], thumbnails[:, 1:-1, -1]]
    border = np.concatenate(sides, axis=1).astype(np.float32)
    border = np.concatenate([border, np.diff(border, axis=2)], axis=2)
    features = np.hstack(list(np.quantile(border, [0, 0.25, 0.5, 0.75, 1], axis=1)))
    right = np.zeros(len(labels), bool)
    for train, held in _folds(labels, groups):
        forest = ExtraTreesClassifier(50, min_samples_leaf=2, random_state=0)
        right[held] = forest.fit(features[train], labels[train]).predict(features[held]) == labels[held]
    accuracy, chance = float(right.mean()), float(sizes.max() / len(labels))
    interval = wilson(round(accuracy * independent), independent)
    by_class = {str(name): float(right[labels == name].mean()) for name in classes}
    return Background(accuracy, interval, chance, bool(interval[0] > chance), by_class)


def pretrained_features(paths: Sequence[Path]) -> Array:
    """[N, F] from a frozen ImageNet network. Raises CropGuardError if its weights cannot be had."""
    from cropguard.tasks.classifier.features import describe, general_graph  # a quick audit needs no torch

    return describe(general_graph(), paths, "Comparing labels").numpy()


def judgeable(labels: Array, groups: Array) -> NDArray[np.bool_]:
    """The photos whose class has enough groups; none unless two classes do."""
    classes = [name for name in np.unique(labels) if len(np.unique(groups[labels == name])) >= FEWEST_GROUPS]
    return np.isin(labels, classes) & (len(classes) >= 2)


def doubtful_labels(features: Array, labels: Array, groups: Array) -> list[Doubt]:
    """Photos that a linear model, fitted on other groups, firmly puts in another class. Firmest first."""
    from scipy.special import softmax

    classes, given = np.unique(labels, return_inverse=True)
    features = features - features.mean(axis=0)
    features /= features.std(axis=0) + features.std() * 0.3 + 1e-6
    scores = np.zeros((len(labels), len(classes)), np.float32)
    targets = np.eye(len(classes), dtype=np.float32)[given] - np.float32(1 / len(classes))
    gram, moments = features.T @ features, features.T @ targets
    ridge = (gram.trace() / len(features) + 1) * np.eye(len(gram), dtype=np.float32)
    # Least squares, so that leaving a fold out is a subtraction.
    for _, held in track(_folds(labels, groups), "Fitting folds", FOLDS):
        part = features[held]
        scores[held] = part @ np.linalg.solve(gram - part.T @ part + ridge, moments - part.T @ targets[held])
    rows = np.arange(len(labels))
    # The sharpness that best explains the given labels, of which a few may be anything.
    sharpness = max(
        np.geomspace(1, 40, 17),
        key=lambda scale: np.log(softmax(scale * scores, axis=1)[rows, given] + 0.05 / len(classes)).sum(),
    )
    chances = softmax(sharpness * scores, axis=1)
    best = chances.argmax(axis=1)
    odds = sharpness * (scores[rows, best] - scores[rows, given])
    return [
        Doubt(int(index), str(classes[best[index]]), float(chances[index, best[index]]))
        for index in np.argsort(-odds, kind="stable")
        if odds[index] > np.log(DOUBT)
    ]


def _folds(labels: Array, groups: Array) -> Iterator[tuple[Array, Array]]:
    """Each class's groups are dealt out in turn, so that every fold has some of each."""
    _, first, which = np.unique(groups, return_index=True, return_inverse=True)
    fold = (np.argsort(np.argsort(labels[first], kind="stable")) % FOLDS)[which]
    return ((fold != number, fold == number) for number in range(FOLDS))
