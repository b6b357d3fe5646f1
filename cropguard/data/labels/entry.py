"""A labelled photo as the user gave it, before it is read or split."""

import re
from dataclasses import dataclass
from pathlib import Path

from cropguard.data.manifest import Split

_SPLIT_NAME = re.compile(
    r"(?:(?P<train>train|training|训练集?)|(?P<val>val|valid|validate|validation|dev|验证集?)"
    r"|(?P<test>test|testing|测试集?))(?:[ _-]?(?:set|data|dataset|images))?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Entry:
    path: Path
    label: str
    split: Split | None = None  # where the user put it
    group: str | None = None  # its leaf, plant or plot, where that is known


def split_named(name: str) -> Split | None:
    """The split that a folder, a file or a cell names: `Valid`, `validation_set`, `TEST`."""
    match = _SPLIT_NAME.fullmatch(name)
    if not match:
        return None
    return "train" if match["train"] else "val" if match["val"] else "test"
