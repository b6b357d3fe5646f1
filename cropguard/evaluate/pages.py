"""Self-contained HTML pages, in which users' names stay text."""

import base64
import io
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from cropguard.data.photo.reading import Pixels
from cropguard.io.files import write_text


def write_page(path: Path, **values: object) -> None:
    """From the template of the same name."""
    environment = Environment(
        loader=PackageLoader("cropguard.evaluate"), autoescape=True, undefined=StrictUndefined
    )
    write_text(path, environment.get_template(path.name).render(values))


def inline(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def inline_photo(pixels: Pixels, side: int) -> str:
    image, encoded = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((side, side))
    image.save(encoded, "JPEG", quality=75)
    return inline(encoded.getvalue(), "jpeg")
