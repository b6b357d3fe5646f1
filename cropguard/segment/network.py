"""The network segmenter, on ONNX Runtime alone."""

from pathlib import Path

import numpy as np

from cropguard.data.photo.reading import Pixels, resize
from cropguard.errors import CropGuardError, check_format
from cropguard.io.onnx_session import open_session
from cropguard.segment.scaling import stretch
from cropguard.weights import SEGMENTER_FORMAT, SEGMENTER_KEY, not_a_segmenter


class NetworkSegmenter:
    def __init__(self, path: Path) -> None:
        self._session, version = open_session(path, SEGMENTER_KEY, not_a_segmenter(path))
        check_format(version, SEGMENTER_FORMAT, path)
        self._path = path
        self._side = self._session.get_inputs()[0].shape[-1]

    def __call__(self, pixels: Pixels) -> Pixels:
        square = resize(pixels, self._side, self._side).transpose(2, 0, 1)[None].astype(np.float32, order="C")
        logits = self._session.run(None, {"pixels": square})[0][0]
        if not np.isfinite(logits).all():
            raise CropGuardError(
                f"{self._path} is damaged: its answers are not numbers. Copy or train it again."
            )
        leaf, lesion = (stretch(plane, pixels.shape) > 0 for plane in logits)
        return leaf.view(np.uint8) + (leaf & lesion)
