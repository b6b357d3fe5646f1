import csv
import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from cropguard.data.manifest import Manifest
from cropguard.errors import CropGuardError
from cropguard.evaluate.compare import comparison as compare
from cropguard.evaluate.compare.classical import describe
from cropguard.evaluate.compare.summary import summarise
from cropguard.evaluate.compare.table import load_table, packaged_tables
from cropguard.evaluate.compare.trial import Trial
from cropguard.nn.backbones.registry import is_built_in

SVM, KNN = {"name": "SVM", "classical": "svm"}, {"name": "kNN", "classical": "knn"}
NETWORK = {"name": "=Net $1$", "recipe": "ddcnn.yaml", "model": {"backbone": "dicnn"}, "published": 91.05}


def write_table(*rows, **settings):
    table = {"data": {"image_size": 32, "augment": []}, "trainer": {"max_epochs": 1}, **settings}
    Path("table.yaml").write_text(yaml.safe_dump({**table, "rows": list(rows)}))
    return "table.yaml"


def read_results(folder="out"):
    with Path(folder, "results.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def run(cli, sample):
    return lambda *more: cli("compare", "-c", "table.yaml", "--data.root", sample, "--output", "out", *more)


@pytest.mark.parametrize("name", packaged_tables())
def test_every_packaged_row_parses(name):
    variants = load_table(name).variants
    assert all(is_built_in(variant.recipe.model["backbone"]) for variant in variants)
    distinct = {json.dumps([variant.classical, variant.recipe.settings]) for variant in variants}
    assert len(distinct) == len(variants) > 1


def test_the_command_line_beats_the_table_and_a_row_beats_both():
    write_table({"name": "a"}, {"name": "b", "data": {"image_size": 48}}, recipe="cpdm.yaml")
    a, b = load_table("table.yaml", {"data.image_size": 40}).variants
    assert (a.recipe.data.image_size, b.recipe.data.image_size) == (40, 48)
    assert (a.recipe.model["backbone"], a.recipe.trainer["max_epochs"]) == ("cpdm", 1)


def test_a_comparison_runs_and_resumes_past_a_failed_row(run, monkeypatch):
    def fail(*_):
        raise CropGuardError("The disk is full.")

    write_table(NETWORK, SVM, {"name": "AdaBoost", "classical": "adaboost"})
    with monkeypatch.context() as patch:
        patch.setattr(compare, "classical_trial", fail)
        outcome = run()
    assert outcome.status == 1
    assert "The disk is full" in outcome.err and "SVM; AdaBoost" in outcome.err
    assert "=Net $1$" in outcome.out
    assert [row["name"] for row in read_results()] == ["'=Net $1$"]
    assert run().status == 2  # the folder is taken

    monkeypatch.setattr(compare, "network_trial", fail)  # a finished row is not trained again
    outcome = run("--resume", "--json")
    assert outcome.status == 0, outcome.err
    network, svm, _ = map(json.loads, outcome.out.splitlines())
    assert (network["is_reference"], network["pretrained"], network["p"]) == (True, False, None)
    assert network["megabytes"] == pytest.approx(4e-6 * network["parameters"], rel=0.02)
    assert svm["accuracy_low"] < svm["accuracy"] <= svm["accuracy_high"]
    assert svm["accuracy"] > 0.5
    assert svm["gain"] == pytest.approx(svm["accuracy"] - network["accuracy"], abs=1e-4)
    trained_on = Manifest.load(Path("out/01-net-1/seed-0/manifest.csv"))
    scored = Trial.load(Path("out/02-svm/seed-0/trial.json")).photos
    assert scored == [str(row.path) for row in trained_on.select("val")]
    assert Image.open("out/results.png").width > 1000


def test_folds_test_each_photo_once(run, sample):
    write_table(KNN)
    assert run("--data.folds", 2, "--score_on", "test", "--seeds", "[3, 4]").status == 0
    first, second = (Trial.load(path) for path in Path("out/01-knn").glob("seed-3-fold-*/trial.json"))
    assert not set(first.groups) & set(second.groups)
    photos = len(Manifest.load(Path("out/splits/1/manifest.csv")))
    assert len(set(first.photos + second.photos)) == photos
    (row,) = read_results()
    assert (row["photos"], row["trainings"], row["split"]) == (str(photos), "4", "test")


def test_only_rows_on_the_same_photos_are_paired():
    def trial(photos, labels, answers):
        return {0: [Trial(list(photos), list(photos), list(labels), list(answers), None, 1, 1, 1)]}

    table = load_table(write_table(*({"name": name} for name in "abc")))
    trials = {
        "a": trial("1234", "xxyy", "xyyy"),
        "b": trial("4321", "yyxx", "yyxx"),
        "c": trial("15", "xy", "xy"),
    }
    a, b, c = summarise(table, trials)
    assert (a.accuracy.value, b.gain.value, c.gain) == (0.75, 0.25, None)
    by_hand = {"macro_precision": 5 / 6, "macro_recall": 3 / 4, "macro_f1": 11 / 15, "macro_iou": 7 / 12}
    assert a.scores == pytest.approx(by_hand)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], [], "no `rows:`"),
        ([SVM, SVM], [], "same name"),
        ([{"name": "a", "modle": {"frozen": True}}], [], "modle"),
        ([{"name": "a", "classical": "forest"}], [], "forest"),
        ([{"name": "a", "model": {"rate": 1}}], [], "Row a"),
        ([SVM, {"name": "a", "model": {"backbone": "cpmd"}}], [], "no backbone called cpmd"),
        ([SVM], ["--rows", "[kNN]"], "no row called kNN"),
        ([SVM], ["--seeds", "[1, 1]"], "seeds must be different"),
        ([SVM], ["--data.val", 0], "no validation photos"),
        ([SVM], ["--data.root", "absent"], "absent"),
        ([SVM], ["--trainer.devices", 2], "one device"),
    ],
)
def test_a_mistake_stops_it_before_any_training(run, rows, options, message):
    write_table(*rows)
    outcome = run(*options)
    assert outcome.status == 2
    assert message in outcome.err
    assert not Path("out").exists()


def test_features_tell_colour_from_texture():
    stripes = np.zeros((32, 32, 3), np.uint8)
    stripes[:, np.arange(32) % 4 < 2] = 200
    across, down = describe(stripes), describe(stripes.transpose(1, 0, 2).copy())
    assert across[[0, 12]] ** 2 == pytest.approx([0.5, 0.5])
    assert (across[:48] == down[:48]).all()
    assert (across[48:52].argmax(), down[48:52].argmax()) == (0, 2)
