"""Adapt the ready model to your own classes, with Lightning's own Trainer.

    python examples/train_with_lightning.py data mine.ckpt

`data` holds one folder of photos for each class. Nothing is downloaded.
"""

import argparse

import lightning
from lightning.pytorch.callbacks import EarlyStopping

from cropguard import Classifier, PhotoDataModule


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos")
    parser.add_argument("checkpoint")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--size", type=int, default=224, help="the side of the square that the model sees")
    options = parser.parse_args()

    lightning.seed_everything(0)
    data = PhotoDataModule(root=options.photos, image_size=options.size, batch_size=16)
    model = Classifier(
        classes=data.classes,
        image_size=options.size,
        start="ready",
        frozen=0.2,  # with the next two, what `cropguard fit` uses
        frozen_statistics=True,
        learning_rate=0.0003,
    )
    trainer = lightning.Trainer(max_epochs=options.epochs, callbacks=[EarlyStopping("val_loss")])
    trainer.fit(model, data)  # this also calibrates the model
    trainer.test(model, data)
    trainer.save_checkpoint(options.checkpoint)
    print(f"Try it with: cropguard predict leaf.jpg --model {options.checkpoint}")


if __name__ == "__main__":
    main()
