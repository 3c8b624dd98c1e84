"""Arousal, speech rate and pitch, for the same seconds as `tone`."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.components import Citation
from demeanor.core.emotions import PROSODY
from demeanor.core.frames import Frames
from demeanor.core.signal import RATE, Joined
from demeanor.core.spans import Spans
from demeanor.encoders.encoder import ENCODERS, Encoder
from demeanor.encoders.speech import Speech
from demeanor.encoders.tone import OUTPUTS, network_rows
from demeanor.io.networks import Network

if TYPE_CHECKING:
    from demeanor.acoustics.pitch import PitchTracker

TIMELINE = ("tone", "prosody")
"""The encoders behind every timeline."""
TIMELINE_COLUMNS = ("arousal", "pitch_hz", "pitch_semitones", "speech_rate")
# Each stands for a third of a row's voiced frames, so rows can be pooled into a speaker's percentiles.
_PITCH_QUANTILES = np.array([3, 1, 5]) / 6
_FEWEST_VOICED_FRAMES = 5


class ProsodySummary(NamedTuple):
    """`pitch_hz` is the median, and `pitch_range_hz` runs from the 10th percentile to the 90th."""

    arousal: float
    pitch_hz: float
    pitch_range_hz: float
    speech_rate: float


def prosody(speech: Speech, network: Network) -> Frames:
    """Arousal is from 0 to 1, and speech rate in syllables a second. An unvoiced row's pitch is interpolated."""
    rows = network_rows(speech, network)
    if not len(rows):
        return Frames.empty(PROSODY)
    arousal_logit, rate = rows.values[:, -2:].astype(float).T
    values = np.column_stack([1 / (1 + np.exp(-arousal_logit)), rate.clip(0), _pitch(speech, rows)])
    return Frames(values.astype(np.float32), rows.start, rows.end, PROSODY)


def summarise(frames: Frames) -> ProsodySummary:
    """One speaker's rows, or some of them. NaN for whatever they hold none of."""
    if not len(frames):
        return ProsodySummary(np.nan, np.nan, np.nan, np.nan)
    arousal, rate = np.average(frames.values[:, :2], axis=0, weights=frames.end - frames.start)
    low, median, high = _pitch_percentiles(frames, [10, 50, 90])
    return ProsodySummary(float(arousal), float(median), float(high - low), float(rate))


def timeline(frames: Frames) -> Floats:
    """One speaker's `TIMELINE_COLUMNS`. Semitones are above their own median, and an unvoiced row has no pitch."""
    arousal, rate, voiced, hertz = frames.values[:, :4].astype(float).T
    hertz = np.where(voiced > 0, hertz, np.nan)
    return np.column_stack([arousal, hertz, 12 * np.log2(hertz / summarise(frames).pitch_hz), rate])


def _pitch(speech: Speech, rows: Frames) -> Floats:
    """Shape (rows, 4): the voiced share, then the `_PITCH_QUANTILES`."""
    from demeanor.acoustics.spectra import frame_times

    joined = Joined(speech.signal, Spans(np.column_stack([rows.start, rows.end])))
    hertz = _tracker()(joined).voiced_hertz(least_power=0.003)
    ends = np.cumsum(np.round(rows.end * RATE) - np.round(rows.start * RATE)) / RATE
    opens, closes = frame_times(len(hertz))
    row = np.searchsorted(ends[:-1], (opens + closes) / 2)
    frames, voiced = (np.bincount(each, minlength=len(rows)) for each in (row, row[hertz > 0]))
    # Sorted within each row, its voiced frames come last.
    ordered, unvoiced_until = hertz[np.lexsort([hertz, row])], frames.cumsum() - voiced
    has_pitch = voiced >= _FEWEST_VOICED_FRAMES
    if not has_pitch.any():
        return np.zeros((len(rows), 1 + len(_PITCH_QUANTILES)))
    ranks = unvoiced_until[has_pitch] + (voiced[has_pitch] * _PITCH_QUANTILES[:, None]).astype(int)
    quantiles = (np.interp(rows.centres, rows.centres[has_pitch], each) for each in ordered[ranks])
    return np.column_stack([has_pitch * voiced / frames.clip(1), *quantiles])


def _pitch_percentiles(frames: Frames, percents: list[float]) -> Floats:
    seconds = (frames.end - frames.start) * frames.values[:, PROSODY.index("voiced_share")]
    hertz, weights = frames.values[seconds > 0, -3:].ravel(), seconds[seconds > 0].repeat(3)
    if not len(hertz):
        return np.full(np.shape(percents), np.nan)
    return np.asarray(np.percentile(hertz, percents, weights=weights, method="inverted_cdf"))


@cache
def _tracker() -> "PitchTracker":
    # Imported late, as numba is slow to load.
    from demeanor.acoustics.pitch import PitchTracker

    return PitchTracker(lowest=60, highest=600, window=480, ballast=10, lead=80)


_KALDI_PITCH = Citation(
    "Ghahremani et al., 2014",
    "Ghahremani, P., BabaAli, B., Povey, D., Riedhammer, K., Trmal, J., & Khudanpur, S. (2014). A pitch "
    "extraction algorithm tuned for automatic speech recognition. ICASSP.",
)
_DESCRIPTION = "vocal arousal and speech rate from a network, and pitch from Kaldi's tracker"
ENCODERS.register(
    Encoder("prosody", prosody, _DESCRIPTION, citation=_KALDI_PITCH, weights="tone.onnx", outputs=OUTPUTS)
)
