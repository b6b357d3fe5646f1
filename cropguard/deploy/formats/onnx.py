"""ONNX. Running it needs no torch, so only writing imports that."""

import logging
import warnings
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cropguard.data.photo.reading import Pixels
from cropguard.deploy.runtimes import EXAMPLE_SHAPE, METADATA, Answers, as_batch, parse_metadata
from cropguard.io.onnx_session import open_session

if TYPE_CHECKING:
    from onnx import ModelProto
    from torch.nn import Module

INPUT, OUTPUTS = "photos", ["probabilities", "status"]
ANY_SIZE = {0: "photos", 2: "height", 3: "width"}
OPSET = 18  # the first with an antialiased resize


def write(graph: "Module", metadata: str, path: Path) -> None:
    from timm.models import MobileNetV3

    is_mobilenet = isinstance(graph.get_submodule("1.backbone"), MobileNetV3)
    model = _traced(graph) if is_mobilenet else captured(graph, fold=True)
    path.write_bytes(described(model, metadata).SerializeToString())


def _traced(graph: "Module") -> "ModelProto":
    """By the older exporter: far quicker than `captured`, but it lacks other networks' operators."""
    import onnx
    import torch
    from onnxscript.optimizer import optimize

    torch.onnx.register_custom_op_symbolic("aten::_upsample_bilinear2d_aa", _antialiased_resize, OPSET)
    file: Any = BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            graph,
            (torch.zeros(EXAMPLE_SHAPE, dtype=torch.uint8),),
            file,
            input_names=[INPUT],
            output_names=OUTPUTS,
            dynamic_axes={INPUT: ANY_SIZE} | {name: {0: ANY_SIZE[0]} for name in OUTPUTS},
            opset_version=OPSET,
            dynamo=False,
            do_constant_folding=False,  # it would copy the refusals' arrays, under names that --int8 rounds
        )
    return optimize(onnx.load_from_string(file.getvalue()))


def _antialiased_resize(graph: Any, images: Any, size: Any, *_: Any) -> Any:
    import torch

    absent = graph.op("prim::Constant").setType(torch.OptionalType.ofTensor())
    sizes = graph.op("Concat", graph.op("Shape", images, end_i=2), size, axis_i=0)
    return graph.op(
        "Resize", images, absent, absent, sizes, mode_s="linear", antialias_i=1, exclude_outside_i=1
    )


def captured(graph: "Module", *, fold: bool) -> "ModelProto":
    """By `torch.export`. Without `fold`, weights keep their torch names."""
    import torch

    for name in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program: Any = torch.onnx.export(
            graph,
            (torch.zeros(EXAMPLE_SHAPE, dtype=torch.uint8),),
            input_names=[INPUT],
            output_names=OUTPUTS,
            dynamic_shapes=(ANY_SIZE,),
            optimize=fold,
            verbose=False,
        )
    model: ModelProto = program.model_proto
    return model


def described(model: "ModelProto", metadata: str) -> "ModelProto":
    for part in (model.graph, *model.graph.node, *model.graph.initializer, *model.graph.input):
        part.ClearField("metadata_props")  # stack traces, with paths of the user's computer
    model.graph.ClearField("value_info")
    model.metadata_props.add(key=METADATA, value=metadata)
    return model


class Runtime:
    def __init__(self, path: Path) -> None:
        refusal = f"{path} is damaged, or is not a CropGuard checkpoint or export."
        self.session, metadata = open_session(path, METADATA, refusal)
        self.metadata = parse_metadata(metadata, path)

    def __call__(self, photos: Sequence[Pixels]) -> Answers:
        return Answers.joined(self.session.run(None, {INPUT: as_batch(photo)}) for photo in photos)
