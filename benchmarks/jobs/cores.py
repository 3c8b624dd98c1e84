"""How much sooner two cores finish a batch than one. It needs two that are idle."""

import subprocess
import time
from collections.abc import Iterator, Sequence

from benchmarks.commands import forgetting
from benchmarks.harness import Speech, demeanor_command
from benchmarks.studies import write_recordings
from benchmarks.tables import Figure

_COUNT = 48


def run(speech: Sequence[Speech]) -> Iterator[Figure]:
    _, samples, wav = speech[-1]
    scratch = wav.parents[1] / "cores"
    folder = write_recordings(scratch / "recordings", samples, count=_COUNT, seconds=600)

    def wall_seconds(recordings: object, jobs: int) -> float:
        forgetting(scratch / "out")()
        start = time.perf_counter()
        command = demeanor_command("analyze", recordings, f"--jobs={jobs}", "--out", scratch / "out")
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    ratio = wall_seconds(folder, 1) / wall_seconds(folder, 2)
    yield Figure("`analyze`, wall time of `--jobs 1` over `--jobs 2`", f"{_COUNT} × 10 min", ratio)
