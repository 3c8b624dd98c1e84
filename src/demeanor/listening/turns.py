"""Who speaks when, by the best way that a recording allows."""

from dataclasses import replace

from demeanor.core.errors import ModelError, RecordingError
from demeanor.core.names import spelled
from demeanor.core.options import RecordingOptions, as_names
from demeanor.core.recording import Recording
from demeanor.core.spans import Spans
from demeanor.core.turns import Turns
from demeanor.io.turns import TurnFile
from demeanor.listening.keeping import Muted, only
from demeanor.listening.sound import Sound
from demeanor.listening.turn_files import at_pauses, read_given, with_words, within_sound
from demeanor.listening.words import hear_all, settings_key
from demeanor.speakers.diarization import diarize
from demeanor.speakers.microphones import find_microphones
from demeanor.speakers.speakers import Speakers, numbered
from demeanor.words.alignment import align


def find_speakers(sound: Sound, options: RecordingOptions) -> Speakers:
    recording = sound.recording
    file = read_given(recording, as_names(options.get("tiers")))
    if recording.paths:
        found = _heard(sound, file, options)
        names = [path.name for path in recording.paths]
        notes, warnings = sound.cached(lambda: [sound.audio.notes, sound.audio.warnings], "remarks", names)
    else:
        found, notes, warnings = _read(recording, file), [], []
    if file:
        notes, warnings = notes + file.notes, warnings + file.warnings
    found = replace(found, notes=notes + found.notes, warnings=[*map(tuple, warnings), *found.warnings])
    return only(found, recording.kept)


def _read(recording: Recording, file: TurnFile | None) -> Speakers:
    """With no sound, the turns are as they are written."""
    turns, name = (file.turns, file.path.name) if file else (Turns(recording.turns), "Kaldi segments")
    if not len(turns):
        raise RecordingError(f"{name} has no timed turns.", "Give each turn a time, or add the sound.")
    named = any(turns.speakers)
    turns = Turns(turn._replace(speaker=turn.speaker or numbered(0)) for turn in turns)
    return Speakers(turns, "turn file", named=named, file=name)


def _heard(sound: Sound, file: TurnFile | None, options: RecordingOptions) -> Speakers:
    recording = sound.recording
    turns, name = (file.turns, file.path.name) if file else (Turns(recording.turns), "Kaldi segments")
    rough, script = bool(file and file.rough), file if file and file.script else None
    # Stamps that all lie past the end are times of day, or another recorder's.
    if not len(turns) or (rough and script and next(iter(turns)).start > sound.facts["seconds"]):
        return _cached_from_sound(sound, options, script)
    turns, warnings = within_sound(name, turns, sound.facts["seconds"], rough=rough)
    if rough:
        turns = at_pauses(turns, Spans(sound.cached(lambda: list(sound.activity().speech), "activity")))
    if not any(turns.speakers):
        found = _cached_from_sound(sound, options, None)
        source = f"{found.source}, with subtitles" if any(turn.text for turn in turns) else found.source
        notes = [*found.notes, f"{name} names no speakers, so they were found from the sound."]
        found = replace(found, turns=with_words(found.turns, turns), source=source, file=name, notes=notes)
        return replace(found, warnings=found.warnings + warnings)
    files = {
        spelled(path.stem): index for index, path in enumerate(recording.paths) if len(recording.paths) > 1
    }
    channels = {speaker: files[spelled(speaker)] for speaker in turns.speakers if spelled(speaker) in files}
    return Speakers(turns, "turn file", file=name, named=True, channels=channels, warnings=warnings)


def _cached_from_sound(sound: Sound, options: RecordingOptions, script: TurnFile | None) -> Speakers:
    recording = sound.recording
    inputs = (
        "turns",
        recording.whole or recording.id,
        options.get("speakers"),
        recording.kept,
        script and (script.path.name, script.script, settings_key(options)),
    )
    return Speakers.from_dict(sound.cached(lambda: _from_sound(sound, options, script).to_dict(), *inputs))


def _from_sound(sound: Sound, options: RecordingOptions, script: TurnFile | None) -> Speakers:
    recording, audio, activity = sound.recording, sound.audio, sound.activity()
    recording = replace(recording, id=recording.whole or recording.id)
    per_person, count = len(recording.paths) > 1, options.get("speakers")
    if audio.n_channels > 1 and (per_person or count != 1):
        microphones = find_microphones([sound.activity(i) for i in range(audio.n_channels)])
        if microphones and (per_person or count in (None, len(microphones))):
            return _with_script(_from_microphones(recording, microphones), script, sound, options)
    if count == 1 or not len(activity.speech):
        found = Speakers(Turns.from_spans({numbered(0): activity.speech}), "one speaker", named=False)
        found = _with_script(found, script, sound, options)
    elif script:
        found = _from_script(script, sound, options)
    else:
        found = diarize(Muted(audio, Spans(recording.kept)) if recording.kept else audio, count=count)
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


def _from_microphones(recording: Recording, microphones: dict[int, Spans]) -> Speakers:
    files = recording.paths if len(recording.paths) > 1 else ()
    channels = {files[index].stem if files else numbered(index): index for index in microphones}
    return Speakers(
        Turns.from_spans({name: microphones[index] for name, index in channels.items()}),
        "a microphone per person",
        named=bool(files),
        channels=channels,
        warnings=[
            (f"{file.name!r} of {recording.id} has no voice of its own.", "Check that its microphone was on.")
            for index, file in enumerate(files)
            if index not in microphones
        ],
    )


def _with_script(
    found: Speakers, script: TurnFile | None, sound: Sound, options: RecordingOptions
) -> Speakers:
    """Turns that needed no transcript gain its words, if they can be placed."""
    if not script or not len(found.turns):
        return found
    try:
        return replace(
            found,
            turns=with_words(found.turns, _from_script(script, sound, options).turns),
            file=script.path.name,
        )
    except (RecordingError, ModelError) as error:
        return replace(found, notes=[f"The words of {script.path.name} were passed over. {error.problem}"])


def _from_script(file: TurnFile, sound: Sound, options: RecordingOptions) -> Speakers:
    path, script = file.path, file.script
    turns, lost, unwritten = align(script, hear_all(sound, options).words, sound.activity().speech)
    if 2 * sum(len(said) for _, said in lost) > sum(len(said) for _, said in script) or not len(turns):
        raise RecordingError(
            f"Most of {path.name} cannot be found in the sound.",
            "Check that it is this recording's transcript. Try --transcribe turbo, or move it away to diarize.",
        )
    remedy = "Correct the turns in Praat or ELAN, or the transcript, and run again."
    problems = [
        f"{path.name} has no words that fit the speech from {start:.1f} to {end:.1f} s, which is left out."
        for start, end in unwritten
    ]
    if lost:
        first = script.index(lost[0]) + 1
        problems.append(
            f"{len(lost)} of the turns in {path.name} would not align; the first is turn {first}."
        )
    warnings = [(problem, remedy) for problem in problems]
    return Speakers(turns, "aligned transcript", file=path.name, named=True, warnings=warnings)
