"""ONNX Runtime, set up to be called from a thread on each core."""

import os
from pathlib import Path

from cropguard.errors import CropGuardError

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime


def open_session(path: Path, key: str, refusal: str) -> tuple[onnxruntime.InferenceSession, str]:
    """With its metadata entry `key`. A file that is damaged or lacks the entry fails with `refusal`."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised too
    try:
        session = onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
        return session, session.get_modelmeta().custom_metadata_map[key]
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise CropGuardError(refusal) from error
