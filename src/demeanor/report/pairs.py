"""The rows of pairs.csv: how each speaker takes turns, and whether their arousal follows a partner's."""

from collections.abc import Iterator
from itertools import combinations, permutations

from demeanor.core.conversation import Conversation, Status
from demeanor.core.subject import Subject
from demeanor.encoders.turn_taking import turn_taking
from demeanor.stats.coupling import Coupling, coupling

_TIMING = ("talk_share", "mean_turn_seconds", "interruptions_per_minute", "response_latency_seconds")
_COUPLING = ("exchanges", "coupling", "coupling_p", "follows")
PAIR_COLUMNS = ["recording", "speaker", "partner", "talk_seconds", *_TIMING, *_COUPLING]


def pair_rows(conversation: Conversation) -> Iterator[tuple[object, ...]]:
    """A row for each speaker and partner; none for someone alone."""
    voices = conversation.voices
    timings = {speaker: turn_taking(Subject(conversation, speaker)) for speaker in voices}
    found = {}
    for first, second in combinations([who for who in voices if voices[who].status == Status.OK], 2):
        arousal = (voices[who].prosody.select(slice(1)) for who in (first, second))
        found[first, second], found[second, first] = coupling(*arousal)
    for speaker, partner in permutations(voices, 2):
        coupled = found.get((speaker, partner), Coupling(0))
        timing = (getattr(timings[speaker], figure) for figure in _TIMING)
        seconds = conversation.turns.of(speaker).seconds
        yield conversation.id, speaker, partner, seconds, *timing, *coupled, coupled.follows
