"""Running demeanor as a user does, in a process of its own."""

import os
import subprocess
import sys

import demeanor


def python(*arguments, **environment):
    """hooks/sitecustomize.py describes the variables."""
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        encoding="cp1252",
        errors="replace",
        start_new_session=True,
    )


def command(*arguments, **environment):
    """On a console as limited as Windows's, without torch, and with no file opened in the system's encoding."""
    strict = {"PYTHONIOENCODING": "cp1252", "PYTHONWARNDEFAULTENCODING": 1, "TEST_FORBIDDEN": "torch"}
    run = python("-m", "demeanor", *arguments, **strict | environment)
    # Of our own files, only a warning or a traceback would name one.
    assert "Traceback" not in run.stderr and demeanor.__path__[0] + os.sep not in run.stderr, run.stderr
    return run


def files_of(folder):
    """The content of each result, by name."""
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        name.as_posix(): (folder / name).read_bytes()
        for name in names
        if not name.parts[0].startswith((".", "edited"))
    }
