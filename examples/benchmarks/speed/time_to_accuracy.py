"""Whole processes from a cold start, and the test accuracy that each ends with.

python examples/benchmarks/speed/time_to_accuracy.py DATA CONTESTANT...

A contestant is a recipe, or `fastai`, which needs DATA to have train/ and test/.
"""

import sys
from pathlib import Path

from harness import CROPGUARD, MOBILENET, PEERS, cold_start, timed

data = Path(sys.argv[1]).resolve()
for contestant in sys.argv[2:]:
    with cold_start():
        if contestant == "fastai":
            run = timed(*PEERS, "fastai_fine_tune", data, MOBILENET)
            seconds, result = run.seconds - run.json["scoring_seconds"], f"{run.json['accuracy']:.1%}"
        else:
            seconds = timed(*CROPGUARD, "fit", "--config", contestant, "--data.root", data).seconds
            scores = timed(*CROPGUARD, "test", "--json").json
            low, high = scores["interval"]
            result = f"{scores['accuracy']:.1%} ({low:.1%} to {high:.1%}) of {scores['photos']} photos"
    print(f"{data.name}, {contestant}: {result} after {seconds:.0f} s", flush=True)
