"""The rows of pairs.csv: how each speaker takes turns, and whether their emotion follows a partner's."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, permutations

import pandas as pd

from demeanor.core.conversation import Conversation, Status
from demeanor.core.frames import Frames
from demeanor.core.subject import Subject
from demeanor.evaluation.coupling import Coupling, coupling
from demeanor.primitives.turn_taking import turn_taking

_TIMING = ("talk_share", "mean_turn_seconds", "interruptions_per_minute", "response_latency_seconds")
_COUPLING = ("exchanges", "coupling", "coupling_p", "follows")


def pair_table(
    conversations: Sequence[Conversation], emotions: Mapping[tuple[str, str], Frames]
) -> pd.DataFrame:
    """A row for each speaker and partner; none for someone alone. `emotions` is by recording and speaker."""
    rows = [row for conversation in conversations for row in _rows(conversation, emotions)]
    columns = ["recording", "speaker", "partner", "talk_seconds", *_TIMING, *_COUPLING]
    return pd.DataFrame(rows, columns=columns).round(4)


def _rows(
    conversation: Conversation, emotions: Mapping[tuple[str, str], Frames]
) -> Iterator[tuple[object, ...]]:
    name, voices = conversation.id, conversation.voices
    timings = {speaker: turn_taking(Subject(conversation, speaker)) for speaker in voices}
    found = {}
    for first, second in combinations([who for who in voices if voices[who].status == Status.OK], 2):
        found[first, second], found[second, first] = coupling(emotions[name, first], emotions[name, second])
    for speaker, partner in permutations(voices, 2):
        coupled = found.get((speaker, partner), Coupling(0))
        timing = (getattr(timings[speaker], figure) for figure in _TIMING)
        yield (
            name,
            speaker,
            partner,
            conversation.turns.of(speaker).seconds,
            *timing,
            *coupled,
            coupled.follows,
        )
