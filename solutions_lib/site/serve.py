"""``solutions serve``: the site on this machine, rebuilt and reloaded as the book changes."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path
from typing import TypedDict

import uvicorn
import watchfiles
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from ..book.files import file_digest
from ..book.source import Book, BookError
from ..run.execution import digest
from .folder import files_in
from .publishing import default_output

HOST = "127.0.0.1"
_SCRIPT = Path(__file__).with_name("preview.js")
_UNCACHED = {"Cache-Control": "no-store"}
_NO_PAGE = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>No such page</title>'
    "<body><p>There is no such page yet. It will appear here once it has been built.</p>"
)


class Status(TypedDict):
    edition: str  # It changes whenever the site's files do.
    fault: str
    is_building: bool


class Rebuilder:
    def __init__(self, book: Book, jobs: int | None):
        self.book, self.site = book, default_output(book)
        # A new process, so that edits to the library count.
        self.command = [sys.executable, "-m", "solutions_lib.cli", "build"]
        self.command += [f"--jobs={jobs}"] if jobs else []
        self.status = Status(edition="", fault="", is_building=False)
        self.has_built, self.stop = threading.Event(), threading.Event()

    def _fault(self) -> str:
        with subprocess.Popen(
            self.command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8",
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        ) as build:  # fmt: skip
            while not self.stop.is_set():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    report = build.communicate(timeout=0.2)[1]
                    return report.split("solutions: ", 1)[-1].strip() if build.returncode else ""
            build.terminate()
        return ""

    def _rebuild(self) -> None:
        self.status["is_building"] = True
        fault, before = self._fault(), self.status
        edition = digest((n, file_digest(self.site / n)) for n in sorted(files_in(self.site)))
        self.status = Status(edition=edition, fault=fault, is_building=False)
        # Silent when nothing is new, or a log kept in the book's folder would start another build.
        if (edition, fault) != (before["edition"], before["fault"]) and not self.stop.is_set():
            print(fault or "Every check passed.", flush=True)

    def watch(self) -> None:
        seen: dict[str, str] = {}
        try:
            for changes in watchfiles.watch(
                self.book.root,
                watch_filter=lambda _, path: self.book.is_source(Path(path)),
                stop_event=self.stop,
                rust_timeout=200,
                yield_on_timeout=True,  # So the first build starts with the watch in place.
                ignore_permission_denied=True,
            ):
                now = {path: file_digest(Path(path)) for _, path in changes}
                if not (self.has_built.is_set() and now.items() <= seen.items()):
                    seen |= now
                    self._rebuild()
                    self.has_built.set()
        finally:
            self.stop.set()


def _application(rebuilder: Rebuilder) -> Starlette:
    files = StaticFiles(directory=rebuilder.site, html=True, check_dir=False)

    def previewed(html: str, code: int) -> Response:
        edition = json.dumps(rebuilder.status["edition"])
        script = f'<script src="/.preview/script.js" data-edition={edition}></script>'
        return HTMLResponse(html + script, code, _UNCACHED)

    async def page(request: Request) -> Response:
        try:
            # Without the request's headers, the reply is never "not modified".
            reply = await files.get_response(
                files.get_path(request.scope), {**request.scope, "headers": []}
            )
        except HTTPException:
            return previewed(_NO_PAGE, 404)
        if isinstance(reply, FileResponse) and reply.media_type == "text/html":
            return previewed(Path(reply.path).read_text(encoding="utf-8"), reply.status_code)
        reply.headers.update(_UNCACHED)
        return reply

    return Starlette(
        routes=[
            Route("/.preview/status", lambda _: JSONResponse(rebuilder.status, headers=_UNCACHED)),
            Route("/.preview/script.js", lambda _: FileResponse(_SCRIPT, headers=_UNCACHED)),
            Route("/{path:path}", page),
        ]
    )


def serve(book: Book, port: int, jobs: int | None) -> None:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise BookError(
            f"Port {port} is not free ({error.strerror}). Try another --port."
        ) from None
    rebuilder = Rebuilder(book, jobs)
    watcher = threading.Thread(target=rebuilder.watch)
    watcher.start()
    try:
        print("Building the book...", flush=True)
        while not rebuilder.has_built.wait(0.2):
            if rebuilder.stop.is_set():
                raise BookError(f"{book.root} cannot be watched for changes.")
        print(f"Serving http://{HOST}:{port}/ and watching for changes. Ctrl-C stops.", flush=True)
        uvicorn.Server(uvicorn.Config(_application(rebuilder), log_level="warning")).run([listener])
    finally:
        rebuilder.stop.set()
        watcher.join()
