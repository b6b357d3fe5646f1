"""Frames a second and peak memory, as whole processes, on 720p videos that pan over photos.

python examples/benchmarks/speed/video_speed.py MODEL CLASS_FOLDERS
"""

import sys
from pathlib import Path

import cv2
from harness import CROPGUARD, cold_start, spread, timed

model, photos = sys.argv[1], spread(Path(sys.argv[2]), 40)
model = Path(model).resolve() if Path(model).exists() else model
with cold_start():
    for count in (4, 40):
        writer = cv2.VideoWriter("flight.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 30, (1280, 720))
        for photo in photos[:count]:
            wide = cv2.resize(cv2.imread(str(photo)), (1400, 720))
            for step in range(30):
                writer.write(wide[:, 4 * step : 4 * step + 1280])
        writer.release()
        run = timed(*CROPGUARD, "predict", "flight.mp4", "--model", model, "--json")
        frames = len(run.output.splitlines())
        print(
            f"{frames} frames: {frames / run.seconds:.0f} a second, peak memory {run.peak_megabytes:.0f} MB"
        )
