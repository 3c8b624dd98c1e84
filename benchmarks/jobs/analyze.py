"""The emotion encoder, and all of `analyze`, against openSMILE's eGeMAPS descriptors alone."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import demeanor
from benchmarks.harness import Comparison, Speech, call_cost, demeanor_command, peer_module, process_cost
from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.primitives import speech as primitives
from demeanor.primitives.encoders import find_encoders
from demeanor.speakers.segmentation import SEGMENTATION


def run(speech: Sequence[Speech]) -> Iterator[Comparison]:
    opensmile = peer_module("opensmile")
    smile = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel.LowLevelDescriptors)
    (tone,) = find_encoders(["tone"])
    os.environ["DEMEANOR_CACHE"] = str(speech[0].wav.parent / "cache")
    ways = {"one speaker": 1} | ({"diarizing": 2} if SEGMENTATION.path().exists() else {})
    _afresh(speech[0].wav, max(ways.values()))
    for name, samples, wav in speech:
        theirs = call_cost(smile.process_signal, samples, RATE)
        every_second = primitives.Speech(samples, Spans([(0, len(samples) / RATE)]))
        yield Comparison("tone encoder", name, "openSMILE", call_cost(tone, every_second), theirs)
        for way, count in ways.items():
            yield Comparison(
                f"analyze, {way}, API", name, "openSMILE", call_cost(_afresh, wav, count), theirs
            )
            demeanor.cache(clear=True)
            command = demeanor_command("analyze", wav, "--speakers", str(count), "--out", "results")
            yield Comparison(
                f"analyze, {way}, command", name, "openSMILE", process_cost([command], wav.parent), theirs
            )


def _afresh(wav: Path, speakers: int) -> None:
    demeanor.cache(clear=True)
    demeanor.analyze(wav, speakers=speakers, out=wav.parent / "results")
