"""Files that commit 17d66e7 wrote, in a folder /project, from `data sample data --per_class 12 --size 64`."""

import json
import shutil
import time
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch

import cropguard
from cropguard import Classifier, TranslationGAN
from cropguard.augment.stage import augment
from cropguard.data.manifest import Manifest
from cropguard.data.source import Inventory, Source
from cropguard.errors import UsageError
from cropguard.tasks.recipe import load_recipe
from cropguard.tasks.stored_record import record_of
from cropguard.weights import READY

STORED = Path(__file__).with_name("format_1")
PHOTO = (np.arange(48 * 40 * 3).reshape(48, 40, 3) * 7 % 256).astype(np.uint8)
ANSWER = {"blight": 0.275564, "powdery_mildew": 0.260027, "healthy": 0.235018, "rust": 0.229391}


@pytest.fixture(autouse=True)
def project(sample, empty_working_folder):
    """As if they had been written here, so with this folder's paths and file times."""
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    shutil.copytree(sample, "data")
    for file in Path().glob("*/*.csv"):
        file.write_text(file.read_text().replace("/project", Path.cwd().as_posix()))
    for file in Path().glob("*/run.json"):
        record = json.loads(file.read_text())
        record["settings"]["photos"] = Inventory(Source()).fingerprint().in_format_1()
        file.write_text(json.dumps(record))


def test_what_its_fingerprints_are_made_of():
    entry, (row, *_) = Source().entries()[0], Manifest.load(Path("finished/manifest.csv"))
    assert repr(entry) == f"Entry(path={entry.path!r}, label='blight', split=None, group=None)"
    assert repr(row).endswith("origin='real', source=None, mask=None, dataset='')")


@pytest.mark.parametrize("model", ["finished", "finished/best.ckpt", "model.onnx"])
def test_a_model_gives_the_same_probabilities(model):
    assert cropguard.load(model, severity=False).diagnose(PHOTO).top == pytest.approx(ANSWER, abs=1e-5)


def test_a_checkpoint_loads_as_a_module_and_exports_again(cli):
    model = Classifier.load_from_checkpoint("finished/best.ckpt").eval()
    probabilities = model(torch.tensor(PHOTO).permute(2, 0, 1)[None]).probabilities[0].tolist()
    assert dict(zip(model.classes, probabilities, strict=True)) == pytest.approx(ANSWER, abs=1e-5)
    assert cli("export", "--format", "torchscript", "--model", "finished").status == 0


@pytest.mark.parametrize("moved", [False, True])
def test_a_run_is_scored_on_its_own_test_photos(cli, moved):
    expected = [row.path.name for row in Manifest.load(Path("finished/manifest.csv")).select("test")]
    other = ["--data.root", Path("data").rename("photos")] if moved else []
    outcome = cli("test", "--model", "finished", *other, "--output", "out")
    assert [Path(row["path"]).name for row in tiny.table(Path("out/predictions.csv"))] == expected
    assert ("warning" in outcome.err) == moved


def test_a_corrected_label_is_followed_by_name(cli):
    photo = Manifest.load(Path("finished/manifest.csv")).select("test")[0].path
    photo.rename(f"data/rust/{photo.name}")
    assert "1 label changed" in cli("test", "--model", "finished", "--output", "out").err
    assert tiny.table(Path("out/predictions.csv"))[0]["label"] == "rust"


def test_a_killed_run_resumes_and_gains_a_record(cli):
    outcome = cli("fit", "--config", "killed/config.yaml", "--output", "killed", "--resume")
    assert (outcome.status, outcome.err.count("Epoch")) == (0, 2), outcome.err
    assert len(Classifier.load_from_checkpoint("killed/best.ckpt").record.photos) == 48


def test_training_on_remembers_the_extra_photos(cli):
    Path("killed/also-learnt.json").write_text('["/field/background.jpg"]')
    assert cli("fit", "--config", "killed/config.yaml", "--ckpt_path", "killed", "--output", "on").status == 0
    seen = {(it.content, it.split) for it in Classifier.load_from_checkpoint("on/best.ckpt").record.photos}
    assert ("field/background.jpg", "train") in seen


def test_a_manifest_keeps_its_split():
    assert Source(Path("finished")).manifest().rows == Manifest.load(Path("finished/manifest.csv")).rows
    assert [len(Source(Path("finished")).manifest().select(it)) for it in ("train", "val", "test")] == [
        32,
        8,
        8,
    ]


def test_a_gan_gives_its_averaged_generator_and_knows_its_photos():
    stored = torch.load("gan/last.ckpt")["state_dict"]["b.averaged.symptom"]
    assert torch.equal(TranslationGAN.load_from_checkpoint("gan/last.ckpt").b.generator.symptom, stored)
    options = {"model": Path("gan"), "count": 1, "screen": False, "pretrained": False}
    assert augment(Source(Path("gan/input.csv")), **options).kept == 3
    with pytest.raises(UsageError, match="held out here"):
        augment(Source(split_seed=5), **options)


def edit_run(folder, change):
    record = json.loads(Path(folder, "run.json").read_text())
    change(record)
    Path(folder, "run.json").write_text(json.dumps(record))


@pytest.mark.parametrize("other", [[], ["--data.root", "data"]])
def test_renumbered_photos_are_not_scored(cli, other):
    edit_run("finished", lambda record: record.update(finished=datetime.now(UTC).isoformat()))
    time.sleep(0.05)  # file times are coarse
    for folder in Path("data").glob("[bhpr]*/"):
        photos = sorted(folder.iterdir())
        for photo, content in zip(photos, [it.read_bytes() for it in reversed(photos)], strict=True):
            photo.write_bytes(content)
    outcome = cli("test", "--model", "finished", *other)
    assert (outcome.status, "Train again" in outcome.err) == (2, True)


def test_a_run_that_started_from_the_ready_model_inherits_its_record():
    edit_run("finished", lambda record: record["settings"]["model"].update(start="ready"))
    assert set(record_of(READY).learnt().photos) < set(record_of(Path("finished/best.ckpt")).photos)


def test_its_config_repeats_a_run_whose_start_overrode_the_backbone():
    config = Path("killed/config.yaml")
    config.write_text(
        config.read_text().replace("start: null", "start: finished").replace("resnet10t", "cpdm")
    )
    assert load_recipe(config).model["backbone"] is None
