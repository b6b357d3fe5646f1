from pathlib import Path

import pytest
import tiny
import torch
from lightning import Callback

from cropguard import PhotoDataModule
from cropguard.errors import UsageError


class Rates(Callback):
    def __init__(self):
        self.seen = []

    def on_train_batch_start(self, trainer, *_):
        self.seen.append(trainer.optimizers[0].param_groups[0]["lr"])


def rates(sample, model, steps_an_epoch, ckpt_path=None, callbacks=(), **options):
    data = PhotoDataModule(sample, image_size=32, batch_size=2, epoch_size=2 * steps_an_epoch)
    trainer = tiny.trainer(callbacks=[recorded := Rates(), *callbacks], **options)
    trainer.fit(model, data, ckpt_path=ckpt_path)
    return recorded.seen, trainer


@pytest.mark.parametrize(
    ("schedule", "warmup", "expected"),
    [
        ("cosine", 0, [1, 0.933, 0.75, 0.5, 0.25, 0.067]),
        ("warm-restarts", 0, [1, 0.5, 1, 0.5, 1, 0.5]),
        ("exponential", 0, [1, 0.464, 0.215, 0.1, 0.046, 0.022]),
        ("constant", 0.5, [0.25, 0.5, 0.75, 1, 1, 1]),
        (
            {"class_path": "torch.optim.lr_scheduler.StepLR", "init_args": {"step_size": 1, "gamma": 0.1}},
            0.5,
            [1, 1, 1, 0.1, 0.1, 0.1],
        ),
    ],
)
def test_schedules(sample, schedule, warmup, expected):
    model = tiny.classifier(schedule=schedule, warmup=warmup, learning_rate=0.001)
    assert rates(sample, model, 3, max_epochs=2)[0] == pytest.approx([it / 1000 for it in expected], abs=1e-6)


@pytest.mark.parametrize(
    ("optimizer", "rate"),
    [
        ("torch.optim.NAdam", 0.003),
        (torch.optim.NAdam, 0.003),
        ({"class_path": "torch.optim.NAdam", "init_args": {"lr": 0.002}}, 0.002),
    ],
)
def test_an_optimiser_by_class_path(sample, optimizer, rate):
    model = tiny.classifier(optimizer=optimizer, learning_rate=0.003, schedule="constant", warmup=0)
    seen, trainer = rates(sample, model, 1, max_epochs=1)
    assert (type(trainer.optimizers[0]), seen) == (torch.optim.NAdam, [rate])


@pytest.mark.parametrize(
    "choice",
    [{"optimizer": "os.system"}, {"optimizer": "lion"}, {"schedule": "torch.optim.lr_scheduler.StepLR"}],
)
def test_a_wrong_class_path(choice):
    with pytest.raises(UsageError, match="cannot be used"):
        tiny.classifier(**choice)


def test_resuming_with_fewer_steps_an_epoch_keeps_the_schedule(sample):
    """As on more devices."""

    class SaveHalfway(Callback):
        def on_train_epoch_end(self, trainer, _):
            if trainer.current_epoch == 1:
                trainer.save_checkpoint("half.ckpt")

    rates(sample, tiny.classifier(), 4, max_epochs=4, callbacks=[SaveHalfway()])
    unbroken = rates(sample, tiny.classifier(), 2, max_epochs=4)[0]
    assert rates(sample, tiny.classifier(), 2, "half.ckpt", max_epochs=4)[0] == unbroken[4:]


@pytest.mark.parametrize(
    "words",
    [
        "--model.optimizer torch.optim.SGD --model.optimizer.init_args.momentum .8 --model.optimizer.lr 1e-3",
        "--model.optimizer=SGD --model.optimizer.momentum=0.8 --model.optimizer.init_args.lr=1e-3",
        "--config mine.yaml",
    ],
)
def test_a_class_path_as_lightning_spells_it(cli, sample, words):
    Path("mine.yaml").write_text(
        "model: {optimizer: {class_path: torch.optim.SGD, init_args: {lr: 1e-3, momentum: 0.8}}}"
    )
    outcome = cli("fit", *words.split(), *tiny.options(sample, trainer__max_epochs=1), "--output=out")
    assert outcome.status == 0, outcome.err
    group = torch.load("out/last.ckpt")["optimizer_states"][0]["param_groups"][0]
    assert (group["initial_lr"], group["momentum"]) == (0.001, 0.8)


@pytest.mark.parametrize("arguments", [{"momentum": -1}, {"momentun": 0.9}])
def test_a_wrong_argument(sample, arguments):
    with pytest.raises(UsageError, match="momentu"):
        rates(
            sample, tiny.classifier(optimizer={"class_path": "SGD", "init_args": arguments}), 1, max_epochs=1
        )
