"""What a job needs: speech to work on, its peer, and ways to measure both."""

import importlib
import itertools
import json
import math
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
_REPEAT_SECONDS = 1.0
# A child starts out with its parent's peak memory, so a bare interpreter launches the commands.
_LAUNCHER = """
import json, resource, subprocess, sys
for command in json.loads(sys.argv[1]):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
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


class Comparison(NamedTuple):
    job: str
    input: str
    peer: str
    ours: Cost
    theirs: Cost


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


def call_cost(function: Callable[..., object], *arguments: object) -> Cost:
    """The least CPU time of as many calls as fill a second. Warm up first if the first call compiles."""
    least, spent = math.inf, 0.0
    while spent < _REPEAT_SECONDS:
        start = time.process_time()
        function(*arguments)
        seconds = time.process_time() - start
        least, spent = min(least, seconds), spent + seconds
    return Cost(least)


def process_cost(commands: Sequence[Sequence[str]], folder: Path) -> Cost:
    """Run commands one after another in `folder`: their total CPU time, and the highest peak memory."""
    if sys.platform == "win32":
        raise Skipped("Whole processes are measured on Linux and macOS only.")
    launch = [sys.executable, "-S", "-c", _LAUNCHER, json.dumps(commands)]
    run = subprocess.run(launch, cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode:
        raise RuntimeError(run.stderr)
    return Cost(*map(float, run.stdout.split()))


def demeanor_command(*arguments: str | Path) -> list[str]:
    return [sys.executable, "-c", "from demeanor.cli import main; main()", *map(str, arguments)]
