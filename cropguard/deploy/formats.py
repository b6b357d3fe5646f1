"""Writing the inference graph in each export format. To add one, add a writer here and a runtime."""

import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple

import onnx
import torch
from torch import Tensor, nn

from cropguard.deploy.runtimes import METADATA

FormatName = Literal["onnx", "torchscript", "pt2"]


class Format(NamedTuple):
    suffix: str
    write: Callable[[nn.Module, str, Path], None]


def _example() -> Tensor:
    """Unequal sides and more than one photo, so that no size is taken for a constant."""
    return torch.zeros(2, 3, 300, 400, dtype=torch.uint8)


def _write_torchscript(graph: nn.Module, metadata: str, path: Path) -> None:
    with warnings.catch_warnings(action="ignore"), torch.no_grad(), path.open("wb") as file:
        torch.jit.save(torch.jit.trace(graph, _example(), check_trace=False), file, {METADATA: metadata})


def _write_pt2(graph: nn.Module, metadata: str, path: Path) -> None:
    with warnings.catch_warnings(action="ignore"), path.open("wb") as file:
        any_size = dict.fromkeys((0, 2, 3), torch.export.Dim.DYNAMIC)
        program = torch.export.export(graph.requires_grad_(False), (_example(),), dynamic_shapes=(any_size,))
        program.example_inputs = None
        for node in program.graph.nodes:
            node.meta.pop("stack_trace", None)  # it holds paths of the user's computer
        torch.export.save(program, file, extra_files={METADATA: metadata})


def as_onnx(graph: nn.Module, metadata: str, *, fold: bool = True) -> onnx.ModelProto:
    """Without `fold`, weights keep their torch names."""
    for name in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program: Any = torch.onnx.export(
            graph,
            (_example(),),
            input_names=["photos"],
            output_names=["probabilities", "status"],
            dynamic_shapes=({0: "photos", 2: "height", 3: "width"},),
            optimize=fold,
            verbose=False,
        )
    model: onnx.ModelProto = program.model_proto
    for part in (model.graph, *model.graph.node, *model.graph.initializer, *model.graph.input):
        part.ClearField("metadata_props")  # stack traces, with paths of the user's computer
    model.graph.ClearField("value_info")
    onnx.helper.set_model_props(model, {METADATA: metadata})
    return model


def _write_onnx(graph: nn.Module, metadata: str, path: Path) -> None:
    path.write_bytes(as_onnx(graph, metadata).SerializeToString())


FORMATS: dict[FormatName, Format] = {
    "onnx": Format(".onnx", _write_onnx),
    "torchscript": Format(".pt", _write_torchscript),
    "pt2": Format(".pt2", _write_pt2),
}
