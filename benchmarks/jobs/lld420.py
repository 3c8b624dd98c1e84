"""lld420, functionals included, against openSMILE's emobase descriptors alone."""

from collections.abc import Iterator, Sequence

from benchmarks.harness import Speech, call_cost, peer_module
from benchmarks.tables import Comparison
from demeanor.acoustics.lld420 import lld420
from demeanor.core.signal import RATE


def run(speech: Sequence[Speech]) -> Iterator[Comparison]:
    opensmile = peer_module("opensmile")
    smile = opensmile.Smile(opensmile.FeatureSet.emobase, opensmile.FeatureLevel.LowLevelDescriptors)
    lld420(speech[0].samples)
    for name, samples, _ in speech:
        theirs = call_cost(smile.process_signal, samples, RATE)
        yield Comparison(
            "lld420, with functionals", name, "openSMILE emobase", call_cost(lld420, samples), theirs
        )
