"""Building the site out of sight, and putting it in place only once it is whole."""

import contextlib
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator, Set
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
from filelock import FileLock

from ..book.source import Book, BookError

if TYPE_CHECKING:
    from sphinx.application import Sphinx

MANIFEST = ".solutions-files.json"


def _files(folder: Path) -> set[str]:
    return {
        p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file() or p.is_symlink()
    }


def added_files(site: Path) -> set[str]:
    """The files in a site's folder that no build put there."""
    own = json.loads((site / MANIFEST).read_bytes()) if (site / MANIFEST).exists() else []
    return _files(site) - set(own)


def write_manifest(site: Path, added: Set[str] = frozenset()) -> None:
    """The list of a site's own files. A folder without one is never replaced."""
    site.mkdir(parents=True, exist_ok=True)
    (site / MANIFEST).write_text(json.dumps(sorted(_files(site) - added | {MANIFEST})))


def work_folder(book: Book) -> Path:
    if book.is_installed:
        return platformdirs.user_cache_path("solutions-lib") / "work"
    return book.root / "_build" / "work"


@contextlib.contextmanager
def built_site(book: Book, jobs: int | None = None) -> Iterator[Path]:
    """Bring the working copy of the site up to date, and hold it still while it is used."""
    from jupyter_book.config import get_final_config
    from sphinx.application import Sphinx
    from sphinx.errors import SphinxError
    from sphinx.util.console import color_terminal, nocolor
    from sphinx.util.docutils import docutils_namespace, patch_docutils

    work = work_folder(book)
    work.mkdir(parents=True, exist_ok=True)
    if missing := [page for page in book.pages if not page.is_file()]:
        raise BookError(
            f"_toc.yml lists {missing[0].relative_to(book.root)}, which does not exist."
        )
    overrides = {"solutions_jobs": jobs or 0, "latex_individualpages": False}
    config, _ = get_final_config(user_yaml=book.config, cli_config=overrides)
    if not color_terminal():
        nocolor()
    with FileLock(work / "lock"):
        # Without its pages, Sphinx's memory of the last build is of no use.
        if not (work / "html" / "answers.json").exists():
            (work / "doctrees" / "environment.pickle").unlink(missing_ok=True)
        try:
            with patch_docutils(), docutils_namespace():
                app = Sphinx(
                    book.root, None, work / "html", work / "doctrees", "html", config, status=None
                )
                _report_progress(app)
                try:
                    app.build()
                finally:
                    app.emit("solutions-stop")
        except SphinxError as error:
            raise BookError(f"The book was not built.\n{error}") from None
        yield work / "html"


def _report_progress(app: "Sphinx") -> None:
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


def check_destination(output: Path) -> None:
    if output.is_file() or (
        output.is_dir() and any(output.iterdir()) and not (output / MANIFEST).exists()
    ):
        raise BookError(
            f"{output} holds files that this command did not make. Choose a new or empty folder."
        )
    if output.is_dir() and Path.cwd().is_relative_to(output) and (output / MANIFEST).exists():
        raise BookError(
            f"{output} cannot be replaced from inside it. Run the command from another folder."
        )


def publish(site: Path, output: Path) -> None:
    """Swap in a whole copy. Files that the reader added to the old site come along."""
    output.parent.mkdir(parents=True, exist_ok=True)
    if output == Path.cwd():
        shutil.copytree(site, output, dirs_exist_ok=True)
        return
    with tempfile.TemporaryDirectory(prefix=".solutions-", dir=output.parent) as scratch:
        new, old = Path(scratch) / "new", Path(scratch) / "old"
        shutil.copytree(site, new)
        write_manifest(new)
        for name in added_files(output) - _files(new):
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(output / name, new / name, follow_symlinks=False)
        try:
            if output.exists():
                output.rename(old)
            new.rename(output)
        finally:
            if old.exists() and not output.exists():
                old.rename(output)


def default_output(book: Book) -> Path:
    return (Path.cwd() if book.is_installed else book.root) / "_build" / "html"


def build(book: Book, output: Path | None = None, jobs: int | None = None) -> Path:
    """Build and publish the site, and return its folder."""
    output = (output or default_output(book)).resolve()
    check_destination(output)
    with built_site(book, jobs) as site:
        publish(site, output)
    return output
