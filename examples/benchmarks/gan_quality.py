"""What an augment run's images are like beside validation photos, which the GAN never saw.

    python examples/benchmarks/gan_quality.py AUGMENT_FOLDER

For each class it compares the source photos, the synthetic images and the real training photos: by KID to the
class's validation photos, and by sharpness, the mean absolute Laplacian at 224 px.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import torch

from cropguard.augment.screening import JUDGE_SIDE, Judge, kid
from cropguard.data.cache import square_photo
from cropguard.data.manifest import Manifest, by_class


def features(judge, paths):
    pixels = torch.from_numpy(np.stack([square_photo(path, JUDGE_SIDE) for path in paths]))
    return torch.cat([judge(batch.permute(0, 3, 1, 2) / 127.5 - 1) for batch in pixels.split(8)])


def sharpness(paths):
    greys = (cv2.cvtColor(square_photo(path, 224), cv2.COLOR_RGB2GRAY) for path in paths)
    return np.mean([np.abs(cv2.Laplacian(grey, cv2.CV_32F)).mean() for grey in greys])


def main(folder):
    manifest, judge = Manifest.load(folder / "manifest.csv"), Judge(pretrained=True)
    made = by_class(row for row in manifest if row.origin == "synthetic")
    real = by_class(row for row in manifest.select("train") if row.origin == "real")
    held_out = by_class(manifest.select("val"))
    print(f"KID on {judge.name}")
    print("| Class | Kept | Unseen | KID: sources | synthetic | real | Sharpness: the same three |")
    for label, rows in made.items():
        sets = [
            sorted({row.source for row in rows}),
            [row.path for row in rows],
            [row.path for row in real[label]],
        ]
        unseen = features(judge, [row.path for row in held_out[label]])
        scale = unseen.square().mean().sqrt()
        distances = [f"{kid(features(judge, paths) / scale, unseen / scale):.2f}" for paths in sets]
        cells = [label, len(rows), len(unseen), *distances, *(f"{sharpness(paths):.1f}" for paths in sets)]
        print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
