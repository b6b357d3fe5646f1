"""Reading and writing video with OpenCV, which reports neither a cut file nor a full disk."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import cv2

from cropguard.data.photo.reading import Pixels
from cropguard.errors import CropGuardError
from cropguard.io.files import atomic

log = logging.getLogger(__name__)

CODECS = ("avc1", "vp09", "mp4v")  # H.264 where the system encodes it. Browsers cannot play the last.


@contextmanager
def reading(video: Path | int) -> Iterator[cv2.VideoCapture]:
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # OpenCV 4 has it at the top
    with ExitStack() as stack:
        if isinstance(video, int):
            capture = cv2.VideoCapture(video)
            fault = f"Camera {video} could not be opened. Check that it is free."
        elif video.is_file():  # and so no address, which FFmpeg would fetch
            capture = cv2.VideoCapture(stack.enter_context(_utf8_name(video)), cv2.CAP_FFMPEG)
            fault = f"{video}: not a video that can be read. Copy it again, or save it as H.264 MP4."
        else:
            raise CropGuardError(f"{video}: no such file.")
        stack.callback(capture.release)
        if not capture.isOpened():
            raise CropGuardError(fault)
        yield capture


def ended_early(video: Path, capture: cv2.VideoCapture, frames: int) -> bool:
    """Once `grab` has failed. A trimmed or variable-rate file lists more frames than it shows."""
    listed, size = int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), video.stat().st_size
    if any(capture.grab() for _ in range(min(listed - frames, 100_000))):  # there is more after the damage
        return True
    with video.open("rb") as file:
        declared = _declared_bytes(file)
        file.seek(max(0, size - 64))
        is_unfilled = not any(file.read())  # as a download leaves a file that it sized in advance
    return (declared or 0) > size or (frames < 0.9 * listed and (declared is None or is_unfilled))


def _declared_bytes(file: BinaryIO) -> int | None:
    """Where an MP4 or Matroska file says that its pictures end. None for other containers."""
    head, end = file.read(256), 0
    if head.startswith(b"\x1a\x45\xdf\xa3") and (segment := head.partition(b"\x18\x53\x80\x67")[2]):
        width = 9 - segment[0].bit_length()
        unknown = (1 << 7 * width) - 1  # a live recording
        length = int.from_bytes(segment[:width]) & unknown
        return 0 if length == unknown else len(head) - len(segment) + width + length
    if head[4:8] != b"ftyp":
        return None
    start = file.seek(0)
    while box := file.read(16):
        length = int.from_bytes(box[8:] if box[:4] == b"\0\0\0\1" else box[:4])
        if not 8 <= length < 2**40:
            break
        start = file.seek(start + length)
        end = start if box[4:8] in (b"mdat", b"moof", b"moov") else end
    return end


@contextmanager
def writing(path: Path, rate: float, size: tuple[int, int]) -> Iterator[Callable[[float, Pixels], None]]:
    """Takes seconds and BGR pixels. A frame stays until the next, so a variable rate keeps its times."""
    written, last = 0, None

    def write(seconds: float, pixels: Pixels) -> None:
        nonlocal written, last
        for frame in [pixels if last is None else last] * (round(seconds * rate) - written) + [pixels]:
            writer.write(frame)
            written += 1
        last = pixels

    with atomic(path) as partial, _utf8_name(partial) as name:
        writer = cv2.VideoWriter()
        codec = next((it for it in CODECS if writer.open(name, writer.fourcc(*it), rate, size)), None)
        if not codec:
            raise CropGuardError(f"{path} could not be started. Check its folder, and end its name in .mp4.")
        try:
            yield write
        finally:
            writer.release()
        check = cv2.VideoCapture(name, cv2.CAP_FFMPEG, [cv2.CAP_PROP_FORMAT, -1])  # without decoding
        stored = sum(iter(check.grab, False))
        is_whole = stored >= written and not ended_early(partial, check, stored)
        check.release()
        if not is_whole:
            raise CropGuardError(f"{path} could not be written. Check that the disk has room.")
        if codec == CODECS[-1]:
            log.warning("Browsers cannot play %s, since OpenCV has no H.264 or VP9 for it. VLC can.", path)


@contextmanager
def _utf8_name(path: Path) -> Iterator[str]:
    """OpenCV crashes on any other name, so it is given a link."""
    name = str(path.absolute())
    if name == name.encode(errors="replace").decode():
        yield name
        return
    with TemporaryDirectory() as folder:
        (link := Path(folder, f"video{path.suffix}")).symlink_to(name)
        yield str(link)
