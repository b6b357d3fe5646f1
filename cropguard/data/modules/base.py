"""What the DataModules share."""

import json
import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from lightning import LightningDataModule

from cropguard.errors import UsageError
from cropguard.wording import option


class DataModule(LightningDataModule):
    @cached_property
    def seed(self) -> int:
        """Of the order and the augmentation: that of `seed_everything`, unless it is set."""
        return int(os.environ.get("PL_GLOBAL_SEED", 0))


def plain(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Hyperparameters that any logger takes, and that a checkpoint can hold as data."""
    return dict(json.loads(json.dumps(settings, default=str)))


def require_ranges(options: object, limits: Mapping[str, tuple[float, float]]) -> None:
    for name, (low, high) in limits.items():
        if (value := getattr(options, name)) is not None and not low <= value <= high:
            raise UsageError(f"{option(f'data.{name}')} must be from {low} to {high}, not {value}.")
