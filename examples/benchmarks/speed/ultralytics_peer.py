"""Ultralytics' `yolo11n-cls`, with untrained weights. Each function prints one line of JSON.

Ultralytics is under the AGPL, so this file runs in an environment of its own, without CropGuard:

    python -m venv YOLO && YOLO/bin/pip install ultralytics onnx onnxruntime onnxslim openvino
"""

import json
import os
import sys
import time
from pathlib import Path

# Left alone, it uses one thread, reports its use, and installs what it lacks.
os.environ |= {"OMP_NUM_THREADS": str(os.cpu_count()), "YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "0"}
os.environ |= {"YOLO_CONFIG_DIR": str(Path.cwd()), "YOLO_VERBOSE": "0"}

from ultralytics import YOLO

SIDE, BATCH = 224, 32


def train(folder, augment):
    """Seconds in the last epoch, and the weights. `light` augmentation only crops, flips and tints."""
    model, moments = YOLO("yolo11n-cls.yaml"), []
    for event in ("on_train_epoch_start", "on_train_epoch_end"):
        model.add_callback(event, lambda _: moments.append(time.perf_counter()))
    light = {"auto_augment": None, "erasing": 0.0} if augment == "light" else {}
    fast = {"cache": "ram", "val": False, "plots": False, "deterministic": False}
    model.train(
        data=folder, imgsz=SIDE, batch=BATCH, epochs=2, pretrained=False, device="cpu", **fast, **light
    )
    return {"seconds": moments[-1] - moments[-2], "weights": str(model.trainer.last)}


def export(weights, format, batch):
    return str(YOLO(weights).export(format=format, imgsz=SIDE, batch=int(batch), device="cpu"))


def predict(file, folder, batch):
    """Photos a second, after the first batch, which loads the model."""
    model, photos = YOLO(file, task="classify"), f"{folder}/*/*"
    settings = {"imgsz": SIDE, "batch": int(batch), "device": "cpu", "stream": True}
    for count, answer in enumerate(model.predict(photos, **settings), start=1):
        if answer.probs.top1 >= 0 and count == int(batch):
            started = time.perf_counter()
    return (count - int(batch)) / (time.perf_counter() - started)


if __name__ == "__main__":
    print("\n" + json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
