"""What can be predicted without listening to how anyone speaks."""

from collections.abc import Sequence

from demeanor.models.linear import Linear
from demeanor.study.study import Study
from demeanor.study.views import Confounds


def confound_baseline(study: Study, attributes: Sequence[str]) -> Linear:
    """Ridge regression on talk time, loudness, noise and the `attributes` named."""
    numbers = tuple(name for name in attributes if study.numbers(name) is not None)
    categories = tuple(
        (name, str(value))
        for name in attributes
        if name not in numbers
        for value in sorted(set(study.attribute(name)))
    )
    return Linear((Confounds(numbers, categories),))
