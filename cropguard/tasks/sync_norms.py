"""Synchronised batch norm that keeps the activations which timm puts inside its norms."""

from lightning import Trainer
from lightning.pytorch.plugins import LayerSync, TorchSyncBatchNorm
from timm.layers import BatchNormAct2d, SyncBatchNormAct
from torch import nn

from cropguard.errors import UsageError
from cropguard.wording import option

_SYNCED = {
    nn.BatchNorm1d: nn.SyncBatchNorm,
    nn.BatchNorm2d: nn.SyncBatchNorm,
    BatchNormAct2d: SyncBatchNormAct,
}


class SyncNorms(LayerSync):
    """Each norm changes its class and stays the same object, so a frozen one stays frozen."""

    def __init__(self) -> None:
        self._plain: dict[nn.Module, type[nn.Module]] = {}

    def apply(self, model: nn.Module) -> nn.Module:
        self._plain = {norm: type(norm) for norm in model.modules() if type(norm) in _SYNCED}
        for norm, kind in self._plain.items():
            norm.__class__ = _SYNCED[kind]
            vars(norm)["process_group"] = None
        return model

    def revert(self, model: nn.Module) -> nn.Module:
        for norm, kind in self._plain.items():
            norm.__class__ = kind
        return model


def keep_activations_when_syncing(trainer: Trainer) -> None:
    """`sync_batchnorm=True` installs torch's conversion, and Lightning has no public way to replace it."""
    if isinstance(getattr(trainer.strategy, "_layer_sync", None), TorchSyncBatchNorm):
        trainer.strategy._layer_sync = SyncNorms()  # type: ignore[attr-defined]
        if trainer.strategy.root_device.type == "cpu":
            raise UsageError(
                "Torch can synchronise batch norm only on GPUs. Leave out "
                f"{option('trainer.sync_batchnorm')}."
            )
