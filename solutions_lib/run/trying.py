"""Inside a kernel: drawing a drill's variants, and running and proofreading each."""

import contextlib
import io
import linecache
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..answers.receivers import Recorder, receiving
from ..book.chapter import Cell, Drill
from ..book.givens import givens_in, names_set_by
from ..book.outline import Fault
from ..book.proofreading.exercise import proofread
from ..book.proofreading.facts import captured
from ..book.proofreading.report import Report
from ..book.source import BookError
from ..book.variants import Variant, published, set_up_names, unpublished
from ..formulas.notation import notation_around
from .execution import CellRun
from .outputs import Output
from .proofs import facts_in

Filling = tuple[list[str], list[Fault]]  # The source of each cell, and what is wrong with them.


class _Outputs(Recorder):
    """Keeps what a cell would show, as a notebook holds it."""

    def __init__(self) -> None:
        self.shown: list[Output] = []

    def show(self, data: dict[str, str], record: Mapping[str, Any]) -> None:
        metadata = {"solutions": dict(record)}
        self.shown.append({"output_type": "display_data", "data": data, "metadata": metadata})


def fillings(drill: Drill, seed: object, count: int) -> list[Filling] | BookError:
    """With no seed, those of the published variants."""
    try:
        with contextlib.chdir(drill.path.parent):
            variants = published(drill) if seed is None else unpublished(drill, seed, count)
    except BookError as error:
        return error
    return [([cell.source for cell in v.exercise.cells], v.faults) for v in variants]


def _run_cell(cell: Cell, names: dict[str, Any]) -> CellRun:
    # A check reads how its call was written, so the filled code must pass for a file.
    file, lines = f"<drill cell {cell.line}>", ["\n"] * (cell.line - 1)
    linecache.cache[file] = (0, None, lines + cell.source.splitlines(keepends=True), file)
    with (
        receiving(_Outputs()) as outputs,
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(record=True) as warned,
    ):
        warnings.simplefilter("always", RuntimeWarning)
        try:
            exec(compile(cell.tree, file, "exec"), names)
        except Exception as error:
            raised = {"ename": type(error).__name__, "evalue": str(error), "traceback": []}
            outputs.shown.append({"output_type": "error", **raised})
    streams = [{"output_type": "stream", "name": "stderr", "text": str(w.message)} for w in warned]
    assigned = [name for statement in cell.tree.body for name in names_set_by(statement)]
    data = captured(names, assigned, [given.name for given in givens_in(cell)])
    return CellRun(outputs.shown + streams[:1], [], data)


def tried(root: Path, drill: Drill, sources: list[str]) -> tuple[list[CellRun], Report]:
    """The code sees nothing that was drawn, so its evidence can only come from its givens."""
    cells, runs = Variant.of(drill, 0, sources, []).exercise.cells, dict[int, CellRun]()
    with contextlib.chdir(drill.path.parent):
        names = set_up_names(drill)
        for cell in (cell for cell in cells if cell.is_code):
            runs[cell.line] = _run_cell(cell, names)
            if runs[cell.line].raised:
                break
    facts = facts_in(cells, runs)
    report = Report() if facts is None else proofread(cells, facts, notation_around(root))
    return list(runs.values()), report
