"""ONNX exports of one run, side by side: size, time at batch 1 on one core, and accuracy on its test photos.

python examples/benchmarks/models/export_sizes.py RUN EXPORT...
"""

import sys
import timeit
from pathlib import Path
from statistics import median

import cropguard
from cropguard.data.manifest import MANIFEST, Manifest
from cropguard.data.photo.reading import read_photo, resize
from cropguard.deploy.formats import open_runtime
from cropguard.evaluate.metrics import accuracy

run, *exports = map(Path, sys.argv[1:])
rows = Manifest.load(run / MANIFEST).select("test")
runtimes = {file: open_runtime(file) for file in exports}
side = runtimes[exports[0]].metadata["image_size"]
photo = [resize(read_photo(rows[0].path), side, side)]
rounds = [
    {file: timeit.timeit(lambda it=it: it(photo), number=10) / 10 for file, it in runtimes.items()}
    for _ in range(20)
]
for file in exports:
    answers = cropguard.load(file, severity=False).diagnose_all(row.path for row in rows)
    score = accuracy(
        [it.label == row.label for it, row in zip(answers, rows, strict=True)], [row.group for row in rows]
    )
    print(
        f"{file}: {file.stat().st_size / 1e6:.1f} MB, {1000 * median(it[file] for it in rounds):.2f} ms, "
        + "{:.1%} ({:.1%} to {:.1%}) of {} photos".format(score["accuracy"], *score["interval"], len(rows))
    )
