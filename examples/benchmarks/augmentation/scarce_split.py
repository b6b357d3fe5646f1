"""A split with 20 training photos of each disease and every healthy one. Only the training photos get masks.

python examples/benchmarks/augmentation/scarce_split.py PHOTOS PRESET VAL TEST OUTPUT
"""

import random
import sys
from pathlib import Path

from cropguard.data.labels.class_names import is_healthy
from cropguard.data.manifest import MANIFEST, Manifest, by_class
from cropguard.data.source import Source
from cropguard.segment.stage import segment

root, preset, val, test, output = sys.argv[1:]
whole = Source(Path(root), preset=preset, val=float(val), test=float(test)).manifest()
few = [
    row
    for label, rows in by_class(whole.select("train")).items()
    for row in (rows if is_healthy(label) else random.Random(0).sample(rows, 20))
]
masked = Manifest.load(segment(Manifest(few), output=Path(output, "masks"), resume=True).folder / MANIFEST)
Manifest([*masked, *whole.select("val"), *whole.select("test")]).save(Path(output, MANIFEST))
