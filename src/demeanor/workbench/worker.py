"""The process in which a job runs: python -m demeanor.workbench.worker FOLDER JOB"""

import _thread
import logging
import multiprocessing
import os
import sys
import threading
import time
from collections import deque
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import TYPE_CHECKING

from demeanor.core.errors import DemeanorError, in_plain_words
from demeanor.core.progress import Progress, watching

if TYPE_CHECKING:
    from demeanor.workbench.folder import Folder

_REPORT_SECONDS, _SECONDS_TO_TIDY = 0.2, 1.0
# Time left is judged by the last few items, as those that were cached fly by.
_RECENT_ITEMS = 30


class Reporter:
    """Saves the progress of the outermost loop that has several items."""

    def __init__(self, folder: "Folder", stage: str) -> None:
        self._folder, self._stage, self._saved = folder, stage, 0.0
        self._loops: list[tuple[Progress, deque[float]]] = []
        folder.save_state("progress", {"stage": stage})

    def __call__(self, progress: Progress) -> None:
        now, depth = time.monotonic(), progress.depth
        times = (
            self._loops[depth][1]
            if progress.done and depth < len(self._loops)
            else deque(maxlen=_RECENT_ITEMS)
        )
        times.append(now)
        self._loops[depth:] = [(progress, times)]
        shown, times = next((loop for loop in self._loops if (loop[0].total or 0) > 1), self._loops[0])
        if now > self._saved + _REPORT_SECONDS or shown.done in (0, shown.total):
            pace = (times[-1] - times[0]) / (len(times) - 1) if len(times) > 2 else None
            left = pace and shown.total and pace * (shown.total - shown.done)
            self._folder.save_state(
                "progress", {"stage": self._stage, **shown._asdict(), "seconds_left": left}
            )
            self._saved = now


def run(path: Path, job: str) -> None:
    # Imported here, so that a job can be stopped while they load.
    from demeanor.workbench.folder import Folder
    from demeanor.workbench.work import JOBS

    logging.getLogger("demeanor").addHandler(warnings := BufferingHandler(10**6))
    outcome = {"state": "done"}
    try:
        for step in JOBS[job]:
            folder, name = Folder(path), step.__name__
            if name != job and job != "download" and folder.progress_of(name) == "current":
                continue
            key = folder.key(name)
            warnings.flush()
            with watching(Reporter(folder, name)):
                result = step(folder)
            said = (record.getMessage().replace(f"{path}{os.sep}", "") for record in warnings.buffer)
            notes = [*result.get("notes", ()), *({"recording": "", "note": note} for note in said)]
            folder.save_state(f"done-{name}", result | {"key": key, "notes": notes})
    except Exception as error:
        if not isinstance(error, DemeanorError | OSError):
            logging.exception("The job failed.")
        plain = in_plain_words(error)
        outcome = {"state": "failed", "problem": plain.problem, "remedy": plain.remedy}
    Folder(path).save_state("job", {"job": job, **outcome})


def _stop_when_closed(pipe: int) -> None:
    """An interrupt lets the job tidy up. One that is deep in a calculation is not waited for."""
    os.read(pipe, 1)
    _thread.interrupt_main()
    for wait in (_SECONDS_TO_TIDY, 0):
        for child in multiprocessing.active_children():
            child.terminate()
        time.sleep(wait)
    os._exit(1)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_stop_when_closed, args=[os.dup(0)], daemon=True).start()
    # On Windows, a library that touches standard input as it loads would wait for that read.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    try:
        run(Path(sys.argv[1]), sys.argv[2])
    except KeyboardInterrupt:
        sys.exit(1)
