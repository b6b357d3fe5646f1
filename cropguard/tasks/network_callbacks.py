"""Callbacks that change how a task's network runs while it trains."""

from copy import deepcopy
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer

from cropguard.nn.cpu.fusion import fuse_for_cpu, unfuse


class CpuFusion(Callback):
    """Fuses a network's layers while it trains on a CPU, and leaves it as it was."""

    def __init__(self, network: str, image_size: int) -> None:
        self.network, self.image_size = network, image_size

    def on_fit_start(self, trainer: Trainer, task: LightningModule) -> None:
        if task.device.type == "cpu" and task.dtype == torch.float32:
            fuse_for_cpu(task.get_submodule(self.network), self.image_size)

    def teardown(self, trainer: Trainer, task: LightningModule, stage: Any) -> None:
        unfuse(task.get_submodule(self.network))

    on_exception = teardown  # type: ignore[assignment]


class HoldStatistics(Callback):
    """Keeps the task's `frozen_norms` as they are, also when weight averaging resets every norm."""

    def on_train_start(self, trainer: Trainer, task: Any) -> None:
        self._states = [(norm, deepcopy(norm.state_dict())) for norm in task.frozen_norms]

    def on_train_epoch_start(self, trainer: Trainer, task: LightningModule) -> None:
        for norm, state in self._states:
            norm.eval()
            if norm.momentum is None:
                norm.load_state_dict(
                    {name: it for name, it in state.items() if "running" in name}, strict=False
                )
