"""Finding a study's recordings, and the files that go with each."""

import mimetypes
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence, Set
from pathlib import Path

from demeanor.core.errors import StudyError
from demeanor.core.prose import listed
from demeanor.core.recording import Recording
from demeanor.core.workbench import OWN_FOLDER
from demeanor.io import turns
from demeanor.io.audio import holds_sound
from demeanor.io.names import MEDIA, NOT_A_FILE_NAME, PER_PERSON, ROLES_FILE, is_hidden
from demeanor.io.outputs import written_by

# What programs add to a transcript's name: Zoom's `.transcript`, Whisper's `.wav`, a language, or a person's word.
_ADDED = re.compile(
    rf"(?:[ ._-]+(?:transcript|transcription|timestamps|cc|captions|subtitles|turns)|\.[a-z]{{2}}(?:-[a-z]{{2}})?"
    rf"|{'|'.join(map(re.escape, sorted(MEDIA)))})$",
    re.IGNORECASE,
)
# Cameras' small copies, and files that are not yet, or no longer, the real one.
_COPIES = frozenset({".lrv", ".lrf", ".bak", ".tmp", ".part", ".crdownload"})


def find_recordings(sources: Sequence[Path], *, audio: bool = True) -> list[Recording]:
    """Files, Kaldi data directories, and everything playable in other folders and below, in order of id.

    Without `audio`, each file of turns is a recording with no `paths`.
    """
    by_id: dict[str, Recording] = {}
    for recording in _recordings([Path(source).absolute() for source in sources], audio):
        # On Windows and macOS, ids that differ only in case would name the same result files.
        if (other := by_id.setdefault(recording.id.lower(), recording)) is not recording:
            files = " and ".join(map(str, other.files[:1] + recording.files[:1]))
            raise StudyError(
                f"{files} would both be the recording {recording.id!r}.",
                "Rename one, or move it out of the folder.",
            )
    if not by_id:
        raise StudyError(
            f"There are no recordings in {', '.join(map(str, sources))}.",
            "Name audio or video files, or a folder that holds them. For transcripts alone, add --no-audio."
            if audio
            else "Name files of timed turns, or a folder that holds them.",
        )
    return sorted(by_id.values(), key=lambda recording: recording.id)


def passed_over(
    sources: Sequence[Path], recordings: Sequence[Recording], known: Collection[Path] = ()
) -> list[str]:
    """A note on the files in these folders that belong to no recording, if there are any but the `known`."""
    used = {*map(Path.absolute, known), *(file for recording in recordings for file in recording.files)}
    folders = [source.absolute() for source in sources if source.is_dir() and not _is_kaldi(source)]
    entries = (entry for folder in folders for place in _entries(folder) for entry in _within(place))
    names = [entry.name for entry in entries if entry not in used and entry.name != ROLES_FILE]
    note = f"These files were passed over, as neither a recording nor its turns: {listed(names, most=20)}."
    return [note] if names else []


def _recordings(sources: Sequence[Path], audio: bool) -> Iterator[Recording]:
    places: dict[Path, Path] = {}
    for source in dict.fromkeys(sources):
        if not source.exists():
            raise StudyError(f"{source} does not exist.", "Check the path.")
        if _is_kaldi(source):
            yield from _from_kaldi(source, audio)
        else:
            found = [source] if not source.is_dir() else _sounds(source) if audio else _turn_files(source)
            # A recording may be named twice, as a file and in its folder.
            places |= {place.parent.resolve() / place.name: place for place in found}
    by_folder = defaultdict(list)
    for place in places.values():
        by_folder[place.parent].append(place)
    for folder, found in by_folder.items():
        if audio:
            yield from _with_transcripts(found, _visible(folder))
        else:
            for name, (first, *others) in _by_recording(found, ()).items():
                yield Recording(name, (), first, others=tuple(others))


def _with_transcripts(sounds: Sequence[Path], beside: Sequence[Path]) -> Iterator[Recording]:
    stems = {_id(entry).casefold() for entry in beside if entry.suffix.lower() in (*MEDIA, PER_PERSON)}
    turn_files = [file for file in beside if file.suffix.lower() in turns.SUFFIXES]
    transcripts = {name.casefold(): files for name, files in _by_recording(turn_files, stems).items()}
    for place in sounds:
        files = transcripts.get(_id(place).casefold(), [])
        paths = tuple(filter(_is_sound, _within(place))) if place.is_dir() else (place,)
        yield Recording(_id(place), paths, next(iter(files), None), others=tuple(files[1:]))


def _is_kaldi(folder: Path) -> bool:
    return (folder / "wav.scp").is_file()


def _from_kaldi(folder: Path, audio: bool) -> Iterator[Recording]:
    for name, (path, found) in turns.read_kaldi(folder).items():
        if NOT_A_FILE_NAME.search(name):
            problem = f"{folder / 'wav.scp'}: the id {name!r} cannot be the name of a result file."
            raise StudyError(problem, "Use ids of letters, digits and dashes, other than CON or NUL.")
        yield Recording(name, (path.absolute(),) if audio else (), turns=tuple(found))


def _sounds(folder: Path) -> list[Path]:
    """A file with an unlisted suffix counts if it has sound, unless it is named as a listed one is."""
    entries = list(_entries(folder))
    taken = {_id(entry).casefold() for entry in entries if entry.suffix.lower() in MEDIA or entry.is_dir()}
    return [
        entry
        for entry in entries
        if entry.suffix.lower() in MEDIA
        or entry.is_dir()
        or (_id(entry).casefold() not in taken and _is_sound(entry))
    ]


def _is_sound(file: Path) -> bool:
    suffix = file.suffix.lower()
    kind = mimetypes.types_map.get(suffix, "audio")
    unknown = suffix not in (*turns.SUFFIXES, *_COPIES) and not kind.startswith(("text", "image"))
    return suffix in MEDIA or (unknown and holds_sound(file))


def _turn_files(folder: Path) -> list[Path]:
    return [entry for entry in _entries(folder) if turns.may_hold_turns(entry)]


def _by_recording(files: Sequence[Path], stems: Collection[str]) -> dict[str, list[Path]]:
    """Files of turns by their recording's id, the most trusted first. `stems` are ids as they stand."""
    order = {suffix: place for place, suffix in enumerate(turns.SUFFIXES)}
    spellings: dict[str, str] = {}
    by_id = defaultdict(list)
    for file in sorted(
        files, key=lambda file: (order.get(file.suffix.lower(), 0), ".cc." in file.name, len(file.name))
    ):
        name = _id(file)
        while name.casefold() not in stems and (shorter := _ADDED.sub("", name)) not in ("", name):
            name = shorter
        by_id[spellings.setdefault(name.casefold(), name)].append(file)
    return by_id


def _id(path: Path) -> str:
    """macOS may store an accent apart from its letter, which a ratings sheet does not."""
    return unicodedata.normalize("NFC", path.stem)


def _entries(folder: Path, ours: Set[Path] = frozenset()) -> Iterator[Path]:
    """Each file in a folder and below, with a folder of a file per person as one."""
    if folder.suffix.lower() == PER_PERSON:
        yield folder
        return
    # Results may hold playable copies and annotations, which are not recordings.
    ours = ours | written_by("analyze", folder) | {folder / OWN_FOLDER}
    for entry in (entry for entry in _visible(folder) if entry not in ours):
        if not entry.is_dir():
            yield entry
        # A link to a folder may lead back up the tree.
        elif not entry.is_symlink() or entry.suffix.lower() == PER_PERSON:
            yield from _entries(entry, ours)


def _within(place: Path) -> list[Path]:
    return _visible(place) if place.is_dir() else [place]


def _visible(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not is_hidden(entry.name))
