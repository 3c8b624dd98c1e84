"""The report of `analyze`: a page for each recording and, if there are several, an index."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from demeanor.core.conversation import Conversation
from demeanor.core.keys import key_of
from demeanor.core.progress import progress
from demeanor.core.turns import Turns
from demeanor.io.outputs import Draft
from demeanor.models.scorer import Scorer
from demeanor.report.codes import explain, headlines, scales
from demeanor.report.likeness import Likeness
from demeanor.report.page import FRONT_PAGE, Data, records, to_url, write_page
from demeanor.report.playback import AUDIO, media_data, playable_copy, playback_of, sound_urls
from demeanor.report.sound import sound_data, standing_shares

log = logging.getLogger(__name__)
_PAGES, _SAMPLES = "pages", "samples.js"
SAMPLES = f"{_PAGES}/{_SAMPLES}"
_TABLES = ("speakers", "pairs", "problems", "notes", "codes", "turn_codes", "code_counts")
_IN_INDEX = ("speaker", "code", "score", "status")


def page_files(ids: Iterable[str]) -> list[str]:
    """The names that a report on these recordings may write."""
    return [FRONT_PAGE, SAMPLES, *map(page_of, ids)]


def page_of(recording: str) -> str:
    """In a report on several."""
    return f"{_PAGES}/{recording}.html"


def write_report(
    conversations: Sequence[Conversation],
    tables: Mapping[str, pd.DataFrame],
    draft: Draft,
    version: str,
    *,
    scorer: Scorer | None = None,
    shared: bool = False,
) -> None:
    """`tables` are those of an `Analysis`, by name. A recording that browsers cannot play gets a copy.

    A page stays as it is unless its recording or the `version` has changed. A `shared` report has no sound.
    """
    rows = _by_recording(tables)
    general = rows.pop("", None) or {"problems": [], "notes": []}
    several = len(rows) > 1 or not conversations
    folder = _PAGES if several else ""
    likeness = Likeness(conversations)
    searchable = likeness.recordings if len(likeness.recordings) > 1 and not shared else []
    words = any(turn.text for conversation in conversations for turn in conversation.turns)
    playback = {each.id: playback_of(each.recording, each.content) for each in conversations}
    audible = {each.id for each in conversations if each.recording.paths and not shared}
    copied = {name for name in audible if not playback[name].sound}
    holds = {"audio": bool(copied), "words": words}
    common = {"scales": scales(scorer) if scorer else [], "shared": shared, "holds": holds}
    links = {}
    for conversation in progress(conversations, "Writing the report"):
        name, own = conversation.id, rows[conversation.id]
        sound = playable_copy(conversation, draft) if name in copied else conversation.recording.files[0]
        urls = sound_urls(sound, draft.out / folder, draft.out) if name in audible else []
        media = media_data(conversation.seconds, playback[name], urls)
        links[name] = to_url(f"{name}.html"), media
        page = {
            **common,
            **own,
            **{kind: own[kind] + general[kind] * (not several) for kind in ("problems", "notes")},
            "media": media,
            "index": f"../{FRONT_PAGE}" if several else None,
            "samples": _SAMPLES if name in searchable else None,
        }
        file = page_of(name) if several else FRONT_PAGE
        if draft.needs(file, key_of(version, conversation.fingerprint, page)):
            explained = explain(scorer, conversation, own["codes"]) if scorer else []
            write_page(
                draft.path / file, "recording", name, page | _heard(conversation) | {"codes": explained}
            )
    if searchable:
        likeness.write_script(draft.path / folder / _SAMPLES, links)
    if several:
        index = _index(conversations, rows, likeness.places(), standing_shares(tables["timeline"]))
        write_page(draft.path / FRONT_PAGE, "study", "Recordings", common | general | {"recordings": index})
    _say_what_it_holds(draft.out, copies=len(copied), words=words)


def _by_recording(tables: Mapping[str, pd.DataFrame]) -> dict[str, dict[str, list[Data]]]:
    """Speakers are in order of name, so that each role has the same place on every page."""
    rows: dict[str, dict[str, list[Data]]] = defaultdict(lambda: {name: [] for name in _TABLES})
    for name in filter(tables.__contains__, _TABLES):
        for row in sorted(records(tables[name]), key=lambda row: row.get("speaker", "")):
            rows[row.pop("recording")][name].append(row)
    return rows


def turn_data(turns: Turns) -> list[list[Any]]:
    """Each is its start, its end, its speaker's place in order of name, and its text."""
    places = {name: place for place, name in enumerate(sorted(turns.speakers))}
    return [[round(start, 2), round(end, 2), places[speaker], text] for start, end, speaker, text in turns]


def _heard(conversation: Conversation) -> Data:
    return {
        "id": conversation.id,
        "seconds": round(conversation.seconds, 2),
        "named": conversation.named,
        "recogniser": conversation.recogniser,
        "turns": turn_data(conversation.turns),
        "sound": sound_data(conversation),
    }


def _index(
    conversations: Sequence[Conversation],
    rows: Mapping[str, Mapping[str, list[Data]]],
    places: Mapping[str, list[float]],
    emotions: Mapping[tuple[str, str], list[float]],
) -> list[Data]:
    seconds = {conversation.id: round(conversation.seconds) for conversation in conversations}
    return [
        {
            "id": name,
            "page": to_url(page_of(name)) if name in seconds else None,
            "seconds": seconds.get(name),
            "place": places.get(name),
            "speakers": [
                row | {"emotions": emotions.get((name, row["speaker"]))} for row in rows[name]["speakers"]
            ],
            "counts": rows[name]["code_counts"],
            "statuses": sorted({(row["speaker"], row["status"]) for row in rows[name]["turn_codes"]}),
            "problems": rows[name]["problems"],
            "notes": rows[name]["notes"],
            "codes": [{key: entry[key] for key in _IN_INDEX} for entry in headlines(rows[name]["codes"])],
        }
        for name in sorted(rows)
    ]


def _say_what_it_holds(out: Path, *, copies: int, words: bool) -> None:
    advice = "Keep it as private as the recordings, or use --share."
    if copies:
        log.warning(
            "%s holds audio: copies of what browsers cannot play exactly (%d in all). %s",
            out / AUDIO,
            copies,
            advice,
        )
    if words:
        log.warning("%s holds the words that were said. %s", out, advice)
