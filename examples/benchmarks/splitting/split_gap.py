"""How much of a random split's flattery the burst groups remove.

python examples/benchmarks/splitting/split_gap.py PLANTVILLAGE --leaf-map LEAF_MAP [--per-class 400]
python examples/benchmarks/splitting/split_gap.py CUCUMBER/train --test CUCUMBER/test

Frozen MobileNetV3 features, 256 principal components, logistic regression; five folds for each split seed.
"""

import argparse
from pathlib import Path

import numpy as np
from bursts import groupings
from leaves import file_number, mapped_classes, photos_in
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from cropguard.data.photo.cache import photo_cache
from cropguard.data.similar.linking import Groups
from cropguard.data.similar.search import survey
from cropguard.evaluate.audit.model_checks import pretrained_features
from cropguard.tasks.classifier.features import GENERAL_NETWORK, GENERAL_SIDE

SEEDS, FOLDS = 5, 5


def features_of(paths):
    """Computed once: the cache keeps them under the first photo."""
    what = f"{GENERAL_NETWORK}-{GENERAL_SIDE}-{[str(path) for path in paths]}"
    return photo_cache().get(paths[0], what, lambda _: pretrained_features(paths))


def labels_of(paths):
    return np.array([path.parent.name for path in paths])


def default_groups(paths):
    found = survey(paths, labels_of(paths))
    return Groups(len(paths), found.copies + found.bursts).names()


def cross_validate(features, labels, groups):
    """The share of seeds in which each photo was right when held out, and the models."""
    right, models = np.zeros(len(labels)), []
    _, first, which = np.unique(groups, return_index=True, return_inverse=True)
    for seed in range(SEEDS):
        dealt = np.lexsort((np.random.default_rng(seed).random(len(first)), labels[first]))
        folds = (np.argsort(dealt) % FOLDS)[which]
        for held in (folds == fold for fold in range(FOLDS)):
            models.append(LogisticRegression(max_iter=300).fit(features[~held], labels[~held]))
            right[held] += models[-1].predict(features[held]) == labels[held]
    return right / SEEDS, models


def resampled(right, units):
    """The mean, then 2,000 bootstrap means over whole units. The draws repeat, so differences are paired."""
    _, which = np.unique(units, return_inverse=True)
    sums, sizes = np.bincount(which, right), np.bincount(which)
    draws = np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))
    return np.r_[right.mean(), sums[draws].sum(axis=1) / sizes[draws].sum(axis=1)]


def shown(values):
    low, high = np.quantile(values[1:], [0.025, 0.975])
    return f"{values[0]:.1%} ({low:.1%} to {high:.1%})"


def against_leaf_map(options):
    leaves, splits = {}, {}
    for name, known in mapped_classes(options.folder, options.leaf_map).items():
        if name.startswith(tuple(options.classes)):
            paths = sorted(sorted(known, key=file_number)[: options.per_class])
            leaves |= {path: known[path] for path in paths}
            for method, groups in groupings(paths):
                if method.endswith("alone"):
                    splits.setdefault(method, []).extend(f"{name}/{group}" for group in groups)
    paths, truth = list(leaves), list(leaves.values())
    splits = {"random": range(len(paths)), "true leaves": truth, "default": default_groups(paths), **splits}
    features = PCA(256, random_state=0).fit_transform(features_of(paths))
    scores = {
        name: resampled(cross_validate(features, labels_of(paths), groups)[0], truth)
        for name, groups in splits.items()
    }
    print(f"{len(paths)} photos of {len(set(truth))} leaves in {len(set(labels_of(paths)))} classes")
    for name, score in scores.items():
        closed = (scores["random"] - score) / (scores["random"] - scores["true leaves"])
        print(f"{name:20} accuracy {shown(score)}, gap closed {shown(closed)}")


def against_test_folder(options):
    train, test = (
        [path for label in sorted(root.iterdir()) for path in photos_in(label)]
        for root in (options.folder, options.test)
    )
    components = PCA(256, random_state=0).fit(features_of(train))
    features, test_features = (components.transform(features_of(paths)) for paths in (train, test))
    runs = [f"{path.parent.name}/{(file_number(path) - 1) // 20}" for path in train]
    found, test_groups = default_groups(train), default_groups(test)
    for name, groups in {"random": range(len(train)), "default": found, "runs of 20 files": runs}.items():
        right, models = cross_validate(features, labels_of(train), groups)
        tested = np.mean([model.predict(test_features) == labels_of(test) for model in models], axis=0)
        validation, testing = resampled(right, found), resampled(tested, test_groups)
        print(f"{name:20} validation {shown(validation)}, test {shown(testing)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    reference = parser.add_mutually_exclusive_group(required=True)
    reference.add_argument("--leaf-map", type=Path)
    reference.add_argument("--test", type=Path)
    parser.add_argument("--classes", nargs="+", default=["Tomato"], help="how their names start")
    parser.add_argument("--per-class", type=int, default=400, help="the photos with the lowest file numbers")
    arguments = parser.parse_args()
    (against_test_folder if arguments.test else against_leaf_map)(arguments)
