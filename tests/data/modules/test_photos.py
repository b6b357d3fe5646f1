import colorsys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from lightning import Trainer

from cropguard.data.manifest import Manifest, Row
from cropguard.data.modules.photos import PhotoDataModule, PhotoOptions
from cropguard.data.modules.transforms import Augmenter


def batches(rows, epoch=0, rank=0, world=1, length=(4, -1), **options):
    manifest = Manifest(rows)
    data = PhotoDataModule(PhotoOptions(image_size=32, batch_size=2, **options), manifest, manifest.classes)
    strategy = SimpleNamespace(root_device=torch.device("cpu"))
    data.trainer = SimpleNamespace(
        fit_loop=Trainer(logger=False).fit_loop, global_rank=rank, world_size=world, strategy=strategy
    )
    data.trainer.accumulate_grad_batches = 1
    data.trainer.max_epochs, data.trainer.max_steps = length
    data.trainer.fit_loop.epoch_progress.current.processed = epoch
    images, labels, _ = zip(*data.train_dataloader(), strict=True)
    return torch.cat(images), torch.cat(labels)


@pytest.fixture
def one_photo(sample):
    return next(sample.glob("rust/*.jpg"))


def test_augmentation_differs_between_workers_and_between_epochs(one_photo):
    rows = [Row(one_photo, "rust", "leaf", "train")] * 8
    views = torch.cat([batches(rows, epoch, workers=2)[0] for epoch in range(2)])
    assert len(views.unique(dim=0)) == 16
    assert torch.equal(views[:8], batches(rows, workers=0)[0])


def test_processes_share_an_epoch_between_them(one_photo):
    rows = [Row(one_photo, str(index), "leaf", "train") for index in range(8)]
    drawn = torch.cat([batches(rows, rank=rank, world=2)[1] for rank in range(2)])
    assert sorted(drawn.tolist()) == list(range(8))


def test_balance_draws_a_rare_class_as_often_as_a_common_one(one_photo):
    rows = [Row(one_photo, label, "leaf", "train") for label in ["common"] * 19 + ["rare"]]
    labels = batches(rows, balance=True, epoch_size=400, augment=[])[1]
    assert len(labels) == 400
    assert labels.float().mean() == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("length", [(4, -1), (-1, 16), (None, 16), (100, 16)], ids=str)
@pytest.mark.parametrize("balance", [False, True])
def test_the_last_half_of_training_has_as_many_steps_but_no_synthetic_image(one_photo, length, balance):
    rows = [
        Row(one_photo, origin, "leaf", "train", origin, one_photo) for origin in ("real", "synthetic") * 4
    ]
    drawn = [batches(rows, epoch, length=length, balance=balance)[1] for epoch in range(4)]
    assert [(len(labels), int(labels.sum())) for labels in drawn] == [(8, 4), (8, 4), (8, 0), (8, 0)]


@pytest.mark.parametrize(
    "colour", [(170, 160, 40), (120, 70, 30), (50, 130, 50)], ids=["yellow", "brown", "green"]
)
def test_default_augmentation_keeps_hue_and_saturation(colour):
    view = Augmenter(PhotoOptions().augment, 32)
    patch = np.full((view.source_side, view.source_side, 3), colour, dtype=np.uint8)
    hue, saturation, _ = colorsys.rgb_to_hsv(*colour)
    for seed in range(50):
        seen = colorsys.rgb_to_hsv(*view(patch, seed)[16, 16].tolist())
        assert seen[0] == pytest.approx(hue, abs=0.01)
        assert seen[1] == pytest.approx(saturation, abs=0.2)
