"""What one build knows about the book. The parts of the extension share it."""

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.errors import SphinxError

from ..answers.schema import Record
from ..book.chapter import Chapter
from ..book.proofreading.report import Report
from ..book.source import Book
from ..run.drills import CheckedDrill
from .holding import Holding
from .withholding import is_held


class FailedChecksError(SphinxError):
    category = "The book has faults"


class Contents:
    """Pages are known by their names in Sphinx, such as ``chapters/20-hypothesis-testing``."""

    def __init__(self, app: Sphinx):
        self.app, self.book = app, Book(Path(app.srcdir))
        self.holding = Holding(self.book, app.config.solutions_command_through)
        self.chapters: dict[str, Chapter] = {}  # Every page as published, in reading order.
        self.drills: dict[str, list[CheckedDrill]] = {}  # Of the page that is being read.

    @property
    def kept(self) -> dict[str, dict[str, Any]]:
        """What outlasts the build, for each page: its stamp, inputs, records, text and drills."""
        return self.app.env.__dict__.setdefault("solutions", {})

    @property
    def solved(self) -> dict[str, Chapter]:
        """The chapters with exercises whose solutions are published."""
        return {name: c for name, c in self.chapters.items() if c.exercises and not is_held(c)}

    def records_of(self, name: str) -> list[Record]:
        return self.kept[name]["records"]

    def text_of(self, name: str) -> Report:
        return self.kept[name]["text"]

    def drill_summaries(self) -> list[dict[str, Any]]:
        """As in ``drills.json``."""
        pages = [name for name, chapter in self.chapters.items() if chapter.drills]
        return [summary for name in pages for summary in self.kept[name]["drills"]]

    def records(self) -> dict[str, list[Record]]:
        """The records of every solved chapter, under the stem of its file."""
        return {chapter.path.stem: self.records_of(name) for name, chapter in self.solved.items()}
