"""Precision and recall of burst groups against PlantVillage's leaf map, which the finder never sees.

python examples/benchmarks/splitting/bursts.py LEAF_MAP FOLDER [--classes Tomato Potato]

Scores count pairs of photos in one group. The intervals resample classes.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from leaves import mapped_classes, pair_counts

from cropguard.data.similar.bursts import find_bursts
from cropguard.data.similar.linking import Groups
from cropguard.data.similar.shooting_order import places_by_name
from cropguard.data.similar.signature import read_signatures


def groupings(paths):
    signatures, _ = read_signatures(paths)
    rng = np.random.default_rng(0)
    order = np.argsort(places_by_name(paths))
    namings = {
        "pixels and file numbers": paths,
        "pixels, renumbered 1 to N": [Path(f"{rank}.jpg") for rank in np.argsort(order)],
        "pixels, misleading numbers": [Path(f"{rank}.jpg") for rank in rng.permutation(len(paths))],
        "pixels alone": [Path(f"f{rng.bytes(16).hex()}.jpg") for _ in paths],
    }
    for name, shown in namings.items():
        yield name, Groups(len(paths), find_bursts(signatures, shown)).names()
    # The control cuts the files into runs of 5 to 9. A fixed length of 4 or 8 would happen to fit this set.
    cuts = rng.integers(5, 10, len(paths)).cumsum()
    yield "file numbers alone", np.searchsorted(cuts, np.argsort(order), side="right")


def ratio(counts, column):
    draws = counts[np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))].sum(axis=1)
    low, high = np.quantile(draws[:, 0] / draws[:, column], [0.025, 0.975])
    return f"{counts[:, 0].sum() / counts[:, column].sum():.1%} ({low:.1%} to {high:.1%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("leaf_map", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--classes", nargs="+", default=["Tomato", "Potato"], help="how their names start")
    options = parser.parse_args()
    counts, photos = defaultdict(list), 0
    for name, leaves in mapped_classes(options.folder, options.leaf_map).items():
        if name.startswith(tuple(options.classes)):
            photos += len(leaves)
            for method, groups in groupings(list(leaves)):
                counts[method].append(pair_counts(groups, np.array(list(leaves.values()))))
    print(f"{photos} photos in {len(counts['pixels alone'])} classes")
    for method, rows in counts.items():
        print(f"{method:32} precision {ratio(np.array(rows), 1)}, recall {ratio(np.array(rows), 2)}")


if __name__ == "__main__":
    main()
