"""The segmenter that a classifier of cut-outs carries in its checkpoint."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


@contextmanager
def segmenter_file(segmentation: Mapping[str, Any]) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        path = Path(folder, Path(segmentation["name"]).name)
        path.write_bytes(segmentation["content"])
        yield path
