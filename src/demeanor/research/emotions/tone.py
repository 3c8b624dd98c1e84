"""The recipe for the tone network: what it is shown, for how long, and from what start."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.emotions import EMOTIONS
from demeanor.core.progress import progress
from demeanor.core.schedule import Schedule
from demeanor.core.signal import RATE
from demeanor.encoders.whisper import WHISPER_SMALL, WHISPER_TINY
from demeanor.io.networks import Network
from demeanor.research.emotions import calibration, provenance
from demeanor.research.emotions.clips import checkpoint, labels_of, read_clips
from demeanor.speakers.clip import without_pauses

if TYPE_CHECKING:
    from demeanor.training.bank import Bank
    from demeanor.training.tone.examples import Examples
    from demeanor.training.tone.networks import ToneNetwork

_TEACHING = Schedule(epochs=12, rate=6e-6, batch=128, decay=1.0, weight_decay=0.05, warmup_steps=25)
_DISTILLING = Schedule(epochs=160, rate=6e-4, batch=256, decay=1.0, weight_decay=0.05, warmup_steps=50)
_HEAD_EPOCHS, _TYPICAL = 4, 64
_VOTES_SHARE, _SMOOTHING, _CALM_SMOOTHING = 0.2, 0.05, 0.15
# Calm clips for each emotional one. The student sees more, for their many voices and words.
_CALM, _CALM_FOR_STUDENT = 0.08, 0.25


def tone_network(clips: pd.DataFrame, start: str, epochs: int | None) -> tuple[Network, dict[str, float]]:
    """The network, and the settings that calibration gave it."""
    from demeanor.training.tone.export import export_tone, keep_reminders, ready_for_int8

    training, validation = (clips[clips["part"] == part] for part in ("training", "validation"))
    network = STARTS[start](training, epochs)
    used = clips[clips["part"] != "test"].sample(frac=1, random_state=0)
    typical = used.groupby("corpus").head(_TYPICAL).sort_index()
    speech = list(map(without_pauses, read_clips(typical)))
    ready_for_int8(network, speech)
    if afresh := start == "whisper":
        keep_reminders(network, speech, is_calm=(typical["role"] == "check").to_numpy())
    calm, voted = validation[validation["role"] != "labelled"], validation[validation["voted"]]
    bias, temperature = 0.0, provenance.shipped_temperature()
    if len(calm):
        # The shipped network leans as little as it may already, and a few easy recordings must not undo that.
        bias = calibration.neutral_bias(calm, export_tone(network), least=-3 if afresh else 0)
    if len(voted):
        temperature = calibration.temperature(voted, export_tone(network, neutral_bias=bias))
    settings = {"neutral_bias": bias, "temperature": temperature}
    return export_tone(network, **settings), settings


def _distilled(clips: pd.DataFrame, epochs: int | None) -> "ToneNetwork":
    from demeanor.training.tone.distillation import distil, fit_teacher
    from demeanor.training.tone.head import refit_head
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
    refit_head(student, _examples(clips, speech, _CALM), _HEAD_EPOCHS)
    return student


def _fine_tuned(clips: pd.DataFrame, epochs: int | None) -> "ToneNetwork":
    from demeanor.training.export import read_weights
    from demeanor.training.tone.head import adapt_head
    from demeanor.training.tone.networks import ToneNetwork

    network = ToneNetwork.from_exported(read_weights(provenance.load("tone")[0]))
    network.calibrate(temperature=1 / provenance.shipped_temperature())
    adapt_head(network, _examples(clips, _bank(clips), _CALM), epochs or _HEAD_EPOCHS)
    return network


STARTS = {"shipped": _fine_tuned, "whisper": _distilled}


def _bank(clips: pd.DataFrame) -> "Bank":
    from demeanor.training.bank import Bank

    return Bank(map(without_pauses, progress(read_clips(clips), "Reading clips", len(clips))))


def _examples(clips: pd.DataFrame, speech: "Bank", calm_share: float) -> "Examples":
    from demeanor.training.tone.examples import Examples

    seconds, is_calm = speech.lengths / RATE, (clips["role"] == "calm").to_numpy()
    draws, calm_seconds = np.clip(seconds / 2.5, 1, 2) * ~is_calm, np.minimum(seconds, 12) * is_calm
    draws += calm_share * draws.sum() * calm_seconds / max(calm_seconds.sum(), 1)
    return Examples(speech, _targets(clips, np.where(is_calm, _CALM_SMOOTHING, _SMOOTHING)[:, None]), draws)


def _targets(clips: pd.DataFrame, smoothing: Floats) -> Floats:
    """The label, softened by the listeners' votes, as a distribution over the corpus's classes."""
    mixed = (
        (1 - _VOTES_SHARE) * labels_of(clips) + _VOTES_SHARE * clips[list(EMOTIONS)].to_numpy(float) + 1e-6
    )
    known = np.sum(~np.isnan(mixed), axis=1, keepdims=True)
    return np.asarray((1 - smoothing) * mixed / np.nansum(mixed, axis=1, keepdims=True) + smoothing / known)
