"""Watches the test process and every Python process that it starts, as variables in the environment direct.

TEST_CONNECTIONS    a file that logs attempts to use the network, which all fail
TEST_LOOPBACK       if set, this computer may be reached
TEST_FORBIDDEN      modules whose import ends the process
TEST_FAULT          "kill N" or "full N": what befalls a process at its Nth change to a file below TEST_DISK
"""

import errno
import itertools
import os
import signal
import sys
from pathlib import Path

_LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
_FORBIDDEN = os.environ.get("TEST_FORBIDDEN", "").split()
_FAULT, _MOMENT = os.environ.get("TEST_FAULT", "none 0").split()
_changes = itertools.count(1)


def _watch(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        _reach(arguments[1][0])
    elif event in _LOOKUPS:
        _reach(arguments[0])
    elif event == "import" and arguments[0] in _FORBIDDEN:
        print("Imported", arguments[0], file=sys.stderr)
        os._exit(9)
    elif (event == "open" and _FAULT != "none" and arguments[2] & os.O_CREAT) or (
        event == "os.rename" and _FAULT == "kill"
    ):
        _change(arguments[0])


def _reach(host):
    # On Windows, asyncio makes its pair of sockets by connecting to this computer.
    if host == "127.0.0.1" and (os.environ.get("TEST_LOOPBACK") or sys.platform == "win32"):
        return
    with Path(os.environ["TEST_CONNECTIONS"]).open("a", encoding="utf-8") as log:
        print(host, file=log)
    raise OSError(errno.ENETUNREACH, "The network is cut")


def _change(path):
    if str(path).startswith(os.environ["TEST_DISK"]) and next(_changes) >= int(_MOMENT):
        if _FAULT == "kill":
            os.killpg(0, signal.SIGKILL)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)


sys.addaudithook(_watch)
