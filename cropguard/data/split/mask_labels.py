"""What the user says that masks mean: a tool's label file, the names in it, and the option."""

import re
from pathlib import Path
from typing import NamedTuple

from cropguard.data.labels.class_names import is_condition, is_crop, is_healthy, name_key
from cropguard.data.photo.mask_pixels import Colour, Value, distance
from cropguard.data.photo.mask_values import BACKGROUND, LEAF, LESION
from cropguard.errors import UsageError
from cropguard.wording import option

PARTS = {"background": BACKGROUND, "leaf": LEAF, "lesion": LESION}
OPTION = "data.mask_values"
_FILES = (
    *("class_names.txt", "labelmap.txt", "label_colors.txt"),
    *("class_dict.csv", "_classes.csv", "classes.txt", "labels.txt"),
)
_RGB = r"(?P<rgb>\d+[ ,]+\d+[ ,]+\d+)"
_LINES = (
    rf"(?P<name>[^:,]+)[:,] *{_RGB}(:.*)?",  # CVAT's labelmap.txt, and class_dict.csv
    rf"{_RGB}\s+(?P<name>.+)",  # CamVid
    r"(?P<number>\d+)[\s,:=]+(?P<name>[^,]+)",  # Roboflow
    r"(?P<name>[^,:=]+?)\s*[,:=\t]\s*(?P<number>\d+)",
)
_DRIFT = 8  # how far JPEG moves a flat colour


class Listed(NamedTuple):
    name: str
    number: int | None
    colour: Colour | None


def label_file_in(folder: Path) -> Path | None:
    return next((file for name in _FILES if (file := folder / name).is_file() and read_labels(file)), None)


def read_labels(file: Path) -> list[Listed]:
    """Nothing for a file that is not about masks, such as a list of a classifier's classes."""
    content = file.read_bytes()
    text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    lines = map(str.strip, text.splitlines())
    rows = _rows([line for line in lines if line not in {"", "__ignore__"} and line[0] != "#"])
    # Only a list that starts with the background shows that it counts from 0.
    counts = bool(rows) and part_named(rows[0]["name"]) == BACKGROUND
    listed = [
        Listed(
            row["name"].strip(),
            int(row["number"]) if "number" in row else place if counts else None,
            tuple(map(int, re.findall(r"\d+", row["rgb"]))) if "rgb" in row else None,
        )
        for place, row in enumerate(rows)
    ]
    has_ground = any(part_named(it.name) == BACKGROUND for it in listed)
    return listed if has_ground or file.name in _FILES[:3] or any(it.colour for it in listed) else []


def _rows(lines: list[str]) -> list[dict[str, str]]:
    """By the form that all lines but a heading have. In labelme's, each line is a name."""
    has_heading = bool(lines) and part_named(lines[0]) is None
    for form in _LINES:
        matches = [re.fullmatch(form, line) for line in lines]
        if any(matches) and all(matches[has_heading:]):
            return [match.groupdict() for match in matches if match]
    return [{"name": line} for line in lines]


def name_of(value: Value, listed: list[Listed]) -> str | None:
    coloured = [it for it in listed if it.colour]
    # A dark grey is a number, and not a black that has drifted.
    drift = 0 if value.is_grey else _DRIFT
    near = sorted((distance(it.colour or (), value.colour), it.name) for it in coloured)
    if near and near[0][0] <= drift:
        return near[0][1]
    if value.number is None or (coloured and not value.is_grey):
        return None
    return next((it.name for it in listed if it.number == value.number), None)


def part_named(name: str) -> int | None:
    """None unless the name is plain. A `diseased leaf` may be the whole leaf, or its diseased part."""
    key = name_key(name).rstrip("0123456789")
    if key in {"background", "bg", "unlabeled", "unlabelled", "背景"}:
        return BACKGROUND
    is_a_leaf = re.search("(leaf|leaves|blade|lamina|叶|叶片)(area)?$", key)
    if is_healthy(name) or (is_a_leaf and (is_a_leaf.start() == 0 or is_crop(name))):
        return LEAF
    if (
        is_a_leaf
        or re.match("(?i)(no|non|not)[^a-z]|non|un|asym", name)
        or key.endswith(("free", "less", "plant"))
    ):
        return None
    is_symptom = re.search("lesion|disease|symptom|necro[st]|chloro[st]|pustule", key)
    return LESION if is_symptom or is_condition(name) else None


def parse_values(text: str | None) -> dict[str, int]:
    """`1=lesion,255/0/0=leaf,stem=background`, keyed by `name_key`."""
    told: dict[str, int] = {}
    for item in text.split(",") if text is not None else ():
        value, _, part = item.rpartition("=")
        label = PARTS.get(part.strip().lower())
        if label is None or not value.strip() or told.setdefault(name_key(value), label) != label:
            raise UsageError(
                f"{option(OPTION)} cannot take `{item}`. Call each number, colour or name either background, "
                "leaf or lesion, as in 1=leaf,255/0/0=lesion,stem=background."
            )
    return told
