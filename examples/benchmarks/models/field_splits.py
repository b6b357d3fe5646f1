"""The training sets behind docs/field.md that no option of `fit` makes. Each is written as OUTPUT/NAME.

python examples/benchmarks/models/field_splits.py $DATA OUTPUT
"""

import random
import sys
from pathlib import Path

from cropguard.data.manifest import MANIFEST, Manifest, by_class
from cropguard.data.source import Source

HELD_OUT = ("Grape", "Tomato Septoria")

shared, output = map(Path, sys.argv[1:])
cucumber = Source(shared / "cucumber", val=0).manifest()
few = [
    row for rows in by_class(cucumber.select("train")).values() for row in random.Random(0).sample(rows, 20)
]
Manifest([*few, *cucumber.select("test")]).save(output / "cucumber-20" / MANIFEST)

# PlantVillage's classes that PlantDoc has too. Only PlantDoc's class names are used.
plantdoc = Source(shared / "plantdoc", class_map="public").manifest()
lab = Source(shared / "plantvillage", class_map="public", test=0).manifest()
Manifest(row for row in lab if row.label in plantdoc.classes).save(output / "lab" / MANIFEST)

Manifest(row for row in plantdoc if not row.label.startswith(HELD_OUT)).save(output / "held-out" / MANIFEST)
