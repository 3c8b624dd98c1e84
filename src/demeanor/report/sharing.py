"""Output that can be passed on: no audio, no words and no file paths."""

from collections.abc import Iterable
from dataclasses import replace

from demeanor.core.conversation import Conversation, Problem


def without_words(conversation: Conversation) -> Conversation:
    return replace(conversation, turns=conversation.turns.without_words(), notes=())


def without_details(problems: Iterable[Problem]) -> list[Problem]:
    """One for each recording. A problem's own text may quote a path or a transcript."""
    return [
        Problem(
            recording, "There is a problem, whose details are not shared.", "`demeanor check` gives them."
        )
        for recording in dict.fromkeys(problem.recording for problem in problems)
    ]
