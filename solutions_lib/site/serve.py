"""``solutions serve``: sphinx-autobuild's watcher and page reloader around ``solutions build``."""

import functools
import socket
import subprocess
import sys
from pathlib import Path

import uvicorn
from sphinx_autobuild.filter import IgnoreFilter
from sphinx_autobuild.middleware import JavascriptInjectorMiddleware
from sphinx_autobuild.server import RebuildServer
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles

from ..book.source import Book, BookError
from .publishing import default_output

HOST = "127.0.0.1"


def _rebuild(command: list[str], changed_paths: list[Path]) -> None:
    """A new process, so that edits to the library count. If it fails, the last good site stays."""
    subprocess.run(command, stdout=subprocess.DEVNULL, check=False)


def serve(book: Book, port: int, jobs: int | None) -> None:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise BookError(
            f"Port {port} is not free ({error.strerror}). Try another --port."
        ) from None
    command = [
        sys.executable,
        "-m",
        "solutions_lib.cli",
        "build",
        *([f"--jobs={jobs}"] if jobs else []),
    ]
    rebuild = functools.partial(_rebuild, command)
    rebuild(changed_paths=[])
    others = [
        book.root / name for name in ("_build", ".venv", ".git", "docs", "tests", "benchmarks")
    ]
    watcher = RebuildServer(
        [book.root], IgnoreFilter(others, [r"^(?!.*\.(md|py|yml|js|css)$)"]), rebuild
    )
    pages = StaticFiles(directory=default_output(book), html=True, check_dir=False)
    app = Starlette(
        routes=[WebSocketRoute("/websocket-reload", watcher), Mount("/", pages)],
        middleware=[Middleware(JavascriptInjectorMiddleware, ws_url=f"{HOST}:{port}")],
        lifespan=watcher.lifespan,
    )
    print(f"Serving http://{HOST}:{port}/ and watching for changes. Ctrl-C stops.", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
