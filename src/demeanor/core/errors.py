"""Errors that a user can act on."""

import errno


class DemeanorError(Exception):
    """A problem with the input, and what to do about it. Both are whole sentences."""

    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(problem, remedy)
        self.problem = problem
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.problem} {self.remedy}"


class RecordingError(DemeanorError):
    """One recording, or a file beside it, cannot be used. A batch goes on without it."""


class StudyError(DemeanorError):
    """The ratings, the corpus or the set of recordings cannot be used."""


class ModelError(DemeanorError):
    """A model folder or a network's weights cannot be used."""


def in_plain_words(error: Exception) -> DemeanorError:
    if isinstance(error, DemeanorError):
        return error
    if not isinstance(error, OSError):
        return DemeanorError(f"demeanor failed: {error!r}.", "Please report this as a bug.")
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DemeanorError(
            f"The disk is full{f' at {error.filename}' if error.filename else ''}. Earlier results are whole.",
            "Free some space for the results, the cache and temporary files, and run this again.",
        )
    return DemeanorError(
        f"{error.filename or 'A file'} could not be used: {error.strerror or error}.",
        "Check the path and its permissions, and close the file if another program has it open.",
    )
