"""MobileNetV3 beside `yolo11n-cls`, in photos a second: training, and diagnosing small and large photos.

    python examples/benchmarks/speed/against_ultralytics.py YOLO/bin/python CLASS_FOLDERS [PRECISION]

ultralytics_peer.py says how to make YOLO. Ultralytics trains in fp32 on a CPU, whatever PRECISION is.
"""

import sys
import time
from pathlib import Path

from harness import (
    CROPGUARD,
    EVERY_LAYER,
    EVERY_PHOTO,
    HERE,
    cold_start,
    enlarge_photos,
    epoch_seconds,
    link_photos,
    spread,
    timed,
)

import cropguard

TRAINED, SMALL, LARGE = 384, 1600, 96  # photos
FORMATS = [("pytorch", 16), ("onnx", 1), ("openvino", 1), ("openvino", 16)]


def training(peer, precision):
    """Returns the peer's weights. Ours are left in the run `live`."""
    Path("yolo/val").symlink_to("train")
    runs = {
        augment: timed(*peer, "train", Path("yolo").resolve(), augment).json for augment in ("own", "light")
    }
    for augment, run in runs.items():
        print(
            f"Training, Ultralytics with {augment} augmentation: {TRAINED / run['seconds']:.1f}", flush=True
        )
    best = min(run["seconds"] for run in runs.values())
    for statistics in ("live", "frozen"):
        own = f"--model.frozen_statistics={statistics == 'frozen'}", f"--trainer.precision={precision}"
        options = "--config=small.yaml", "--data.root=yolo/train", *EVERY_LAYER, *EVERY_PHOTO, *own
        timed(*CROPGUARD, "fit", *options, "--output", statistics)
        seconds = epoch_seconds(statistics)[-1]
        print(
            f"Training, CropGuard, {statistics} statistics: {TRAINED / seconds:.1f} ({best / seconds:.2f}x)"
        )
    return runs["light"]["weights"]


def diagnosing(peer, weights, folders):
    rates, wholes = ({folder: [] for folder in folders} for _ in range(2))
    for format, batch in FORMATS:
        file = weights if format == "pytorch" else timed(*peer, "export", weights, format, batch).json
        for folder in folders:
            run = timed(*peer, "predict", file, folder, batch)
            rates[folder].append(run.json), wholes[folder].append(run.seconds)
            print(
                f"{folder}, Ultralytics {format} x{batch}: {run.json:.1f}; whole process {run.seconds:.1f} s"
            )
    timed(*CROPGUARD, "export", "--model=live", "--output=model.onnx")
    for folder in folders:
        whole = timed(
            *CROPGUARD, "predict", folder, "--json", "--model=model.onnx", "--severity=false"
        ).seconds
        model, started = cropguard.load("model.onnx", severity=False), time.perf_counter()
        rate = sum(it.status != "error" for it in model.diagnose_all(folder)) / (
            time.perf_counter() - started
        )
        print(
            f"{folder}, CropGuard: {rate:.1f} ({rate / max(rates[folder]):.2f}x); "
            f"whole process {whole:.1f} s ({min(wholes[folder]) / whole:.2f}x)"
        )


def main(python, photos, precision="32-true"):
    peer, photos = (Path(python).absolute(), HERE / "ultralytics_peer.py"), Path(photos).resolve()
    with cold_start():
        link_photos(spread(photos, TRAINED), Path("yolo/train"))
        small = link_photos(spread(photos, SMALL), Path("small"))
        large = enlarge_photos(spread(photos, LARGE), Path("large"), (4000, 3000))
        diagnosing(peer, training(peer, precision), [small, large])


if __name__ == "__main__":
    main(*sys.argv[1:])
