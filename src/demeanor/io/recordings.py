"""Finding a study's recordings, and opening each as one `Audio`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from demeanor.core.errors import RecordingError, StudyError
from demeanor.core.recording import Recording
from demeanor.core.signal import RATE
from demeanor.io import turns
from demeanor.io.audio import MAX_CHANNELS, Audio, open_audio

_SOUND = (
    ".aac .aif .aifc .aiff .amr .au .caf .flac .m4a .m4b .mka .mp2 .mp3 .oga .ogg .opus .sph .w64 .wav .wma"
)
_VIDEO = ".3gp .asf .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .vob .webm .wmv"
SUFFIXES = frozenset(f"{_SOUND} {_VIDEO}".split())
PER_PERSON = ".speakers"
"""A folder named `c012.speakers` is the recording `c012`, with a file per person, named for that person."""


def find_recordings(sources: Sequence[Path]) -> list[Recording]:
    """Files, and everything playable in folders and their subfolders, in order of id."""
    places = {place.resolve(): place for source in sources for place in _places(Path(source).absolute())}
    if not places:
        raise StudyError(
            f"There are no recordings in {', '.join(map(str, sources))}.",
            "Name audio or video files, or a folder that holds them.",
        )
    by_id: dict[str, Path] = {}
    for place in places.values():
        if by_id.setdefault(place.stem, place) != place:
            raise StudyError(
                f"{by_id[place.stem]} and {place} would both be the recording {place.stem!r}.",
                "Rename one, or move it out of the folder.",
            )
    transcripts = {folder: _transcripts(folder) for folder in {place.parent for place in by_id.values()}}
    return [
        Recording(name, _files(place), next(iter(transcripts[place.parent][name]), None))
        for name, place in sorted(by_id.items())
    ]


def open_recording(recording: Recording) -> Audio:
    """A file per person becomes a channel per person, in the order of `paths` and as long as the longest."""
    if len(recording.paths) == 1:
        return open_audio(recording.paths[0])
    if not 0 < len(recording.paths) <= MAX_CHANNELS:
        raise RecordingError(
            f"{recording.id}{PER_PERSON} holds {len(recording.paths)} audio files.",
            f"Put one file per person in it, {MAX_CHANNELS} at most.",
        )
    with ExitStack() as stack:
        files = [stack.enter_context(open_audio(path)) for path in recording.paths]
        audio = Audio(len(files))
        audio.damage = " ".join(file.damage for file in files if file.damage) or None
        length = max(map(len, files))
        for start in range(0, length, 10 * RATE):
            block = np.zeros((min(10 * RATE, length - start), len(files)), np.float32)
            for channel, file in zip(block.T, files, strict=True):
                samples = file[start : start + len(block)]
                channel[: len(samples)] = samples
            audio.append(block)
        return audio


def _places(source: Path) -> Iterator[Path]:
    """Each recording's file, or its folder of a file per person."""
    if not source.exists():
        raise StudyError(f"{source} does not exist.", "Check the path.")
    if not source.is_dir() or source.suffix.lower() == PER_PERSON:
        yield source
        return
    for entry in _visible(source):
        if entry.is_dir():
            # A link to a folder may lead back up the tree.
            yield from () if entry.is_symlink() and entry.suffix.lower() != PER_PERSON else _places(entry)
        elif entry.suffix.lower() in SUFFIXES:
            yield entry


def _files(place: Path) -> tuple[Path, ...]:
    if place.is_dir():
        return tuple(file for file in _visible(place) if file.suffix.lower() in SUFFIXES)
    return (place,)


def _transcripts(folder: Path) -> dict[str, list[Path]]:
    """The turn files of a folder by stem, the most trusted format first."""
    order = list(turns.SUFFIXES)
    files = [file for file in _visible(folder) if file.suffix.lower() in order]
    by_stem = defaultdict(list)
    for file in sorted(files, key=lambda file: order.index(file.suffix.lower())):
        by_stem[file.stem].append(file)
    return by_stem


def _visible(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
