"""What a job needs: speech to work on, its peer, and ways to measure both."""

import importlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np

from benchmarks.kaldi import write_wav
from demeanor.core.arrays import Floats
from demeanor.core.errors import DemeanorError
from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples

LENGTHS = {"30 s": 30, "10 min": 600}
_SUFFIXES = {".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wav"}
_REPEAT_SECONDS = 2.5
# A child starts out with its parent's peak memory, so a bare interpreter launches the commands.
_LAUNCHER = """
import json, resource, subprocess, sys
for command in json.loads(sys.argv[1]):
    run = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    # demeanor exits with 1 when it has done the work and has doubts, as about the voices in joined clips.
    if run.returncode and not (run.returncode == 1 and "problems.csv" in run.stderr):
        sys.exit(run.stderr)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


class Skipped(Exception):
    """The job cannot run here. The message says what it needs."""


class Speech(NamedTuple):
    """The same sound in memory and as a 16-bit file, which is alone in a scratch folder."""

    name: str
    samples: Floats
    wav: Path


class Cost(NamedTuple):
    cpu_seconds: float
    peak_mebibytes: float | None = None


def audio_files(source: Path) -> list[Path]:
    paths = sorted(path for path in source.rglob("*") if path.suffix.lower() in _SUFFIXES)
    if not paths:
        raise DemeanorError(f"{source} holds no audio files.", "Name a folder of speech.")
    return paths


def stitch(source: Path, scratch: Path) -> Iterator[Speech]:
    """Join the recordings under `source`, repeating them if they are too few."""
    parts: list[Floats] = []
    recordings = itertools.cycle(map(read_samples, audio_files(source)))
    for name, seconds in LENGTHS.items():
        while sum(map(len, parts)) < seconds * RATE:
            parts.append(next(recordings))
        wav = scratch / str(seconds) / "speech.wav"
        wav.parent.mkdir()
        write_wav(wav, np.concatenate(parts)[: seconds * RATE])
        yield Speech(name, read_samples(wav), wav)


def peer_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise Skipped(f'{name} is missing. Install it with: pip install -e ".[peers]"') from error


def peer_program(name: str, install: str) -> None:
    if not shutil.which(name):
        raise Skipped(f"{name} is not on PATH. Install it with: {install}")


def call_cost(
    function: Callable[..., object], *arguments: object, before: Callable[[], object] = lambda: None
) -> Cost:
    """The least CPU time of some calls, with their workers'. Warm up first if the first call compiles."""

    def once() -> Cost:
        start = _cpu_clock()
        function(*arguments)
        return Cost(_cpu_clock() - start)

    return _least(once, before)


def process_cost(
    commands: Sequence[Sequence[str]],
    folder: Path | None = None,
    *,
    before: Callable[[], object] = lambda: None,
) -> Cost:
    """Run commands one after another in `folder`: their least total CPU time, and the largest process's memory."""
    if sys.platform == "win32":
        raise Skipped("Whole processes are measured on Linux and macOS only.")

    def once() -> Cost:
        launch = [sys.executable, "-S", "-c", _LAUNCHER, json.dumps(commands)]
        run = subprocess.run(launch, cwd=folder, capture_output=True, text=True, check=False)
        if run.returncode:
            raise RuntimeError(run.stderr)
        return Cost(*map(float, run.stdout.split()))

    return _least(once, before)


def demeanor_command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "demeanor", *map(str, arguments)]


def _least(measure: Callable[[], Cost], before: Callable[[], object]) -> Cost:
    costs, start = [], time.perf_counter()
    while time.perf_counter() < start + _REPEAT_SECONDS:
        before()
        costs.append(measure())
    return min(costs, key=lambda cost: cost.cpu_seconds)


def _cpu_clock() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
