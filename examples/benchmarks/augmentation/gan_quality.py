"""How close augment runs' images are to the test photos, which no GAN saw. All runs must share one split.

    python examples/benchmarks/augmentation/gan_quality.py AUGMENT_FOLDER...

KID is the mean over the first run's classes. Its difference from the second run's has a 95% interval, which
covers images and test photos but not trainings. Sharpness is the mean absolute Laplacian at 224 px.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import torch

from cropguard.augment.screening import Judge, kid
from cropguard.data.manifest import Manifest, by_class
from cropguard.data.photo.cache import square_photo
from cropguard.tasks.classifier.features import describe


def features(judge, paths):
    return describe(judge.graph, paths, "Describing")


def sharpness(paths):
    greys = (cv2.cvtColor(square_photo(path, 224), cv2.COLOR_RGB2GRAY) for path in paths)
    return np.mean([np.abs(cv2.Laplacian(grey, cv2.CV_32F)).mean() for grey in greys])


def paths_of(rows):
    return {label: [row.path for row in members] for label, members in by_class(rows).items()}


def resampled(sets, rng):
    """Halves: a photo drawn twice would bias KID. Their spread is about that of a bootstrap."""
    return [vectors[rng.permutation(len(vectors))[: len(vectors) // 2]] for vectors in sets]


def main(folders):
    judge, manifests = Judge(pretrained=True), [Manifest.load(folder / "manifest.csv") for folder in folders]
    made = [[row for row in manifest if row.origin == "synthetic"] for manifest in manifests]
    sets = {folder.name: paths_of(rows) for folder, rows in zip(folders, made, strict=True)}
    labels = list(sets[folders[0].name])
    sets["untouched sources"] = dict.fromkeys(labels, sorted({row.source for row in made[0]}))
    sets["real training photos"] = paths_of(
        row for row in manifests[0].select("train") if row.origin == "real"
    )
    unseen = [features(judge, paths_of(manifests[0].select("test"))[label]) for label in labels]
    scale = torch.cat(unseen).square().mean().sqrt()

    def distances(paths):
        """The whole sets' first, then resampled. Every set meets the same samples of the test photos."""
        ours, theirs = (
            [features(judge, paths[label]) / scale for label in labels],
            [it / scale for it in unseen],
        )
        own, shared = np.random.default_rng(1), np.random.default_rng(0)
        pairs = [(ours, theirs), *((resampled(ours, own), resampled(theirs, shared)) for _ in range(200))]
        return np.array([np.mean(list(map(kid, *pair))) for pair in pairs])

    found = {name: distances(paths) for name, paths in sets.items()}
    print(f"| Images | KID on {judge.name} | Less {folders[1].name}'s | Sharpness |")
    for name, values in found.items():
        gaps = values - found[folders[1].name]
        sharp = sharpness([path for label in labels for path in sets[name][label]])
        print(f"| {name} | {values[0]:.2f} | {gaps[0]:+.2f} ± {1.96 * gaps[1:].std():.2f} | {sharp:.1f} |")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
