"""From a checked chapter to its page: the hooks for its source, its layout and its assets."""

from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ..run.execution import Outputs, digest
from . import assets, markup
from .contents import Contents, FailedChecksError
from .downloads import downloads_of
from .drills import fill_page, lead_to_drills
from .first_screen import typeset_first_screen
from .latex import checked_math
from .layout import lay_out, mark_confirmed
from .links import Links, PageLinks
from .overviews import PLACEHOLDER, REVIEW, Overviews
from .pages import prepare
from .printing import save_printed
from .withholding import is_held


def page_source(contents: Contents, name: str, outputs: Outputs) -> str:
    """What myst-nb parses in place of the page's file."""
    chapter = contents.chapters[name]
    if PLACEHOLDER.search(chapter.text):
        overviews = Overviews(contents)
        for cell in chapter.cells:
            cell.source = overviews.fill(cell.source)
    return prepare(chapter, outputs)


class Rendering:
    def __init__(self, app: Sphinx, contents: Contents):
        self.contents = contents
        self.complete = Path(app.doctreedir) / "complete"

    def finish_page(self, app: Sphinx, document: nodes.document) -> None:
        name = app.env.docname
        chapter = self.contents.chapters[name]
        if faults := checked_math(chapter, document):
            raise FailedChecksError("\n".join(faults))
        mark_confirmed(document, self.contents.text_of(name).confirmed_rows())
        links = PageLinks(Links(self.contents), name)
        records, downloads = self.contents.records_of(name), downloads_of(self.contents, name)
        lay_out(document, chapter, records, downloads, links.typing_help)
        lead_to_drills(document, chapter, links)
        drills = self.contents.drills.pop(name)
        fill_page(app, document, drills, links, is_held(chapter))
        if drills or REVIEW in chapter.text:  # Sphinx has not seen their math.
            app.env.domaindata["math"]["has_equations"][name] = True
        typeset_first_screen(document, name)

    def pages_to_rewrite(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """All of them after a failure, or if a link's target or a shared asset has changed."""
        labels = sorted(env.domaindata["std"]["anonlabels"].items())
        titles = [(name, chapter.title) for name, chapter in self.contents.chapters.items()]
        self.outline = digest(
            [labels, titles, assets.fingerprint(), assets.book_data(self.contents)]
        )
        unchanged = self.complete.exists() and self.complete.read_bytes() == self.outline.encode()
        self.complete.unlink(missing_ok=True)
        assets.write_data(self.contents)
        return [] if unchanged else list(env.found_docs)

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        if error is None:
            assets.finish_site(self.contents)
            self.complete.write_text(self.outline)


def setup(app: Sphinx, contents: Contents) -> None:
    rendering = Rendering(app, contents)
    markup.setup(app)
    app.connect("config-inited", assets.register)
    app.connect("html-page-context", assets.add_scripts)
    app.connect("html-page-context", save_printed, priority=900)
    # Before Sphinx collects the table of contents.
    app.connect("doctree-read", rendering.finish_page, priority=100)
    app.connect("env-updated", rendering.pages_to_rewrite)
    app.connect("build-finished", rendering.finish)
