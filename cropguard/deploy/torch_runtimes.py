"""The runtimes that need torch."""

import copy
import warnings
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from cropguard.data.photo import Pixels
from cropguard.deploy.runtimes import METADATA, as_batch, parse_metadata
from cropguard.errors import CropGuardError


class CheckpointRuntime:
    """Batches go to each GPU in turn, or run on the calling thread's core."""

    def __init__(self, path: Path) -> None:
        from cropguard.checkpoints import (
            load_classifier,  # timm is slow to import, and TorchScript needs none
        )

        graph, self.metadata = load_classifier(path)
        gpus = [torch.device("cuda", index) for index in range(torch.cuda.device_count())]
        self.graphs = cycle([copy.deepcopy(graph).to(gpu) for gpu in gpus] or [graph.for_speed()])

    @torch.inference_mode()
    def __call__(self, photos: Sequence[Pixels]) -> NDArray[np.float32]:
        graph = next(self.graphs)
        images = [
            graph.resize(torch.tensor(photo, device=graph.mean.device).permute(2, 0, 1)[None])
            for photo in photos
        ]
        return (
            graph.probabilities(torch.cat(images).contiguous(memory_format=torch.channels_last)).cpu().numpy()
        )


class TorchScriptRuntime:
    def __init__(self, path: Path) -> None:
        files: dict[str, Any] = {METADATA: ""}
        try:
            with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # torch.jit is deprecated
                self.module = torch.jit.load(file, map_location="cpu", _extra_files=files)
        except RuntimeError as error:
            raise CropGuardError(f"{path} is damaged. Export it again.") from error
        self.metadata = parse_metadata(files[METADATA], path)

    @torch.inference_mode()
    def __call__(self, photos: Sequence[Pixels]) -> NDArray[np.float32]:
        with torch.jit.optimized_execution(False):  # or it would compile again for each new size of photo
            return torch.cat([self.module(torch.from_numpy(as_batch(photo))) for photo in photos]).numpy()
