"""Timing whole processes. Each contestant gets its own, so none inherits another's warm-up or settings."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

HERE = Path(__file__).resolve().parent
CROPGUARD = (Path(sys.executable).with_name("cropguard"),)
PEERS = (sys.executable, HERE / "peers.py")
MOBILENET = "mobilenetv3_large_100.ra_in1k"
EVERY_LAYER = (
    "--model.frozen=0",
    "--model.head_first=false",
    "--data.train_scale=1",
    "--data.min_epoch_size=0",
    "--data.batch_size=32",
)
EVERY_PHOTO = ("--data.val=0", "--data.test=0", "--data.grouping=none", "--trainer.max_epochs=2")


@dataclass(frozen=True)
class Timed:
    seconds: float
    peak_megabytes: float
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output.splitlines()[-1])


def timed(*command: object) -> Timed:
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        process = subprocess.Popen([str(word) for word in command], stdout=output, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        messages.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{messages.read()}")
        return Timed(seconds, usage.ru_maxrss / 1024, output.read())


@contextmanager
def cold_start() -> Iterator[None]:
    """An empty working folder and an empty photo cache. Pretrained weights stay downloaded."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["CROPGUARD_CACHE"] = str(Path(folder, "cache"))
        yield


def epoch_seconds(run: str) -> list[float]:
    with Path(run, "metrics.csv").open(newline="") as file:
        return [float(row["seconds"]) for row in csv.DictReader(file)]


def link_photos(photos: list[Path], folder: Path) -> Path:
    """Class folders of links to the photos."""
    for photo in photos:
        (folder / photo.parent.name).mkdir(parents=True, exist_ok=True)
        (folder / photo.parent.name / photo.name).symlink_to(photo)
    return folder


def enlarge_photos(photos: list[Path], folder: Path, size: tuple[int, int]) -> Path:
    """Class folders of copies, with sensor-like noise so that the files weigh what a phone's do."""
    noise = np.random.default_rng(0).integers(0, 12, (size[1], size[0], 1), dtype=np.uint8)
    for photo in photos:
        (folder / photo.parent.name).mkdir(parents=True, exist_ok=True)
        pixels = np.minimum(np.asarray(Image.open(photo).resize(size)), 243) + noise
        Image.fromarray(pixels).save(folder / photo.parent.name / photo.name, quality=92)
    return folder


def spread(folder: Path, count: int) -> list[Path]:
    """`count` photos, evenly spaced through a folder of class folders."""
    photos = sorted(path for path in folder.resolve().glob("*/*") if path.suffix.lower() == ".jpg")
    return [photos[index * len(photos) // count] for index in range(count)]
