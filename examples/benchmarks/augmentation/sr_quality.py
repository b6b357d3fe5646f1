"""The sr GAN beside bicubic enlargement, on its run's test photos, halved.

    python examples/benchmarks/augmentation/sr_quality.py AUGMENT_FOLDER SMALL

It also writes the run's split to SMALL with every photo at 64 px, so that a classifier has detail to miss.
"""

import sys
from dataclasses import replace
from pathlib import Path

import torch
from scipy import stats
from torchmetrics.functional.image import structural_similarity_index_measure as ssim

from cropguard.augment.full_resolution import as_tensor
from cropguard.augment.sheets import save_image
from cropguard.augment.trained_generators import load_gan
from cropguard.data.manifest import MANIFEST, Manifest
from cropguard.data.photo.cache import square_photo
from cropguard.data.photo.reading import read_photo
from cropguard.nn.gan.upscaler import bicubic, halved

run, small = (Path(name).resolve() for name in sys.argv[1:])
manifest, generator = Manifest.load(run / "input.csv"), load_gan(run).generator


@torch.no_grad()
def scores(enlarge, row):
    photo = as_tensor(read_photo(row.path), 256)[None]
    result = enlarge(halved(photo)).clamp(-1, 1)
    return 10 * (4 / (result - photo).square().mean()).log10(), ssim(result, photo, data_range=2.0)


rows = manifest.select("test")
ours, theirs = (torch.tensor([scores(enlarge, row) for row in rows]) for enlarge in (generator, bicubic))
for name, sr, plain in zip(("PSNR", "SSIM"), ours.T, theirs.T, strict=True):
    low, high = stats.ttest_rel(sr, plain).confidence_interval()
    print(
        f"{name} on {len(rows)}: sr {sr.mean():.3f}, bicubic {plain.mean():.3f}, gain {low:.3f} to {high:.3f}"
    )

reduced = [replace(row, path=small / f"{number}.png") for number, row in enumerate(manifest)]
for row, copy in zip(manifest, reduced, strict=True):
    save_image(copy.path, square_photo(row.path, 64))
Manifest(reduced).save(small / MANIFEST)
