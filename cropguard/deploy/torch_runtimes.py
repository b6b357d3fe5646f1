"""The runtimes that need torch."""

import copy
import threading
import warnings
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from cropguard.data.photo import Pixels
from cropguard.deploy.runtimes import METADATA, as_batch, parse_metadata
from cropguard.errors import CropGuardError


class CheckpointRuntime:
    """Batches go to each GPU in turn, or run on the calling thread's core."""

    def __init__(self, path: Path, grabcut: bool = True) -> None:
        # timm is slow to import, and TorchScript needs none.
        from cropguard.checkpoints import load_classifier
        from cropguard.deploy.cutter import cutter_for, grabcut_for

        graph, self.metadata = load_classifier(path)
        self.grabcut = grabcut_for(self.metadata) if grabcut else None
        whole = nn.Sequential(cutter_for(self.metadata), graph)
        gpus = [torch.device("cuda", index) for index in range(torch.cuda.device_count())]
        if not gpus:
            graph.for_speed()
        self.replicas = cycle([copy.deepcopy(whole).to(gpu) for gpu in gpus] or [whole])

    @torch.inference_mode()
    def __call__(self, photos: Sequence[Pixels]) -> NDArray[np.float32]:
        _use_one_core_in_workers()
        cutter, graph = cast(tuple[nn.Module, Any], next(self.replicas))
        images = [
            graph.resize(cutter(torch.tensor(photo, device=graph.mean.device)[None].permute(0, 3, 1, 2)))
            for photo in (map(self.grabcut, photos) if self.grabcut else photos)
        ]
        batch = torch.cat(images).contiguous(memory_format=torch.channels_last)
        probabilities: NDArray[np.float32] = graph.probabilities(batch).cpu().numpy()
        return probabilities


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
        _use_one_core_in_workers()
        with torch.jit.optimized_execution(False):  # or it would compile again for each new size of photo
            return torch.cat([self.module(torch.from_numpy(as_batch(photo))) for photo in photos]).numpy()


def _use_one_core_in_workers() -> None:
    """Each core already has a thread of its own. The setting holds for the calling thread."""
    if threading.current_thread() is not threading.main_thread():
        torch.set_num_threads(1)
