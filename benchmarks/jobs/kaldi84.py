"""kaldi84 against Kaldi's programs: as a call on a WAV file, and as a whole process with its start-up."""

from collections.abc import Iterator, Sequence

from benchmarks import kaldi
from benchmarks.harness import Speech, call_cost, demeanor_command, peer_program, process_cost
from benchmarks.tables import Comparison
from demeanor.acoustics.kaldi84 import kaldi84
from demeanor.commands.features import features


def run(speech: Sequence[Speech]) -> Iterator[Comparison]:
    peer_program("compute-mfcc-feats", 'micromamba create -n kaldi -c conda-forge "kaldi=*=cpu*"')
    features(speech[0].wav)
    for name, samples, wav in speech:
        theirs = process_cost(kaldi.commands(wav, wav.parent), wav.parent)
        yield Comparison("kaldi84, from samples", name, "Kaldi", call_cost(kaldi84, samples), theirs)
        yield Comparison("kaldi84, from a file", name, "Kaldi", call_cost(features, wav), theirs)
        command = demeanor_command("features", wav, "--set", "kaldi84", "--out", "kaldi84.npy")
        yield Comparison("kaldi84, whole command", name, "Kaldi", process_cost([command], wav.parent), theirs)
