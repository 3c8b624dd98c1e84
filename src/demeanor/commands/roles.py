"""`demeanor roles`: a page on which a person names the voices."""

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from demeanor.core.arrays import Floats
from demeanor.core.conversation import Problem
from demeanor.core.errors import RecordingError
from demeanor.core.options import AnyPath, AnyTable, Paths, StudyOptions, command
from demeanor.core.recording import Recording
from demeanor.core.signal import excerpt
from demeanor.core.spans import Spans
from demeanor.io.encoding import encode
from demeanor.io.outputs import check_writable, output_folder
from demeanor.listening.batch import Batch
from demeanor.listening.sound import Sound
from demeanor.listening.steps import Listener
from demeanor.listening.turns import find_speakers
from demeanor.report.results import Results, problem_table
from demeanor.report.roles import Card, write_roles_page
from demeanor.speakers.likeness import same_voices
from demeanor.speakers.roles import format_stretches, role_names
from demeanor.speakers.voiceprint import SIZE, unit, voiceprint
from demeanor.study.sheet import Sheet

_STRETCHES, _CLIP_SECONDS = 7, 4.0


@dataclass(frozen=True, eq=False)
class Voices(Results):
    """`voices` has recording, speaker, role (blank if none yet), stretches and speech_seconds.

    With its roles filled in, it is a roles.csv.
    """

    voices: pd.DataFrame


class _Audition(NamedTuple):
    cards: list[Card]
    prints: list[Floats]
    misfit: Problem | None


@command
def roles(
    recordings: Paths,
    *,
    out: AnyPath,
    ratings: "AnyTable | None" = None,
    **options: Unpack[StudyOptions],
) -> Voices:
    """Write roles.html, with a few clips of each voice. Roles that are already given are filled in.

    `ratings` supplies the names to choose from, and the groups within which one person may be heard again.
    """
    check_writable(Path(out), [*Voices.files(), "roles.html"])
    batch = Batch(recordings, options)
    choices, groups = _choices_and_groups(ratings, options, batch.ids)
    results = list(batch.map(partial(_audition, listener=batch.listener()), batch.recordings))
    auditions = [result for result in results if isinstance(result, _Audition)]
    problems = [result for result in results if isinstance(result, Problem)]
    problems += [audition.misfit for audition in auditions if audition.misfit]
    prints = np.reshape([vector for audition in auditions for vector in audition.prints], (-1, SIZE))
    cards = _linked([card for audition in auditions for card in audition.cards], prints, groups)

    shown = {card.recording for card in cards}
    kept = [
        (recording, role.speaker, role.name, format_stretches(role.stretches))
        for recording, given in batch.roles.items()
        if recording not in shown
        for role in given
    ]
    rows = [
        (card.recording, card.speaker, card.role, card.stretches, round(card.seconds, 2)) for card in cards
    ]
    columns = ["recording", "speaker", "role", "stretches", "speech_seconds"]
    result = Voices(problem_table(problems), pd.DataFrame(rows, columns=columns))
    with output_folder(Path(out), "roles") as draft:
        result.write(draft)
        write_roles_page(draft / "roles.html", cards, choices=choices, kept=kept, problems=problems)
    return result


def _choices_and_groups(
    source: "AnyTable | None", options: StudyOptions, ids: list[str]
) -> tuple[list[str], dict[str, str]]:
    if source is None:
        return [], {}
    people = Sheet(source, options).read(ids).attributes
    choices = [str(name) for name in people["speaker"].value_counts().index if name]
    return choices, dict(zip(people["recording"], people["group"], strict=True))


def _audition(recording: Recording, listener: Listener) -> _Audition:
    cards, prints, misfit = [], [], None
    with Sound(recording, listener.cache) as sound:
        speakers = find_speakers(sound, listener.options)
        try:
            given = role_names(speakers.turns, listener.roles.get(recording.id, ()))
        except RecordingError as error:
            # Roles that no longer fit are left blank, to be given again.
            given, misfit = {}, Problem(recording.id, error.problem, error.remedy)
        for name in speakers.turns.speakers:
            alone = speakers.turns.alone(name)
            stretches = _longest(alone)
            clips = [excerpt(sound.signal(speakers.channels.get(name)), *stretch) for stretch in stretches]
            sounds, role = [_mp3(clip) for clip in _three(clips)], given.get(name, "")
            cards.append(Card(recording.id, name, role, alone.seconds, format_stretches(stretches), sounds))
            own = speakers.voices.get(name) or sum(map(voiceprint, clips), np.zeros(SIZE))
            prints.append(unit(np.asarray(own, np.float32)))
    return _Audition(cards, prints, misfit)


def _longest(spans: Spans) -> Spans:
    """The longest piece, of a few seconds at most, from each part of a person's speech."""
    every = np.arange(0, spans.end.max(initial=0), _CLIP_SECONDS + 0.5)
    pieces = (spans & Spans(np.column_stack([every, every + _CLIP_SECONDS]))).longer_than(0.25)
    parts = np.array_split(pieces.pairs, _STRETCHES)
    return Spans([part[np.diff(part).argmax()] for part in parts if len(part)])


def _three(clips: Sequence[Floats]) -> list[Floats]:
    """The first, the middle and the last, so that a listener may notice two people taken for one."""
    return [clips[index] for index in sorted({0, len(clips) // 2, len(clips) - 1})] if clips else []


def _mp3(clip: Floats) -> bytes:
    file = io.BytesIO()
    encode(clip * (0.7 / (abs(clip).max() + 1e-6)), file, container="mp3", codec="mp3", bit_rate=24_000)
    return file.getvalue()


def _linked(cards: list[Card], prints: Floats, groups: Mapping[str, str]) -> list[Card]:
    """Recordings that have no group are searched together."""
    members = defaultdict(list)
    for place, card in enumerate(cards):
        members[groups.get(card.recording, "")].append(place)
    alike = {
        place: [places[match] for match in matches]
        for places in members.values()
        for place, matches in zip(
            places, same_voices(prints[places], [cards[at].recording for at in places]), strict=True
        )
    }
    return [replace(card, alike=alike[place]) for place, card in enumerate(cards)]
