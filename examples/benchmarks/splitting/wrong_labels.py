"""How many planted wrong labels the audit finds, and how many untouched photos it doubts.

python examples/benchmarks/splitting/wrong_labels.py FOLDER [--share 0.05]

A planted label names another class of the same crop where there is one: the mistake that people make.
Groups are found anew with the wrong labels in place.
"""

import argparse
from pathlib import Path

import numpy as np
from leaves import photos_in
from split_gap import features_of, labels_of

from cropguard.data.labels.class_names import crop_of
from cropguard.data.similar.linking import Groups
from cropguard.data.similar.search import survey
from cropguard.evaluate.audit.model_checks import doubtful_labels
from cropguard.evaluate.metrics import wilson

SEEDS = 3


def mislabel(labels, share, rng):
    classes, given = np.unique(labels), labels.copy()
    for index in rng.choice(len(labels), round(share * len(labels)), replace=False):
        others = classes[classes != labels[index]]
        given[index] = rng.choice(
            [name for name in others if crop_of(name) == crop_of(labels[index])] or others
        )
    return given


def shown(count, total):
    low, high = wilson(count, total)
    return f"{count} of {total}, {count / max(total, 1):.1%} ({low:.1%} to {high:.1%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--share", type=float, default=0.05)
    options = parser.parse_args()
    paths = [
        path for label in sorted(options.folder.iterdir()) if label.is_dir() for path in photos_in(label)
    ]
    features, labels = features_of(paths), labels_of(paths)
    planted, doubted = [], []
    for seed in range(SEEDS):
        given = mislabel(labels, options.share, np.random.default_rng(seed))
        found = survey(paths, given)
        doubts = doubtful_labels(features, given, Groups(len(paths), found.copies + found.bursts).names())
        planted.append(given != labels)
        doubted.append(np.isin(np.arange(len(paths)), [doubt.index for doubt in doubts]))
    planted, doubted = np.array(planted), np.array(doubted)
    print(f"planted labels found: {shown((planted & doubted).sum(), planted.sum())}")
    print(f"doubts that were planted: {shown((planted & doubted).sum(), doubted.sum())}")
    print(f"untouched photos doubted: {doubted[~planted].mean():.1%}")


if __name__ == "__main__":
    main()
