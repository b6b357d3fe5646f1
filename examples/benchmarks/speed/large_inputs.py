"""How training copes with 12-megapixel photos, and with ten times as many photos.

python examples/benchmarks/speed/large_inputs.py megapixels CLASS_FOLDERS
python examples/benchmarks/speed/large_inputs.py count CLASS_FOLDERS SMALL LARGE
"""

import sys
from pathlib import Path
from statistics import median

from harness import CROPGUARD, cold_start, enlarge_photos, epoch_seconds, link_photos, spread, timed


def megapixels(folder: Path, count: int = 96) -> None:
    photos = spread(folder, count)
    for size in ((256, 256), (4000, 3000)):
        with cold_start():
            path = next(enlarge_photos(photos, Path("data"), size).glob("*/*"))
            run = timed(
                *CROPGUARD,
                "fit",
                "--config=small.yaml",
                "--data.val=0",
                "--data.test=0",
                "--data.min_epoch_size=0",
                "--trainer.max_epochs=6",
                "--output=run",
            )
            print(
                f"{size[0]}x{size[1]} ({path.stat().st_size / 1e6:.2f} MB): later epochs "
                f"{median(epoch_seconds('run')[1:]):.2f} s; whole command {run.seconds:.0f} s",
                flush=True,
            )


def count(folder: Path, *counts: str) -> None:
    """One epoch of a small network at 64 px, so that handling the photos is most of the work."""
    small = (
        "--model.backbone=mobilenetv3_small_100.lamb_in1k",
        "--data.image_size=64",
        "--trainer.max_epochs=1",
    )
    for number in map(int, counts):
        photos = spread(folder, number)
        with cold_start():
            link_photos(photos, Path("data"))
            run = timed(*CROPGUARD, "fit", *small)
        print(f"{number} photos: {run.seconds:.0f} s, peak memory {run.peak_megabytes:.0f} MB", flush=True)


{"megapixels": megapixels, "count": count}[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
