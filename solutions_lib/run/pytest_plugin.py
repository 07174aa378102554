"""The nbval bridge: pytest collects each MyST chapter, as its audit and then its code cells."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from queue import Empty
from typing import Any
from unittest import mock

import nbformat
import pytest
from nbval.plugin import IPyNbCell, IPyNbFile, NbCellError

from ..book.audit import audit
from ..book.chapter import Cell, Chapter, read_chapter
from ..book.source import Book, BookError
from .outputs import cell_faults


def pytest_configure(config: pytest.Config) -> None:
    config.option.nbval_current_env = True  # Another "python3" kernel must not win.


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> int | None:
    """A single file runs on one worker anyway, so spare the workers' start-up."""
    return 0 if len(config.args) == 1 and not Path(config.args[0]).is_dir() else None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    book = Book.around(file_path.parent) if file_path.suffix == ".md" else None
    if book and (any(map(file_path.is_relative_to, book.folders)) or file_path in book.pages):
        return ChapterFile.from_parent(parent, path=file_path, book=book)
    return None


class ChapterFile(IPyNbFile):
    def __init__(self, *, book: Book, **options: Any):
        super().__init__(**options)
        self.book, self.broken_at = book, ""

    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.chapter = read_chapter(self.path)
        except BookError as error:
            raise self.CollectError(str(error)) from None
        yield Audit.from_parent(self, name="audit", chapter=self.chapter, book=self.book)
        for number, cell in enumerate(self.chapter.code):
            yield ChapterCell.from_parent(
                self, name=f"line {cell.line}", number=number, source=cell
            )

    def setup(self) -> None:
        if self.chapter.code:
            self.config.option.nbval_cell_timeout = self.book.cell_timeout
            with mock.patch.dict(os.environ, self.book.kernel_environment()):
                super().setup()
            self._await_reply, self.kernel.await_reply = self.kernel.await_reply, self._watch

    def _watch(self, message_id: str, timeout: float) -> None:
        """nbval would sit out the timeout on a dead kernel, and excuse failures after a hang."""
        deadline = time.monotonic() + timeout
        while self.kernel.is_alive() and time.monotonic() < deadline:
            try:
                return self._await_reply(message_id, timeout=0.5)
            except Empty:
                continue
        hung = self.kernel.is_alive()
        self.kernel.stop()
        raise BookError(f"ran past the limit of {timeout:g} s" if hung else "killed its kernel")


class Audit(pytest.Item):
    def __init__(self, *, chapter: Chapter, book: Book, **options: Any):
        super().__init__(**options)
        self.chapter, self.book = chapter, book

    def runtest(self) -> None:
        if faults := audit(self.chapter, self.book):
            pytest.fail("\n".join(faults), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"audit of {self.path.name}"


class ChapterCell(IPyNbCell):
    def __init__(self, name: str, parent: ChapterFile, number: int, source: Cell):
        cell = nbformat.v4.new_code_cell(source.source)
        super().__init__(name, parent, number, cell, defaultdict(bool, check_exception=True))
        self.source, self.output_timeout = source, parent.book.cell_timeout

    def runtest(self) -> None:
        chapter, place = self.parent.chapter, self.parent.chapter.place(self.source.line)
        if self.parent.broken_at:
            pytest.skip(f"the kernel was lost at {self.parent.broken_at}")
        try:
            super().runtest()
            faults = cell_faults(chapter, self.source, self.test_outputs)
        except SyntaxError as error:
            faults = [f"{place}: the cell is not plain Python: {error.msg}"]
        except (BookError, NbCellError) as error:
            self.parent.broken_at, faults = place, [f"{place}: the cell {error}"]
        if faults:
            pytest.fail("\n".join(faults), pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException]) -> Any:
        return pytest.Item.repr_failure(self, excinfo)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.source.line - 1, self.parent.chapter.place(self.source.line)
