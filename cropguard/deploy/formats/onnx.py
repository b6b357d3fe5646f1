"""ONNX. Running it needs no torch, so only writing imports that."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cropguard.data.photo.reading import Pixels
from cropguard.deploy.runtimes import EXAMPLE_SHAPE, METADATA, Answers, as_batch, parse_metadata
from cropguard.io.onnx_session import open_session

if TYPE_CHECKING:
    from onnx import ModelProto
    from torch.nn import Module

INPUT, OUTPUTS = "photos", ["probabilities", "status"]
ANY_SIZE = {0: "photos", 2: "height", 3: "width"}


def write(graph: "Module", metadata: str, path: Path) -> None:
    path.write_bytes(as_onnx(graph, metadata).SerializeToString())


def as_onnx(graph: "Module", metadata: str, *, named: bool = False) -> "ModelProto":
    import torch

    from cropguard.io.onnx_capture import capture

    example = torch.zeros(EXAMPLE_SHAPE, dtype=torch.uint8)
    model = capture(graph, example, INPUT, OUTPUTS, any_size=ANY_SIZE, named=named)
    model.metadata_props.add(key=METADATA, value=metadata)
    return model


class Runtime:
    def __init__(self, path: Path) -> None:
        refusal = f"{path} is damaged, or is not a CropGuard checkpoint or export."
        self.session, metadata = open_session(path, METADATA, refusal)
        self.metadata = parse_metadata(metadata, path)

    def __call__(self, photos: Sequence[Pixels]) -> Answers:
        return Answers.joined(self.session.run(None, {INPUT: as_batch(photo)}) for photo in photos)
