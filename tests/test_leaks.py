"""A photo is known by its content, whatever happens to its path or its label."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import tiny
from PIL import Image, ImageDraw

from cropguard import Classifier, PhotoDataModule
from cropguard.data.content import content_of
from cropguard.data.datasets.sample import write_sample
from cropguard.data.manifest import Manifest, Row
from cropguard.data.training_record import TrainingRecord
from cropguard.errors import CropGuardError, UsageError
from cropguard.tasks.stored_record import record_of
from cropguard.weights import READY

ONE_EPOCH = tiny.options("data", trainer__max_epochs=1)


@pytest.fixture
def project(sample, cli, monkeypatch):
    """./data, and a run on it. Gives the run's test photos, as label by content."""
    shutil.copytree(sample, "project/data", ignore=shutil.ignore_patterns("masks"))
    monkeypatch.chdir("project")
    assert cli("fit", *ONE_EPOCH, "--output", "runs/first").status == 0
    return held_out("runs/first")


def held_out(run, split="test"):
    return {row.content: row.label for row in Manifest.load(Path(run, "manifest.csv")).select(split)}


def scored(cli, *options):
    shutil.rmtree("out", ignore_errors=True)
    outcome = cli("test", *options, "--output", "out")
    assert outcome.status == 0, outcome.err
    return {
        content_of(Path(row["path"])): row["label"] for row in tiny.table(Path("out/predictions.csv"))
    }, outcome.err


def renumber(root):
    for folder in Path(root).glob("*/"):
        photos = sorted(folder.iterdir())
        for photo, content in zip(photos, [it.read_bytes() for it in reversed(photos)], strict=True):
            photo.write_bytes(content)


def test_moved_photos_are_recognised(project, cli):
    Path("data").rename("photos")
    assert "--data.root their new place" in cli("test").err
    assert scored(cli, "--data.root", "photos")[0] == project


def test_renumbered_photos_are_recognised(project, cli):
    renumber("data")
    assert scored(cli)[0] == scored(cli, "--data.root", "data")[0] == project


def test_a_lone_checkpoint_knows_resized_copies_of_its_photos(project, cli):
    shutil.move("runs/first/best.ckpt", "lone.ckpt")
    for photo in list(Path("data").glob("*/*.jpg")):
        Image.open(photo).resize((90, 60)).transpose(Image.Transpose.ROTATE_90).save(photo, quality=80)
    assert len(scored(cli, "--model", "lone.ckpt", "--data.root", "data")[0]) == len(project)


@pytest.mark.parametrize("move", ["project", "data", "names"])
def test_a_killed_run_carries_on_after_a_move(project, cli, monkeypatch, move):
    step = Classifier.training_step

    def killed(self, batch, batch_idx):
        if self.current_epoch == 1:
            raise CropGuardError("power cut")
        return step(self, batch)

    with monkeypatch.context() as patch:
        patch.setattr(Classifier, "training_step", killed)
        assert cli("fit", *tiny.options("data")).status == 1
    if move == "project":
        monkeypatch.chdir(Path.cwd().rename(Path.cwd().with_name("elsewhere")))
    elif move == "data":
        Path("data").rename("photos")
    else:
        renumber("data")
    outcome = cli("fit", *tiny.options("photos" if move == "data" else "data"), "--resume")
    assert (outcome.status, outcome.err.count("Epoch")) == (0, 1), outcome.err
    assert all(
        content_of(row.path) == row.content
        for row in Manifest.load(next(Path("runs").glob("2*/manifest.csv")))
    )
    assert scored(cli)[0] == project


def test_a_copied_project_reads_its_own_photos(project, cli, monkeypatch):
    monkeypatch.chdir(shutil.copytree(".", "../copy"))
    scored(cli)
    assert all("/copy/data/" in row["path"] for row in tiny.table(Path("out/predictions.csv")))


def test_a_photo_moved_to_another_class_is_scored_as_that(project, cli):
    row = next(
        row for row in Manifest.load(Path("runs/first/manifest.csv")).select("test") if row.label == "rust"
    )
    row.path.rename("data/blight/moved.jpg")
    labels, messages = scored(cli)
    assert labels == project | {row.content: "blight"}
    assert "1 label changed" in messages


def table(name, root, plants):
    photos = sorted(Path(root).glob("*/*.jpg"))
    rows = (f"{it},{it.parent.name},{it.parent.name}-{plants[int(it.stem[-3:])]}" for it in photos)
    Path(name).write_text("path,label,plant\n" + "\n".join(rows))


def test_labels_corrected_in_a_table_reach_a_run_on_a_later_stage(sample, cli):
    table("labels.csv", sample, range(12))
    assert cli("segment", "--data.root", "labels.csv", "--output", "cut").status == 0
    assert (
        cli("fit", *tiny.options("cut/leaves", trainer__max_epochs=1), "--output", "runs/first").status == 0
    )
    Path("labels.csv").write_text(Path("labels.csv").read_text().replace(",rust,", ",blight,"))
    labels, messages = scored(cli)
    before = list(held_out("runs/first").values())
    assert sorted(labels.values()) == sorted(label.replace("rust", "blight") for label in before)
    assert f"{before.count('rust')} labels changed" in messages


def test_a_label_edited_in_the_manifest_stands(project, cli):
    stored = Path("runs/first/manifest.csv")
    Manifest(replace(row, label="rust") for row in Manifest.load(stored)).save(stored)
    assert set(scored(cli)[0].values()) == {"rust"}


def test_new_photos_of_learnt_plants_are_left_out(sample, cli):
    table("june.csv", sample, range(12))
    assert cli("fit", *tiny.options("june.csv", trainer__max_epochs=1), "--output", "runs/first").status == 0
    write_sample(Path("july"), per_class=4, size=64, seed=8)
    table("july.csv", "july", [0, 1, "new", "newer"])
    seen = {row.units for row in Manifest.load(Path("runs/first/manifest.csv")) if row.split != "test"}
    expected = [row for row in tiny.table(Path("july.csv")) if (f"plant={row['plant']}",) not in seen]
    assert 8 <= len(expected) < 16
    assert scored(cli, "--data.root", "july.csv")[0] == {
        content_of(Path(it["path"])): it["label"] for it in expected
    }


def test_new_synthetic_images_start_a_new_run(project, cli):
    rows = Manifest.load(Path("runs/first/manifest.csv")).rows
    host = next(row for row in rows if row.split == "train")
    Manifest(
        [*rows, replace(host, path=Path("made.png").resolve(), origin="synthetic", source=host.path)]
    ).save(Path("augmented/manifest.csv"))
    command, folders = ["fit", *tiny.options("augmented", trainer__max_epochs=1), "--resume"], []
    for colour in ("red", "red", "blue"):
        Image.new("RGB", (64, 64), colour).save("made.png")
        folders.append(cli(*command).out)
    assert folders[0] == folders[1] != folders[2]


def test_what_the_ready_model_learnt_is_never_held_out(shared, cli):
    for name in ("Tomato leaf late blight", "Corn rust leaf"):
        for split, count in (("train", 20), ("test", 8)):
            for photo in sorted((shared / "plantdoc" / split / name).iterdir())[:count]:
                Path("data", name).mkdir(parents=True, exist_ok=True)
                Image.open(photo).convert("RGB").save(f"data/{name}/{os.urandom(4).hex()}-{split}.png")
    options = ["--model.start=ready", "--data.test=0.4", "--data.image_size=64", "--trainer.max_epochs=0"]
    outcome = cli("fit", *options, "--output", "run")
    assert (outcome.status, "so they go to train" in outcome.err) == (0, True), outcome.err
    assert not record_of(READY).met(
        [row for row in Manifest.load(Path("run/manifest.csv")) if row.split != "train"]
    )
    originals = [Row(it, "", "", "test") for it in sorted((shared / "cucumber/train/Anthracnose").iterdir())]
    assert len(record_of(Path("run/best.ckpt")).met(originals)) > 0.75 * len(originals)


def test_a_stock_trainer_refuses_to_score_learnt_photos(trained, sample):
    model = Classifier.load_from_checkpoint(trained / "best.ckpt")
    assert tiny.trainer().test(model, PhotoDataModule(trained), verbose=False)[0]["test_accuracy"] > 0.25
    for step in (tiny.trainer().test, tiny.trainer().validate, tiny.trainer(max_epochs=1).fit):
        with pytest.raises(UsageError, match="held out here"):
            step(model, datamodule=PhotoDataModule(sample, image_size=32, split_seed=7))


def test_narrow_leaves_on_a_plain_ground_are_not_taken_for_each_other():
    rows = []
    for number in range(8):
        image = Image.new("RGB", (256, 256), (240, 240, 236))
        pen = ImageDraw.Draw(image)
        pen.ellipse((113, 12, 143, 244), fill=(70, 130, 50))
        for spot in (number, 3 * number + 1, 5 * number + 2):
            pen.ellipse(
                (119 + spot % 9, 60 + spot * 37 % 130, 127 + spot % 9, 72 + spot * 37 % 130),
                fill=(190, 150, 40),
            )
        image.save(f"{number}.jpg", quality=95)
        rows.append(Row(Path(f"{number}.jpg"), "", "", "train"))
    Image.open("0.jpg").save("copy.png")
    copy = Row(Path("copy.png"), "", "", "test")
    assert TrainingRecord.of(rows[:4]).met([*rows[4:], copy]) == [copy]


def test_the_record_holds_no_path(trained, sample):
    assert sample.name not in json.dumps(record_of(trained / "best.ckpt").photos)


def learnt(run):
    return {content_of(row.original) for row in Manifest.load(Path(run, "manifest.csv")).select("train")}


@pytest.mark.parametrize("way", ["ckpt_path", "stage", "moved stage", "moved ckpt_path"])
def test_a_stored_split_is_followed_by_content(project, cli, way):
    before, root = learnt("runs/first"), "photos" if "moved" in way else "data"
    assert cli("segment", "--data.root", "data", "--output", "cut").status == 0
    Path("data").rename(root) if "moved" in way else renumber("data")
    if way == "moved stage":
        assert "their new place" in cli("fit", *tiny.options("cut")).err
        assert cli("segment", "--data.root", root, "--output", "cut", "--resume").status == 0
    options = tiny.options("cut") if "stage" in way else [*tiny.options(root), "--ckpt_path=runs/first"]
    outcome = cli("fit", *options, "--output", "second")
    assert outcome.status == 0, outcome.err
    assert (learnt("second"), scored(cli, "--model", "second")[0]) == (before, project)


def test_cut_outs_of_learnt_photos_are_left_out(project, cli):
    assert (
        cli(
            "segment", "--data.root", "data", "--data.split_seed=3", "--data.test=0.5", "--output", "cut"
        ).status
        == 0
    )
    expected = held_out("cut").keys() & project.keys()
    assert 0 < len(scored(cli, "--data.root", "cut/leaves")[0]) == len(expected)


def test_a_stage_as_the_root_has_the_present_labels(project, cli):
    row = next(
        row for row in Manifest.load(Path("runs/first/manifest.csv")).select("test") if row.label == "rust"
    )
    row.path.rename("data/blight/moved.jpg")
    assert scored(cli, "--data.root", "runs/first")[0] == project | {row.content: "blight"}


def test_validation_leaves_out_copies_of_test_photos(project, cli):
    for photo in list(Path("data").glob("*/*.jpg")):
        Image.open(photo).resize((90, 90)).save(photo)
    scores = json.loads(cli("validate", "--data.root", "data", "--json").out)
    assert scores["photos"] == len(held_out("runs/first", "val"))


def test_a_run_copied_into_another_project_keeps_its_own_photos(project, cli, monkeypatch):
    write_sample(Path("../other/data"), per_class=12, size=64, seed=4)
    shutil.copytree("runs", "../other/runs")
    monkeypatch.chdir("../other")
    assert scored(cli)[0] == project


def test_an_export_never_replaces_the_labels(sample, cli):
    table("labels.csv", sample, range(12))
    assert cli("fit", *tiny.options("labels.csv", trainer__max_epochs=1)).status == 0
    assert cli("export", "--format=torchscript", "--output=labels.csv", "--overwrite").status == 2
    assert Path("labels.csv").read_text().startswith("path,label")
