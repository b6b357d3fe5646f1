"""How many test photos have another shot of their leaf in train, when the split cannot see the leaf map.

python examples/benchmarks/splitting/split_leaks.py PLANTVILLAGE [--preset tomato]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from cropguard.data.similar.search import survey
from cropguard.data.source import Source
from cropguard.data.split.grouping import group_entries
from cropguard.data.split.splitting import split_groups

METHODS = {
    "random": ("none", False),
    "runs of file numbers": ("copies", True),
    "bursts": ("all", False),
    "bursts and runs (default)": ("all", True),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--preset", default="tomato")
    options = parser.parse_args()
    leaves = {
        entry.path: entry for entry in Source(options.folder, preset=options.preset).entries() if entry.group
    }
    entries = [replace(entry, group=None) for entry in leaves.values()]
    found = survey(list(leaves), [entry.label for entry in entries])
    print(f"{len(entries)} photos; mean and range over 10 seeds")
    for name, (grouping, in_runs) in METHODS.items():
        groups, shares = group_entries(entries, found, grouping), []
        for seed in range(10):
            rows = split_groups(groups, val=0.15, test=0.15, seed=seed, in_runs=in_runs)
            trained = {leaves[row.path].group for row in rows if row.split == "train"}
            shares.append(np.mean([leaves[row.path].group in trained for row in rows if row.split == "test"]))
        print(f"{name:28} {np.mean(shares):.1%} ({min(shares):.1%} to {max(shares):.1%})")


if __name__ == "__main__":
    main()
