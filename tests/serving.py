"""The workbench, started as a user starts it."""

import http.client
import json
import re
import subprocess
import sys
import time
from urllib.parse import urlsplit

from browsers import PATIENCE, loopback


class Workbench:
    def __init__(self, folder):
        self.folder, command = folder, [sys.executable, "-m", "demeanor", "open", folder, "--no-browser"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        self.address = next(
            found[0] for line in self.process.stdout if (found := re.search(r"http\S+", line))
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """Killed, and not asked. Its output ends only once every process that it started has."""
        self.process.kill()
        assert "Traceback" not in (said := self.process.communicate(timeout=PATIENCE)[0]), said

    def ask(self, path, values=None, **headers):
        """The status and the body. A `path` that begins with a slash is sent as it is, without the key."""
        address = urlsplit(self.address)
        connection = http.client.HTTPConnection(address.hostname, address.port)
        target, body = (
            path if path.startswith("/") else address.path + path,
            None if values is None else json.dumps(values),
        )
        with loopback():
            connection.request("GET" if body is None else "POST", target, body, headers)
        with connection.getresponse() as response:
            return response.status, response.read()

    def data(self, screen):
        return json.loads(re.search(rb'application/json">([^<]*)', self.ask(screen)[1])[1])

    def job(self):
        return json.loads(self.ask("status")[1])["job"]

    def run(self, job):
        assert self.ask("start", {"job": job})[0] == 200
        while (status := self.job())["state"] == "running":
            time.sleep(0.1)
        assert status["state"] == "done", status
