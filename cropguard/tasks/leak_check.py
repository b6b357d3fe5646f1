"""The callback that keeps a model's training record, and holds every score against it."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from lightning import Callback, Trainer

from cropguard.data.manifest import MANIFEST, Row, Split
from cropguard.data.training_record import TrainingRecord
from cropguard.tasks.base import Task
from cropguard.tasks.stored_record import record_of
from cropguard.wording import option


class LeakCheck(Callback):
    """It needs a DataModule with a manifest. A DataLoader of the user's own does not say what its photos are.

    Args:
        builds_on: The checkpoints of a starting model and a teacher, whose knowledge the task inherits.
        sketched: The splits whose photos may be opened for the record.
    """

    def __init__(self, builds_on: Sequence[Path] = (), sketched: Sequence[Split] = get_args(Split)) -> None:
        self.builds_on, self.sketched = builds_on, sketched

    def on_fit_start(self, trainer: Trainer, task: Task) -> None:  # type: ignore[override]
        data = trainer.datamodule  # type: ignore[attr-defined]
        rows: list[Row] = list(getattr(data, "manifest", ()))
        record = task.record
        if trainer.ckpt_path and not record.photos:  # format 1
            record = record_of(Path(trainer.ckpt_path), task.kind)
        record.refuse(rows, "The model", "Train on with the split that it was trained with.")
        record = record.learnt()
        for checkpoint in self.builds_on:
            inherited = record_of(checkpoint)
            inherited.refuse(rows, checkpoint, _remedy(checkpoint))
            record += inherited.learnt()
        task.record = record + TrainingRecord.of([*rows, *getattr(data, "extra_rows", ())], self.sketched)

    def on_validation_start(self, trainer: Trainer, task: Task) -> None:  # type: ignore[override]
        if trainer.state.fn == "validate":
            self._check(trainer, task, "val")

    def on_test_start(self, trainer: Trainer, task: Task) -> None:  # type: ignore[override]
        self._check(trainer, task, "test")

    def _check(self, trainer: Trainer, task: Task, split: Split) -> None:
        if manifest := getattr(trainer.datamodule, "manifest", None):  # type: ignore[attr-defined]
            task.record.refuse(
                manifest.select(split), "The model", "`cropguard test` leaves such photos out."
            )


def _remedy(checkpoint: Path) -> str:
    if (stored := checkpoint.with_name(MANIFEST)).exists():
        return (
            f"Give {option('data.root')} its split, {stored}, and add any new photos with "
            f"{option('data.also')}."
        )
    return "`cropguard fit` moves such photos to train."
