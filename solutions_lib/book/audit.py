"""Faults that can be seen without running a chapter."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from .chapter import COMMENT, LINK, Cell, Chapter, Exercise
from .outline import Fault
from .source import Book

_EVADING = re.compile(
    r"skip.execution|nbval.skip|raises.exception|remove.(cell|output|stderr)", re.I
)
_UNSEEDED = re.compile(r"np\.random\.|numpy\.random|import random|\.rvs\((?!.*random_state)")
_NUMBER = re.compile(
    r"(?<![\d.])(?<![A-Z](?=\.))(\d*\.\d+|\d+(?=(?:\\,| )?\$?\\?%))(?!\.?\d)"
    r"(?:e([-+]?\d+)|\s*\\(?:times|cdot)\s*10\^\{?(-?\d+))?((?:\\,| )?\$?\\?%)?"
)
_NUMBERED = (
    "exercise|problem|question|drill|example|section|subsection|chapter|lecture|appendix|page|"
    "theorem|lemma|corollary|proposition|definition|remark|equation|figure|table|algorithm|"
    r"version|python|(?:sec|sect|ch|chap|thm|def|prop|cor|eq|eqn|fig|ex)s?\."
)
_ITEM = r"\(?\w+(?:\.\d+)+\)?(?:\(?[a-z]\)|[a-z]\b)?"
_REFERENCE = rf"(?:\b(?:{_NUMBERED})s?|§)[\s~]*{_ITEM}(?:(?:,? and|,? or|,| to|[-–])\s*{_ITEM})*"
_NOT_PROSE = re.compile(
    rf"{LINK.pattern}|{COMMENT.pattern}|{_REFERENCE}|\\tag\*?\{{.*?\}}|^#+ +\d+\.\d+",
    re.S | re.I | re.M,
)


def audit(chapter: Chapter, book: Book) -> list[str]:
    """Each fault as a line that starts with its file and line."""
    try:
        faults = [
            *chapter.faults,
            *_unrun_cells(chapter),
            *_calls(chapter),
            *_stale_numbers(chapter),
        ]
        faults += [fault for exercise in chapter.exercises for fault in _anatomy(exercise)]
    except SyntaxError as error:
        faults = [(error.lineno or 1, f"the cell is not plain Python: {error.msg}")]
    if chapter.path not in book.pages:
        faults.append((1, "this chapter is missing from _toc.yml, so the book would leave it out"))
    return [f"{chapter.place(line)}: {message}" for line, message in sorted(faults)]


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


def _numbers_in(text: str) -> Iterator[tuple[re.Match[str], Decimal]]:
    for match in _NUMBER.finditer(text):
        power = int(match[2] or match[3] or 0) - (2 if match[4] else 0)
        yield match, Decimal(match[1]).scaleb(power)


def _known_values(cells: list[Cell]) -> set[Decimal]:
    """The inputs and checked values of some code. Slips are neither."""
    values = set()
    for cell in cells:
        for node in ast.walk(cell.tree):
            if isinstance(node, ast.Constant) and type(node.value) in (int, float):
                values.add(Decimal(str(node.value)))
            elif isinstance(node, ast.Call) and re.search(
                "(Rational|Fraction|Model)$", ast.unparse(node.func)
            ):
                values |= {value for _, value in _numbers_in(ast.unparse(node))}
        for call in cell.calls:
            values |= set(
                map(Decimal, re.findall(r"(?<![\w.])\d*\.?\d+(?:e-?\d+)?", call.stated or ""))
            )
    return values


def _unexplained(text: str, known: set[Decimal]) -> Iterator[re.Match[str]]:
    prose = _NOT_PROSE.sub(lambda skipped: re.sub(".", " ", skipped[0]), text)
    for match, value in _numbers_in(prose):
        sources = {value}
        in_subscript = re.search(r"_\{[^{}]*$", prose[: match.start()])
        if in_subscript or "." not in match[1]:  # The input 0.05 gives 95% and z_{0.975}.
            sources |= (
                {1 - value, 2 * value, 2 - 2 * value, abs(2 * value - 1)}
                if in_subscript
                else {1 - value}
            )
        if not sources & known:
            yield match


def _stale_numbers(chapter: Chapter) -> Iterator[Fault]:
    groups = [exercise.cells for exercise in chapter.exercises]
    for cells in groups + ([chapter.shared] if chapter.code else []):
        # A figure's line widths and limits must not vouch for numbers in the derivation.
        known = _known_values([cell for cell in cells if not cell.caption])
        stale = []
        for cell in cells:
            if not cell.is_code:
                stale += [(cell.line_of(m.start()), m) for m in _unexplained(cell.source, known)]
            stale += [(c.line, m) for c in cell.calls for m in _unexplained(c.label or "", known)]
            shown = _unexplained(f"{cell.caption} {cell.alt}", known | _known_values([cell]))
            stale += [(cell.line, match) for match in shown]
        for line, match in stale:
            yield (
                line,
                (
                    f"the number {match[0]} in the text is neither an input nor a checked value in "
                    "this exercise's code; correct it, or check it with step(...)"
                ),
            )
