"""Starting and stopping a job. It runs in a process of its own, so that screens stay quick and it can be cut short."""

import subprocess
import sys
from dataclasses import dataclass

from demeanor.core.errors import DemeanorError
from demeanor.report.page import Data
from demeanor.workbench.edits import expect
from demeanor.workbench.folder import Folder
from demeanor.workbench.work import JOBS

_SECONDS_TO_STOP = 10


@dataclass
class Jobs:
    """One at a time. The worker stops when its input is closed, which also happens if the server is killed."""

    _worker: subprocess.Popen[bytes] | None = None
    _job: str = ""

    @property
    def running(self) -> bool:
        return self._worker is not None and self._worker.poll() is None

    def start(self, folder: Folder, *, job: str) -> None:
        expect(job in JOBS)
        if self.running:
            raise DemeanorError("Another job is running.", "Wait for it, or stop it.")
        # The worker replaces this, unless it is killed.
        folder.save_state("job", {"job": job, "state": "interrupted"})
        folder.save_state("progress", {})
        command = [sys.executable, "-P", "-m", "demeanor.workbench.worker", str(folder.path), job]
        self._worker, self._job = subprocess.Popen(command, stdin=subprocess.PIPE), job

    def stop(self, folder: Folder) -> None:
        if self._worker and self._worker.stdin and self.running:
            self._worker.stdin.close()
            try:
                self._worker.wait(_SECONDS_TO_STOP)
            except subprocess.TimeoutExpired:
                self._worker.kill()
                self._worker.wait()
            if folder.state("job").get("state") == "interrupted":
                folder.save_state("job", {"job": self._job, "state": "stopped"})

    def dismiss(self, folder: Folder) -> None:
        """Forget how the last job ended."""
        if not self.running:
            folder.save_state("job", {})

    def status(self, folder: Folder) -> Data:
        if self.running:
            return {"job": self._job, "state": "running", **folder.state("progress")}
        return dict(folder.state("job"))
