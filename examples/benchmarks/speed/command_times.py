"""Each command as a whole process, in the order of a first job, from an empty photo cache.

python examples/benchmarks/speed/command_times.py CLASS_FOLDERS COUNT...
"""

import sys
from collections import defaultdict
from pathlib import Path

from harness import CROPGUARD, cold_start, link_photos, spread, timed

COMMANDS = (
    "data audit --quick",
    "data audit",
    "segment",
    "augment --trainer.max_steps 20 --count 8",
    "fit --config quick.yaml",
    "validate",
    "test",
    "export --output model.onnx",
    "export --format torchscript",
    "export --format pt2",
    "export --format web",
    "predict data --model model.onnx",
    "compare --config classical.yaml",
)

folder, cells = Path(sys.argv[1]).resolve(), defaultdict(list)
for count in map(int, sys.argv[2:]):
    with cold_start():
        link_photos(spread(folder, count), Path("data"))
        for command in COMMANDS:
            result = timed(*CROPGUARD, *command.split())
            cells[command].append(f"{result.seconds:.1f} s, {result.peak_megabytes / 1000:.1f} GB")
            print(count, command, cells[command][-1], file=sys.stderr)
for command, row in cells.items():
    print(f"| `{command}` | {' | '.join(row)} |")
