"""Plain networks and layers: no Lightning, no files."""

import os

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read when timm imports the hub's client
