"""Outlines from labelme's and COCO's JSON files, and the labels that they enclose."""

import base64
import io
import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from cropguard.data.photo.mask_values import BACKGROUND, LESION
from cropguard.data.photo.reading import MAX_PIXELS, PhotoError


class Shape(NamedTuple):
    name: str
    kind: str
    geometry: Any


class Drawing(NamedTuple):
    file: Path
    entry: str  # the photo's name in a file that describes many
    size: tuple[int, int]
    shapes: list[Shape]


@contextmanager
def _naming(file: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise PhotoError(f"{file}: damaged or incomplete ({error!r}). Export it again.") from error


def _load(file: Path, *keys: str) -> Any:
    """None for a JSON file of another kind."""
    content = file.read_bytes()
    return json.loads(content) if all(f'"{key}"'.encode() in content for key in keys) else None


def read_labelme(file: Path) -> Drawing | None:
    with _naming(file):
        if not (found := _load(file, "shapes")):
            return None
        shapes = [Shape(str(it["label"]), it.get("shape_type") or "polygon", it) for it in found["shapes"]]
        return Drawing(file, "", (int(found["imageWidth"]), int(found["imageHeight"])), shapes)


def read_coco(file: Path) -> list[Drawing]:
    with _naming(file):
        if not (found := _load(file, "images", "annotations", "categories")):
            return []
        names, shapes = {it["id"]: str(it["name"]) for it in found["categories"]}, defaultdict(list)
        for it in found["annotations"]:
            outline = it.get("segmentation")
            kind = "box" if not outline else "runs" if isinstance(outline, dict) else "polygons"
            shapes[it["image_id"]].append(Shape(names[it["category_id"]], kind, outline))
        return [
            Drawing(
                file,
                it["file_name"].replace("\\", "/"),
                (int(it["width"]), int(it["height"])),
                shapes[it["id"]],
            )
            for it in found["images"]
        ]


def paint(drawing: Drawing, meaning: Mapping[str, int]) -> NDArray[np.uint8]:
    """Lesions lie on top, and else small shapes on large ones, in whatever order they were drawn."""
    with _naming(drawing.file):
        if not 0 < math.prod(drawing.size) <= MAX_PIXELS:
            raise ValueError(f"a size of {drawing.size}")
        layers = []
        for shape in drawing.shapes:
            label, region = meaning[shape.name], _region(shape, drawing.size)
            if region is None and label != BACKGROUND:
                raise PhotoError(
                    f"{drawing.file}: {shape.name} is marked by a {shape.kind}, which gives no area. "
                    "Outline it with a polygon."
                )
            if region and (box := region.getbbox()):
                part = region.crop(box)
                layers.append((label == LESION, -np.count_nonzero(np.asarray(part)), label, box, part))
        labels = Image.new("L", drawing.size)
        for *_, label, box, part in sorted(layers, key=lambda layer: layer[:3]):
            labels.paste(label, box, part)
        return np.array(labels)


def _region(shape: Shape, size: tuple[int, int]) -> Image.Image | None:
    region, geometry = Image.new("1", size), shape.geometry
    pen = ImageDraw.Draw(region)
    match shape.kind:
        case "polygon":
            pen.polygon([tuple(point) for point in geometry["points"]], 1)
        case "circle":
            pen.circle(geometry["points"][0], math.dist(*geometry["points"]), 1)
        case "mask":
            patch = Image.open(io.BytesIO(base64.b64decode(geometry["mask"])), formats=["PNG"])
            left, top = map(int, geometry["points"][0])
            region.paste(Image.fromarray(np.asarray(patch.convert("L")) > 0), (left, top))
        case "polygons":
            return _coco_polygons(geometry, size)
        case "runs":
            counts = geometry["counts"]
            runs = _unpacked(counts) if isinstance(counts, str) else counts
            if sum(runs) != math.prod(size) or tuple(geometry["size"]) != size[::-1]:
                raise ValueError("runs that do not fill the photo")
            return Image.fromarray(np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(size).T)
        case _:
            return None
    return region


def _coco_polygons(polygons: list[list[float]], size: tuple[int, int]) -> Image.Image:
    """COCO counts pixels by their centres. Pillow adds the outline, which swells small lesions."""
    region, fine = Image.new("1", size), 5
    for polygon in polygons:
        points = np.reshape(polygon, (-1, 2))
        corner = np.clip(points.min(0), 0, size).astype(int)
        width, height = (np.clip(points.max(0), 0, size).astype(int) + 1 - corner).tolist()
        patch = Image.new("1", (fine * width, fine * height))
        ImageDraw.Draw(patch).polygon(((points - corner) * fine).ravel().tolist(), 1)
        region.paste(1, tuple(corner.tolist()), patch.resize((width, height), Image.Resampling.NEAREST))
    return region


def _unpacked(text: str) -> list[int]:
    """COCO's run lengths: signed numbers in groups of five bits, from the fourth on as differences."""
    runs, number, shift = list[int](), 0, 0
    for code in (ord(letter) - 48 for letter in text):
        number, shift = number | (code & 31) << shift, shift + 5
        if not code & 32:
            runs.append(number - (bool(code & 16) << shift) + (runs[-2] if len(runs) > 2 else 0))
            number = shift = 0
    return runs
