"""A split of PlantVillage on which one training gives both the papers' kind of score and the honest one.

    python examples/benchmarks/papers/paper_split.py PLANTVILLAGE PRESET VAL TEST OUTPUT
    cropguard fit --config mobilenet.yaml --data.root OUTPUT && cropguard test

A tenth of the leaves are held out whole. The other photos are split at random, in the paper's shares, so that
most of those test photos have another shot of their leaf in train. `test` scores the two apart, and also the
held-out photos whose leaf is only a guess. With a TEST of 0, validation holds out whole leaves too.
"""

import random
import sys
from dataclasses import replace
from pathlib import Path

from cropguard.data.manifest import MANIFEST, Manifest
from cropguard.data.source import Source

root, preset, val, test, output = (
    Path(sys.argv[1]),
    sys.argv[2],
    *map(float, sys.argv[3:5]),
    Path(sys.argv[5]),
)
source = Source(root, preset=preset, val=0 if test else val, test=0.1)
known = {entry.path for entry in source.entries() if entry.group}
rows, chance = [], random.Random(0)
for row in source.manifest():
    if row.split == "test":
        row = replace(
            row, dataset="grouped, known leaves" if row.path in known else "grouped, guessed leaves"
        )
    elif test:
        (split,) = chance.choices(("train", "val", "test"), (1 - val - test, val, test))
        row = replace(row, group=f"photo {len(rows)}", split=split, dataset="random")
    rows.append(row)
Manifest(rows).save(output / MANIFEST)
