"""PlantVillage's `leaf-map.json`, which names the leaf that each photo shows."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from cropguard.data.labels.class_names import match_classes
from cropguard.data.labels.entry import Entry, common_parts
from cropguard.errors import UsageError

LEAF_MAP = "leaf-map.json"
_LEVELS_UP = 2  # the authors keep it two folders above raw/color


def with_leaves(entries: list[Entry]) -> list[Entry]:
    """The entries, with the leaf as their group wherever a leaf map beside or above them knows it."""
    folder = Path(*common_parts(entries) or entries[0].path.parts[:-1])
    paths = (parent / LEAF_MAP for parent in (folder, *folder.parents[:_LEVELS_UP]))
    path = next((path for path in paths if path.is_file()), None)
    if path is None:
        return entries
    leaf_map = _load(path)
    leaves = [next((leaf_map[key] for key in _keys(entry.path) if key in leaf_map), {}) for entry in entries]
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for entry, leaf_by_class in zip(entries, leaves, strict=True):
        votes[entry.label].update(leaf_by_class.keys())
    # One file name occurs in several classes, and the map calls some classes otherwise than their folders.
    own = {label: count.most_common(1)[0][0] for label, count in votes.items() if count}
    own |= match_classes(votes, {name for by_class in leaf_map.values() for name in by_class})
    return [
        replace(entry, group=leaf, units=(f"leaf={leaf}",))
        if not entry.group and (leaf := leaf_by_class.get(own.get(entry.label, "")))
        else entry
        for entry, leaf_by_class in zip(entries, leaves, strict=True)
    ]


def _load(path: Path) -> dict[str, dict[str, str]]:
    try:
        listed = json.loads(path.read_bytes())
        return {key: {leaf.partition(":::")[0]: leaf for leaf in leaves} for key, leaves in listed.items()}
    except (ValueError, AttributeError, TypeError):
        raise UsageError(f"{path} is damaged. Download it again, or remove it.") from None


def _keys(photo: Path) -> tuple[str, str]:
    key = photo.stem.rpartition("___")[2].lower()
    return key, re.sub(r"( copy( \d+)?|_final_masked|\.jpg)+$", "", key).replace("com.g_tgs_fl", "com.g_fl")
