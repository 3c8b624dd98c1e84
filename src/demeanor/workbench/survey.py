"""The voices and turns of each recording as they were found, which screens set beside today's names and corrections."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any
from urllib.parse import urlencode

import pandas as pd

from demeanor.commands.auditions import Audition, audition, fitting_roles, linked
from demeanor.core.conversation import Problem
from demeanor.core.errors import RecordingError, StudyError
from demeanor.core.keys import key_of
from demeanor.core.recording import Recording
from demeanor.listening.sound import Sound, stamp
from demeanor.listening.steps import Listener
from demeanor.report.page import Data
from demeanor.report.playback import Playback, media_data, playback_of
from demeanor.speakers.roles import format_stretches
from demeanor.speakers.speakers import Speakers
from demeanor.workbench.folder import Folder, remembered

_TURNS = "turns"


def take_survey(folder: Folder, people: pd.DataFrame | None) -> None:
    """`people` are a sheet's attributes. `check` reports the recordings that fail here."""
    batch = folder.batch
    results = batch.map(partial(_survey, listener=batch.listener()), batch.recordings)
    auditions, facts = [], dict[str, Data]()
    for recording, result in zip(batch.recordings, results, strict=True):
        if not isinstance(result, Problem):
            heard, found, facts[recording.id] = result
            auditions.append(heard)
            folder.save_state(_turns_of(recording.id), found)
    for card in linked(auditions, people):
        facts[card.recording]["cards"].append(vars(card))
    folder.save_state("survey", facts)
    # The words of someone who has withdrawn must not stay behind.
    current = {folder.state_file(_turns_of(name)) for name in facts}
    for path in set(folder.state_folder.glob(f"{_TURNS}/*")) - current:
        path.unlink()


def _survey(recording: Recording, listener: Listener) -> tuple[Audition, Data, Data]:
    with Sound(recording, listener.cache) as sound:
        found = listener.found(sound)
        seconds = sound.facts["seconds"] if recording.paths else max(turn.end for turn in found.turns)
        facts: Data = {"content": sound.content, "seconds": round(seconds, 2), "cards": []}
        facts |= {
            "found_by": f"{found.source} {found.file}".strip(),
            "playback": playback_of(recording, sound.content),
        }
        return audition(sound, found, ()), replace(found, voices={}).to_dict(), facts


def _unheard(recording: str) -> StudyError:
    return StudyError(f"No recording {recording!r} has been heard.", "The study's problems may say why.")


def _turns_of(recording: str) -> str:
    return f"{_TURNS}/{key_of(recording)}"


@dataclass(frozen=True, eq=False)
class Survey:
    folder: Folder

    @cached_property
    def facts(self) -> dict[str, Data]:
        """By recording."""
        return remembered("survey", self._stamp, lambda: dict(self.folder.state("survey")))

    @cached_property
    def _stamp(self) -> object:
        return stamp(self.folder.state_file("survey"))

    def recording(self, name: str) -> Recording:
        known = remembered(
            "recordings", self._stamp, lambda: {each.id: each for each in self.folder.recordings}
        )
        if name not in self.facts or name not in known:
            raise _unheard(name)
        return known[name]

    def found(self, name: str) -> Speakers:
        if not (found := self.folder.state(_turns_of(name))):
            raise _unheard(name)
        return Speakers.from_dict(found)

    def edited(self, name: str) -> Speakers:
        """With the names and corrections that it has now."""
        return self.folder.batch.listener().edited(self.recording(name), self.found(name))

    def cards(self, name: str) -> list[Data]:
        """Its voices, with the roles that they have now."""
        cards, roles = self.facts.get(name, {}).get("cards", []), self.folder.batch.roles.get(name, ())
        voices = {card["stretches"] or None: card["speaker"] for card in cards}
        given: dict[Any, str] = {voices.get(format_stretches(role.stretches)): role.name for role in roles}
        misfit = None
        # Roles that were given to these very stretches need no look at the turns.
        if (
            None in given
            or len(given) < len(roles)
            or set(given.values()) & (set(voices.values()) - given.keys())
        ):
            inputs = self._stamp, repr(roles)
            given, misfit = remembered(
                ("roles", name), inputs, lambda: fitting_roles(name, self.found(name).turns, roles)
            )
        return [
            card | {"role": given.get(card["speaker"], ""), "misfit": misfit and misfit.problem}
            for card in cards
        ]

    def media(self, name: str) -> Data:
        """What the player needs of it."""
        facts, query = self.facts[name], urlencode({"id": name})
        playback, audible = Playback(*facts["playback"]), not self.folder.options.get("no_audio")
        media = media_data(facts["seconds"], playback, [f"sound?{query}"] if audible else [])
        film = playback.filmed and not playback.picture and f"film?{query}"
        return {"id": name, "seconds": facts["seconds"], "media": media | {"film": film}}

    def playable(self, name: str) -> tuple[Recording, Playback, str]:
        """The recording, what browsers make of it, and the hash of its sound."""
        recording = self.recording(name)
        if not recording.paths:
            raise RecordingError(f"{name} has no sound.", "Add its recording.")
        for path in recording.paths:
            self.folder.inside(path)
        return recording, Playback(*self.facts[name]["playback"]), self.facts[name]["content"]
