"""Running a chapter's cells and finding their faults, for the build and for pytest alike."""

import hashlib
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbval.kernel import CURRENT_ENV_KERNEL_NAME, RunningKernel

from ..book.chapter import Cell, Chapter
from ..book.givens import givens_in, names_set_by
from ..book.proofreading.facts import Datum, captured
from ..book.source import Book, BookError
from .kernel import Kernel, KernelLostError
from .outputs import Output, cell_faults, is_noise

Outputs = list[list[Output]]  # For each code cell, in order.
_START_SECONDS = 300  # Imports with no bytecode, on a busy machine.
_START = """\
import os, sys
os.environ.update({variables!r})
sys.path[:0] = {paths!r}
from solutions_lib.run.tuning import tune_process
tune_process()
from solutions_lib.run.inputs import note_reads
note_reads()
from solutions_lib.answers import receivers
receivers.use(receivers.Recorder())
"""


def digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()


@dataclass
class CellRun:
    """What one code cell left behind. Every field is cached, so it must be fit for JSON."""

    outputs: list[Output] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    data: list[Datum] = field(default_factory=list)  # Its givens and models, for the text check.

    @property
    def raised(self) -> bool:
        return any(output["output_type"] == "error" for output in self.outputs)


@dataclass
class Run:
    """A chapter's run without faults."""

    cells: list[CellRun] = field(default_factory=list)  # One for each of chapter.code.
    inputs: dict[str, str] = field(default_factory=dict)  # The digest of each file that it read.

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Run":
        fields: dict[str, Any] = stored | {"cells": [CellRun(**cell) for cell in stored["cells"]]}
        return cls(**fields)

    @property
    def outputs(self) -> Outputs:
        return [cell.outputs for cell in self.cells]


class FaultyRunError(BookError):
    """It keeps the cells that ran, so that the text's faults can be listed with theirs."""

    def __init__(self, message: str, cells: list[CellRun]):
        super().__init__(message)
        self.cells = cells


def started(folder: Path, stop: threading.Event, place: str) -> RunningKernel:
    if stop.is_set():
        raise BookError("The build was interrupted.")
    try:
        return RunningKernel(CURRENT_ENV_KERNEL_NAME, str(folder), _START_SECONDS)
    except RuntimeError as error:
        raise BookError(f"{place}: its kernel did not start: {error}") from None


def prepared(running: RunningKernel, book: Book, stop: threading.Event, place: str) -> Kernel:
    """A kernel that has the book's library, records its checks, and notes what it reads."""
    kernel = Kernel(running, stop)
    paths = [str(book.root)] if book.library.parent == book.root else []
    code = _START.format(variables=book.kernel_environment(), paths=paths)
    try:
        # With names of its own, so that a chapter cannot lean on these imports.
        outputs = kernel.execute(f"exec({code!r}, {{}})", _START_SECONDS)
        errors = [f"raised {o['ename']}: {o['evalue']}" for o in outputs if "ename" in o]
    except KernelLostError as error:
        errors = [str(error)]
    if errors:
        raise BookError(f"{place}: loading {book.library} {errors[0]}")
    return kernel


class Session:
    """A chapter in a fresh kernel. Each cell runs once and in order, whichever is asked for."""

    def __init__(
        self,
        chapter: Chapter,
        book: Book,
        running: RunningKernel,
        stop: threading.Event | None = None,
    ):
        self.chapter, self.seconds = chapter, book.cell_timeout
        self.kernel = prepared(running, book, stop or threading.Event(), chapter.place(1))
        self.cells: list[CellRun] = []
        self.is_lost = False

    def _run_cell(self, cell: Cell) -> CellRun:
        """The one place where a cell is run and its faults are found."""
        place = self.chapter.place(cell.line)
        try:
            outputs = self.kernel.execute(cell.source, self.seconds)
            outputs = [output for output in outputs if not is_noise(output)]
            return CellRun(outputs, cell_faults(self.chapter, cell, outputs), self._data(cell))
        except SyntaxError as error:
            return CellRun(faults=[f"{place}: the cell is not plain Python: {error.msg}"])
        except KernelLostError as error:
            self.is_lost = True
            return CellRun(faults=[f"{place}: the cell {error}"])

    def _data(self, cell: Cell) -> list[Datum]:
        names = [] if cell.caption else [name for s in cell.tree.body for name in names_set_by(s)]
        givens = [given.name for given in givens_in(cell)]
        capture = f"__import__('importlib').import_module({captured.__module__!r}).captured"
        return (
            self.kernel.evaluate(f"{capture}(globals(), {names!r}, {givens!r})", self.seconds)
            if names
            else []
        )

    def run_through(self, index: int) -> CellRun | None:
        """The run of the code cell with this index; None if the kernel was lost before it."""
        while len(self.cells) <= index and not self.is_lost:
            self.cells.append(self._run_cell(self.chapter.code[len(self.cells)]))
        return self.cells[index] if index < len(self.cells) else None

    @property
    def faults(self) -> list[str]:
        return [fault for cell in self.cells for fault in cell.faults]

    def finished(self) -> Run:
        """Raises a BookError that lists the faults, if there are any."""
        for index in range(len(self.chapter.code)):
            cell = self.run_through(index)
            if cell is None or cell.raised:
                break  # Later cells would only report the names that this one left undefined.
        if self.faults:
            raise FaultyRunError("\n".join(self.faults), self.cells)
        read = "__import__('sys').modules['solutions_lib.run.inputs'].noted_reads()"
        try:
            return Run(self.cells, self.kernel.evaluate(read, self.seconds))
        except KernelLostError as error:
            last = self.chapter.place(self.chapter.code[-1].line)
            raise BookError(f"{last}: the cell {error}") from None


def execute(chapter: Chapter, book: Book, stop: threading.Event) -> Run:
    running = started(chapter.path.parent, stop, chapter.place(1))
    try:
        return Session(chapter, book, running, stop).finished()
    finally:
        running.stop()
