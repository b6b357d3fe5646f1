"""`cropguard data sample`."""

from pathlib import Path

from cropguard.data.datasets.drawing import CLASSES
from cropguard.data.datasets.sample import write_sample
from cropguard_cli import console
from cropguard_cli.options import call_with_options


def sample(folder: Path, per_class: int = 40, size: int = 128, seed: int = 0) -> None:
    """Write a small generated practice set, with masks.

    Args:
        folder: A new or empty folder.
        per_class: Pictures of each class.
        size: Their side, in pixels.
        seed: The same seed draws the same leaves.
    """
    write_sample(folder, per_class, size, seed)
    console.say(f"Wrote {per_class * len(CLASSES)} synthetic leaves ({', '.join(CLASSES)}) to {folder}.")


def main(arguments: list[str]) -> None:
    call_with_options(sample, arguments, name="data sample", example="cropguard data sample data")
