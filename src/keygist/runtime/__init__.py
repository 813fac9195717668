"""The model folder, and the engine that steps a saved model."""

import os

# ONNX Runtime's official builds report usage to Microsoft, unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
