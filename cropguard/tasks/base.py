"""What CropGuard's LightningModules share."""

from pathlib import Path
from typing import Any, ClassVar

from lightning import LightningModule

from cropguard.runs import checkpoints


class Task(LightningModule):
    """Its checkpoints say what they are, and carry `spec`: the plain values that rebuild the model.

    Lightning's own hyperparameter saving is not used, because loading it imports what the file names.
    """

    kind: ClassVar[str]
    monitor: ClassVar[str | None] = None  # the logged loss whose lowest value marks the best checkpoint

    def __init__(self, spec: dict[str, Any]) -> None:
        super().__init__()
        self.spec = spec

    def finish(self, folder: Path) -> dict[str, Any] | None:
        """After training, in the main process alone. A checkpoint that it returns replaces the best one."""
        return None

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint[checkpoints.KEY] = {"format": checkpoints.FORMAT, "kind": self.kind, "spec": self.spec}
