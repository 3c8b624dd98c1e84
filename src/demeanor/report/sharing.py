"""Output that can be passed on: no audio, no words and no file paths."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from demeanor.core.conversation import Conversation, Problem
from demeanor.core.errors import DemeanorError
from demeanor.core.turns import Turns
from demeanor.io.atomic import replacing
from demeanor.io.outputs import Draft, check_writable, drafting

_RECORD = ".demeanor.shared.json"


def without_words(conversation: Conversation) -> Conversation:
    return replace(conversation, turns=Turns(turn._replace(text="") for turn in conversation.turns))


def without_details(problems: Iterable[Problem]) -> list[Problem]:
    """One for each recording. A problem's own text may quote a path or a transcript."""
    return [
        Problem(
            recording, "There is a problem, whose details are not shared.", "`demeanor check` gives them."
        )
        for recording in dict.fromkeys(problem.recording for problem in problems)
    ]


def check_folder(folder: Path, *, share: bool) -> None:
    """To `share`, refuse a folder that holds anything but what a shared run left, as that would be passed on too."""
    check_writable(folder)
    if not share:
        return
    record = folder / _RECORD
    shared = json.loads(record.read_bytes()) if record.exists() else {}
    for name, digest in _digests(folder):
        if shared.get(name) != digest:
            raise DemeanorError(
                f"{folder} holds {name}, which may not be fit to share.",
                "Give --share a new folder as --out.",
            )


@contextmanager
def drafting_report(folder: Path, command: str, *, share: bool) -> Iterator[Draft]:
    """`drafting` which, to `share`, remembers what the folder holds, so that another shared run may use it."""
    check_folder(folder, share=share)
    with drafting(folder, command) as draft:
        yield draft
    if share:
        digests = dict(_digests(folder))
        with replacing(folder / _RECORD) as path:
            path.write_text(json.dumps(digests), encoding="ascii")


def _digests(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not path.name.startswith((".demeanor", ".DS_Store")):
            with path.open("rb") as file:
                yield path.relative_to(folder).as_posix(), hashlib.file_digest(file, "sha256").hexdigest()
