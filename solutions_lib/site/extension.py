"""The Sphinx extension. It makes ``jupyter-book build .`` as strict as ``solutions build``.

Chapters run in kernels side by side while Sphinx parses those that are done. Threads are enough
for that, so it works on every system, and one run reports the faults of all chapters.
"""

import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from ..book.audit import audit
from ..book.chapter import Chapter, anchor, read_chapter
from ..book.source import PACKAGE, Book, BookError
from ..run.execution import Outputs, Runs, digest
from ..run.outputs import latex_fault
from ..run.results import chapter_records
from . import assets
from .layout import lay_out
from .notebooks import download_paths, write_notebooks
from .overviews import PLACEHOLDER, Overviews
from .pages import prepare
from .publishing import added_files, write_manifest


class FailedChecksError(SphinxError):
    category = "The book has faults"


class Build:
    """One build. What must outlast it is kept in the environment, as ``env.solutions``."""

    def __init__(self, app: Sphinx):
        self.app, self.book = app, Book(Path(app.srcdir))
        self.runs = Runs(self.book, Path(app.doctreedir) / "runs")
        self.chapters: dict[str, Chapter] = {}
        self.stamps: dict[str, str] = {}
        self.pending: dict[str, Callable[[], Outputs]] = {}
        self.complete = Path(app.doctreedir) / "complete"
        self.added = added_files(Path(app.outdir))
        write_manifest(Path(app.outdir), self.added)

    @property
    def kept(self) -> dict[str, dict[str, Any]]:
        return self.app.env.__dict__.setdefault("solutions", {})

    def find_outdated(self, app: Sphinx, env: BuildEnvironment, *_: set[str]) -> list[str]:
        """Contents decide what is stale, not file times."""
        if strays := [p.name for p in (self.book.root / "chapters").glob("*.ipynb")]:
            raise FailedChecksError(f"chapters/{strays[0]} would never run: chapters are .md files")
        order = {page: index for index, page in enumerate(self.book.pages)}
        paths = {name: self.book.root / f"{name}.md" for name in env.found_docs}
        try:
            for name in sorted(paths, key=lambda name: order.get(paths[name], -1)):
                self.chapters[name] = read_chapter(paths[name])
        except BookError as error:
            raise FailedChecksError(str(error)) from None
        code = digest(file.read_bytes() for file in sorted((PACKAGE / "site").glob("*.py")))
        setting = [code, self.book.config, [page in order for page in paths.values()].count(False)]
        own = {
            name: digest([c.text, self.runs.key(c), *setting]) for name, c in self.chapters.items()
        }
        for name, chapter in self.chapters.items():
            self.stamps[name] = (
                digest(own.values()) if PLACEHOLDER.search(chapter.text) else own[name]
            )
        for name in set(self.kept) - set(paths):
            del self.kept[name]
        return [
            name
            for name, stamp in self.stamps.items()
            if self.kept.get(name, {}).get("stamp") != stamp
        ]

    def start_running(self, app: Sphinx, env: BuildEnvironment, names: list[str]) -> None:
        self.faults = [fault for name in names for fault in audit(self.chapters[name], self.book)]
        numbers: dict[str, str] = {}
        for chapter in self.chapters.values():
            for exercise in chapter.exercises:
                place = chapter.place(exercise.line)
                if numbers.setdefault(exercise.number, place) != place:
                    self.faults.append(
                        f"{place}: the number is also used at {numbers[exercise.number]}"
                    )
        if self.faults:
            raise FailedChecksError("\n".join(self.faults))
        for name in names:  # Or a label that has moved to another page would seem a duplicate.
            env.get_domain("std").clear_doc(name)
        # The longest go first, so that no core idles at the end. Overviews need all the others.
        names.sort(
            key=lambda name: (
                bool(PLACEHOLDER.search(self.chapters[name].text)),
                -len(self.chapters[name].code),
            )
        )
        self.pool = ThreadPoolExecutor(app.config.solutions_jobs or os.cpu_count())
        for name in names:

            def run(chapter: Chapter = self.chapters[name]) -> Outputs:
                return self.runs.outputs(chapter)

            self.pending[name] = (
                run if app.config.solutions_jobs == 1 else self.pool.submit(run).result
            )

    def _outputs(self, name: str) -> Outputs:
        try:
            return self.pending.pop(name)()
        except BookError as first:
            faults = [str(first)]
        for other in self.pending.values():
            try:
                other()
            except BookError as error:
                faults.append(str(error))
        raise FailedChecksError("\n".join(faults))

    def supply_source(self, app: Sphinx, name: str, source: list[str]) -> None:
        chapter, outputs = self.chapters[name], self._outputs(name)
        if PLACEHOLDER.search(chapter.text):
            overviews = Overviews(list(self.chapters.values()), self._records())
            for cell in chapter.cells:
                cell.source = overviews.fill(cell.source)
        self.kept[name] = {"stamp": self.stamps[name], "records": chapter_records(chapter, outputs)}
        if chapter.path in self.book.chapters:
            write_notebooks(chapter, outputs, Path(app.outdir), self._address)
        source[0] = prepare(chapter, outputs)

    def _records(self) -> dict[str, list[dict[str, Any]]]:
        with_exercises = (name for name, chapter in self.chapters.items() if chapter.exercises)
        return {
            self.chapters[name].path.stem: self.kept[name]["records"] for name in with_exercises
        }

    def _address(self, target: str) -> str | None:
        """Where a link leads from outside the site, if the site has an address."""
        base = self.app.config.html_baseurl.rstrip("/")
        for name, chapter in self.chapters.items() if base else ():
            labels = {anchor(e.number) for e in chapter.exercises}
            if target[1:] in labels or f"({target[1:]})=" in chapter.text:
                return f"{base}/{name}.html{target}"
            if Path(target).name == chapter.path.name:
                return f"{base}/{name}.html"
        return None

    def finish_page(self, app: Sphinx, document: nodes.document) -> None:
        chapter = self.chapters[app.env.docname]
        faults = [
            f"{chapter.place(node.line or 1)}: {fault}"
            for node in document.findall(lambda n: isinstance(n, nodes.math | nodes.math_block))
            if (fault := latex_fault(node.astext()))
        ]
        for text in document.findall(nodes.Text):
            is_prose = isinstance(
                text.parent,
                nodes.paragraph | nodes.title | nodes.caption | nodes.strong | nodes.emphasis,
            )
            if is_prose and re.search(r"\$|\\[a-zA-Z]{2}", text):
                place = chapter.place(text.parent.line or 1)
                faults.append(
                    f"{place}: LaTeX outside math, or a $ without its partner, in: {text}"
                )
        if faults:
            raise FailedChecksError("\n".join(faults))
        downloads = download_paths(chapter) if chapter.path in self.book.chapters else {}
        up = "../" * app.env.docname.count("/")
        links = {name: up + path for name, path in downloads.items()}
        lay_out(
            document, self.kept[app.env.docname]["records"], links, f"{up}reference/notation.html"
        )

    def pages_to_rewrite(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """All of them after a failure, or if a link's target or a shared asset has changed."""
        labels = sorted(env.domaindata["std"]["anonlabels"].items())
        titles = [(name, chapter.title) for name, chapter in self.chapters.items()]
        self.outline = digest(
            [labels, titles, assets.fingerprint(), assets.box_ids(self._records())]
        )
        unchanged = self.complete.exists() and self.complete.read_text() == self.outline
        self.complete.unlink(missing_ok=True)
        assets.add_progress_data(app, self._records())
        return [] if unchanged else list(env.found_docs)

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        self.runs.stop.set()
        if error is None:
            downloads = {
                path for c in self.chapters.values() for path in download_paths(c).values()
            }
            assets.finish_site(Path(app.outdir), self._records(), set(self.chapters), downloads)
            self.complete.write_text(self.outline)
        write_manifest(Path(app.outdir), self.added)


def configure(app: Sphinx, config: Config) -> None:
    # A warning must fail at once: after --keep-going, an unchanged second run would pass.
    app.warningiserror, app.keep_going = True, False
    config.html_theme_options |= {
        "use_download_button": False,
        "use_fullscreen_button": False,
        "use_repository_button": bool(config.html_theme_options.get("repository_url")),
        "footer_content_items": [],
    }


def setup(app: Sphinx) -> dict[str, Any]:
    build = Build(app)
    app.add_config_value("solutions_jobs", 0, "")
    app.connect("config-inited", configure)
    app.connect("config-inited", assets.register)
    app.connect("env-get-outdated", build.find_outdated)
    app.connect("env-before-read-docs", build.start_running)
    app.connect("source-read", build.supply_source)
    app.connect(
        "doctree-read", build.finish_page, priority=100
    )  # Before the contents are collected.
    app.connect("env-updated", build.pages_to_rewrite)
    app.connect("build-finished", build.finish)
    app.add_event("solutions-stop")  # Sphinx does not emit build-finished on Ctrl-C.
    app.connect("solutions-stop", lambda _: build.runs.stop.set())
    return {"parallel_read_safe": False, "parallel_write_safe": True}
