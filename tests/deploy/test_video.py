import json
import os
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import cv2
import numpy as np
import pytest
import tiny
from playwright.sync_api import sync_playwright

import cropguard
from cropguard.deploy.video import _boxes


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


@pytest.mark.parametrize("outputs", [["--annotated=flight.mp4"], ["--annotated=a.mp4", "--output=a.mp4"]])
def test_a_video_is_never_written_over(cli, halves, outputs):
    assert cli("predict", "flight.mp4", *outputs, "--overwrite").status == 2


def test_tiles_cover_a_wide_frame():
    frame = np.zeros((360, 640, 3))
    assert _boxes(frame, (1, 1)) == [(0, 0, 640, 360)]
    assert _boxes(frame, (2, 1)) == [(0, 0, 320, 360), (320, 0, 640, 360)]


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not on the PATH")
@pytest.mark.parametrize(
    ("edit", "times"),
    [
        ("-ss 1.5 -i flight.mp4 -c copy -movflags +faststart edited.mp4", [0, 0.1, 0.2, 0.3, 0.4]),
        ("-i flight.mp4 -vf select=lt(n\\,3)+eq(n\\,19) -fps_mode vfr edited.webm", [0, 0.1, 0.2, 1.9]),
    ],
)
def test_an_edited_video_is_whole_until_it_is_cut(cli, halves, edit, times):
    subprocess.run(["ffmpeg", *edit.split()], check=True, capture_output=True)
    video = Path(edit.split()[-1])
    outcome = cli("predict", video, "--json", "--annotated=marked.mp4")
    assert (outcome.status, [json.loads(it)["seconds"] for it in outcome.out.splitlines()]) == (0, times)
    assert cv2.VideoCapture("marked.mp4").get(cv2.CAP_PROP_FRAME_COUNT) == round(10 * times[-1]) + 1
    video.write_bytes(video.read_bytes()[:-20])
    assert "cut short" in cli("predict", video).err


def test_an_annotated_video_that_does_not_fit_is_an_error(halves):
    resource = pytest.importorskip("resource")
    done = subprocess.run(
        tiny.command("predict", "flight.mp4", "--annotated=marked.mp4"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, [it.name for it in Path().iterdir()]) == (1, ["flight.mp4"])
    assert "marked.mp4 could not be written" in done.stderr


def test_a_browser_plays_the_annotated_video_from_a_folder_that_is_not_utf8(cli, halves):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not on the PATH")
    (folder := Path(os.fsdecode(b"caf\xe9"))).mkdir()
    with chdir(folder):
        assert cli("predict", shutil.copy("../flight.mp4", "."), "--annotated=marked.mp4").status == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(Path(shutil.copy(folder / "marked.mp4", ".")).absolute().as_uri())
        page.wait_for_function("document.querySelector('video').currentTime > 0.5")
        assert page.eval_on_selector("video", "it => [it.videoWidth, it.duration]") == [128, 2]
