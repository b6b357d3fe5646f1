import json
import math
import shutil
from pathlib import Path

import pytest
import tiny
import torch

from cropguard.data.manifest import Manifest
from cropguard.errors import CropGuardError, UsageError
from cropguard.runs.checkpoints import read_checkpoint
from cropguard.tasks.classifier.module import Classifier
from cropguard.tasks.fitting import fit
from cropguard.tasks.recipe import load_recipe


@pytest.fixture
def recipe(sample):
    return load_recipe(overrides=tiny.SETTINGS | {"data.root": str(sample), "trainer.max_epochs": 4})


def last(folder):
    return read_checkpoint(Path(folder, "last.ckpt"), "classifier")


def in_epoch(monkeypatch, epoch, act):
    step = Classifier.training_step

    def training_step(self, batch, batch_idx):
        loss = step(self, batch)
        return act(loss) if self.current_epoch == epoch else loss

    monkeypatch.setattr(Classifier, "training_step", training_step)


def crash(_):
    raise CropGuardError("power cut")


@pytest.mark.parametrize("workers", [0, 1])
def test_four_epochs_equal_two_plus_two(recipe, monkeypatch, workers):
    recipe = recipe.changed({"data.workers": workers})
    fit(recipe, Path("whole"))
    with monkeypatch.context() as patch, pytest.raises(CropGuardError, match="power cut"):
        in_epoch(patch, 2, crash)
        fit(recipe, Path("broken"))
    assert len(tiny.table(Path("broken/metrics.csv"))) == 2
    fit(recipe, Path("broken"), resume=True)

    whole, resumed = last("whole"), last("broken")
    torch.testing.assert_close(resumed["state_dict"], whole["state_dict"], rtol=0, atol=0)
    states = (checkpoint["optimizer_states"][0]["state"] for checkpoint in (resumed, whole))
    torch.testing.assert_close(*states, rtol=0, atol=0)
    assert resumed["lr_schedulers"] == whole["lr_schedulers"]
    losses = [
        [row["val_loss"] for row in tiny.table(Path(name, "metrics.csv"))] for name in ("whole", "broken")
    ]
    assert losses[0] == losses[1]


def test_another_seed_gives_another_model(recipe):
    heads = [
        last(fit(recipe.changed({"seed_everything": seed})))["state_dict"]["graph.head.weight"]
        for seed in (1, 2)
    ]
    assert not torch.equal(*heads)


def test_a_nan_loss_stops_the_run_and_keeps_the_last_good_checkpoint(recipe, monkeypatch):
    in_epoch(monkeypatch, 1, lambda loss: loss * math.nan)
    with pytest.raises(CropGuardError, match=r"NaN.*epoch 2.*last\.ckpt"):
        fit(recipe, Path("out"))
    assert last("out")["epoch"] == 0
    assert all(weight.isfinite().all() for weight in last("out")["state_dict"].values())


def test_a_full_disk_keeps_the_last_checkpoint(recipe, monkeypatch):
    save = torch.save

    def save_until_full(checkpoint, path):
        if checkpoint["epoch"] == 0:
            return save(checkpoint, path)
        path.write_bytes(b"PK")
        raise RuntimeError("PytorchStreamWriter failed writing file")

    monkeypatch.setattr(torch, "save", save_until_full)
    with pytest.raises(CropGuardError, match="disk space"):
        fit(recipe, Path("out"))
    assert last("out")["epoch"] == 0
    assert not list(Path("out").glob(".partial*"))


def test_the_best_checkpoint_is_the_epoch_with_the_lowest_validation_loss(trained):
    losses = [float(row["val_loss"]) for row in tiny.table(trained / "metrics.csv")]
    assert read_checkpoint(trained / "best.ckpt", "classifier")["epoch"] == losses.index(min(losses))


def test_without_validation_photos_the_best_is_the_last(recipe):
    folder = fit(recipe.changed({"data.val": 0}))
    assert read_checkpoint(folder / "best.ckpt", "classifier")["epoch"] == 3


def test_a_backbone_of_one_size_trains_at_that_size(recipe):
    changes = {"model.backbone": "test_vit", "data.train_scale": 0.7, "data.min_epoch_size": 80}
    assert last(fit(recipe.changed(changes | {"trainer.max_epochs": 1})))["global_step"] == 10


def test_the_users_photos_are_only_read(recipe, sample, tmp_path):
    shutil.copytree(sample, tmp_path / "data")

    def state():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "data").rglob("*")}

    before = state()
    fit(recipe.changed({"data.root": "data", "trainer.max_epochs": 1}))
    assert state() == before


def test_training_on_from_a_checkpoint_keeps_its_split_and_writes_a_new_run(recipe):
    first = fit(recipe.changed({"trainer.max_epochs": 1}))
    second = fit(recipe.changed({"data.split_seed": 5}), ckpt_path=first / "last.ckpt")
    assert (last(first)["epoch"], last(second)["epoch"]) == (0, 3)
    assert Manifest.load(second / "manifest.csv").rows == Manifest.load(first / "manifest.csv").rows
    losses = [float(row["val_loss"]) for row in tiny.table(second / "metrics.csv")][1:]
    assert read_checkpoint(second / "best.ckpt", "classifier")["epoch"] == 1 + losses.index(min(losses))
    changes = {
        "model.learning_rate": 1e-7,
        "model.error_rate": 0.02,
        "data.augment": [],
        "data.root": "other",
    }
    for name, value in (changes | {"model.backbone": "test_resnet", "trainer.max_epochs": 1}).items():
        with pytest.raises(UsageError, match=name):
            fit(recipe.changed({name: value}), ckpt_path=first / "last.ckpt")
    with pytest.raises(UsageError, match="another network, image size"):
        fit(recipe.changed({"data.image_size": 48}), ckpt_path=first / "last.ckpt")


def test_the_head_is_fitted_first_and_frozen_layers_stay_still(recipe, monkeypatch):
    def untrained(name, pretrained, *arguments):
        return create_backbone(name, False, *arguments)

    from cropguard.nn.backbones.registry import create_backbone

    monkeypatch.setattr("cropguard.nn.inference.create_backbone", untrained)
    recipe = recipe.changed({"model.pretrained": True, "model.frozen": 0.5, "model.frozen_statistics": True})
    start, end = (last(fit(recipe.changed({"trainer.max_epochs": count})))["state_dict"] for count in (0, 1))
    moved = {name for name in start if name != "_extra_state" and not torch.equal(start[name], end[name])}
    assert "graph.backbone.conv_head.weight" in moved
    assert not {name for name in moved if "conv_stem" in name or "running" in name}
    assert start["graph.head.weight"].sum(dim=0).abs().max() < 1e-2 * start["graph.head.weight"].abs().max()


def test_the_loss_is_smoothed_cross_entropy(monkeypatch):
    task = Classifier(
        classes=["a", "b"], image_size=4, backbone="torch.nn.Flatten", pretrained=False, label_smoothing=0.2
    )
    monkeypatch.setattr(task.graph.head, "forward", lambda _: torch.tensor([[math.log(3), 0.0]]))
    monkeypatch.setattr(task, "log", lambda *_, **__: None)
    loss = task.training_step((torch.zeros(1, 3, 4, 4), torch.tensor([0])))
    assert loss.item() == pytest.approx(-0.9 * math.log(0.75) - 0.1 * math.log(0.25))


def test_a_finished_run_does_not_stand_for_changed_photos(recipe, sample):
    shutil.copytree(sample, "photos")
    recipe = recipe.changed({"data.root": "photos", "trainer.max_epochs": 1})
    first = fit(recipe, resume=True)
    assert fit(recipe, resume=True) == first
    Path("photos/rust/rust_001.jpg").unlink()
    assert fit(recipe, resume=True) != first


def test_metrics_held_open_stop_no_training(recipe, monkeypatch):
    replace, attempts = Path.replace, []

    def locked_at_first(partial, target):
        if target.name == "metrics.csv" and not Path("out/released").exists():
            attempts.append(target)
            raise PermissionError(13, "The file is being used by another process")
        return replace(partial, target)

    monkeypatch.setattr(Path, "replace", locked_at_first)
    monkeypatch.setattr("time.sleep", lambda _: None)
    in_epoch(monkeypatch, 3, lambda loss: Path("out/released").touch() or loss)
    fit(recipe, Path("out"))
    assert attempts
    assert [row["epoch"] for row in tiny.table(Path("out/metrics.csv"))] == ["1", "2", "3", "4"]


def test_a_kill_during_calibration_still_ends_with_the_best_epoch(trained):
    folder = Path(shutil.copytree(trained, "run"))
    record = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(record | {"finished": None}))
    fit(load_recipe(folder / "config.yaml"), folder, resume=True)
    again, first = (
        read_checkpoint(run / "best.ckpt", "classifier")["state_dict"] for run in (folder, trained)
    )
    torch.testing.assert_close(again, first)
