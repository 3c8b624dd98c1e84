"""`demeanor roles`: a page on which a person names the voices."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Unpack

import pandas as pd

from demeanor.commands.auditions import Audition, audition, linked, rated_names
from demeanor.core.command import command
from demeanor.core.conversation import Problem
from demeanor.core.options import AnyPath, AnyTable, Paths, StudyOptions
from demeanor.core.recording import Recording
from demeanor.core.signal import excerpt
from demeanor.io.outputs import check_writable, output_folder
from demeanor.listening.batch import Batch
from demeanor.listening.sound import Sound
from demeanor.listening.steps import Listener
from demeanor.listening.turns import find_speakers
from demeanor.report.results import Results, problem_table
from demeanor.report.roles import embedded, write_roles_page
from demeanor.speakers.roles import format_stretches
from demeanor.study.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Voices(Results):
    """`voices` has recording, speaker, role (blank if none yet), stretches and speech_seconds.

    With its roles filled in, it is a roles.csv.
    """

    voices: pd.DataFrame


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
    people = None if ratings is None else Sheet(ratings, options).read(batch.ids).attributes
    results = list(batch.map(partial(_with_sounds, listener=batch.listener()), batch.recordings))
    auditions = [result for result in results if isinstance(result, Audition)]
    problems = [result for result in results if isinstance(result, Problem)]
    problems += [each.misfit for each in auditions if each.misfit]
    cards = linked(auditions, people)

    shown = {card.recording for card in cards}
    kept = [
        (recording, role.speaker, role.name, format_stretches(role.stretches))
        for recording, given in batch.roles.items()
        if recording not in shown
        for role in given
    ]
    rows = [(card.recording, card.speaker, card.role, card.stretches, card.seconds) for card in cards]
    columns = ["recording", "speaker", "role", "stretches", "speech_seconds"]
    result = Voices(problem_table(sorted(problems)), pd.DataFrame(rows, columns=columns))
    with output_folder(Path(out), "roles") as draft:
        result.write(draft)
        write_roles_page(draft / "roles.html", cards, rated=rated_names(people), kept=kept, problems=problems)
    return result


def _with_sounds(recording: Recording, listener: Listener) -> Audition:
    with Sound(recording, listener.cache) as sound:
        speakers = find_speakers(sound, listener.options)
        heard = audition(sound, speakers, listener.roles.get(recording.id, ()))
        for place, card in enumerate(heard.cards if recording.paths else ()):
            signal = sound.signal(speakers.channels.get(card.speaker))
            sounds = [embedded(excerpt(signal, *clip)) for clip in card.clips]
            heard.cards[place] = replace(card, sounds=sounds)
        return heard
