"""The packaged segmenters on the test masks, and on healthy leaves that they did not learn from.

python examples/benchmarks/segmentation/segment_quality.py $DATA [net] [grabcut-svm] [plain]
"""

import sys
from pathlib import Path

import numpy as np
from segment_speed import METHODS, plain_grabcut

from cropguard.data.photo.listing import find_photos
from cropguard.data.photo.reading import read_photo
from cropguard.segment.methods import load_segmenter
from cropguard.segment.scoring import score
from cropguard.segment.severity import DISEASED_FROM, measure

FOLDERS = (
    "plantvillage/Grape___healthy",
    "plantvillage/Strawberry___healthy",
    "plantdoc/test/grape leaf",
    "plantdoc/test/Strawberry leaf",
    "cucumber/test/Fresh_Leaf",
    "plantvillage/Grape___Black_rot",
    "plantvillage/Strawberry___Leaf_scorch",
    "cucumber/test/Anthracnose",
    "cucumber/test/Downy_Mildew",
)
PHOTOS = 40


def show_scores(folder, segmenter):
    (result,) = score(folder, segmenter).values()
    for name, it in result.figures.items():
        print(
            f"  {folder.parent.name} ({result.photos}) {name}: {it.value:.3f} ({it.low:.3f} to {it.high:.3f})"
        )


def show_severities(folder, segmenter):
    found = [measure(segmenter(read_photo(path))).severity for path in find_photos(folder)[:PHOTOS]]
    values = np.array([value for value in found if value is not None])
    print(
        f"  {folder.name} ({len(found)}, {len(values)} with a leaf): median {np.median(values):.2f}, "
        f"mean {values.mean():.2f}, {(values >= DISEASED_FROM).sum()} called diseased"
    )


def main(shared, methods):
    for method in methods:
        print(method)
        if method == "plain":  # cv2.grabCut alone: only its leaf figure means anything
            show_scores(shared / "lesions-coffee/test", plain_grabcut)
            continue
        segmenter = load_segmenter(method)
        for name in ("field", "coffee"):
            show_scores(shared / f"lesions-{name}/test", segmenter)
        for folder in FOLDERS:
            show_severities(shared / folder, segmenter)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or METHODS)
