import colorsys
import shutil
from collections import defaultdict

import numpy as np
import pytest
import tiny
import torch
from lightning import LightningModule

import cropguard
from cropguard.data.manifest import Manifest, Row
from cropguard.data.modules.photos import PhotoDataModule, PhotoOptions
from cropguard.data.modules.transforms import Augmenter


class Recorder(LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))
        self.epochs = defaultdict(list)

    def training_step(self, batch):
        self.epochs[self.current_epoch].append(batch)
        return self.weight * 0

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters())


def epochs(rows, length=(4, -1), **options):
    """The images and the labels of each."""
    data, recorder = PhotoDataModule(image_size=32, batch_size=2, **options), Recorder()
    data.manifest = Manifest(rows)
    tiny.trainer(max_epochs=length[0], max_steps=length[1]).fit(recorder, data)
    return [[torch.cat(part) for part in zip(*batches, strict=True)] for batches in recorder.epochs.values()]


@pytest.fixture
def one_photo(sample):
    return next(sample.glob("rust/*.jpg"))


def test_augmentation_differs_between_workers_and_between_epochs(one_photo):
    rows = [Row(one_photo, "rust", "leaf", "train")] * 8
    views = torch.cat([images for images, _ in epochs(rows, (2, -1), workers=2)])
    assert len(views.unique(dim=0)) == 16
    assert torch.equal(views[:8], epochs(rows, (1, -1), workers=0)[0][0])


def test_the_loaders_need_no_trainer(sample):
    data = PhotoDataModule(root=sample, image_size=32, batch_size=4)
    images, labels = next(iter(data.train_dataloader()))
    assert (images.shape, images.dtype, labels.shape) == ((4, 3, 32, 32), torch.uint8, (4,))
    tested = torch.cat([labels for _, labels in data.test_dataloader()])
    assert [data.classes[index] for index in tested] == [row.label for row in data.manifest.select("test")]


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("MaizeDataModule", ["Corn___healthy", "Corn___rust"]),
        ("CucumberDataModule", ["Cucumber___blight", "Cucumber___powdery_mildew"]),
        (
            "PlantVillageDataModule",
            ["Corn___healthy", "Corn___rust", "Cucumber___blight", "Cucumber___powdery_mildew"],
        ),
    ],
)
def test_a_named_datamodule_keeps_its_classes(sample, name, kept):
    for label in tiny.CLASSES:
        shutil.copytree(
            sample / label, f"data/{'Corn' if label in ('healthy', 'rust') else 'Cucumber'}___{label}"
        )
    assert getattr(cropguard, name)().classes == kept


def test_balance_draws_a_rare_class_as_often_as_a_common_one(one_photo):
    rows = [Row(one_photo, label, "leaf", "train") for label in ["common"] * 19 + ["rare"]]
    labels = epochs(rows, (1, -1), balance=True, epoch_size=400, augment=[])[0][1]
    assert len(labels) == 400
    assert labels.float().mean() == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("length", [(4, -1), (-1, 16), (None, 16), (100, 16)], ids=str)
@pytest.mark.parametrize("balance", [False, True])
def test_the_last_half_of_training_has_as_many_steps_but_no_synthetic_image(one_photo, length, balance):
    rows = [
        Row(one_photo, origin, "leaf", "train", origin, one_photo) for origin in ("real", "synthetic") * 4
    ]
    drawn = [labels for _, labels in epochs(rows, length, balance=balance)]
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
