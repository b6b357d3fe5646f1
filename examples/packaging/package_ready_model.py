"""Stores a run's classifier as the packaged ready model.

    python examples/packaging/package_ready_model.py RUN

The one file is an ONNX graph with half-precision weights under their torch names. So `predict` runs it
without torch, and `fit --model.start ready` reads it back. The record of its photos goes beside it.
"""

import json
import sys
from pathlib import Path

from torch import nn

from cropguard.deploy.formats.onnx import as_onnx
from cropguard.deploy.metadata import metadata_of
from cropguard.io.onnx_weights import narrow_weights
from cropguard.runs.checkpoints import load_classifier
from cropguard.runs.model_lookup import find_model
from cropguard.tasks.stored_record import record_of
from cropguard.weights import READY, READY_RECORD

checkpoint = find_model(Path(sys.argv[1]))
graph, spec = load_classifier(checkpoint)
READY_RECORD.write_bytes(record_of(checkpoint).to_bytes())
metadata = json.dumps(metadata_of(graph, spec) | {"spec": spec})
model = as_onnx(nn.Sequential(nn.Identity(), graph).eval(), metadata, named=True)
narrow_weights(model, "float16")
READY.write_bytes(model.SerializeToString())
print(f"Wrote {READY} ({READY.stat().st_size / 1e6:.1f} MB).")
