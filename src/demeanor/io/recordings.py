"""Finding a study's recordings, and opening each as one `Audio`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from demeanor.core.errors import RecordingError, StudyError
from demeanor.core.recording import Recording
from demeanor.core.signal import RATE
from demeanor.io import turns
from demeanor.io.audio import MAX_CHANNELS, Audio, open_audio
from demeanor.io.outputs import written_by

_SOUND = (
    ".aac .aif .aifc .aiff .amr .au .caf .flac .m4a .m4b .mka .mp2 .mp3 .oga .ogg .opus .sph .w64 .wav .wma"
)
_VIDEO = ".3gp .asf .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .vob .webm .wmv"
SUFFIXES = frozenset(f"{_SOUND} {_VIDEO}".split())
PER_PERSON = ".speakers"
"""A folder named `c012.speakers` is the recording `c012`, with a file per person, named for that person."""

# As Windows has it, since results are passed from one system to another.
_NOT_A_FILE_NAME = re.compile(r'[/\\:*?"<>|\0-\x1f]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)


def find_recordings(sources: Sequence[Path]) -> list[Recording]:
    """Files, Kaldi data directories, and everything playable in other folders and below, in order of id."""
    by_id: dict[str, Recording] = {}
    for recording in _recordings([Path(source).absolute() for source in sources]):
        # On Windows and macOS, ids that differ only in case would name the same result files.
        if (other := by_id.setdefault(recording.id.lower(), recording)) is not recording:
            files = " and ".join(map(str, other.paths[:1] + recording.paths[:1]))
            raise StudyError(
                f"{files} would both be the recording {recording.id!r}.",
                "Rename one, or move it out of the folder.",
            )
    if not by_id:
        raise StudyError(
            f"There are no recordings in {', '.join(map(str, sources))}.",
            "Name audio or video files, or a folder that holds them.",
        )
    return sorted(by_id.values(), key=lambda recording: recording.id)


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


def _recordings(sources: Sequence[Path]) -> Iterator[Recording]:
    places: dict[Path, Path] = {}
    for source in dict.fromkeys(sources):
        if (source / "wav.scp").is_file():
            for name, (path, listed) in turns.read_kaldi(source).items():
                if _NOT_A_FILE_NAME.search(name):
                    problem = f"{source / 'wav.scp'}: the id {name!r} cannot be the name of a result file."
                    raise StudyError(problem, "Use ids of letters, digits and dashes, other than CON or NUL.")
                yield Recording(name, (path.absolute(),), turns=tuple(listed))
        else:
            # A recording may be named twice, as a file and in its folder.
            places |= {place.parent.resolve() / place.name: place for place in _places(source)}
    transcripts = {folder: _transcripts(folder) for folder in {place.parent for place in places.values()}}
    for place in places.values():
        yield Recording(_id(place), _files(place), next(iter(transcripts[place.parent][_id(place)]), None))


def _id(path: Path) -> str:
    """macOS may store an accent apart from its letter, which a ratings sheet does not."""
    return unicodedata.normalize("NFC", path.stem)


def _places(source: Path, ours: Set[Path] = frozenset()) -> Iterator[Path]:
    """Each recording's file, or its folder of a file per person."""
    if not source.exists():
        raise StudyError(f"{source} does not exist.", "Check the path.")
    if not source.is_dir() or source.suffix.lower() == PER_PERSON:
        yield source
        return
    # Results may hold playable copies, which are not recordings.
    ours = ours | written_by("analyze", source)
    for entry in _visible(source):
        if entry in ours:
            continue
        if entry.is_dir():
            # A link to a folder may lead back up the tree.
            yield from (
                () if entry.is_symlink() and entry.suffix.lower() != PER_PERSON else _places(entry, ours)
            )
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
        by_stem[_id(file)].append(file)
    return by_stem


def _visible(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
