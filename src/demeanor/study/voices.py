"""Which rated speakers sound like one person."""

from collections.abc import Sequence

import numpy as np

from demeanor.core.arrays import Floats, Ints
from demeanor.core.frames import Frames, numbered
from demeanor.core.signal import RATE
from demeanor.core.subject import Subject
from demeanor.encoders.encoder import Encoder
from demeanor.encoders.speech import Speech
from demeanor.speakers.voiceprint import SIZE, unit, voiceprint
from demeanor.stats.pca import principal_axes

_CLIP, _MOST_CLIPS = 3 * RATE, 10
# Mean cosines between clusters. With the study's mean voice taken out, strangers almost never reach the first.
_CERTAIN, _FEW_ALIKE, _FEW_APART = 0.83, 0.75, 0.6
_FEW = 9
# Three quarters of the pairs that share a name reach this, if the name is a person's.
_PLAUSIBLE = 0.4
_MOST_AT_ONCE = 8000


def _mean_voiceprint(speech: Speech) -> Frames:
    if (length := len(speech.joined)) < _CLIP:
        return Frames.empty()
    starts = np.linspace(0, length - _CLIP, min(round(length / _CLIP), _MOST_CLIPS)).astype(int)
    mean = unit(np.mean([voiceprint(speech.joined[start : start + _CLIP]) for start in starts], axis=0))
    return Frames(mean[None], np.zeros(1), np.array([np.inf]), numbered("voice", SIZE))


VOICE = Encoder("voiceprint", _mean_voiceprint, "voiceprints")


class Voices:
    """Of speakers in recordings. One with under three seconds of speech, or no sound, is like nobody."""

    def __init__(self, speakers: Sequence[Subject]) -> None:
        rows = [speaker.frames(VOICE.name).values for speaker in speakers]
        self.heard = np.array([len(each) == 1 for each in rows])
        self._prints = np.array([each[0] if len(each) == 1 else np.zeros(SIZE, np.float32) for each in rows])
        # What the study's voices have in common is the microphone and the language.
        self._own = unit(self._prints - self._prints.sum(axis=0) / max(self.heard.sum(), 1))

    def people(self) -> Ints:
        """A number for each speaker, which two share only if they are near certainly one person."""
        people = -1 - np.arange(len(self.heard))
        heard = np.flatnonzero(self.heard)
        if len(heard) < 2:
            return people
        # If there are only a few voices, their mean is no guide, and they stand apart without it.
        sample = heard[:: len(heard) // 500 + 1]
        alike, apart = (
            len(set(_clusters(self._prints[sample], least))) for least in (_FEW_ALIKE, _FEW_APART)
        )
        few = alike == apart < _FEW
        prints, least = (self._prints, _FEW_ALIKE) if few else (self._own, _CERTAIN)
        people[heard] = _clusters(prints[heard], least)
        return people

    def agree(self, first: Ints, second: Ints) -> bool:
        """Whether these pairs of speakers mostly sound like one person each."""
        heard = self.heard[first] & self.heard[second]
        cosines = np.vecdot(self._own[first[heard]], self._own[second[heard]])
        return len(cosines) > 2 and bool(np.quantile(cosines, 0.25) > _PLAUSIBLE)


def _clusters(prints: Floats, least: float) -> Ints:
    """By average linkage, so that one chance likeness cannot chain two people together."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(prints) > _MOST_AT_ONCE:
        # Memory grows with the square. The two sides of the main axis hold few of the same people.
        centred = prints - prints.mean(axis=0)
        side = centred @ principal_axes(centred)[1][:, 0] > 0
        clusters = np.zeros(len(prints), int)
        for offset, rows in enumerate((side, ~side) if 0 < side.sum() < len(side) else ()):
            clusters[rows] = 2 * _clusters(prints[rows], least) + offset
        return clusters
    if len(prints) < 2:
        return np.zeros(len(prints), int)
    from scipy.spatial.distance import squareform

    distances = squareform((1 - prints @ prints.T).clip(0), checks=False)
    return np.asarray(fcluster(linkage(distances, "average"), 1 - least, "distance"))
