"""The other tools, as their own tutorials use them. Each prints one line of JSON.

They need `pip install ".[benchmarks]"`.
"""

import json
import os
import sys
import time
from pathlib import Path

BATCH = 32


def _fastai_learner(loaders, backbone):
    from fastai.vision.all import accuracy, vision_learner

    return vision_learner(loaders, backbone, metrics=accuracy)


def _fastai_loaders(folder, size=224, **split):
    from fastai.vision.all import ImageDataLoaders, Resize, aug_transforms, set_seed

    set_seed(0)
    return ImageDataLoaders.from_folder(
        folder, bs=BATCH, item_tfms=Resize(size), batch_tfms=aug_transforms(), **split
    )


def fastai_epochs(folder, backbone, size):
    """Seconds in each of two epochs with every layer learning, and no validation."""
    no_photo = 1e-9  # with a share of 0, fastai looks for train/ and valid/
    learner = _fastai_learner(_fastai_loaders(Path(folder), int(size), valid_pct=no_photo), backbone)
    learner.unfreeze()
    seconds = []
    with learner.no_bar(), learner.no_logging():
        for _ in range(2):
            started = time.perf_counter()
            learner.fit(1, 1e-4)
            seconds.append(time.perf_counter() - started)
    return seconds


def fastai_fine_tune(folder, backbone):
    """`fine_tune(4)` on all of train/. Scoring test/ is timed apart, so that it can be taken off."""
    from fastai.vision.all import Callback, CancelValidException

    class SkipValidation(Callback):
        def before_validate(self):
            raise CancelValidException

    learner = _fastai_learner(_fastai_loaders(Path(folder), train="train", valid="test"), backbone)
    with learner.no_bar(), learner.no_logging():
        learner.fine_tune(4, cbs=SkipValidation())
        started = time.perf_counter()
        accuracy = learner.validate()[1]
    return {"accuracy": accuracy, "scoring_seconds": time.perf_counter() - started}


def fastai_predict(folder, backbone):
    """Seconds that `get_preds` takes on every photo, with the model already loaded."""
    from fastai.vision.all import get_image_files

    learner = _fastai_learner(_fastai_loaders(Path(folder), valid_pct=0.1), backbone)
    with learner.no_bar():
        started = time.perf_counter()
        learner.get_preds(dl=learner.dls.test_dl(get_image_files(folder)))
    return time.perf_counter() - started


def lightning_epochs(folder, backbone, size):
    """A stock Lightning + ImageFolder loop in fp32. Seconds in each of two epochs."""
    import lightning
    import torch
    from torchvision import datasets, transforms

    from cropguard.nn.backbones.registry import OWN, create_backbone

    augment = [
        transforms.RandomResizedCrop(int(size)),
        transforms.RandomHorizontalFlip(),
        transforms.ColorJitter(0.25, 0.25),
    ]
    photos = datasets.ImageFolder(folder, transforms.Compose([*augment, transforms.ToTensor()]))
    seconds = []

    class Stock(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.backbone = create_backbone(backbone, pretrained=backbone not in OWN)
            features = self.backbone.eval()(torch.zeros(1, 3, int(size), int(size))).shape[1]
            self.head = torch.nn.Linear(features, len(photos.classes))
            self.train()

        def training_step(self, batch):
            return torch.nn.functional.cross_entropy(self.head(self.backbone(batch[0])), batch[1])

        def configure_optimizers(self):
            return torch.optim.AdamW(self.parameters(), 1e-4)

        def on_train_epoch_start(self):
            self.started = time.perf_counter()

        def on_train_epoch_end(self):
            seconds.append(time.perf_counter() - self.started)

    loader = torch.utils.data.DataLoader(
        photos, BATCH, shuffle=True, num_workers=os.cpu_count(), persistent_workers=True
    )
    lightning.Trainer(max_epochs=2, logger=False, enable_progress_bar=False).fit(Stock(), loader)
    return seconds


if __name__ == "__main__":
    print("\n" + json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
