"""How the speakers sounded, as the pages show it: arousal first, and an emotion only where one stands out."""

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats, Ints
from demeanor.core.conversation import Conversation
from demeanor.core.emotions import EMOTIONS
from demeanor.core.frames import Frames
from demeanor.report.codes import packed_times
from demeanor.report.page import Data

NEUTRAL = EMOTIONS.index("neutral")
# The name of each row on the page, its column of prosody, and the factor that makes it a whole number.
_PROSODY = (("arousal", "arousal", 100), ("pitch", "pitch_hz", 1), ("rate", "speech_rate", 10))


def standing_out(probabilities: Floats) -> Ints:
    return np.where(probabilities.max(axis=1) >= 0.35, probabilities.argmax(axis=1), NEUTRAL)


def sound_data(conversation: Conversation) -> Data:
    """Everyone's rows together, in order of time. The page gives each to whoever speaks then."""
    voices = [voice for voice in conversation.voices.values() if len(voice.emotions)]
    if not voices:
        return packed_times(Frames.empty())
    emotions = Frames.merged([voice.emotions for voice in voices])
    shown = standing_out(emotions.values)
    data = packed_times(emotions) | {"emotion": _whole(np.where(shown == NEUTRAL, np.nan, shown))}
    if "prosody" in voices[0].primitives:
        prosody = Frames.merged([voice.primitives["prosody"] for voice in voices]).to_pandas()
        data |= {name: _whole(prosody[column].to_numpy() * factor) for name, column, factor in _PROSODY}
    return data


def standing_shares(timeline: pd.DataFrame) -> dict[tuple[str, str], list[float]]:
    """By recording and speaker, the share of their rows in which each emotion stands out."""
    shown = standing_out(timeline[list(EMOTIONS)].to_numpy())[:, None] == np.arange(NEUTRAL)
    shares = pd.DataFrame(shown).groupby([timeline["recording"], timeline["speaker"]]).mean().round(3)
    return dict(zip(shares.index, shares.to_numpy().tolist(), strict=True))


def _whole(values: Floats) -> list[int | None]:
    return [None if np.isnan(value) else round(value) for value in values.tolist()]
