import json
from pathlib import Path

import cv2
import numpy as np
import pytest
import tiny

import cropguard


@pytest.fixture
def halves(sample):
    """Two seconds of two leaves side by side, in flight.mp4."""
    photos = [cv2.imread(str(sample / name / f"{name}_001.jpg")) for name in ("rust", "healthy")]
    writer = cv2.VideoWriter("flight.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 10, (128, 64))
    for _ in range(20):
        writer.write(np.hstack(photos))
    writer.release()
    return [half[..., ::-1] for half in np.hsplit(cv2.VideoCapture("flight.mp4").read()[1], 2)]


def test_each_tile_of_each_sampled_frame_gets_a_row(cli, trained, halves):
    options = ("--every=0.5", "--tiles=2x1", "--output=out.csv", "--annotated=marked.mp4")
    assert cli("predict", "flight.mp4", "--model", trained, *options).status == 0
    rows = tiny.table(Path("out.csv"))
    assert [(row["seconds"], row["left"], row["right"]) for row in rows] == [
        (seconds, *sides)
        for seconds in ("0.0", "0.5", "1.0", "1.5")
        for sides in (("0", "64"), ("64", "128"))
    ]
    for row, expected in zip(rows, cropguard.load(trained).diagnose_all(halves), strict=False):
        assert row["label"] == expected.label
        assert float(row["confidence"]) == pytest.approx(expected.confidence, abs=0.02)
    marked = cv2.VideoCapture("marked.mp4")
    assert (marked.get(cv2.CAP_PROP_FRAME_COUNT), marked.get(cv2.CAP_PROP_FPS)) == (4, 2)


def test_a_damaged_video_is_named_and_stops_no_other(cli, trained, halves):
    Path("cut.mp4").write_bytes(Path("flight.mp4").read_bytes()[:500])
    outcome = cli("predict", "cut.mp4", "flight.mp4", "--model", trained, "--json")
    bad, *good = map(json.loads, outcome.out.splitlines())
    assert (outcome.status, bad["status"], len(good)) == (1, "error", 20)
    assert "cut.mp4" in bad["error"]


def test_a_video_is_never_written_over(cli, trained, halves):
    assert (
        cli("predict", "flight.mp4", "--model", trained, "--annotated=flight.mp4", "--overwrite").status == 2
    )
