"""CropGuard: from a folder of leaf photos to a disease classifier that runs on a phone."""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cropguard.deploy.predictor import Predictor

__version__ = "0.1.0"


def load(model: "str | PathLike[str] | None" = None, *, severity: bool = True) -> "Predictor":
    """A run's folder, a checkpoint or an export, ready to diagnose. By default the newest in ./runs."""
    from cropguard.deploy.predictor import Predictor  # late, so that `import cropguard` is instant

    return Predictor(model, severity=severity)
