"""The recipe for the tone network: what it is shown, for how long, and from what start."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from demeanor.core.progress import progress
from demeanor.core.schedule import Schedule
from demeanor.core.signal import RATE
from demeanor.encoders.whisper import WHISPER_SMALL, WHISPER_TINY
from demeanor.io.networks import Network
from demeanor.research.emotions import provenance
from demeanor.research.emotions.calibration import neutral_bias
from demeanor.research.emotions.clips import checkpoint, read_clips
from demeanor.research.emotions.targets import arousal_targets, emotion_targets, syllable_counts
from demeanor.speakers.clip import without_pauses

if TYPE_CHECKING:
    from demeanor.training.bank import Bank
    from demeanor.training.tone.examples import Examples
    from demeanor.training.tone.networks import ToneNetwork

_TEACHING = Schedule(epochs=12, rate=6e-6, batch=128, decay=1.0, weight_decay=0.05, warmup_steps=25)
_DISTILLING = Schedule(epochs=160, rate=6e-4, batch=256, decay=1.0, weight_decay=0.05, warmup_steps=50)
_HEAD_EPOCHS, _TYPICAL = 4, 64
# Calm clips for each emotional one. The student sees more, for their many voices and words.
_CALM, _CALM_FOR_STUDENT = 0.1, 0.3


def tone_network(clips: pd.DataFrame, start: str, epochs: int | None) -> tuple[Network, float]:
    """The network, and the bias toward neutral that calibration added."""
    return finished(
        STARTS[start](clips[clips["part"] == "training"], epochs), clips, afresh=start == "whisper"
    )


def finished(network: "ToneNetwork", clips: pd.DataFrame, *, afresh: bool) -> tuple[Network, float]:
    from demeanor.training.tone.export import export_tone, ready_for_int8, store_replay_states

    used = clips[clips["part"] != "test"].sample(frac=1, random_state=0)
    typical = used.groupby("corpus").head(_TYPICAL).sort_index()
    speech = list(map(without_pauses, read_clips(typical)))
    ready_for_int8(network, speech)
    if afresh:
        store_replay_states(network, speech, is_calm=(typical["role"] == "check").to_numpy())
    calm, bias = clips[(clips["part"] == "validation") & (clips["role"] != "labelled")], 0.0
    if len(calm):
        # The shipped network leans as little as it may already, and a few easy recordings must not undo that.
        bias = neutral_bias(calm, export_tone(network), least=-3 if afresh else 0)
    network.lean_to_neutral(bias)
    return export_tone(network), bias


def _distilled(clips: pd.DataFrame, epochs: int | None) -> "ToneNetwork":
    from demeanor.training.tone.distillation import distil, fit_teacher
    from demeanor.training.tone.networks import ToneNetwork, ToneTeacher

    teacher, student = ToneTeacher(), ToneNetwork()
    teacher.trunk.load_whisper(WHISPER_SMALL.require())
    student.trunk.load_whisper(WHISPER_TINY.require())
    speech, distilling = _bank(clips), _DISTILLING.lasting(epochs)
    teaching = _TEACHING.lasting(min(_TEACHING.epochs, distilling.epochs))
    fit_teacher(teacher, _examples(clips, speech, _CALM), teaching, checkpoint(clips, teaching))
    distil(
        student,
        teacher,
        _examples(clips, speech, _CALM_FOR_STUDENT),
        distilling,
        checkpoint(clips, distilling),
    )
    fit_heads(student, clips, speech)
    return student


def fit_heads(network: "ToneNetwork", clips: pd.DataFrame, speech: "Bank") -> None:
    from demeanor.training.tone.head import refit_heads

    # The many calm clips lend their rooms to the emotional ones, but count as if they were few.
    refit_heads(
        network,
        _examples(clips, speech, _CALM_FOR_STUDENT),
        _HEAD_EPOCHS,
        weights=np.where(clips["role"] == "calm", _CALM / _CALM_FOR_STUDENT, 1),
        aroused=arousal_targets(clips),
        rates=syllable_counts(clips) * RATE / speech.lengths,
    )


def _fine_tuned(clips: pd.DataFrame, epochs: int | None) -> "ToneNetwork":
    from demeanor.training.export import read_weights
    from demeanor.training.tone.head import adapt_head
    from demeanor.training.tone.networks import ToneNetwork

    network = ToneNetwork.from_exported(read_weights(provenance.load("tone")[0]))
    adapt_head(network, _examples(clips, _bank(clips), _CALM), epochs or _HEAD_EPOCHS)
    return network


STARTS = {"shipped": _fine_tuned, "whisper": _distilled}


def _bank(clips: pd.DataFrame) -> "Bank":
    from demeanor.training.bank import Bank

    return Bank(map(without_pauses, progress(read_clips(clips), "Reading clips", len(clips))))


def _examples(clips: pd.DataFrame, speech: "Bank", calm_share: float) -> "Examples":
    from demeanor.training.tone.examples import Examples

    seconds, is_calm = speech.lengths / RATE, (clips["role"] == "calm").to_numpy()
    draws = np.clip(seconds / 2.5, 1, 2) * ~is_calm
    # The nth calm corpus counts 1/n as much as the first, and within one no long recording outweighs the rest.
    corpus, shares = pd.factorize(clips["corpus"][is_calm])[0], np.sqrt(seconds[is_calm])
    shares /= np.bincount(corpus, shares)[corpus] * (corpus + 1)
    draws[is_calm] = calm_share * draws.sum() * shares / shares.sum()
    return Examples(speech, emotion_targets(clips), draws)
