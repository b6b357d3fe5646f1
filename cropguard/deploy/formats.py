"""Writing the inference graph in each export format. To add one, add a writer here and a runtime."""

import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from cropguard.deploy.runtimes import METADATA

FormatName = Literal["onnx", "torchscript"]


class Format(NamedTuple):
    suffix: str
    write: Callable[[nn.Module, str, Path], None]


def _example() -> Tensor:
    """Unequal sides and more than one photo, so that no size is taken for a constant."""
    return torch.zeros(2, 3, 300, 400, dtype=torch.uint8)


def _write_torchscript(graph: nn.Module, metadata: str, path: Path) -> None:
    with warnings.catch_warnings(action="ignore"), torch.no_grad(), path.open("wb") as file:
        torch.jit.save(torch.jit.trace(graph, _example(), check_trace=False), file, {METADATA: metadata})


def _write_onnx(graph: nn.Module, metadata: str, path: Path) -> None:
    for name in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            graph,
            (_example(),),
            input_names=["photos"],
            output_names=["probabilities"],
            dynamic_shapes=({0: "photos", 2: "height", 3: "width"},),
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of the user's computer
    program.model.metadata_props[METADATA] = metadata
    program.save(path, external_data=False)


FORMATS: dict[FormatName, Format] = {
    "onnx": Format(".onnx", _write_onnx),
    "torchscript": Format(".pt", _write_torchscript),
}
