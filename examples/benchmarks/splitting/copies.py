"""Planted copies found, distinct photos merged, and the time and memory of a survey with an empty cache.

python examples/benchmarks/splitting/copies.py FOLDER [FOLDER ...] [--photos 3400] [--planted 0.2]

A photo's folder is its class. Files with equal bytes count once; any other copies that the data already had
count as wrongly merged, so that figure is an upper bound.
"""

import argparse
import hashlib
import os
import random
import resource
import tempfile
import time
from itertools import cycle
from pathlib import Path

import numpy as np
from planting import KINDS, plant

from cropguard.data.photo.listing import find_photos
from cropguard.data.similar.linking import Groups
from cropguard.data.similar.search import survey


def distinct_files(folders, count, rng):
    paths = [path for folder in folders for path in find_photos(folder) if path.stat().st_size]
    rng.shuffle(paths)
    by_content = {}
    for path in paths:
        if len(by_content) < count:
            by_content.setdefault(hashlib.sha256(path.read_bytes()).digest(), path)
    return list(by_content.values())


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def timed_survey(name, paths, labels):
    wall, cpu, before = time.perf_counter(), time.process_time(), peak_megabytes()
    found = survey(paths, labels)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(
        f"{name}: {len(paths)} photos in {wall:.1f} s; {1000 * cpu / len(paths):.2f} ms of CPU a photo; "
        f"peak memory {before:.0f} -> {peak_megabytes():.0f} MB"
    )
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--photos", type=int, default=3400, help="in all, with the copies")
    parser.add_argument("--planted", type=float, default=0.2, help="the share that are copies")
    options = parser.parse_args()
    rng = random.Random(1)
    originals = distinct_files(options.folders, round(options.photos * (1 - options.planted)), rng)
    sources = rng.choices(range(len(originals)), k=round(options.photos * options.planted))
    kinds = [kind for kind, _ in zip(cycle(KINDS), sources)]
    labels = [path.parent.name for path in originals]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CROPGUARD_CACHE"] = folder
        planted = [
            plant(originals[source], kind, Path(folder, str(number)), rng)
            for number, (source, kind) in enumerate(zip(sources, kinds, strict=True))
        ]
        arguments = originals + planted, labels + [labels[source] for source in sources]
        found = timed_survey("empty cache", *arguments)
        assert found == timed_survey("second run", *arguments)

    families = Groups(len(arguments[0]), found.copies).names()
    is_found = families[len(originals) :] == families[sources]
    for kind in KINDS:
        print(f"{kind:12} {is_found[np.array(kinds) == kind].sum()} of {kinds.count(kind)} found")
    print(f"planted copies found: {is_found.sum()} of {len(planted)} ({is_found.mean():.2%})")
    sizes = np.bincount(families[: len(originals)])
    merged = sizes[sizes > 1].sum()
    print(f"distinct files merged: {merged} of {len(originals)} ({merged / len(originals):.2%})")
    print(f"largest group: {np.bincount(Groups(len(families), found.copies + found.bursts).names()).max()}")


if __name__ == "__main__":
    main()
