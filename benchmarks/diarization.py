"""How well speakers are told apart: `python -m benchmarks.diarization DATA`.

DATA holds the corpora that `demeanor.training.voiceprint` trains on, `emodb` and `ami`. Every set but AMI is
composed, from voices that were neither trained on nor used to choose settings.
"""

import itertools
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

from benchmarks import conversations
from benchmarks.conversations import Conversation, Script, in_a_room
from benchmarks.harness import peer_module
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE, excerpt
from demeanor.core.spans import Spans
from demeanor.core.turns import Turns
from demeanor.speakers.activity import detect_activity
from demeanor.speakers.diarization import diarize
from demeanor.speakers.microphones import find_microphones
from demeanor.training.augment import noise, reverberate

# The cosine distance at which the peer does best on the AMI excerpts themselves.
_PEER_DISTANCE = 0.4

Diarizer = Callable[[Floats, int], Turns]
"""From samples and the true number of speakers, which it may ignore."""


def ours(samples: Floats, _: int) -> Turns:
    return diarize(samples).turns


def ours_told(samples: Floats, count: int) -> Turns:
    return diarize(samples, count=count).turns


def peer(samples: Floats, _: int) -> Turns:
    return _peer(samples, _PEER_DISTANCE, "distance")


def peer_told(samples: Floats, count: int) -> Turns:
    return _peer(samples, count, "maxclust")


def _peer(samples: Floats, limit: float, criterion: str) -> Turns:
    """Silero's speech, in pieces of about 1.5 s, embedded by Resemblyzer and clustered by average linkage."""
    from scipy.cluster.hierarchy import fcluster, linkage

    silero, resemblyzer = peer_module("silero_vad"), peer_module("resemblyzer")
    louder = resemblyzer.normalize_volume(samples, -30, increase_only=True).astype(np.float32)
    speech = silero.get_speech_timestamps(louder, silero.load_silero_vad(onnx=True))
    cuts = [
        np.linspace(span["start"], span["end"], max(round((span["end"] - span["start"]) / RATE / 1.5), 1) + 1)
        / RATE
        for span in speech
    ]
    pieces = np.array([pair for times in cuts for pair in itertools.pairwise(times)])
    if len(pieces) < 2:
        return Turns.from_spans({"1": Spans(pieces)})
    encoder = resemblyzer.VoiceEncoder("cpu", verbose=False)
    prints = [encoder.embed_utterance(excerpt(louder, *piece)) for piece in pieces]
    labels = fcluster(linkage(prints, "average", "cosine"), limit, criterion)
    return Turns.from_spans({str(label): Spans(pieces[labels == label]) for label in set(labels)})


def score(name: str, recordings: Iterable[Conversation], diarizer: Diarizer) -> None:
    metric = DiarizationErrorRate(collar=0.25, skip_overlap=False)
    right, seconds, spent = [], 0.0, 0.0
    for samples, truth in recordings:
        start = time.process_time()
        found = diarizer(samples, len(truth.speakers))
        spent += time.process_time() - start
        seconds += len(samples) / RATE
        metric(_annotation(truth), _annotation(found), uem=Timeline([Segment(0, len(samples) / RATE)]))
        right.append(len(found.speakers) == len(truth.speakers))
    print(
        f"{name:28}{diarizer.__name__:10} error {abs(metric):6.1%}"
        f"   count right in {sum(right)} of {len(right)}   {seconds / spent:.0f} × real time",
        flush=True,
    )


def score_composed(name: str, scripts: Iterable[Script], rng: Generator) -> None:
    recordings = [in_a_room(script, rng) for script in scripts]
    for diarizer in ours, ours_told:
        score(name, recordings, diarizer)


def score_microphones(scripts: Iterable[Script], rng: Generator) -> None:
    """The bleed is 10 dB down, late and echoing, and the gains differ by up to 20 dB."""
    right = wrong = total = 0.0
    for script in scripts:
        sound, truth = conversations.tracks(script, rng)
        found = find_microphones([detect_activity(channel) for channel in _with_bleed(*sound.values(), rng)])
        given = Turns.from_spans({name: found.get(index, Spans()) for index, name in enumerate(sound)})
        for name, own in sound.items():
            alone = truth.alone(name) & detect_activity(own).speech
            right += (alone & given.alone(name)).seconds
            wrong += ((alone & given.of_others(name)) - given.of(name)).seconds
            total += alone.seconds
    print(f"Composed microphones: {right / total:.1%} to the speaker alone, {wrong / total:.1%} to the other")


def _with_bleed(one: Floats, other: Floats, rng: Generator) -> Iterator[Floats]:
    for near, far in (one, other), (other, one):
        bleed = reverberate(np.roll(far, 60), rng, decay_seconds=0.4, direct_db=3)
        hiss = noise(len(near), rng, slope=1)
        heard = near + bleed * (far.std() / bleed.std() * 10**-0.5) + hiss / hiss.std() * 0.001
        yield (heard * 10 ** rng.uniform(-0.5, 0.5)).astype(np.float32)


def _annotation(turns: Turns) -> Annotation:
    annotation = Annotation()
    for index, turn in enumerate(turns):
        annotation[Segment(turn.start, turn.end), index] = turn.speaker
    return annotation


def main(data: Path) -> None:
    rng = np.random.default_rng(1)
    sets = {
        "RESD dialogues": list(conversations.resd_dialogues(data, "reporting")),
        "same-sex CREMA-D pairs": list(conversations.same_sex_pairs(data, "reporting", rng)),
        "1 to 4 CREMA-D actors": list(conversations.groups(data, "reporting", "crema-d", rng, each=4)),
        "1 to 4 LibriSpeech readers": list(
            conversations.groups(data, "reporting", "librispeech", rng, each=4)
        ),
        "long pairs": list(conversations.same_sex_pairs(data, "reporting", rng, rounds=45))[::2],
        "long monologues": list(conversations.monologues(data, "reporting", rng)),
    }
    for name, scripts in sets.items():
        score_composed(name, scripts, rng)
    score_microphones(sets["RESD dialogues"] + sets["same-sex CREMA-D pairs"], rng)
    for size in 1, 2:
        score_composed(
            f"{size} calm, then angry", conversations.changes_of_mood(data, "reporting", size, rng), rng
        )
    for size in 1, 2:
        score_composed(f"{size} from EmoDB", conversations.emodb_groups(data, size, rng), rng)
    meetings = list(conversations.meetings(data))
    for name, recordings in ("AMI", meetings), ("AMI, not chosen on", meetings[1::2]):
        for diarizer in ours, ours_told, peer, peer_told:
            score(name, recordings, diarizer)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
