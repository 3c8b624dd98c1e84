"""Each voice with a few clips to know it by, for the roles page and the workbench."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.conversation import Problem
from demeanor.core.errors import RecordingError
from demeanor.core.signal import excerpt
from demeanor.core.spans import Spans
from demeanor.core.turns import Turns
from demeanor.listening.sound import Sound
from demeanor.report.roles import Card
from demeanor.speakers.likeness import same_voices
from demeanor.speakers.roles import Role, format_stretches, role_names
from demeanor.speakers.speakers import Speakers
from demeanor.speakers.voiceprint import SIZE, unit, voiceprint

_STRETCHES, _CLIP_SECONDS = 7, 4.0


class Audition(NamedTuple):
    """`prints` has a voiceprint for each card. `misfit` says why the roles that were given no longer fit."""

    cards: list[Card]
    prints: list[Floats]
    misfit: Problem | None


def audition(sound: Sound, speakers: Speakers, roles: Sequence[Role]) -> Audition:
    given, misfit = fitting_roles(sound.recording.id, speakers.turns, roles)
    cards, prints = [], []
    for name in speakers.turns.speakers:
        stretches = telling_stretches(alone := speakers.turns.alone(name))
        # The first, the middle and the last, so that a listener may notice two people taken for one.
        clips = [
            clip for i, clip in enumerate(stretches) if i in (0, len(stretches) // 2, len(stretches) - 1)
        ]
        role, times = given.get(name, ""), format_stretches(stretches)
        cards.append(
            Card(sound.recording.id, name, speakers.named, role, round(alone.seconds, 2), times, clips)
        )
        own = speakers.voices.get(name) or _voiceprint(sound, speakers.channels.get(name), stretches)
        prints.append(unit(np.asarray(own, np.float32)))
    return Audition(cards, prints, misfit)


def fitting_roles(
    recording: str, turns: Turns, roles: Sequence[Role]
) -> tuple[dict[str, str], Problem | None]:
    """Roles that no longer fit are left blank, to be given again."""
    try:
        return role_names(turns, roles), None
    except RecordingError as error:
        return {}, Problem.of(error, recording)


def telling_stretches(alone: Spans) -> Spans:
    """The longest piece, of a few seconds at most, from each part of a person's speech."""
    every = np.arange(0, alone.end.max(initial=0), _CLIP_SECONDS + 0.5)
    pieces = (alone & Spans(np.column_stack([every, every + _CLIP_SECONDS]))).longer_than(0.25)
    parts = np.array_split(pieces.pairs, _STRETCHES)
    return Spans([part[np.diff(part).argmax()] for part in parts if len(part)])


def rated_names(people: pd.DataFrame | None) -> dict[str, list[str]]:
    """The names that a sheet gives in each recording. `people` are its `attributes`."""
    names: dict[str, list[str]] = defaultdict(list)
    for recording, name in [] if people is None else people[["recording", "speaker"]].to_numpy():
        names[recording] += [name] if name else []
    return dict(names)


def linked(auditions: Sequence[Audition], people: pd.DataFrame | None) -> list[Card]:
    """Each card, with the voices like it in its group. Recordings that have no group are searched together."""
    cards = [card for each in auditions for card in each.cards]
    prints = np.reshape([vector for each in auditions for vector in each.prints], (-1, SIZE))
    groups: Mapping[str, str] = {} if people is None else dict(people[["recording", "group"]].to_numpy())
    members = defaultdict(list)
    for place, card in enumerate(cards):
        members[groups.get(card.recording, "")].append(place)
    for places in members.values():
        found = same_voices(prints[places], [cards[place].recording for place in places])
        for place, matches in zip(places, found, strict=True):
            cards[place] = replace(cards[place], alike=[places[match] for match in matches])
    return cards


def _voiceprint(sound: Sound, channel: int | None, stretches: Spans) -> list[float]:
    def measure() -> list[float]:
        clips = (excerpt(sound.signal(channel), *stretch) for stretch in stretches if sound.recording.paths)
        return list(map(float, sum(map(voiceprint, clips), np.zeros(SIZE))))

    return list(sound.cached(measure, "voiceprint", channel, list(stretches)))
