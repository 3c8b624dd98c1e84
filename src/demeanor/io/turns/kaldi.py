"""Kaldi's data directories."""

from collections import defaultdict
from pathlib import Path

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turns
from demeanor.io.cells import to_number
from demeanor.io.turns.source import checked, numbered_lines


def read_kaldi(folder: Path) -> dict[str, tuple[Path, Turns]]:
    """The audio file and the turns of each recording in `wav.scp`. Commands there are refused, never run.

    Audio is opened only to find its length, for a turn that runs to the end of the file.
    """
    entries = _keyed(folder / "wav.scp")
    audio = {name: _audio_path(folder, place, entry) for name, (place, entry) in entries.items()}
    speakers, texts = (
        _keyed(folder / name) if (folder / name).exists() else {} for name in ("utt2spk", "text")
    )
    whole_files = {name: (place, f"{name} 0 -1") for name, (place, _) in entries.items()}
    segments = _keyed(folder / "segments") if (folder / "segments").exists() else whole_files
    turns = defaultdict(list)
    for utterance, (place, segment) in segments.items():
        name, start, end, *_ = [*segment.split(), "", "", ""]
        if name not in audio:
            raise RecordingError(
                f"{place}: wav.scp has no recording {name!r}.", "Add it, or remove the line."
            )
        if speakers and utterance not in speakers:
            raise RecordingError(f"{place}: utt2spk has no utterance {utterance!r}.", "Add it there.")
        seconds = _length(audio[name]) if to_number(end) == -1 else to_number(end)
        speaker, text = (table.get(utterance, ("", ""))[1] for table in (speakers, texts))
        turns[name].append(checked(place, to_number(start), seconds, speaker, text))
    return {name: (path, Turns(turns[name])) for name, path in audio.items()}


def _keyed(path: Path) -> dict[str, tuple[str, str]]:
    """For the first field of each line, the line's place and the rest of it."""
    rows: dict[str, tuple[str, str]] = {}
    for place, line in numbered_lines(path):
        key, *rest = line.split(maxsplit=1)
        if key in rows:
            raise RecordingError(f"{place}: {key!r} is listed twice.", "Remove one of the lines.")
        rows[key] = place, "".join(rest).strip()
    return rows


def _audio_path(folder: Path, place: str, entry: str) -> Path:
    if entry.endswith("|") or entry in ("", "-"):
        raise RecordingError(
            f"{place}: the entry is a shell command or a stream, not a file, and commands are never run.",
            "Write the audio to a file, and give that file's path.",
        )
    # Kaldi itself reads relative paths from the working directory.
    return Path(entry) if Path(entry).is_file() and not (folder / entry).is_file() else folder / entry


def _length(path: Path) -> float:
    from demeanor.io.audio import open_audio

    with open_audio(path) as audio:
        return audio.seconds
