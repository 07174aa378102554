"""Faults that can be seen without running a chapter."""

import re
from collections import Counter
from collections.abc import Iterator

from .chapter import DRAWS_TAG, Chapter, Drill, Exercise
from .outline import Fault, Section
from .source import Book

_EVADING = re.compile(
    r"skip.execution|nbval.skip|raises.exception|remove.(cell|output|stderr)", re.I
)
_UNSEEDED = re.compile(r"np\.random\.|numpy\.random|import random|\.rvs\((?!.*random_state)")


def audit(chapter: Chapter, book: Book) -> list[str]:
    """Each fault as a line that starts with its file and line."""
    faults = faults_within(chapter)
    if chapter.path not in book.pages:
        faults.append((1, "this chapter is missing from _toc.yml, so the book would leave it out"))
    placed = [f"{chapter.place(line)}: {message}" for line, message in sorted(faults)]
    return placed + [f"{d.place(n)}: {text}" for d in chapter.drills for n, text in _template(d)]


def faults_within(chapter: Chapter) -> list[Fault]:
    try:
        faults = [*chapter.faults, *_unrun_cells(chapter), *_calls(chapter)]
        return faults + [fault for exercise in chapter.exercises for fault in _anatomy(exercise)]
    except SyntaxError as error:
        return [*chapter.faults, (error.lineno or 1, f"the cell is not plain Python: {error.msg}")]


def _template(drill: Drill) -> Iterator[Fault]:
    """The rest of a drill is audited in each variant, once it is filled in."""
    if not drill.draws:
        yield drill.line, f"the drill has no code cell that starts ':tags: [{DRAWS_TAG}]'"
    for cell in drill.draws:
        if unseeded := re.search(rf"{_UNSEEDED.pattern}|random_stream", cell.source):
            yield cell.line_of(unseeded.start()), "draw what varies with pick(...)"
    for cell in drill.cells:
        if cell.caption:
            yield cell.line, "a drill has no figures"
        elif cell.is_code and cell.place.section is not Section.SOLUTION:
            yield cell.line, f"put a drill's code in its solution, or tag it '{DRAWS_TAG}'"
        elif cell.heading and cell.heading.is_argued:
            yield cell.line, "no part of a drill is argued: each needs an answer to check"


def _unrun_cells(chapter: Chapter) -> Iterator[Fault]:
    for cell in chapter.cells:
        if cell.is_code:
            comments = re.findall(r"^\s*#.*", cell.source, re.M)
            if evasion := _EVADING.search(f"{cell.metadata.get('tags')} {comments}"):
                yield cell.line, f"{evasion[0]} would keep this cell from being checked; remove it"
            if unseeded := _UNSEEDED.search(cell.source):
                yield cell.line_of(unseeded.start()), "take random numbers from random_stream(name)"
            continue
        for nested in re.finditer(
            r"(?:```|~~~|:::) *\{code-cell\}|^\s*(?:answer|step)\(", cell.source, re.M
        ):
            yield (
                cell.line_of(nested.start()),
                "this code would never run; put it in a top-level {code-cell}",
            )


def _calls(chapter: Chapter) -> Iterator[Fault]:
    calls = [call for cell in chapter.cells for call in cell.calls]
    uses = Counter(call.id for call in calls)
    for call in calls:
        if None in (call.id, call.label, call.stated):
            yield (
                call.line,
                f"the id, label and stated value of {call.function} must be literal text",
            )
        elif uses[call.id] > 1:
            yield call.line, f"the id {call.id} is used more than once"


def _anatomy(exercise: Exercise) -> Iterator[Fault]:
    for name, cells in (("Hint", exercise.hint), ("Solution", exercise.solution)):
        if not cells:
            yield exercise.line, f"the exercise has no '### {name}'"
    checked = set()
    for call in exercise.calls:
        checked.add(part := exercise.part_of(call.id or ""))
        if call.id and part not in exercise.parts:
            starts = " or ".join(f"'{exercise.number}{part}.'" for part in exercise.parts)
            yield call.line, f"the id {call.id} must start with {starts}"
    for part in exercise.parts:
        if part not in checked and part not in exercise.argued:
            name = f"part ({part})" if part else "the exercise"
            yield (
                exercise.line,
                f"{name} is neither checked nor marked '(argued)' in its #### heading",
            )
