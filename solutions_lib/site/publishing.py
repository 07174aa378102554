"""Building the site out of sight, and putting it in place only once it is whole."""

import contextlib
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock
from jupyter_book.config import get_final_config
from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util.console import color_terminal, nocolor
from sphinx.util.docutils import docutils_namespace, patch_docutils

from ..book.files import MANIFEST
from ..book.source import Book, BookError
from .folder import files_in, own_files, publish, refuse_leftovers
from .holding import Holding
from .upkeep import is_intact


@contextlib.contextmanager
def built_site(book: Book, jobs: int | None = None, through: str | None = None) -> Iterator[Path]:
    """Bring the working copy of the site up to date, and hold it still while it is used."""
    work = book.work_folder
    site, doctrees = work / "html", work / "doctrees"
    work.mkdir(parents=True, exist_ok=True)
    book.cell_timeout  # noqa: B018, to find a fault in _config.yml before any work is done
    if missing := [page for page in book.pages if not page.is_file()]:
        raise BookError(
            f"_toc.yml lists {missing[0].relative_to(book.root)}, which does not exist."
        )
    overrides: dict[str, object] = {"solutions_jobs": jobs or 0, "latex_individualpages": False}
    overrides["solutions_command_through"] = through
    holding = Holding(book, through)
    config, _ = get_final_config(user_yaml=book.config, cli_config=overrides)
    # Themes add to Sphinx's one default list, so a second build in a process would seem changed.
    config.setdefault("templates_path", [])
    if not color_terminal():
        nocolor()
    with FileLock(work / "lock"):
        if not is_intact(site, doctrees, holding):
            shutil.rmtree(site, ignore_errors=True)
        try:
            with patch_docutils(), docutils_namespace():
                app = Sphinx(
                    book.root, None, site, doctrees, "html", config, status=None, warning=sys.stderr
                )
                _report_progress(app)
                try:
                    app.build()
                finally:
                    app.emit("solutions-stop")
        except SphinxError as error:
            # Sphinx wraps what a hook raises, such as the error of a full disk.
            cause = error.__cause__ if isinstance(error.__cause__, OSError | BookError) else error
            raise BookError(f"The book was not built.\n{cause}") from None
        yield site


def _report_progress(app: Sphinx) -> None:
    stale: list[str] = []

    def say(text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def begin(app: object, env: object, names: list[str]) -> None:
        stale.extend(names)
        say(f"Checking {len(names)} page(s)..." if names else "No page has changed.")

    app.connect("env-before-read-docs", begin, priority=900)
    app.connect(
        "source-read",
        lambda _, name, __: say(f"[{stale.index(name) + 1}/{len(stale)}] {name}"),
        priority=900,
    )
    app.connect("env-updated", lambda *_: say("Writing the site..."))


def check_destination(book: Book, output: Path) -> None:
    book.refuse_as_destination(output)
    if book.work_folder.is_relative_to(output):
        raise BookError(f"{output} holds the build's own state. Choose another folder.")
    if output.is_dir() and any(output.iterdir()) and not (output / MANIFEST).exists():
        raise BookError(
            f"{output} holds files that this command did not make. Choose a new or empty folder."
        )


def default_output(book: Book) -> Path:
    return (Path.cwd() if book.is_installed else book.root) / "_build" / "html"


def build(
    book: Book, output: Path | None = None, jobs: int | None = None, through: str | None = None
) -> Path:
    """Build and publish the site, and return its folder. ``through`` is as in ``Holding``."""
    output = (output or default_output(book)).resolve()
    check_destination(book, output)
    with built_site(book, jobs, through) as site:
        if held := Holding(book, through).pages:
            refuse_leftovers(output, own_files(output) or files_in(site))
            first = held[0].relative_to(book.root).as_posix()
            print(f"{len(held)} page(s) have no solutions, from {first} on.", file=sys.stderr)
        publish(site, output)
    return output
