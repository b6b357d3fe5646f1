"""Altered copies of photos, as sharing and augmenting make them."""

import random
from pathlib import Path

from PIL import Image, ImageEnhance

KINDS = ("resized", "re-encoded", "flipped", "turned", "brightened", "all at once")


def plant(photo: Path, kind: str, stem: Path, rng: random.Random) -> Path:
    """Save a copy of `photo`, altered in the way that `kind` names, and return its path."""
    with Image.open(photo) as opened:
        image = opened.convert("RGB")
    steps = KINDS if kind == "all at once" else [kind]
    if "resized" in steps:
        scale = rng.uniform(0.35, 1.5)
        size = (round(image.width * scale), round(image.height * scale))
        size = (224, 224) if rng.random() < 0.25 else size
        image = image.resize(
            size, Image.Resampling[rng.choice(["BILINEAR", "BICUBIC", "LANCZOS", "NEAREST"])]
        )
    if "flipped" in steps:
        image = image.transpose(Image.Transpose[rng.choice(["FLIP_LEFT_RIGHT", "FLIP_TOP_BOTTOM"])])
    if "turned" in steps:
        image = image.rotate(rng.choice([90, 180, 270]), expand=True)
    if "brightened" in steps:
        image = ImageEnhance.Brightness(image).enhance(
            rng.choice([rng.uniform(0.6, 0.9), rng.uniform(1.1, 1.5)])
        )
    is_lossy = "re-encoded" in steps
    path = stem.with_suffix(".webp" if is_lossy and rng.random() < 0.25 else ".jpg")
    image.save(path, quality=rng.randint(30, 80) if is_lossy else 90)
    return path
