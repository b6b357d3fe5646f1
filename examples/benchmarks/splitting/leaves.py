"""PlantVillage's own record of which photos show one leaf, and scores against it."""

import json
import re
from pathlib import Path

import numpy as np

ALIASES = {"Apple___Black_rot": "Apple_Frogeye Spot"}


def photos_in(folder: Path) -> list[Path]:
    """In an order that says nothing: PlantVillage's names start with a random identifier."""
    return sorted(path for path in folder.iterdir() if path.suffix.lower() in {".jpg", ".jpeg", ".png"})


def file_number(path: Path) -> int:
    return int(max(re.findall(r"\d+", path.stem.split("___")[-1]) or ["0"], key=len))


def mapped_classes(root: Path, leaf_map: Path) -> dict[str, dict[Path, str]]:
    """For each class folder, its photos that the map knows, with their leaves."""
    known = json.loads(leaf_map.read_text(encoding="utf-8"))
    classes = {}
    for folder in sorted(path for path in root.iterdir() if path.is_dir()):
        prefix, leaves = f"{ALIASES.get(folder.name, folder.name)}:::", {}
        for path in photos_in(folder):
            key = path.stem.split("___")[-1].lower().replace("com.g_tgs_fl", "com.g_fl")
            for leaf in known.get(key, []):
                if leaf.startswith(prefix):
                    leaves[path] = leaf
        if len(leaves) >= 20:
            classes[folder.name] = leaves
    return classes


def pair_counts(groups: np.ndarray, leaves: np.ndarray) -> np.ndarray:
    """Pairs of photos that share both a group and a leaf, that share a group, and that share a leaf."""
    both = np.char.add(np.char.add(groups.astype(str), "/"), leaves.astype(str))
    sizes = [np.unique(names, return_counts=True)[1] for names in (both, groups, leaves)]
    return np.array([(size * (size - 1) // 2).sum() for size in sizes])
