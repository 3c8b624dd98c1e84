"""`demeanor emotions train` and `evaluate`: emotion networks, from emotion corpora."""

from demeanor.pipeline.emotions.testing import evaluate
from demeanor.pipeline.emotions.training import train

__all__ = ["evaluate", "train"]
