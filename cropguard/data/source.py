"""From the user's folder or CSV to a manifest."""

import random
from dataclasses import dataclass
from pathlib import Path

from cropguard.data.manifest import MANIFEST, Manifest, Row


@dataclass(frozen=True)
class Source:
    """Where the labelled photos are, and how to split them.

    Args:
        root: Class folders, train/val/test folders, a labels CSV, or an earlier stage's output.
        val: Share of the photos to validate on.
        test: Share of the photos to test on, where the data has no test set of its own.
        split_seed: Seed of the split.
    """

    root: Path = Path("data")
    val: float = 0.15
    test: float = 0.15
    split_seed: int = 0

    def manifest(self) -> Manifest:
        if (self.root / MANIFEST).exists():
            return Manifest.load(self.root / MANIFEST)
        rng, rows = random.Random(self.split_seed), []
        for path in sorted(self.root.resolve().rglob("*.[jJ][pP][gG]")):
            draw, given = rng.random(), path.parent.parent.name
            is_test = given == "test" or (given != "train" and draw > 1 - self.test)
            rows.append(
                Row(
                    path,
                    path.parent.name,
                    str(path),
                    "test" if is_test else "val" if draw < self.val else "train",
                )
            )
        return Manifest(rows)
