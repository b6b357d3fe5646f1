"""ONNX. Running it needs no torch, so only writing imports that."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cropguard.data.photo import Pixels
from cropguard.deploy.runtimes import EXAMPLE_SHAPE, METADATA, Answers, as_batch, parse_metadata
from cropguard.errors import CropGuardError
from cropguard.onnx_session import open_session

if TYPE_CHECKING:
    from onnx import ModelProto
    from torch.nn import Module


def write(graph: "Module", metadata: str, path: Path) -> None:
    path.write_bytes(as_onnx(graph, metadata).SerializeToString())


def as_onnx(graph: "Module", metadata: str, *, fold: bool = True) -> "ModelProto":
    """Without `fold`, weights keep their torch names."""
    import onnx
    import torch

    for name in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program: Any = torch.onnx.export(
            graph,
            (torch.zeros(EXAMPLE_SHAPE, dtype=torch.uint8),),
            input_names=["photos"],
            output_names=["probabilities", "status"],
            dynamic_shapes=({0: "photos", 2: "height", 3: "width"},),
            optimize=fold,
            verbose=False,
        )
    model: ModelProto = program.model_proto
    for part in (model.graph, *model.graph.node, *model.graph.initializer, *model.graph.input):
        part.ClearField("metadata_props")  # stack traces, with paths of the user's computer
    model.graph.ClearField("value_info")
    onnx.helper.set_model_props(model, {METADATA: metadata})
    return model


class Runtime:
    def __init__(self, path: Path) -> None:
        try:
            self.session = open_session(path)
            metadata = self.session.get_modelmeta().custom_metadata_map[METADATA]
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise CropGuardError(f"{path} is damaged, or is not a CropGuard checkpoint or export.") from error
        self.metadata = parse_metadata(metadata, path)

    def __call__(self, photos: Sequence[Pixels]) -> Answers:
        return Answers.joined(self.session.run(None, {"photos": as_batch(photo)}) for photo in photos)
