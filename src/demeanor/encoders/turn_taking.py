"""How one speaker takes and holds the floor."""

from typing import NamedTuple

import numpy as np

from demeanor.core.spans import Spans
from demeanor.core.subject import EVERYONE, Subject

# A longer silence ends a turn, and a longer wait is a new topic rather than a reply.
_LONGEST_PAUSE = 3.0
# Speech this short over another's is a backchannel ("mhm"), not an interruption.
_BACKCHANNEL = 1.0


class TurnTaking(NamedTuple):
    """Shares are of 1; latency is NaN for someone who never replies, and negative where replies come early."""

    talk_share: float
    speaking_share: float
    pause_share: float
    pauses_per_minute: float
    mean_run_seconds: float
    mean_turn_seconds: float
    overlap_share: float
    interruptions_per_minute: float
    response_latency_seconds: float


def turn_taking(subject: Subject) -> TurnTaking:
    turns, speech = subject.conversation.turns, subject.speech
    others = turns.of_others(subject.speaker) & subject.stretch
    own = turns.of(subject.speaker) & subject.stretch
    if subject.speaker == EVERYONE:
        own, others = others, Spans()
    floor = (own.bridged(_LONGEST_PAUSE) - others) | own
    held = floor - others
    pauses = (held - speech).longer_than(0.1)
    minutes = (min(subject.end, subject.conversation.seconds) - subject.start) / 60

    # A reply answers the last stretch of the others' speech that began before it, and outlasts that stretch.
    previous_end = np.r_[-np.inf, others.end][np.searchsorted(others.start, floor.start)]
    latencies = floor.start - previous_end
    replies = (floor.end > previous_end) & (latencies < _LONGEST_PAUSE)
    interruptions = replies & (latencies < 0) & (floor.end - floor.start > _BACKCHANNEL)
    return TurnTaking(
        talk_share=_ratio(own.seconds, own.seconds + others.seconds),
        speaking_share=_ratio(speech.seconds, minutes * 60),
        pause_share=_ratio(pauses.seconds, held.seconds),
        pauses_per_minute=_ratio(len(pauses), held.seconds / 60),
        mean_run_seconds=_ratio(speech.seconds, len(speech)),
        mean_turn_seconds=_ratio(floor.seconds, len(floor)),
        overlap_share=_ratio((own & others).seconds, own.seconds),
        interruptions_per_minute=_ratio(int(interruptions.sum()), minutes),
        response_latency_seconds=float(np.median(latencies[replies])) if replies.any() else np.nan,
    )


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else np.nan
