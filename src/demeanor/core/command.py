"""What every command does before it starts."""

import difflib
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from demeanor.core.errors import DemeanorError
from demeanor.core.options import declared
from demeanor.core.settings import saved_for

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def command(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Give a function its study's settings, check its options before it starts, and hold its threads to `jobs`."""

    @wraps(function)
    def checked(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        keywords.update(saved_for(function, arguments, keywords))
        options, given = declared(function), dict[str, Any](keywords)
        known = [*function.__annotations__, *options]
        for name, value in given.items():
            if name not in known:
                closest = difflib.get_close_matches(name, known, 1, cutoff=0)[0]
                raise DemeanorError(f"{function.__name__} has no option {name!r}.", f"Is {closest!r} meant?")
            least = options[name].least if name in options else None
            if None not in (least, value) and not (hasattr(value, "__index__") and value >= least):
                raise DemeanorError(f"{name} cannot be {value!r}.", f"Give a whole number, {least} or more.")
        if not given.get("jobs"):
            return function(*arguments, **keywords)
        from threadpoolctl import threadpool_limits

        with threadpool_limits(int(given["jobs"])):
            return function(*arguments, **keywords)

    return checked
