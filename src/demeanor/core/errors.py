"""Errors that a user can act on."""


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
