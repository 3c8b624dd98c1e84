"""Who speaks when, by the best way that a recording allows."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from demeanor.core.errors import RecordingError
from demeanor.core.options import RecordingOptions
from demeanor.core.recording import Recording
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn, Turns
from demeanor.io.audio import Audio
from demeanor.io.turns import is_timed, read_script, read_turns
from demeanor.listening.sound import Sound
from demeanor.speakers.diarization import diarize
from demeanor.speakers.microphones import find_microphones
from demeanor.speakers.segmentation import SEGMENTATION
from demeanor.speakers.speakers import Speakers, numbered
from demeanor.words.alignment import align
from demeanor.words.wav2vec2 import WAV2VEC2, hear_letters

DOWNLOADS = (SEGMENTATION, WAV2VEC2)


def find_speakers(sound: Sound, options: RecordingOptions) -> Speakers:
    recording, count = sound.recording, options.get("speakers")
    path = recording.transcript
    if recording.turns:
        name, turns = "Kaldi segments", Turns(recording.turns)
    elif path and is_timed(path):
        name, turns = path.name, read_turns(path, recording.id)
    else:
        return _cached_from_sound(sound, count, script=path)
    given = _from_turn_file(name, turns, recording, sound.facts["seconds"])
    if len(given.turns) and not any(given.turns.speakers):
        found = _cached_from_sound(sound, count, script=None)
        return replace(
            found,
            turns=_with_words(found.turns, given.turns),
            source=f"{found.source}, with subtitles",
            file=name,
            warnings=found.warnings + given.warnings,
        )
    if unnamed := given.turns.of("").seconds:
        warning = (
            f"{name} names no speaker for {unnamed:.1f} s of turns, which are left out.",
            "Name them.",
        )
        turns = Turns(turn for turn in given.turns if turn.speaker)
        return replace(given, turns=turns, warnings=[*given.warnings, warning])
    return given


def _cached_from_sound(sound: Sound, count: int | None, *, script: Path | None) -> Speakers:
    inputs = "turns", sound.recording.id, count, script and (script.name, sound.digest(script))
    return Speakers.from_dict(sound.cached(lambda: _from_sound(sound, count, script).to_dict(), *inputs))


def _from_sound(sound: Sound, count: int | None, script: Path | None) -> Speakers:
    recording, audio, activity = sound.recording, sound.audio, sound.activity()
    per_person = len(recording.paths) > 1
    if audio.n_channels > 1 and (per_person or count != 1):
        microphones = find_microphones([sound.activity(i) for i in range(audio.n_channels)])
        if microphones and (per_person or count in (None, len(microphones))):
            return _from_microphones(recording, microphones)
    if count == 1 or not len(activity.speech):
        found = Speakers(Turns.from_spans({numbered(0): activity.speech}), "one speaker", named=False)
    else:
        found = _from_script(script, audio) if script else diarize(audio, count=count)
    warnings = list(found.warnings)
    if per_person:
        problem = f"The files of {recording.id} do not each favour one person, so they were heard as one."
        warnings.append(
            (problem, "Check that each is one person's microphone, and that they start together.")
        )
    if count and not found.named and 0 < len(found.turns.speakers) < count:
        problem = f"Only {len(found.turns.speakers)} of {count} speakers could be found in {recording.id}."
        warnings.append((problem, "Listen to it; if another person does talk, add a turn file."))
    return replace(found, warnings=warnings)


def _from_turn_file(name: str, turns: Turns, recording: Recording, seconds: float) -> Speakers:
    inside = Turns(turn._replace(end=min(turn.end, seconds)) for turn in turns if turn.start < seconds)
    last = max((turn.end for turn in turns), default=0)
    overrun = (
        f"{name} has turns up to {last:.1f} s, but the sound ends at {seconds:.1f} s.",
        "Check that the file belongs to this recording, and that its times are in the right unit.",
    )
    if len(turns) and not len(inside):
        raise RecordingError(*overrun)
    files = enumerate(recording.paths if len(recording.paths) > 1 else ())
    return Speakers(
        inside,
        "turn file",
        file=name,
        named=True,
        channels={file.stem: index for index, file in files if file.stem in inside.speakers},
        warnings=[overrun] * (last > seconds + 1),
    )


def _from_microphones(recording: Recording, microphones: dict[int, Spans]) -> Speakers:
    files = recording.paths if len(recording.paths) > 1 else ()
    channels = {files[index].stem if files else numbered(index): index for index in microphones}
    return Speakers(
        Turns.from_spans({name: microphones[index] for name, index in channels.items()}),
        "a microphone per person",
        named=bool(files),
        channels=channels,
        warnings=[
            (f"{file.name} of {recording.id} has no voice of its own.", "Check that its microphone was on.")
            for index, file in enumerate(files)
            if index not in microphones
        ],
    )


def _from_script(path: Path, audio: Audio) -> Speakers:
    script = read_script(path)
    turns, lost, unwritten = align(script, hear_letters(audio))
    if 2 * sum(len(said) for _, said in lost) > sum(len(said) for _, said in script) or not len(turns):
        raise RecordingError(
            f"Most of {path.name} cannot be found in the sound.",
            "Check that it is this recording's transcript, in English; or move it away, to diarize instead.",
        )
    remedy = "Correct the turns in Praat or ELAN, or the transcript, and run again."
    problems = [
        f"{path.name} has no words that fit the speech from {start:.1f} to {end:.1f} s, which is left out."
        for start, end in unwritten
    ]
    if lost:
        first = f"{lost[0][0]}: {lost[0][1][:60]}"
        problems.append(f"{len(lost)} of the turns in {path.name} would not align, such as {first!r}.")
    warnings = [(problem, remedy) for problem in problems]
    return Speakers(turns, "aligned transcript", file=path.name, named=True, warnings=warnings)


def _with_words(turns: Turns, cues: Turns) -> Turns:
    """Each cue's text goes to the turn that it overlaps most."""
    start, end = np.reshape([turn[:2] for turn in turns], (-1, 2)).T
    words: list[list[str]] = [[] for _ in turns]
    for cue in cues if len(turns) else ():
        words[int(np.argmax(np.minimum(end, cue.end) - np.maximum(start, cue.start)))].append(cue.text)
    return Turns(Turn(*turn[:3], " ".join(said).strip()) for turn, said in zip(turns, words, strict=True))
