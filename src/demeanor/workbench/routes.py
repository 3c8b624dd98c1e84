"""What each address does."""

import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import (
    FileResponse,
    HTMLResponse,
    JSONResponse,
    RedirectResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import Route

from demeanor.core.conversation import Problem
from demeanor.core.errors import DemeanorError, in_plain_words
from demeanor.core.settings import SETTABLE
from demeanor.io.cells import to_number
from demeanor.report.page import Data, render
from demeanor.workbench import changes, edits, media, screens
from demeanor.workbench.folder import OUTPUTS, Folder
from demeanor.workbench.jobs import Jobs
from demeanor.workbench.survey import Survey
from demeanor.workbench.work import JOBS

_ALLOWED = (
    "img-src 'self' data:; media-src 'self' blob:; connect-src 'self'; script-src 'self' 'unsafe-inline'"
)
_CHANGES: dict[str, Callable[..., None]] = {
    each.__name__: each
    for each in (changes.setting, changes.names, changes.correction, changes.review, edits.undo)
}


def routes(path: Path, jobs: Jobs) -> list[Route]:
    def route(address: str, answer: Callable[..., Any], method: str = "GET") -> Route:
        """`answer` runs in a thread, and is given the folder and the request's values."""

        async def endpoint(request: Request) -> Response:
            try:
                values = (
                    dict(await request.json() if method == "POST" else request.query_params)
                    | request.path_params
                )
                signature(answer).bind(path, **values)
            except (TypeError, ValueError):
                raise HTTPException(400) from None
            try:
                result = await run_in_threadpool(answer, Folder(path), **values)
            except (DemeanorError, OSError) as error:
                return JSONResponse(_problem(error), 409 if isinstance(error, edits.Conflict) else 422)
            return result if isinstance(result, Response) else JSONResponse(result)

        return Route(address, endpoint, methods=[method])

    def status(folder: Folder) -> Data:
        last = next((each for each in edits.recent(folder, 500) if each["undoes"] is None), None)
        return {"job": jobs.status(folder), "last": last}

    def changing(change: Callable[..., None]) -> Callable[..., Data]:
        def answer(folder: Folder, /, **values: Any) -> Data:
            with edits.editing(folder) as fresh:
                change(fresh, **values)
            return status(folder)

        answer.__dict__["__signature__"] = signature(change)
        return answer

    def screen(name: str, folder: Folder, /, id: str | None = None) -> Response:
        title, data_for, scripts = screens.SCREENS[name]
        frame = {"screen": name, "study": path.name, "settings": list(SETTABLE), "status": status(folder)}
        try:
            data = data_for(folder, id or "") if name == "recording" else data_for(folder)
            frame |= {"done": {each: folder.progress_of(each) for each in JOBS}}
        except (DemeanorError, OSError) as error:
            data, frame = {}, frame | {"problem": _problem(error)}
        if "instead" in data:
            return RedirectResponse(data["instead"])
        parts = [
            *screens.own("workbench.css", "frame", "jobs"),
            *(scripts if data else screens.own("nothing")),
        ]
        return HTMLResponse(render(id or title, data | {"frame": frame}, parts, _ALLOWED))

    orders: list[Callable[..., None]] = [jobs.start, jobs.stop, jobs.dismiss]
    return [
        route("/", partial(screen, "study")),
        *(route(f"/{name}", partial(screen, name)) for name in screens.SCREENS),
        route("/status", status),
        route("/recording.json", screens.recording),
        route("/sound", lambda folder, id: FileResponse(media.sound_of(Survey(folder), id))),
        route("/film", _film),
        route("/files/{name:path}", _file),
        route("/{name}.zip", _zip),
        *(route(f"/change/{name}", changing(change), "POST") for name, change in _CHANGES.items()),
        *(route(f"/{each.__name__}", changing(each), "POST") for each in orders),
    ]


def _problem(error: Exception) -> Data:
    return Problem.of(in_plain_words(error))._asdict()


def _film(folder: Folder, id: str, at: str, playing: str = "") -> Response:
    recording, *_ = Survey(folder).playable(id)
    frames = media.film(recording.paths[0], max(0, to_number(at)), playing=bool(playing))
    return StreamingResponse(frames, media_type=media.FILM_TYPE)


def _output(folder: Folder, path: Path) -> bool:
    """Whether it is a result that may be served, wherever a link leads."""
    path, own = path.resolve(), folder.own
    within = any(path.is_relative_to(own / name) for name in OUTPUTS)
    return within and path.is_file() and not any(part.startswith(".") for part in path.relative_to(own).parts)


def _file(folder: Folder, name: str) -> Response:
    if "\0" in name or not _output(folder, path := folder.own / name):
        raise HTTPException(404)
    return FileResponse(path, filename=path.name)


def _zip(folder: Folder, name: str) -> Response:
    if name not in OUTPUTS:
        raise HTTPException(404)

    def blocks() -> Iterator[bytes]:
        with tempfile.TemporaryFile() as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                for path in filter(partial(_output, folder), sorted((folder.own / name).rglob("*"))):
                    archive.write(path, path.relative_to(folder.own))
            file.seek(0)
            yield from iter(partial(file.read, 2**20), b"")

    return StreamingResponse(blocks(), media_type="application/zip")
