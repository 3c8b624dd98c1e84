"""Learn a lab's behaviour codes from rated recordings, and rate the rest."""

import os

# ONNX Runtime reports usage to its makers unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
