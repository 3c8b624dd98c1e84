"""The JSON of WhisperX and its kin."""

import itertools
import json
from collections.abc import Iterator
from typing import Any

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turn
from demeanor.io.cells import to_seconds, to_text
from demeanor.io.text import read_text
from demeanor.io.turns.source import EXPORT_AGAIN, TurnFile
from demeanor.io.turns.tiers import Tier, by_speaker

Item = dict[str, Any]
_NAMES = ("speaker_name", "speaker_label")
_LISTS = ("segments", "speakers", "transcription", "chunks")


def read_whisperx(file: TurnFile) -> list[Tier]:
    path = file.path
    try:
        content = json.loads(read_text(path, RecordingError))
    except (ValueError, RecursionError) as error:
        raise RecordingError(f"{path.name} is not valid JSON: {error}.", EXPORT_AGAIN) from error
    if isinstance(content, dict):
        lists = [content[key] for key in _LISTS if isinstance(content.get(key), list)]
        content = next(
            (found for found in lists if found and isinstance(found[0], dict)), [] if lists else None
        )
    segments = map(_usual, _items(content, path.name, "segments"))
    return by_speaker(
        turn
        for number, segment in enumerate(segments, 1)
        for turn in _turns(file, segment, f"{path.name}, segment {number}")
    )


def _items(value: object, place: str, name: str) -> list[Item]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise RecordingError(f"{place} has no list of {name}, as WhisperX writes.", EXPORT_AGAIN)
    return value


def _usual(segment: Item) -> Item:
    """With WhisperX's keys, where it has a pair of times or another key for the speaker."""
    pair = segment.get("timestamp") or segment.get("timestamps")
    pair = [pair.get("from"), pair.get("to")] if isinstance(pair, dict) else pair
    times = dict(zip(("start", "end"), pair if isinstance(pair, list) else (), strict=False))
    return (
        {"speaker": next(filter(None, map(segment.get, _NAMES)), segment.get("speaker_id"))} | times | segment
    )


def _turns(file: TurnFile, segment: Item, place: str) -> Iterator[Turn]:
    """A segment is one turn, unless its words change speaker."""
    speaker = to_text(segment.get("speaker"))
    words = _items(segment.get("words") or [], place, "words")
    timed = [word for word in words if word.get("start") is not None and word.get("end") is not None]
    voices = [to_text(word["speaker"]) for word in timed if word.get("speaker") is not None]
    if len(set(voices)) <= 1:
        speaker = speaker or "".join(voices[:1])
        yield from file.turn(
            place, _time(segment, "start"), _time(segment, "end"), speaker, to_text(segment.get("text"))
        )
        return

    current = voices[0]

    def voice(word: Item) -> str:
        """A word without a time or a speaker stays with the word before it."""
        nonlocal current
        if all(word.get(key) is not None for key in ("start", "end", "speaker")):
            current = to_text(word["speaker"])
        return current

    for speaker, group in itertools.groupby(words, voice):
        run = list(group)
        times = [_time(word, key) for word in run for key in ("start", "end") if word.get(key) is not None]
        yield from file.turn(
            place, min(times), max(times), speaker, " ".join(to_text(w.get("word")) for w in run)
        )


def _time(item: Item, key: str) -> float:
    return to_seconds(to_text(item.get(key)))
