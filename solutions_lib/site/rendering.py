"""From a checked chapter to its page: the hooks for its source, its layout and its assets."""

import re
from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ..book.chapter import Chapter
from ..run.execution import Outputs, digest
from ..run.outputs import latex_fault
from . import assets
from .contents import Contents, FailedChecksError
from .downloads import downloads_of
from .layout import lay_out
from .overviews import PLACEHOLDER, Overviews
from .pages import prepare


def needs_whole_book(chapter: Chapter) -> bool:
    """Such a page is read last, and again whenever any page changes."""
    return bool(PLACEHOLDER.search(chapter.text))


def page_source(contents: Contents, name: str, outputs: Outputs) -> str:
    """What myst-nb parses in place of the page's file."""
    chapter = contents.chapters[name]
    if needs_whole_book(chapter):
        overviews = Overviews(list(contents.chapters.values()), contents.records())
        for cell in chapter.cells:
            cell.source = overviews.fill(cell.source)
    return prepare(chapter, outputs)


def _latex_faults(chapter: Chapter, document: nodes.document) -> Iterator[str]:
    for node in document.findall(lambda n: isinstance(n, nodes.math | nodes.math_block)):
        if fault := latex_fault(node.astext()):
            yield f"{chapter.place(node.line or 1)}: {fault}"
    for text in document.findall(nodes.Text):
        is_prose = isinstance(
            text.parent,
            nodes.paragraph | nodes.title | nodes.caption | nodes.strong | nodes.emphasis,
        )
        if is_prose and re.search(r"\$|\\[a-zA-Z]{2}", text):
            place = chapter.place(text.parent.line or 1)
            yield f"{place}: LaTeX outside math, or a $ without its partner, in: {text}"


class Rendering:
    def __init__(self, app: Sphinx, contents: Contents):
        self.contents = contents
        self.complete = Path(app.doctreedir) / "complete"

    def finish_page(self, app: Sphinx, document: nodes.document) -> None:
        name = app.env.docname
        if faults := list(_latex_faults(self.contents.chapters[name], document)):
            raise FailedChecksError("\n".join(faults))
        up = "../" * name.count("/")
        links = {label: up + path for label, path in downloads_of(self.contents, name).items()}
        lay_out(document, self.contents.records_of(name), links, f"{up}reference/notation.html")

    def pages_to_rewrite(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """All of them after a failure, or if a link's target or a shared asset has changed."""
        labels = sorted(env.domaindata["std"]["anonlabels"].items())
        titles = [(name, chapter.title) for name, chapter in self.contents.chapters.items()]
        records = self.contents.records()
        self.outline = digest([labels, titles, assets.fingerprint(), assets.box_ids(records)])
        unchanged = self.complete.exists() and self.complete.read_bytes() == self.outline.encode()
        self.complete.unlink(missing_ok=True)
        assets.add_progress_data(app, records)
        return [] if unchanged else list(env.found_docs)

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        if error is None:
            assets.finish_site(Path(app.outdir), self.contents.records())
            self.complete.write_text(self.outline)


def setup(app: Sphinx, contents: Contents) -> None:
    rendering = Rendering(app, contents)
    app.connect("config-inited", assets.register)
    # Before Sphinx collects the table of contents.
    app.connect("doctree-read", rendering.finish_page, priority=100)
    app.connect("env-updated", rendering.pages_to_rewrite)
    app.connect("build-finished", rendering.finish)
