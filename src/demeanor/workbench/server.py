"""The server, which answers only this computer, and only someone who has the key in its address."""

import logging
import secrets
import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from filelock import FileLock, Timeout
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.routing import Mount
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from demeanor.core.errors import StudyError
from demeanor.core.keys import key_of
from demeanor.core.workbench import studies_of
from demeanor.io.homes import derived_home
from demeanor.workbench.folder import Folder
from demeanor.workbench.jobs import Jobs
from demeanor.workbench.routes import routes

_HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def serve(folder: Path, *, browser: bool, say: Callable[[str], object]) -> None:
    """Until interrupted. If the study is open already, this only gives its address again."""
    if not folder.is_dir():
        raise StudyError(
            f"{folder} is not a folder.", "Name the folder that holds your recordings and ratings."
        )
    study = next(iter(studies_of([folder])), folder.resolve())
    # The screens say how things were read.
    logging.getLogger("demeanor").setLevel(logging.ERROR)
    # In the cache, which only its owner can open.
    kept = derived_home() / f"{key_of(study)}.address"

    def announce(address: str) -> None:
        say(f"The workbench for {study} is at\n\n    {address}\n")
        if browser:
            webbrowser.open(address)

    try:
        lock = FileLock(f"{kept}.lock").acquire(blocking=False)
    except Timeout:
        announce(kept.read_text(encoding="ascii"))
        return
    with lock, socket.create_server((_HOST, 0)) as listening:
        port, key, jobs = listening.getsockname()[1], secrets.token_hex(16), Jobs()
        app = _guarded(Starlette(routes=[Mount(f"/{key}", routes=routes(study, jobs))]), port, key)
        kept.write_text(address := f"http://{_HOST}:{port}/{key}/", encoding="ascii")
        announce(address)
        say("Keep this window open while you work. Ctrl+C closes the workbench; everything is saved.")
        settings = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=0,
        )
        server = uvicorn.Server(settings)
        # Closing cuts off whatever is playing, which is no error.
        logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
        with suppress(KeyboardInterrupt):
            server.run([listening])
        jobs.stop(Folder(study))


def _guarded(app: ASGIApp, port: int, key: str) -> ASGIApp:
    """The key is in the path, and not a cookie, which any other server on this computer would be sent too.

    Another Host is a web page whose name was pointed at this computer, and another Origin is one that calls it.
    """

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers, given = Headers(scope=scope), scope["path"].lstrip("/").partition("/")[0]
        host, origin = headers.get("host"), headers.get("origin")
        ours = host in (f"{_HOST}:{port}", f"localhost:{port}") and origin in (None, f"http://{host}")
        refusal = PlainTextResponse("Use the whole address that `demeanor open` printed.", 403)
        allowed = ours and secrets.compare_digest(given.encode(errors="replace"), key.encode())
        await (app if allowed else refusal)(scope, receive, with_headers)

    return guard
