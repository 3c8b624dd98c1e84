"""The commands for one recording, from nothing cached. The 3 hours are the 10 minutes, repeated."""

import wave
from collections.abc import Iterator, Sequence
from pathlib import Path

import demeanor
from benchmarks.commands import both_ways, forgetting
from benchmarks.harness import Speech, demeanor_command, process_cost
from benchmarks.tables import Figure, Timing
from demeanor.commands.demo import STUDY
from demeanor.speakers.segmentation import SEGMENTATION


def run(speech: Sequence[Speech]) -> Iterator[Timing | Figure]:
    scratch = speech[0].wav.parents[1] / "recordings"
    out, model = scratch / "out", scratch / "model"
    demeanor.train(STUDY / "rated", STUDY / "ratings.csv", out=model, jobs=1)
    files = {name: wav for name, _, wav in speech} | {
        "3 h": _repeated(speech[-1].wav, 18, scratch / "long.wav")
    }
    ways = {
        "features --set kaldi84": {"set": "kaldi84", "out": out / "a.npy"},
        "features --set lld420": {"set": "lld420", "out": out / "a.npy"},
        "check --speakers 1": {"speakers": 1},
        "roles --speakers 1": {"speakers": 1, "out": out},
        "analyze --speakers 1": {"speakers": 1, "out": out},
        "analyze --speakers 1 --model": {"speakers": 1, "model": model, "out": out},
    }
    if SEGMENTATION.path().exists():
        ways["analyze --speakers 2"] = {"speakers": 2, "out": out}
    for way, options in ways.items():
        command = way.split()[0]
        getattr(demeanor, command)(speech[0].wav, **options)
        for name, wav in files.items():
            yield Timing(f"`{way}`", name, *both_ways(command, wav, before=forgetting(out), **options))
    yield Figure("`demeanor --help`, CPU seconds", "", process_cost([demeanor_command("--help")]).cpu_seconds)


def _repeated(source: Path, times: int, target: Path) -> Path:
    with wave.open(str(source)) as short, wave.open(str(target), "wb") as long:
        long.setparams(short.getparams())
        long.writeframes(short.readframes(short.getnframes()) * times)
    return target
