from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from PIL import Image

from cropguard.augment.full_resolution import Canvas, Painting, as_tensor
from cropguard.augment.sampling import Candidate, Harvest, Outcome
from cropguard.augment.screening import Judge, drawing_fault, kid, pixel_fault
from cropguard.data.manifest import Row
from cropguard.data.modules.unpaired import vary
from cropguard.data.photo.reading import read_photo
from cropguard.nn.gan.translator import Paint


def test_broken_images_are_named(sample):
    source, guide, other = (
        as_tensor(read_photo(min((sample / label).iterdir())), 64) for label in ("healthy", "rust", "blight")
    )
    guide = guide.mT
    spotted = source.clone()
    spotted[0, 30:36, 30:36] += 0.5
    results = [spotted, -source, source * 0.05, other.flip(1).mT, source + 0.01, guide, guide + 0.2]
    faults = [pixel_fault(source, guide, result, torch.ones(1, 64, 64)) for result in results]
    assert faults == [None, "inverted", "collapsed", "collapsed", "near copy", "near copy", "near copy"]


def test_a_flat_or_memorised_drawing_is_named(sample):
    real, other = (as_tensor(read_photo(min((sample / label).iterdir())), 32) for label in ("rust", "blight"))
    faults = [drawing_fault(real, drawn) for drawn in (other, other * 0.05, real + 0.01)]
    assert faults == [None, "collapsed", "near copy"]


def test_the_judge_sees_a_generated_image_as_it_would_a_real_one_even_in_bf16(sample):
    judge, path = Judge(pretrained=False), sample / "rust/rust_001.jpg"
    judge.fit({"rust": [Row(path, "rust", "", "train")]}, torch.device("cpu"))
    with torch.autocast("cpu", torch.bfloat16):
        torch.testing.assert_close(judge([read_photo(path)]), judge.real["rust"], atol=0, rtol=0)


def test_a_repeat_of_a_kept_image_is_dropped():
    row, harvest = Row(Path("a.jpg"), "a", "group", "train"), Harvest(5)
    for number, grey in enumerate([0.0, 0.01, 0.5]):
        candidate = Candidate(row, 0, row, number, 0)
        harvest.add(
            Outcome(
                candidate,
                None,
                replace(row, path=Path(str(number))),
                torch.ones(1),
                torch.full((3, 4, 4), grey),
                None,
            ),
            True,
        )
    assert [row.path.name for row in harvest.kept] == ["0", "2"]
    assert harvest.dropped == {"near copy": 1}


def test_the_judge_drops_what_looks_like_its_source_or_a_third_class_of_the_crop():
    classes = ["Bean healthy", "Bean rust", "Bean blight", "Rice rust"]
    judge = Judge(pretrained=False)
    judge.graph.backbone = torch.nn.Sequential(torch.nn.AdaptiveAvgPool2d(1), torch.nn.Flatten())  # colour
    judge.graph.head = torch.nn.Linear(3, 1)
    photos = {}
    for label, colour in zip(classes, ["green", "orange", "red", "yellow"], strict=True):
        Image.new("RGB", (8, 8), colour).save(path := Path(f"{colour}.png"))
        photos[label] = [Row(path, label, "", "train")] * 2
    judge.fit(photos, torch.device("cpu"))
    faults = [judge.class_fault(judge.real[label][0], *classes[:2]) for label in classes]
    assert faults == ["like source", None, "like other", None]


def test_kid():
    ours, theirs = torch.tensor([[1.0], [2.0]]), torch.tensor([[0.0], [1.0]])
    assert kid(ours, theirs) == pytest.approx(27 + 1 - 2 * (1 + 8 + 1 + 27) / 4)
    assert kid(ours, torch.zeros(3, 1)) == pytest.approx(27 + 1 - 2)
    assert kid(ours[:1], theirs) is None


def test_a_painting_keeps_the_photos_size_sharpness_and_background():
    rng = np.random.default_rng(0)
    photo, guide = rng.integers(60, 180, (2, 200, 300, 3), np.uint8)
    leaf = np.full((200, 300), 255, np.uint8)
    leaf[:, :100] = 0
    opacity = torch.zeros(1, 32, 32)
    opacity[:, 16:] = 1
    paint = Paint(opacity, torch.full((3, 32, 32), 20 / 127.5))
    result = Painting(
        Canvas(photo, leaf, None, None, photo), Canvas(guide, leaf, None, None, guide), paint
    ).full()
    assert np.array_equal(result[:, :100], photo[:, :100])
    assert np.array_equal(result[:90, 100:], photo[:90, 100:] + 20)
    assert np.array_equal(result[110:, 100:], guide[110:, 100:] + 20)


@pytest.mark.parametrize("first", ["none", "ab", "rt"])
def test_the_leaf_mask_turns_with_its_photo(first):
    leaf = np.zeros((40, 60), np.uint8)
    leaf[5:20, 10:25] = 255
    photo = cv2.cvtColor(leaf, cv2.COLOR_GRAY2RGB)
    varied = [vary(photo, leaf, turn, first, np.random.default_rng(turn)) for turn in range(8)]
    assert len({mask.tobytes() for _, mask in varied}) == 8
    assert all(((image[..., 0] > 127) == (mask > 127)).mean() > 0.99 for image, mask in varied)
