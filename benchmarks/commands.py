"""Timing one command both ways: as a call from Python, and as a whole process."""

import shutil
from collections.abc import Callable
from functools import reduce
from pathlib import Path

import demeanor
from benchmarks.harness import Cost, call_cost, demeanor_command, process_cost


def both_ways(
    name: str, *arguments: str | Path, before: Callable[[], object] = lambda: None, **options: object
) -> tuple[Cost, Cost]:
    """`before` runs ahead of each run, untimed."""
    function = reduce(getattr, name.split(), demeanor)
    flags = [f"--{option}={value}" for option, value in options.items()]
    call = call_cost(lambda: function(*arguments, **options), before=before)
    return call, process_cost([demeanor_command(*name.split(), *arguments, *flags)], before=before)


def forgetting(out: Path) -> Callable[[], None]:
    """For `before`: the next run finds no cache and no results."""

    def forget() -> None:
        demeanor.cache(clear=True)
        shutil.rmtree(out, ignore_errors=True)

    return forget
