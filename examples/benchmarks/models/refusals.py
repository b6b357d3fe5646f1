"""How often a model says `ok` to pictures that it should refuse.

    python examples/benchmarks/models/refusals.py MODEL [FOLDER...]

Noise, flat colours and pages of text are generated. Up to 100 photos are taken evenly from each folder.
"""

import string
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import cropguard
from cropguard.data.photo.listing import find_photos
from cropguard.data.photo.reading import resize
from cropguard.evaluate.metrics import wilson

rng = np.random.default_rng(0)


def noise():
    return resize(rng.integers(0, 256, (int(rng.choice((8, 32, 256))),) * 2 + (3,), np.uint8), 256, 256)


def flat_green():
    return np.full((256, 256, 3), rng.integers((0, 90, 0), (110, 220, 90)), np.uint8)


def text():
    page = Image.new("RGB", (400, 400), "white")
    lines = ("".join(rng.choice(list(string.ascii_lowercase + " " * 5), 60)) for _ in range(30))
    ImageDraw.Draw(page).text((10, 10), "\n".join(lines), "black", font_size=int(rng.integers(12, 50)))
    return np.array(page)


model = cropguard.load(sys.argv[1], severity=False)
sets = {make.__name__: [make() for _ in range(20)] for make in (noise, flat_green, text)}
for folder in sys.argv[2:]:
    photos = find_photos(Path(folder))
    sets[folder] = photos[:: max(1, len(photos) // 100)][:100]
for name, pictures in sets.items():
    statuses = Counter(diagnosis.status for diagnosis in model.diagnose_all(pictures))
    low, high = wilson(statuses["ok"], len(pictures))
    print(
        f"{name}: {statuses['ok']} of {len(pictures)} ok ({low:.0%} to {high:.0%}); {dict(statuses)}",
        flush=True,
    )
