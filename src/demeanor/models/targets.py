"""What recipes learn to predict."""

from demeanor.core.arrays import Floats
from demeanor.study.study import Study


def consensus(study: Study) -> Floats:
    return study.means
