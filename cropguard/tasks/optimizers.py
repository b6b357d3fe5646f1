"""Optimisers and learning-rate schedules by name."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal

from lightning.pytorch.utilities.types import OptimizerLRSchedulerConfig
from torch import nn, optim

OptimizerName = Literal["adamw", "adam", "radam", "sgd", "rmsprop", "adagrad"]
ScheduleName = Literal["cosine", "warm-restarts", "exponential", "constant"]

OPTIMIZERS: dict[OptimizerName, Callable[..., optim.Optimizer]] = {
    "adamw": optim.AdamW,
    "adam": optim.Adam,
    "radam": optim.RAdam,
    "sgd": partial(optim.SGD, momentum=0.9),
    "rmsprop": optim.RMSprop,
    "adagrad": optim.Adagrad,
}
FUSED = ("adamw", "adam", "sgd")

# Each maps the share of training done to a multiple of the learning rate.
SCHEDULES: dict[ScheduleName, Callable[[float], float]] = {
    "cosine": lambda done: (1 + math.cos(math.pi * done)) / 2,
    "warm-restarts": lambda done: (1 + math.cos(math.pi * (3 * done % 1))) / 2,
    "exponential": lambda done: 0.01**done,
    "constant": lambda done: 1.0,
}


def scheduled_optimizer(
    parameters: Iterable[nn.Parameter],
    *,
    optimizer: OptimizerName,
    learning_rate: float,
    weight_decay: float,
    schedule: ScheduleName,
    warmup: float,
    steps: float,
    may_fuse: bool = True,
) -> OptimizerLRSchedulerConfig:
    """Biases and norms are not decayed. The rate rises over the first `warmup` share of the steps."""
    trained = [parameter for parameter in parameters if parameter.requires_grad]
    groups = [
        {"params": [parameter for parameter in trained if parameter.ndim > 1], "weight_decay": weight_decay},
        {"params": [parameter for parameter in trained if parameter.ndim <= 1], "weight_decay": 0.0},
    ]
    fused = {"fused": True} if may_fuse and optimizer in FUSED else {}
    stepper = OPTIMIZERS[optimizer](groups, lr=learning_rate, **fused)
    steps = max(steps, 1)

    def multiple(step: int) -> float:
        return min(1.0, (step + 1) / (warmup * steps + 1)) * SCHEDULES[schedule](min(step / steps, 1.0))

    scheduler = optim.lr_scheduler.LambdaLR(stepper, multiple)
    return {"optimizer": stepper, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}
