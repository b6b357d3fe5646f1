"""From a torch network to an ONNX graph."""

import gc
import logging
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn


def capture(
    network: nn.Module,
    example: Tensor,
    input_name: str,
    output_names: Sequence[str],
    *,
    any_size: dict[int, str] | None = None,
    named: bool,
) -> onnx.ModelProto:
    """With `named`, the whole state is kept under its torch names. Otherwise constants are folded."""
    from onnxscript.optimizer import optimize_ir  # slow to import, and reading a segmenter needs none

    with warnings.catch_warnings(action="ignore"), ExitStack() as undo:
        undo.callback(logging.disable, logging.root.manager.disable)
        logging.disable(logging.WARNING)
        if gc.isenabled():  # the exporter makes millions of objects, and collecting them is slow
            undo.callback(gc.enable)
            gc.disable()
        program: Any = torch.onnx.export(
            network,
            (example,),
            input_names=[input_name],
            output_names=output_names,
            dynamic_shapes=any_size and (any_size,),
            optimize=False,
            verbose=False,
        )
        if not named:
            optimize_ir(program.model, should_fold=_spare_refusals)
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    if named:
        stored = {weight.name for weight in graph.initializer}
        graph.initializer.extend(
            numpy_helper.from_array(value.numpy(), name)
            for name, value in network.state_dict().items()
            if name not in stored
        )
    for part in (graph, *graph.node, *graph.initializer, *graph.input):
        part.ClearField("metadata_props")  # stack traces, with paths of the user's computer
    graph.ClearField("value_info")
    return model


def _spare_refusals(node: Any) -> bool | None:
    """Folding would copy their arrays under new names, which `narrow_weights` would then round."""
    return False if any(it is not None and "refusals" in (it.name or "") for it in node.inputs) else None
