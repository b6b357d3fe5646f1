"""Lightning's Trainer, set up for the hardware at hand and for being killed."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, LightningDataModule, Trainer
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.fabric.utilities.warnings import PossibleUserWarning
from lightning.pytorch.plugins import TorchCheckpointIO

from cropguard.errors import CropGuardError, UsageError
from cropguard.io.files import atomic
from cropguard.nn.cpu.speed import best_precision, keep_freed_memory
from cropguard.runs.checkpoints import read_checkpoint
from cropguard.runs.model_lookup import BEST, LAST
from cropguard.tasks.base import Task
from cropguard.tasks.callbacks import ReportProgress, SaveEachEpoch, SeedEachEpoch

# What CropGuard changes of Lightning's defaults. Users can set each of them back.
DEFAULTS: dict[str, Any] = {
    "logger": False,
    "enable_checkpointing": False,
    "enable_progress_bar": False,
    "enable_model_summary": False,
    "num_sanity_val_steps": 0,
    "use_distributed_sampler": False,  # the loaders shard themselves, without counting a photo twice
}
HARDWARE_OPTIONS = ("accelerator", "devices", "num_nodes")


class _AtomicCheckpoints(TorchCheckpointIO):
    """Lightning's own write goes through the system's temporary folder, and so can leave half a file."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        try:
            with atomic(Path(path)) as partial:
                torch.save(checkpoint, partial)
        except RuntimeError as error:
            raise CropGuardError(
                f"Could not write {path}. Free some disk space, then add --resume."
            ) from error


def make_trainer(options: Mapping[str, Any], callbacks: Sequence[Callback] = ()) -> Trainer:
    """`options` are Trainer's arguments. Where one is absent or None, CropGuard chooses."""
    _silence_advice()
    keep_freed_memory()
    chosen = DEFAULTS | {name: value for name, value in options.items() if value is not None}
    if chosen.setdefault("accelerator", "auto") == "auto" and not torch.cuda.is_available():
        chosen["accelerator"] = "cpu"  # Lightning would take a Mac's GPU, which is untested
    chosen.setdefault("precision", best_precision(str(chosen["accelerator"])))
    chosen["callbacks"] = [*_as_list(chosen.get("callbacks")), *callbacks]
    chosen["plugins"] = [*_as_list(chosen.get("plugins")), _AtomicCheckpoints()]
    if chosen.get("accumulate_grad_batches", 1) < 1:
        raise UsageError("--trainer.accumulate_grad_batches must be 1 or more.")
    try:
        return Trainer(**chosen)
    except (MisconfigurationException, ValueError, TypeError) as error:
        raise UsageError(f"A --trainer option is wrong: {error}") from error


def train(
    task: Task,
    data: LightningDataModule,
    folder: Path,
    options: Mapping[str, Any],
    *,
    seed: int = 0,
    ckpt_path: Path | None = None,
) -> Trainer:
    """Train, saving into `folder` after each epoch. Carries on from its last.ckpt, else from `ckpt_path`."""
    if (folder / LAST).exists():
        ckpt_path = folder / LAST
    callbacks = [SeedEachEpoch(seed), ReportProgress(), SaveEachEpoch(folder, task.monitor)]
    trainer = make_trainer({**options, "default_root_dir": folder}, callbacks)
    if ckpt_path:
        # Lightning may start the loader's workers on the first epoch before it restores the epoch's number.
        stored = read_checkpoint(ckpt_path, task.kind)["loops"]["fit_loop"]["epoch_progress"]
        trainer.fit_loop.epoch_progress.load_state_dict(stored)
    try:
        trainer.fit(task, datamodule=data, ckpt_path=ckpt_path, weights_only=True)
    except (MisconfigurationException, ValueError) as error:
        if isinstance(error, ValueError) and "val_check_interval" not in str(error):
            raise
        raise UsageError(f"A --trainer option is wrong: {error}") from error
    for name in (BEST, LAST) if task.monitor else (LAST,):
        if not trainer.strategy.broadcast((folder / name).exists()):  # there was no epoch to run
            trainer.save_checkpoint(folder / name, weights_only=False)
    if trainer.is_global_zero and (finished := task.finish(folder)):
        trainer.strategy.checkpoint_io.save_checkpoint(finished, folder / BEST)
    return trainer


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _silence_advice() -> None:
    """Lightning's banners and tips concern settings that CropGuard chose on purpose."""
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", category=PossibleUserWarning)
    warnings.filterwarnings("ignore", "Total length of `list`")  # there are no validation photos
    warnings.filterwarnings("ignore", category=FutureWarning, module="lightning")
