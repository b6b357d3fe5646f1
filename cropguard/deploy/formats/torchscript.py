"""TorchScript, which runs with torch alone."""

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
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        traced = torch.jit.trace(graph, example, check_trace=False)
        torch.jit.save(traced, file := BytesIO(), {METADATA: metadata})
    path.write_bytes(file.getbuffer())


class Runtime:
    def __init__(self, path: Path) -> None:
        files: dict[str, Any] = {METADATA: ""}
        try:
            with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # torch.jit is deprecated
                self.module = torch.jit.load(file, map_location="cpu", _extra_files=files)
        except RuntimeError as error:
            raise CropGuardError(f"{path} is damaged. Export it again.") from error
        self.metadata = parse_metadata(files[METADATA], path)

    @torch.inference_mode()
    def __call__(self, photos: Sequence[Pixels]) -> Answers:
        use_one_core_in_workers()
        with torch.jit.optimized_execution(False):  # or it would compile again for each new size of photo
            return Answers.joined(self.module(torch.from_numpy(as_batch(photo))) for photo in photos)
