"""How the speakers sounded, as the pages show it: arousal first, and an emotion only where one stands out."""

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.conversation import Conversation
from demeanor.core.emotions import EMOTIONS
from demeanor.core.frames import Frames
from demeanor.encoders.prosody import timeline
from demeanor.encoders.tone import NEUTRAL, standing_out
from demeanor.report.codes import packed_times
from demeanor.report.page import Data


def sound_data(conversation: Conversation) -> Data:
    """Everyone's rows together, in order of time, as whole numbers. The page gives each to whoever speaks then."""
    voices = [voice for voice in conversation.voices.values() if len(voice.emotions)]
    if not voices:
        return packed_times(Frames.empty())
    emotions = Frames.merged([voice.emotions for voice in voices])
    shown = standing_out(emotions.values)
    arousal, hertz, _, rate = timeline(Frames.merged([voice.prosody for voice in voices])).T
    emotion = np.where(shown == NEUTRAL, np.nan, shown)
    rows = {"emotion": emotion, "arousal": 100 * arousal, "pitch": hertz, "rate": 10 * rate}
    return packed_times(emotions) | {name: _whole(values) for name, values in rows.items()}


def standing_shares(table: pd.DataFrame) -> dict[tuple[str, str], list[float]]:
    """By recording and speaker, the share of their rows in which each emotion stands out."""
    shown = standing_out(table[list(EMOTIONS)].to_numpy())[:, None] == np.arange(NEUTRAL)
    shares = pd.DataFrame(shown).groupby([table["recording"], table["speaker"]]).mean().round(3)
    return dict(zip(shares.index, shares.to_numpy().tolist(), strict=True))


def _whole(values: Floats) -> list[int | None]:
    return [None if np.isnan(value) else round(value) for value in values.tolist()]
