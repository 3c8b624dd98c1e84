"""Learn a lab's behaviour codes from rated recordings, and rate the rest.

Each command is a function of the same name here. They load on first use, so that importing is quick.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from demeanor.core.errors import DemeanorError

if TYPE_CHECKING:
    from demeanor.experiments.compose import compose as compose
    from demeanor.experiments.run import experiment as experiment
    from demeanor.pipeline import emotions as emotions
    from demeanor.pipeline import manifold as manifold
    from demeanor.pipeline.agreement import agreement as agreement
    from demeanor.pipeline.analyze import analyze as analyze
    from demeanor.pipeline.cache import cache as cache
    from demeanor.pipeline.check import check as check
    from demeanor.pipeline.demo import demo as demo
    from demeanor.pipeline.download import download as download
    from demeanor.pipeline.evaluate import evaluate as evaluate
    from demeanor.pipeline.features import features as features
    from demeanor.pipeline.roles import roles as roles
    from demeanor.pipeline.similar import similar as similar
    from demeanor.pipeline.suggest import suggest as suggest
    from demeanor.pipeline.train import train as train
    from demeanor.report import plots as plots

# ONNX Runtime reports usage to its makers unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_GROUPS = ("emotions", "manifold", "plots")
_COMMANDS = "agreement analyze cache check demo download evaluate features roles similar suggest train"
_MODULES = {name: f"pipeline.{name}" for name in (*_COMMANDS.split(), *_GROUPS)}
_MODULES |= {"compose": "experiments.compose", "experiment": "experiments.run", "plots": "report.plots"}
__all__ = ["DemeanorError"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'demeanor' has no attribute {name!r}")
    module = import_module(f"demeanor.{_MODULES[name]}")
    return module if name in _GROUPS else getattr(module, name)


def __dir__() -> list[str]:
    return sorted([*__all__, *_MODULES])
