"""A model's second output: whether to believe its first."""

from typing import Literal

OK, UNSURE, UNFAMILIAR = range(3)
Status = Literal["ok", "unsure", "unfamiliar"]
STATUSES: tuple[Status, ...] = ("ok", "unsure", "unfamiliar")
