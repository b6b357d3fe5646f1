"""SVM, kNN and AdaBoost on colour histograms and Gabor texture: the baselines of Man et al. 2023."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.ensemble import AdaBoostClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from cropguard.data.manifest import Manifest, Row
from cropguard.data.photo.cache import photo_cache, square_photo
from cropguard.data.photo.reading import Pixels
from cropguard.data.photo.texture import gabor_energy
from cropguard.evaluate.compare.table import Classical
from cropguard.progress import parallel_map

BINS = 16


def describe(pixels: Pixels) -> NDArray[np.float32]:
    """72 numbers: each colour's histogram, and the mean and spread of twelve Gabor filters' energy."""
    planes = pixels.reshape(-1, 3).T // (256 // BINS)
    histograms = [np.bincount(plane, minlength=BINS) / len(plane) for plane in planes]
    energy = gabor_energy(pixels)
    texture = [energy.mean((2, 3)).ravel(), energy.std((2, 3)).ravel()]
    # The root keeps a few dominant colours from hiding a lesion's rare ones.
    return np.sqrt(np.concatenate([*histograms, *texture]), dtype=np.float32)


def describe_rows(rows: Sequence[Row], size: int) -> NDArray[np.float32]:
    def compute(path: Path) -> NDArray[np.float32]:
        return describe(square_photo(path, size))

    def cached(row: Row) -> NDArray[np.float32]:
        return photo_cache().get(row.path, f"colour-gabor-{size}", compute)

    return np.array(list(parallel_map(cached, rows, "Measuring colour and texture")))


def fit_classical(method: Classical, manifest: Manifest, size: int, seed: int) -> Pipeline:
    """Fits three settings on the training photos, and keeps the best on validation."""
    train, val = manifest.select("train"), manifest.select("val")
    features, labels = describe_rows(train, size), [row.label for row in train]
    candidates = _candidates(method, len(train), seed)[: None if val else 1]
    models = [make_pipeline(StandardScaler(), model).fit(features, labels) for model in candidates]
    if not val:
        return models[0]
    features, labels = describe_rows(val, size), [row.label for row in val]
    return max(models, key=lambda model: model.score(features, labels))


def _candidates(method: Classical, photos: int, seed: int) -> list[BaseEstimator]:
    if method == "svm":
        return [SVC(C=cost) for cost in (10, 1, 100)]
    if method == "knn":
        return [KNeighborsClassifier(min(count, photos), weights="distance") for count in (5, 1, 15)]
    trees = (DecisionTreeClassifier(max_depth=depth, max_features="sqrt") for depth in (5, 2, 8))
    return [AdaBoostClassifier(tree, n_estimators=100, random_state=seed) for tree in trees]
