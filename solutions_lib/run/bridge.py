"""The nbval bridge: a MyST chapter as pytest's items, its audit, code cells, text and drills."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import pytest
from nbval.plugin import IPyNbFile

from ..book.audit import audit
from ..book.chapter import Drill, read_chapter
from ..book.source import Book, BookError
from .cache import Runs
from .drills import DrillRuns
from .execution import Session
from .proofs import passages, text_faults, text_report

_DRILL_RUNS = pytest.StashKey[dict[Book, DrillRuns]]()


class ChapterFile(IPyNbFile):
    """nbval starts and stops the kernel, and measures its coverage under ``--cov``."""

    kernel: Any

    def __init__(self, *, book: Book, **options: Any):
        super().__init__(**options)
        self.book, self.runs = book, Runs(book, book.work_folder / "runs")
        self.running: Session | None = None

    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.book.cell_timeout  # noqa: B018, to find a fault in _config.yml now
            self.chapter = read_chapter(self.path)
        except BookError as error:
            raise self.CollectError(str(error)) from None
        yield Audit.from_parent(self, name="audit")
        for index, cell in enumerate(self.chapter.code):
            yield ChapterCell.from_parent(self, name=f"line {cell.line}", index=index)
        if any(passages(self.chapter)):
            yield Text.from_parent(self, name="text")
        for drill in self.chapter.drills:
            yield DrillVariants.from_parent(self, name=f"drill {drill.number}", drill=drill)

    def setup(self) -> None:
        self.running, self.loss_is_reported = None, False

    def chapter_session(self) -> Session:
        """It starts with the first cell that is asked for, so an audit alone needs no kernel."""
        if not self.running:
            self.runs.key(self.chapter)  # Taken before the run, as the build takes it.
            with mock.patch.object(self.config.option, "nbval_current_env", True):
                super().setup()
            self.running = Session(self.chapter, self.book, self.kernel)
        return self.running

    def teardown(self) -> None:
        # pytest never trusts the cache, but a build that follows need not run the chapter again.
        if self.running and len(self.running.cells) == len(self.chapter.code):
            with contextlib.suppress(BookError, OSError):
                self.runs.store(self.chapter, self.running.finished())
        if self.kernel and (not self.running or self.running.is_lost):
            self.kernel.stop()
        super().teardown()
        self.kernel = self.running = None


class Audit(pytest.Item):
    parent: ChapterFile

    def runtest(self) -> None:
        if faults := audit(self.parent.chapter, self.parent.book):
            pytest.fail("\n".join(faults), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"audit of {self.path.name}"


class DrillVariants(pytest.Item):
    """All the published variants of a drill, in a kernel of nbval's that the drills share."""

    parent: ChapterFile

    def __init__(self, *, drill: Drill, **options: Any):
        super().__init__(**options)
        self.drill = drill

    def _runs(self) -> DrillRuns:
        book, shared = self.parent.book, self.config.stash.setdefault(_DRILL_RUNS, {})
        if book not in shared:
            shared[book] = DrillRuns(self.parent.runs)
            self.config.add_cleanup(shared[book].close)
        return shared[book]

    def runtest(self) -> None:
        runs = self._runs()
        try:
            checked = runs.check_all(runs.drawn(self.drill))
        except BookError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        with contextlib.suppress(BookError, OSError):
            runs.store(self.drill, checked)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.drill.line - 1, self.drill.place(self.drill.line)


class Text(pytest.Item):
    """It runs any cells that were not selected, since they give the text its meanings."""

    parent: ChapterFile

    def runtest(self) -> None:
        chapter = self.parent.chapter
        try:
            cells = []
            if chapter.code:
                session = self.parent.chapter_session()
                session.run_through(len(chapter.code) - 1)
                cells = session.cells
            faults = text_faults(
                chapter, text_report(chapter, cells, self.parent.runs, afresh=True)
            )
        except (BookError, SyntaxError) as error:
            faults = [str(error)]
        if faults:
            pytest.fail("\n".join(faults), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"text of {self.path.name}"


class ChapterCell(pytest.Item):
    """It runs the cells above it first, if they were not selected."""

    parent: ChapterFile

    def __init__(self, *, index: int, **options: Any):
        super().__init__(**options)
        self.index, self.line = index, self.parent.chapter.code[index].line

    def _faults(self) -> list[str]:
        session = self.parent.chapter_session()
        unselected = slice(len(session.cells), self.index)
        cell = session.run_through(self.index)
        if cell is None and self.parent.loss_is_reported:
            pytest.skip("the kernel was lost in an earlier cell")
        if cell is None or cell is session.cells[-1]:
            self.parent.loss_is_reported = session.is_lost
        if cell is None:
            return session.cells[-1].faults
        causes = [
            f for c in session.cells[unselected] if c.raised and cell.raised for f in c.faults
        ]
        return causes + cell.faults

    def runtest(self) -> None:
        try:
            faults = self._faults()
        except BookError as error:
            faults = [str(error)]
        if faults:
            pytest.fail("\n".join(faults), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, self.parent.chapter.place(self.line)
