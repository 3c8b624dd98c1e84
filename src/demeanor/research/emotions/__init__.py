"""`demeanor emotions train` and `evaluate`: emotion networks, from emotion corpora."""

from demeanor.research.emotions.evaluation import evaluate
from demeanor.research.emotions.training import train

__all__ = ["evaluate", "train"]
