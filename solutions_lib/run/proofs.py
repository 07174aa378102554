"""The check of a chapter's text, after its code has run. Only what has changed is read again."""

import dataclasses
import functools
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path

from ..book.chapter import Cell, Chapter
from ..book.files import read_state, write_state
from ..book.proofreading.exercise import proofread
from ..book.proofreading.facts import CellFacts, Facts
from ..book.proofreading.report import Report
from ..formulas.notation import notation_around
from .cache import Runs
from .execution import CellRun, digest
from .outputs import records_in
from .tuning import tune_process


def facts_in(cells: Sequence[Cell], runs: dict[int, CellRun]) -> Facts | None:
    """None if the code did not get far enough to give the text its meanings.

    A check that failed counts with the value that was found, so one run lists all stale text.
    """
    facts = {}
    for cell in (cell for cell in cells if cell.is_code):
        if cell.line not in runs or runs[cell.line].raised:
            return None
        found = [
            r.get("found") if "failure" in r else r for r in records_in(runs[cell.line].outputs)
        ]
        if None in found or len(found) != len(cell.calls):
            return None
        facts[cell.line] = CellFacts(runs[cell.line].data, found)  # type: ignore[arg-type]
    return facts


def passages(chapter: Chapter) -> Iterator[list[Cell]]:
    """The recap and each exercise. A page with no code and no problems has none."""
    if chapter.code or chapter.exercises or chapter.drills:
        yield from filter(
            None, [chapter.shared, *(exercise.cells for exercise in chapter.exercises)]
        )


def prepare_reader() -> None:
    """Set up a process that checks text. Ctrl-C is left to the one that started it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_process()


def _proofread_in(root: Path, cells: list[Cell], facts: Facts) -> Report:
    return proofread(cells, facts, notation_around(root))


def text_report(
    chapter: Chapter,
    cells: Sequence[CellRun],
    runs: Runs,
    *,
    afresh: bool = False,
    readers: Executor | None = None,
) -> Report:
    """``cells`` holds the runs of the chapter's code cells, as far as they went.

    With ``readers``, the mathematics is evaluated there, and not in this process.
    """
    file = runs.file(chapter).with_suffix(".text.json")
    stored = None if afresh else read_state(file)
    known, kept, report = stored if isinstance(stored, dict) else {}, {}, Report()
    by_line = dict(zip((cell.line for cell in chapter.code), cells, strict=False))
    for own in passages(chapter):
        if (facts := facts_in(own, by_line)) is None:
            continue
        start = own[0].line - 1
        layout = [(c.source, c.line - start, c.place, c.caption, c.alt) for c in own]
        key = digest([runs.surroundings, layout, list(facts.values())])
        match known.get(key):
            case {"seal": seal, "report": entry} if seal == digest([key, Report.from_json(entry)]):
                found = Report.from_json(entry)
            case _:
                read = functools.partial(_proofread_in, runs.book.root, own, facts)
                found = (readers.submit(read).result() if readers else read()).moved(-start)
        kept[key] = {"seal": digest([key, found]), "report": dataclasses.asdict(found)}
        report.add(found.moved(start))
    if kept.keys() != known.keys():
        write_state(file, kept)
    return report


def text_faults(chapter: Chapter, report: Report) -> list[str]:
    return [f"{chapter.place(line)}: {message}" for line, message in report.faults]
