"""Learn a lab's behaviour codes from rated recordings, and rate the rest.

Each command is a function of the same name. `__init__.pyi` lists the public names, which load on first use.
"""

import os

import lazy_loader

# ONNX Runtime reports usage to its makers unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
