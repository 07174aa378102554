"""Checking every variant of a drill, for the build, pytest, exams and question banks alike."""

import contextlib
import dataclasses
import functools
import queue
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..answers.schema import Record
from ..book.audit import faults_within
from ..book.chapter import Drill
from ..book.proofreading.report import Report
from ..book.source import Book, BookError
from ..book.variants import Variant
from . import trying
from .cache import Runs, read_sealed, write_sealed
from .execution import Outputs, digest, prepared, started
from .inputs import noted_reads
from .kernel import Kernel, KernelLostError, Result
from .outputs import cell_faults
from .proofs import text_faults
from .results import chapter_records

_FAULTS_IN_FULL = 3  # Variants of one drill. A mistake in its template shows in them all.


@dataclass
class CheckedVariant:
    variant: Variant
    outputs: Outputs  # For each code cell of the exercise.
    report: Report

    @functools.cached_property
    def records(self) -> list[Record]:
        return chapter_records(self.variant, self.outputs)

    @property
    def answers(self) -> list[Record]:
        return [record for record in self.records if record["kind"] == "answer"]


@dataclass
class CheckedDrill:
    drill: Drill
    variants: list[CheckedVariant]
    inputs: dict[str, str]  # The digest of each file that its kernel had read.

    def to_json(self) -> dict[str, Any]:
        """Lines count from the heading, so that an edit higher up leaves this valid."""
        variants = [
            {
                "sources": [cell.source for cell in checked.variant.exercise.cells],
                "outputs": checked.outputs,
                "report": dataclasses.asdict(checked.report.moved(1 - self.drill.line)),
            }
            for checked in self.variants
        ]
        return {"variants": variants, "inputs": self.inputs}

    @classmethod
    def from_json(cls, drill: Drill, stored: dict[str, Any]) -> "CheckedDrill":
        variants = [
            CheckedVariant(
                Variant.of(drill, number, entry["sources"], []),
                entry["outputs"],
                Report.from_json(entry["report"]).moved(drill.line - 1),
            )
            for number, entry in enumerate(stored["variants"], 1)
        ]
        return cls(drill, variants, stored["inputs"])


class DrillRuns:
    """Drills share kernels, since starting one costs more than checking a drill."""

    def __init__(self, runs: Runs):
        self.runs, self.book = runs, runs.book
        self._idle: queue.SimpleQueue[Kernel] = queue.SimpleQueue()

    def _call(self, drill: Drill, function: Callable[..., Result], *arguments: Any) -> Result:
        place, stop = drill.place(drill.line), self.runs.stop
        with contextlib.ExitStack() as on_failure:
            try:
                kernel = self._idle.get_nowait()
                on_failure.callback(kernel.running.stop)
            except queue.Empty:
                running = started(self.book.root, stop, place)
                on_failure.callback(running.stop)
                kernel = prepared(running, self.book, stop, place)
            try:
                result = kernel.call(function, *arguments, seconds=self.book.cell_timeout)
            except KernelLostError as error:
                raise BookError(f"{place}: its code {error}") from None
            on_failure.pop_all()
        self._idle.put(kernel)
        return result

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().running.stop()

    def drawn(self, drill: Drill, seed: object = None, count: int = 0) -> list[Variant]:
        """With no seed, the published variants. With one, ``count`` that are not published."""
        found = self._call(drill, trying.fillings, drill, seed, count)
        if isinstance(found, BookError):
            raise found
        return [Variant.of(drill, number, *filling) for number, filling in enumerate(found, 1)]

    def check(self, variant: Variant) -> CheckedVariant:
        """Raises a BookError with the faults of its outline, its code and its text."""
        drill, cells = variant.drill, variant.exercise.cells
        faults = [f"{variant.place(line)}: {text}" for line, text in sorted(faults_within(variant))]
        sources = [cell.source for cell in cells]
        runs, report = self._call(drill, trying.tried, self.book.root, drill, sources)
        for cell, run in zip((cell for cell in cells if cell.is_code), runs, strict=False):
            faults += cell_faults(variant, cell, run.outputs)
        if faults := faults + text_faults(variant, report):
            raise BookError("\n".join(fault.rstrip() for fault in faults))
        return CheckedVariant(variant, [run.outputs for run in runs], report)

    def check_all(self, variants: list[Variant]) -> list[CheckedVariant]:
        checked, faults = [], []
        for variant in variants:
            try:
                checked.append(self.check(variant))
            except BookError as error:
                faults.append(str(error))
            if len(faults) == _FAULTS_IN_FULL and variant is not variants[-1]:
                faults.append(f"Drill {variant.drill.number}'s later variants were not tried.")
                break
        if faults:
            raise BookError("\n".join(faults))
        return checked

    def key(self, drill: Drill) -> str:
        own = [(c.source, c.line - drill.line, c.place) for c in drill.draws + drill.cells]
        code = "\n".join(cell.source for cell in drill.set_up + drill.draws + drill.cells)
        return digest([self.runs.surroundings, self.runs.data_files(code), code, own])

    def _file(self, drill: Drill) -> Path:
        return self.runs.folder / "drills" / f"{drill.number}.json"

    def store(self, drill: Drill, variants: list[CheckedVariant]) -> CheckedDrill:
        checked = CheckedDrill(drill, variants, self._call(drill, noted_reads))
        write_sealed(self._file(drill), self.key(drill), checked.to_json())
        return checked

    def published(self, drill: Drill) -> CheckedDrill:
        """From the cache, or else drawn and checked now."""
        if stored := read_sealed(self._file(drill), self.key(drill)):
            return CheckedDrill.from_json(drill, stored)
        return self.store(drill, self.check_all(self.drawn(drill)))


@contextlib.contextmanager
def drill_runs(book: Book) -> Iterator[DrillRuns]:
    with contextlib.closing(DrillRuns(Runs(book, book.work_folder / "runs"))) as drills:
        yield drills
