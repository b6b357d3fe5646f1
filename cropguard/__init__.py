"""CropGuard: from a folder of leaf photos to a disease classifier that runs on a phone."""

from os import PathLike
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cropguard.deploy.predictor import Predictor

__version__ = "0.1.0"


def load(model: "str | PathLike[str] | None" = None, **options: Any) -> "Predictor":
    """A run's folder, a checkpoint or an export. By default the newest in ./runs, or else the ready model.

    The options are `severity`, `crop`, `language` and `advice`, as for `cropguard predict`.
    """
    from cropguard.deploy.predictor import Predictor  # late, so that `import cropguard` is instant

    return Predictor(model, **options)
