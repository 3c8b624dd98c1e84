"""The emotion encoder, and all of `analyze`, against openSMILE's eGeMAPS descriptors alone."""

import sys
from collections.abc import Iterator, Sequence

import demeanor
from benchmarks.commands import both_ways, forgetting
from benchmarks.harness import Speech, call_cost, peer_module, process_cost
from benchmarks.tables import Comparison
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.encoders import speech as primitives
from demeanor.encoders.encoder import Encoder, find_encoders
from demeanor.speakers.segmentation import SEGMENTATION

_PEER = "openSMILE eGeMAPS"
_SCRIPT = """
import sys, opensmile
opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel.LowLevelDescriptors).process_file(sys.argv[1])
"""


def _encode(samples: Floats, encoders: Sequence[Encoder]) -> None:
    # A new `Speech` each time, as one keeps its network's rows.
    every_second = primitives.Speech(samples, Spans([(0, len(samples) / RATE)]))
    for encoder in encoders:
        encoder(every_second)


def run(speech: Sequence[Speech]) -> Iterator[Comparison]:
    opensmile = peer_module("opensmile")
    smile = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel.LowLevelDescriptors)
    ways = {"one speaker": 1} | ({"diarizing": 2} if SEGMENTATION.path().exists() else {})
    demeanor.analyze(speech[0].wav, speakers=max(ways.values()))
    for name, samples, wav in speech:
        theirs = call_cost(smile.process_signal, samples, RATE)
        their_script = process_cost([[sys.executable, "-c", _SCRIPT, str(wav)]])
        ours = call_cost(_encode, samples, find_encoders(["tone", "prosody"]))
        yield Comparison("The `tone` and `prosody` encoders", name, _PEER, ours, theirs)
        for way, count in ways.items():
            out = wav.parent / "results"
            call, process = both_ways("analyze", wav, speakers=count, out=out, before=forgetting(out))
            yield Comparison(f"`analyze`, {way}, from Python", name, _PEER, call, theirs)
            yield Comparison(f"`analyze`, {way}, whole command", name, _PEER, process, theirs)
            yield Comparison(
                f"`analyze`, {way}, whole command", name, f"{_PEER}, whole script", process, their_script
            )
