import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import tiny
from PIL import Image

import cropguard
from cropguard.errors import UsageError


@pytest.fixture(scope="module")
def model(trained):
    return cropguard.load(trained)


@pytest.fixture
def photo(sample):
    return sample / "rust" / "rust_001.jpg"


def test_json_has_a_line_for_each_file_and_a_bad_one_stops_no_other(cli, trained, photo):
    Path("survey").mkdir()
    shutil.copy(photo, "survey/a 叶?.jpg")
    Path("survey/b.jpg").write_bytes(photo.read_bytes()[:900])
    shutil.copy(photo, "survey/c.jpg")
    Path("empty").mkdir()
    outcome = cli("predict", "survey", "absent.jpg", "empty", "--model", trained, "--json")
    lines = [json.loads(line) for line in outcome.out.splitlines()]
    assert outcome.status == 1
    assert [(line["path"], line["status"]) for line in lines] == [
        ("survey/a 叶?.jpg", "ok"),
        ("survey/b.jpg", "error"),
        ("survey/c.jpg", "ok"),
        ("absent.jpg", "error"),
        ("empty", "error"),
    ]
    good, bad = lines[:2]
    assert good["confidence"] == good["top"][good["label"]] == max(good["top"].values())
    assert sum(good["top"].values()) == pytest.approx(1, abs=1e-4)
    assert bad["label"] is None
    assert "b.jpg" in bad["error"]


def test_a_csv_keeps_names_as_text_and_is_not_overwritten(cli, trained, photo, model):
    shutil.copy(photo, "=leaf.jpg")
    arguments = ("predict", "=leaf.jpg", "--model", trained, "--output", "out.csv")
    assert cli(*arguments).status == 0
    assert cli(*arguments).status == 2
    (row,) = tiny.table(Path("out.csv"))
    assert (row["path"], row["label"]) == ("'=leaf.jpg", model.diagnose(photo).label)


def test_a_path_an_array_and_a_turned_photo_get_one_answer_in_any_batch(model, photo, sample):
    pixels = np.array(Image.open(photo))
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(pixels)).save("turned.png", exif=exif)
    answers = list(model.diagnose_all([pixels, "turned.png", str(photo), sample / "healthy"]))
    assert len(answers) == 3 + 12
    for answer in answers[:3]:
        assert answer.top == pytest.approx(model.diagnose(photo).top, abs=1e-5)


def test_an_array_of_another_kind_is_refused(model):
    with pytest.raises(UsageError, match="uint8 RGB"):
        model.diagnose(np.zeros((3, 32, 32), dtype=np.float32))


def test_severity_is_the_segmenters_and_is_left_out_where_area_means_nothing(cli, trained, photo):
    assert cli("segment", "--data.root", photo, "--output", "out").status == 0
    model = cropguard.load(trained)
    assert model.diagnose(photo).severity == pytest.approx(
        float(tiny.table(Path("out/severity.csv"))[0]["severity"]), abs=0.01
    )
    model.classes = [f"{name} wilt" for name in model.classes]
    assert "severity" not in model.diagnose(photo).as_dict()
