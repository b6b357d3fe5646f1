"""The modules under Lightning's own Trainer, callbacks, loggers and plugins."""

import json
import logging
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
import tiny
import torch
import yaml
from lightning.pytorch import callbacks, loggers, plugins
from lightning.pytorch.tuner import Tuner
from torch.utils.data import DataLoader, IterableDataset, TensorDataset
from torchvision import datasets, transforms

import cropguard
from cropguard import (
    Classifier,
    LeafSegmenter,
    MaskDataModule,
    PhotoDataModule,
    TranslationGAN,
    UnpairedDataModule,
)
from cropguard.errors import UsageError
from cropguard.tasks.fitting import fit
from cropguard.tasks.recipe import load_recipe
from cropguard.tasks.sync_norms import SyncNorms


@pytest.fixture
def data(sample):
    return PhotoDataModule(root=sample, image_size=32, batch_size=8, val=0.25)


def made(kind, sample):
    """A module, its DataModule, and a score that it logs."""
    if kind == "classifier":
        return tiny.classifier(), PhotoDataModule(sample, image_size=32, batch_size=8, val=0.25), "loss"
    if kind == "gan":
        data = UnpairedDataModule(sample, size=32, patch=32)
        return TranslationGAN(data.classes, data.routes, width=4, blocks=1, pretrained=False), data, "loss"
    for split, label in (("train", "rust"), ("test", "blight")):
        for part, source in (("images", sample / label), ("masks", sample / "masks" / label)):
            Path("masked", split).mkdir(parents=True, exist_ok=True)
            Path("masked", split, part).symlink_to(source)
    return LeafSegmenter(), MaskDataModule("masked", crop=64, batch_size=2), "lesion_iou"


@pytest.mark.parametrize("kind", ["classifier", "gan", "segmenter"])
def test_each_module_takes_lightnings_tools(sample, kind):
    model, data, score = made(kind, sample)
    best = callbacks.ModelCheckpoint("saved", monitor=f"val_{score}")
    stopping = callbacks.EarlyStopping(f"val_{score}", min_delta=1e6, patience=1)
    trainer = tiny.trainer(
        max_epochs=9,
        limit_train_batches=2,
        limit_val_batches=2,
        limit_test_batches=1,
        limit_predict_batches=1,
        callbacks=[best, stopping, callbacks.TQDMProgressBar()],
        logger=[loggers.CSVLogger("csv"), loggers.TensorBoardLogger("board")],
        plugins=[plugins.AsyncCheckpointIO()],
        enable_checkpointing=True,
        enable_progress_bar=True,
    )
    trainer.fit(model, data)
    assert trainer.current_epoch == 2
    for folder in ("csv", "board"):
        logged = yaml.unsafe_load(next(Path(folder).rglob("hparams.yaml")).read_text())
        assert logged["learning_rate"] == model.hparams.learning_rate
        assert logged["batch_size"] == data.hparams.batch_size

    assert (
        trainer.test(model, data, verbose=False)[0][
            f"test_{score.replace('loss', 'accuracy') if kind == 'classifier' else score}"
        ]
        >= 0
    )
    trainer.save_checkpoint("mine.ckpt")
    trainer.strategy.checkpoint_io.teardown()
    loaded = type(model).load_from_checkpoint("mine.ckpt")
    assert loaded.hparams == model.hparams
    torch.testing.assert_close(trainer.predict(loaded, data), trainer.predict(model, data))
    assert type(model).load_from_checkpoint(best.best_model_path).hparams == model.hparams


@pytest.mark.parametrize("kind", ["classifier", "gan", "segmenter"])
def test_stochastic_weight_averaging(sample, kind):
    model, data, _ = made(kind, sample)
    averaging = callbacks.StochasticWeightAveraging(1e-3, swa_epoch_start=1, annealing_epochs=1)
    tiny.trainer(max_epochs=3, limit_train_batches=2, limit_val_batches=1, callbacks=[averaging]).fit(
        model, data
    )
    assert averaging.n_averaged == 3
    for name, weight in model.named_parameters():
        torch.testing.assert_close(weight, averaging._average_model.get_parameter(name))


def test_averaging_keeps_frozen_statistics_and_is_what_fit_keeps(trained, sample):
    averaging = {
        "class_path": "StochasticWeightAveraging",
        "init_args": {"swa_lrs": 0.001, "swa_epoch_start": 1},
    }
    settings = {"data.root": str(trained), "model.start": str(trained), "model.frozen_statistics": True}
    folder = fit(load_recipe(overrides=tiny.SETTINGS | settings | {"trainer.callbacks": [averaging]}))
    before, best, last = (
        torch.load(it)["state_dict"]
        for it in (trained / "best.ckpt", folder / "best.ckpt", folder / "last.ckpt")
    )
    assert all(torch.equal(best[name], before[name]) for name in before if "running" in name)
    assert torch.equal(best["graph.head.weight"], last["graph.head.weight"])
    assert "Unable" not in (folder / "config.yaml").read_text()


def test_a_stock_trainer_calibrates_the_model_and_its_best_checkpoint(data):
    model, first = tiny.classifier(), callbacks.ModelCheckpoint("saved", monitor="step", mode="min")
    before = dict(data.hparams), vars(data).keys() - {"trainer"}
    trainer = tiny.trainer(max_epochs=3, callbacks=[first], enable_checkpointing=True)
    trainer.fit(model, data)
    trainer.save_checkpoint("mine.ckpt")
    ends = [
        Classifier.load_from_checkpoint(path).graph.refusals for path in ("mine.ckpt", first.best_model_path)
    ]
    assert [int(it.photos) for it in ends] == [12, 12]
    assert not torch.equal(ends[0].centres, ends[1].centres)
    assert dict(data.hparams) == before[0]
    assert not any("forward" in vars(layer) for layer in model.modules())

    photos = [row.path for row in data.manifest.select("test")]
    answers = [it.confidence for it in cropguard.load("mine.ckpt", severity=False).diagnose_all(photos)]
    (predicted,) = trainer.predict(model, data)
    assert predicted.probabilities.amax(dim=1).tolist() == pytest.approx(answers, abs=1e-4)


def loader(sample, *last):
    view = transforms.Compose([transforms.Resize((40, 40)), transforms.ToTensor(), *last])
    photos = datasets.ImageFolder(
        sample, view, is_valid_file=lambda path: path.endswith(".jpg"), allow_empty=True
    )
    photos.samples = [(path, tiny.CLASSES.index(Path(path).parent.name)) for path, _ in photos.samples]
    return DataLoader(photos, batch_size=8, shuffle=True)


def test_the_users_own_loaders(sample):
    model, trainer = (
        Classifier(classes=tiny.CLASSES, image_size=40, start="ready", frozen=1),
        tiny.trainer(max_epochs=1),
    )
    trainer.fit(model, loader(sample), loader(sample))
    assert int(model.graph.refusals.photos) == 48
    assert trainer.test(model, loader(sample), verbose=False)[0]["test_accuracy"] > 0.9
    with pytest.raises(UsageError, match="Do not normalise"):
        tiny.trainer(max_epochs=1).fit(tiny.classifier(), loader(sample, transforms.Normalize(0.5, 0.25)))


def test_the_segmenter_takes_plain_masks():
    masks = torch.zeros(4, 64, 64, dtype=torch.long)
    masks[:, 8:56, 8:56], masks[:, 20:40, 20:40] = 1, 2
    images = torch.tensor([[0.9, 0.9, 0.9], [0.2, 0.6, 0.2], [0.4, 0.2, 0.1]])[masks].permute(0, 3, 1, 2)
    own, model = (
        DataLoader(list(zip(images, masks, strict=True)), batch_size=4),
        LeafSegmenter(learning_rate=0.003),
    )
    trainer = tiny.trainer(max_epochs=25)
    trainer.fit(model, own)
    assert (trainer.predict(model, own)[0] == masks).float().mean() > 0.9


SCRIPT = """
import json, sys, lightning, torch, cropguard
from cropguard import *
from cropguard.data.source import Source
from cropguard.evaluate.scores import score

root, strategy = sys.argv[1:]
options = {"accelerator": "cpu", "devices": 2, "strategy": strategy}
seen = open("seen.txt", "a", buffering=1)

class Note(lightning.Callback):
    def on_train_batch_start(self, trainer, model, batch, index):
        if trainer.current_epoch == 0:
            seen.write("".join(f"{int(image.sum())}\\n" for image in batch[0]))

data = PhotoDataModule(root=root, image_size=32, batch_size=2, val=0.23, test=0.23, augment=[])
model = Classifier(classes=data.classes, image_size=32, backbone="test_efficientnet", pretrained=False)
trainer = lightning.Trainer(max_epochs=2, callbacks=[Note()], **options)
trainer.fit(model, data); (tested,) = trainer.test(model, data); trainer.predict(model, data)
trainer.save_checkpoint("mine.ckpt")

pairs = UnpairedDataModule(root, size=32, patch=32)
gan = TranslationGAN(pairs.classes, pairs.routes, width=4, blocks=1, pretrained=False)
lightning.Trainer(max_steps=1, limit_val_batches=1, **options).fit(gan, pairs)
masks = MaskDataModule(root, crop=64, batch_size=2, val=0.05)
lightning.Trainer(max_steps=1, **options).fit(LeafSegmenter(), masks)

scored = score("mine.ckpt", other=Source(root), trainer=options, output="scored", report=False)
if trainer.is_global_zero:
    json.dump([tested["test_accuracy"], scored.scores, len(gan.record.photos)], open("result.json", "w"))
"""


@pytest.mark.parametrize("strategy", ["ddp", "ddp_fork"])
def test_two_processes(sample, strategy, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")  # a fork must survive the parent's threads
    Path("script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, "script.py", sample, strategy], capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stderr[-3000:]
    manifest = PhotoDataModule(root=sample, val=0.23, test=0.23).manifest
    assert (
        len(set(Path("seen.txt").read_text().split())) == len(manifest.select("train")) - 1 == 24
    )  # full batches
    accuracy, scores, recorded = json.loads(Path("result.json").read_text())
    assert scores["photos"] == len(manifest.select("test"))
    assert (accuracy, recorded) == (pytest.approx(scores["accuracy"]), 48)
    assert cropguard.load("mine.ckpt", severity=False).metadata["calibration_photos"] == len(
        manifest.select("val")
    )


def test_synchronised_norms_keep_their_activations():
    model, images = tiny.classifier().eval(), torch.rand(2, 3, 32, 32)
    model.trainer = trainer = tiny.trainer(devices=2, sync_batchnorm=True)
    with pytest.raises(UsageError, match="only on GPUs"):
        model.setup("fit")
    assert isinstance(sync := trainer.strategy._layer_sync, SyncNorms)
    expected, kinds = model.features(images), [type(layer) for layer in model.modules()]
    assert isinstance(sync.apply(model).graph.backbone.bn1, torch.nn.SyncBatchNorm)
    torch.testing.assert_close(model.features(images), expected)
    assert [type(layer) for layer in sync.revert(model).modules()] == kinds


def test_the_library_leaves_logging_and_warnings_alone(sample):
    recipe = load_recipe(overrides=tiny.SETTINGS | {"data.root": str(sample), "trainer.max_epochs": 1})
    fit(recipe)  # other libraries add filters of their own as they are imported

    def state():
        return list(warnings.filters), logging.getLogger("lightning.pytorch").level

    before = state()
    fit(recipe)
    assert state() == before
    assert before[1] == logging.INFO


class Stream(IterableDataset):
    def __iter__(self):
        return ((torch.rand(3, 32, 32), index % 4) for index in range(24))


def test_streams_several_loaders_and_loaders_sorted_by_class(monkeypatch):
    monkeypatch.setattr("cropguard.tasks.classifier.calibration.MOST_PHOTOS", 40)
    held = []
    monkeypatch.setattr(
        "cropguard.tasks.classifier.calibration.calibrate", lambda _, it, __: held.append(it.labels)
    )
    in_order = DataLoader(TensorDataset(torch.rand(400, 3, 32, 32), torch.arange(400) // 100), batch_size=50)
    model, trainer = tiny.classifier(), tiny.trainer(max_steps=2)
    trainer.fit(model, DataLoader(Stream(), batch_size=12), [in_order, in_order])
    assert held[0].bincount().tolist() == [30] * 4
    assert len(trainer.predict(model, [in_order, in_order])) == 2
    assert 0 <= trainer.test(model, [in_order, in_order], verbose=False)[0]["test_accuracy"] <= 1


class WithMore(Classifier):
    def __init__(self, **settings):
        super().__init__(**settings)
        self.more = torch.nn.Linear(2, 2)


def test_a_checkpoint_keeps_a_subclasss_layers_the_data_and_an_averaged_models_calibration(data):
    model = WithMore(**tiny.classifier().hparams)
    trainer = tiny.trainer(max_epochs=1, callbacks=[callbacks.WeightAveraging()])
    trainer.fit(model, data)
    trainer.save_checkpoint("mine.ckpt")
    loaded = WithMore.load_from_checkpoint("mine.ckpt")
    assert torch.equal(loaded.more.weight, model.more.weight)
    assert int(loaded.graph.refusals.photos) == 12
    assert PhotoDataModule.load_from_checkpoint("mine.ckpt").hparams == data.hparams


def test_the_tuner_sets_the_batch_size(data):
    found = Tuner(tiny.trainer(max_epochs=1)).scale_batch_size(
        tiny.classifier(), datamodule=data, max_trials=2, steps_per_trial=1
    )
    assert data.train_dataloader().batch_size == found != 8


@pytest.mark.parametrize("precision", ["bf16-true", "64-true"])
def test_weights_of_another_width_are_refused_before_training(data, precision):
    with pytest.raises(UsageError, match="bf16-mixed"):
        tiny.trainer(max_epochs=1, precision=precision).fit(tiny.classifier(), data)
