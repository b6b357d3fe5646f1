"""Diagnosing a video or a camera, frame by frame, in constant memory."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import count, pairwise, product
from pathlib import Path

import cv2
import numpy as np

from cropguard.data.labels.class_names import is_healthy
from cropguard.data.photo.reading import Pixels, resize
from cropguard.deploy.diagnosis import Diagnosis
from cropguard.deploy.predictor import Predictor
from cropguard.errors import CropGuardError, UsageError
from cropguard.io.files import atomic
from cropguard.progress import in_parallel, track

Frame = tuple[float, Pixels]  # seconds, and BGR pixels
MOST_TILES = 16  # along a side
_GREEN, _RED, _GREY = (90, 200, 60), (60, 60, 235), (200, 200, 200)


def diagnose_video(
    predictor: Predictor,
    video: str | os.PathLike[str] | int,
    *,
    every: float = 0.0,
    tiles: tuple[int, int] = (1, 1),
    annotated: Path | None = None,
) -> Iterator[Diagnosis]:
    """A diagnosis for each tile of a frame every `every` seconds. `tiles` are across, then down.

    A number is a camera, which is read until Ctrl-C. `annotated` is an MP4 file of the sampled frames.
    """
    if not every >= 0 or not all(1 <= number <= MOST_TILES for number in tiles):
        raise UsageError(f"--every is 0 or more seconds, and --tiles has 1 to {MOST_TILES} along each side.")
    name, is_camera = str(video), isinstance(video, int)

    def diagnose(frame: Frame) -> tuple[Pixels, list[Diagnosis]]:
        seconds, pixels = frame
        boxes = _boxes(pixels, tiles)
        views = [_view(pixels[top:bottom, left:right], predictor) for left, top, right, bottom in boxes]
        diagnoses = [
            replace(it, path=name, seconds=round(seconds, 3), tile=box if len(boxes) > 1 else None)
            for it, box in zip(predictor.diagnose_batch(views), boxes, strict=True)
        ]
        return _annotate(pixels, diagnoses) if annotated else pixels, diagnoses

    ends_early: list[float] = []  # told last, so that the frames before it are kept
    with ExitStack() as stack:
        capture = _open(video)
        stack.callback(capture.release)
        rate = capture.get(cv2.CAP_PROP_FPS) or 30.0
        frames = _frames(capture, every, is_camera, ends_early)
        writer = None
        try:
            # Working ahead would make a camera's answers late.
            for pixels, diagnoses in map(diagnose, frames) if is_camera else in_parallel(diagnose, frames):
                if annotated and not writer:
                    file = stack.enter_context(atomic(annotated))
                    writer = _writer(file, min(rate, 1 / every) if every else rate, pixels)
                    stack.callback(writer.release)
                if writer:
                    writer.write(pixels)
                yield from diagnoses
        except KeyboardInterrupt:
            if not is_camera:
                raise
    if ends_early:
        raise CropGuardError(f"{name}: cut short or damaged after {ends_early[0]:.1f} s.")


def _open(video: str | os.PathLike[str] | int) -> cv2.VideoCapture:
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    if isinstance(video, int):
        capture, fault = (
            cv2.VideoCapture(video),
            f"Camera {video} could not be opened. Check that it is free.",
        )
    elif Path(video).is_file():  # and so no address, which FFmpeg would fetch
        capture = cv2.VideoCapture(str(Path(video).absolute()), cv2.CAP_FFMPEG)
        fault = f"{video}: not a video that can be read. Copy it again, or save it as H.264 MP4."
    else:
        raise CropGuardError(f"{video}: no such file.")
    if not capture.isOpened():
        raise CropGuardError(fault)
    return capture


def _frames(
    capture: cv2.VideoCapture, every: float, is_camera: bool, ends_early: list[float]
) -> Iterator[Frame]:
    listed = 0 if is_camera else max(0, int(capture.get(cv2.CAP_PROP_FRAME_COUNT)))
    started, due, seconds = time.monotonic(), 0.0, None
    for number in track(count(), "Reading frames", listed):
        if not capture.grab():
            if seconds is None or number < 0.9 * listed:  # containers only estimate their length
                ends_early.append(seconds or 0.0)
            return
        seconds = time.monotonic() - started if is_camera else capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if seconds + 1e-6 >= due and (pixels := capture.retrieve()[1]) is not None:
            due = ((seconds + 1e-6) // every + 1) * every if every else 0.0
            yield seconds, np.asarray(pixels)


def _boxes(pixels: Pixels, tiles: tuple[int, int]) -> list[tuple[int, int, int, int]]:
    across, down = (
        pairwise(side * step // number for step in range(number + 1))
        for side, number in zip(pixels.shape[1::-1], tiles, strict=True)
    )
    return [(left, top, right, bottom) for (top, bottom), (left, right) in product(down, across)]


def _view(pixels: Pixels, predictor: Predictor) -> Pixels:
    """Pillow shrinks a frame with the model's own filter, and several times sooner."""
    side = predictor.metadata["image_size"]
    if not predictor.segments:
        pixels = resize(pixels, side, side)
    return np.ascontiguousarray(pixels[..., ::-1])


def _annotate(pixels: Pixels, diagnoses: list[Diagnosis]) -> Pixels:
    font = cv2.FontFace("uni")
    for it in diagnoses:
        left, top, right, bottom = it.tile or (0, 0, *pixels.shape[1::-1])
        tile, size = pixels[top:bottom, left:right], min(32, max(10, (right - left) // 22))
        colour = _GREY if it.status != "ok" else _GREEN if is_healthy(it.label or "") else _RED
        tile[: 3 * size // 2] //= 4
        text = f"{it.confidence:.0%} {it.label}" if it.status == "ok" else it.status
        cv2.putText(tile, text, (size // 3, size + 2), (255, 255, 255), font, size)
        cv2.rectangle(tile, (1, 1), (right - left - 2, bottom - top - 2), colour, 3)
    return pixels


def _writer(file: Path, rate: float, frame: Pixels) -> cv2.VideoWriter:
    writer = cv2.VideoWriter(str(file), cv2.VideoWriter.fourcc(*"mp4v"), rate, frame.shape[1::-1])
    if not writer.isOpened():
        raise CropGuardError("The annotated video could not be written. Give --annotated an .mp4 file.")
    return writer
