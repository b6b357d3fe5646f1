"""Both segmenters against plain cv2.grabCut, and the cost of a 12-megapixel photo. About 90 seconds.

python examples/benchmarks/segmentation/segment_speed.py $DATA
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from PIL import Image

from cropguard.data.manifest import Manifest, Row
from cropguard.data.photo.listing import find_photos
from cropguard.data.photo.reading import read_photo, resize
from cropguard.progress import usable_cores
from cropguard.segment.methods import load_segmenter
from cropguard.segment.stage import segment

METHODS = ("grabcut-svm", "net")


def plain_grabcut(pixels):
    """Five rounds from a box 5% inside the frame."""
    height, width = pixels.shape[:2]
    labels = np.zeros((height, width), np.uint8)
    box = (width // 20, height // 20, width * 9 // 10, height * 9 // 10)
    cv2.grabCut(pixels, labels, box, None, None, 5, cv2.GC_INIT_WITH_RECT)
    return labels & 1


def seconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def enlarged(paths, size, folder):
    """With a sensor's noise, without which an enlarged photo would be unduly quick to decode."""
    noise = np.random.default_rng(0).integers(0, 6, (*size[::-1], 3), np.uint8)
    for index, path in enumerate(paths):
        file = folder / f"{size[0]}-{index}.jpg"
        Image.fromarray(cv2.add(resize(read_photo(path), *size), noise)).save(file, quality=90)
        yield file


def whole_stage(files, method, output):
    """Seconds a photo, with reading, and writing the mask, both cut-outs and the overlay."""
    manifest = Manifest(Row(file, "leaf", "all", "train") for file in files)
    return seconds(segment, manifest, method=method, output=output) / len(files)


def main(shared, folder):
    paths = find_photos(shared / "cucumber/train")[::9]
    photos = [resize(read_photo(path), 1024, 682) for path in paths[::12]]
    plain = median(seconds(plain_grabcut, photo) for photo in photos)
    print(f"cv2.grabCut, 1024x682: median {plain:.2f} s of {len(photos)} photos")
    for method in METHODS:
        segmenter = load_segmenter(method)
        segmenter(photos[0])
        own = median(seconds(segmenter, photo) for photo in photos)
        print(f"{method}, the same photos: median {1000 * own:.0f} ms, {plain / own:.0f} times faster")

    medium = list(enlarged(paths, (1024, 682), folder))
    large = list(enlarged(paths[::6], (4000, 3000), folder))
    cores = usable_cores()
    print(f"Decoding 12 MP: {1000 * median(seconds(read_photo, file) for file in large):.0f} ms on one core")
    for method in METHODS:
        rate = 1 / whole_stage(medium, method, folder / f"{method}-medium")
        cost = cores * whole_stage(large, method, folder / f"{method}-large")
        print(f"{method}, whole stage on {cores} cores: {rate:.1f} photos/s at 1024x682; ", end="")
        print(f"{1000 * cost:.0f} core-ms at 12 MP")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
