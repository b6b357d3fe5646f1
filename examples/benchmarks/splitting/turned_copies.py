"""Copies turned by any angle, and copies of narrow leaves: what the search and a training record find.

    python examples/benchmarks/splitting/turned_copies.py $DATA [--varied]

Each set gets 150 copies: 90 turned, and 60 only flipped, resized, re-encoded or brightened. The narrow leaves
are drawn here, on a plain background. "Merged" counts the copies that a set already holds too.
"""

import argparse
import os
import random
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageEnhance

from cropguard.data.manifest import Row
from cropguard.data.photo.listing import find_photos
from cropguard.data.similar.linking import Groups
from cropguard.data.similar.search import survey
from cropguard.data.training_record import TrainingRecord

SETS = ("plantvillage", "plantdoc", "cucumber", "lesions-coffee")
TURNED = ("black", "white", "reflect", "edge", "expand", "mixed")  # mostly by what fills the corners
KINDS = (*TURNED, "flip", "shrunk", "jpeg", "bright") * 15


def plant(photo, kind, path, rng):
    image = Image.open(photo).convert("RGB")
    angle, (width, height), quality = rng.uniform(0, 360), image.size, 85
    if kind in ("black", "white"):
        image = image.rotate(angle, Image.BILINEAR if kind == "white" else Image.NEAREST, fillcolor=kind)
    if kind == "expand":
        image = image.rotate(angle, Image.BILINEAR, expand=True)
    if kind in ("reflect", "edge", "mixed"):
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1)
        border = cv2.BORDER_REPLICATE if kind == "edge" else cv2.BORDER_REFLECT
        image = Image.fromarray(cv2.warpAffine(np.array(image), turn, (width, height), borderMode=border))
    if kind == "flip" or rng.random() < 0.5:
        image = image.transpose(rng.choice([0, 1]))
    if kind in ("mixed", "bright"):
        image = ImageEnhance.Brightness(image).enhance(rng.uniform(0.6, 1.5))
    if kind in ("mixed", "shrunk"):
        scale = rng.uniform(0.35, 1.2)
        image = image.resize((int(width * scale), int(height * scale)))
    if kind in ("mixed", "jpeg"):
        quality = rng.randint(30, 80)
    image.save(path, quality=quality)
    return path


def narrow_leaf(number, folder, varied):
    rng, image = random.Random(number), Image.new("RGB", (512, 512), (240, 240, 236))
    draw, (most_offset, most_tilt) = ImageDraw.Draw(image), (60, 80) if varied else (6, 8)
    colour = tuple(value + rng.randint(-12, 12) for value in rng.choice([(70, 130, 50), (140, 100, 50)]))
    middle, tilt = 256 + rng.uniform(-most_offset, most_offset), rng.uniform(-most_tilt, most_tilt)
    width, along = rng.uniform(14, 22), np.linspace(-1, 1, 40)
    outline = [
        (middle + tilt * y + side * width * (1 - y * y) ** 0.5, 256 + 230 * y)
        for side in (1, -1)
        for y in along[::side]
    ]
    draw.polygon(outline, fill=colour)
    for _ in range(rng.randint(2, 8)):
        y = rng.uniform(-0.8, 0.8)
        left, top = middle + tilt * y + rng.uniform(-6, 6) - 4, 256 + 230 * y - 9
        draw.ellipse((left, top, left + 8, top + 18), fill=(170, 130, 40))
    noise = np.random.default_rng(number).normal(0, 2, (256, 256, 3))
    pixels = np.array(image.resize((256, 256), Image.BILINEAR)) + noise
    Image.fromarray(pixels.clip(0, 255).astype("uint8")).save(path := folder / f"{number}.jpg", quality=90)
    return path


def measure(name, photos, folder, rng):
    sources = rng.sample(range(len(photos)), len(KINDS))
    planted = [
        plant(photos[source], kind, folder / f"{name}{number}.jpg", rng)
        for number, (source, kind) in enumerate(zip(sources, KINDS, strict=True))
    ]
    paths, is_turned = photos + planted, np.isin(KINDS, TURNED)
    families = Groups(len(paths), survey(paths, [""] * len(paths), bursts=False).copies).names()
    is_found, sizes = families[len(photos) :] == families[sources], np.bincount(families[: len(photos)])
    record = TrainingRecord.of(Row(path, "", "", "train") for path in photos)
    others = [
        Row(path, "", "", "test") for path, kind in zip(planted, KINDS, strict=True) if kind not in TURNED
    ]
    counts = is_found[is_turned].sum(), is_found[~is_turned].sum(), sizes[sizes > 1].sum()
    print(name, len(photos), *counts, len(record.met(others)), sep=" | ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--varied", action="store_true", help="narrow leaves in many poses, not one")
    options, rng = parser.parse_args(), random.Random(0)
    print("Set | Photos | Turned found, of 90 | Others found, of 60 | Merged | Others that a record knows")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CROPGUARD_CACHE"] = str(Path(folder, "cache"))
        for name in SETS:
            measure(name, find_photos(options.data / name), Path(folder), rng)
        drawn = [narrow_leaf(number, Path(folder), options.varied) for number in range(200)]
        measure("narrow", drawn, Path(folder), rng)


if __name__ == "__main__":
    main()
