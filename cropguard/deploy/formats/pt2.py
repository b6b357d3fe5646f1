"""A `torch.export` program: TorchScript's successor."""

import warnings
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from torch import nn

from cropguard.data.photo.reading import Pixels
from cropguard.deploy.checkpoint_runtime import use_one_core_in_workers
from cropguard.deploy.runtimes import EXAMPLE_SHAPE, METADATA, Answers, as_batch, parse_metadata
from cropguard.errors import CropGuardError


def write(graph: nn.Module, metadata: str, path: Path) -> None:
    example = torch.zeros(EXAMPLE_SHAPE, dtype=torch.uint8)
    with warnings.catch_warnings(action="ignore"):
        any_size = dict.fromkeys((0, 2, 3), torch.export.Dim.DYNAMIC)
        program = torch.export.export(graph.requires_grad_(False), (example,), dynamic_shapes=(any_size,))
        program.example_inputs = None
        for node in program.graph.nodes:
            node.meta.pop("stack_trace", None)  # it holds paths of the user's computer
        torch.export.save(program, file := BytesIO(), extra_files={METADATA: metadata})
    path.write_bytes(file.getbuffer())  # torch's own writer aborts the process on a full disk


class Runtime:
    def __init__(self, path: Path) -> None:
        files: dict[str, Any] = {METADATA: ""}
        try:
            with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
                self.module = torch.export.load(file, extra_files=files).module()
            self.metadata = parse_metadata(files[METADATA], path)
        except (RuntimeError, ValueError) as error:
            raise CropGuardError(f"{path} is damaged, or is not CropGuard's. Export it again.") from error

    @torch.inference_mode()
    def __call__(self, photos: Sequence[Pixels]) -> Answers:
        use_one_core_in_workers()
        return Answers.joined(self.module(torch.from_numpy(as_batch(photo))) for photo in photos)
