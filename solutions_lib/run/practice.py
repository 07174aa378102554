"""``check``: the answer box, for notebooks. It runs the page's own script, so the two agree."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from ..answers.attempts import as_typed
from ..answers.ids import ResultId, kind_of
from ..answers.judge import Verdict, judge
from ..book.chapter import Chapter, Exercise
from ..book.source import Book
from .editions import edition, has_changed, has_other_numbers
from .keys import find_exercise, keys_of
from .practice_drills import drawn

_CHANGED = Verdict(
    "unclear",
    "This problem has changed since your notebook was made, so your answer was not marked. "
    "For the new one, rename this notebook and run 'solutions lab', or download it again.",
    "",
)
_FAULTY = Verdict(
    "unclear", "The book's own solution has a fault here, so your answer was not marked.", ""
)


def check(id: str, attempt: Any = "") -> Verdict:
    """Judge an attempt as the page's answer box would, without showing the answer.

    The attempt may be text, on one line or as several lines of working; a number, or a list or
    array of them; True or False, for the first or second of a pair of verdicts; or a SymPy
    expression, equation or interval.

    Returns:
        A verdict, which is true only if the attempt is right. Its ``status`` is "right", "close",
        "wrong" or "unclear", ``message`` is the reply, ``reading`` shows how the final value was
        read, and ``line`` is the first line of the working that goes wrong.

    >>> check("2.2b.mse", "2θ²/((n+1)(n+2))")
    ✓ Correct. Read as 2·θ^2/((n + 1)·(n + 2))
    """
    return _check(id, attempt, {})


def check_for(editions: Mapping[str, str]) -> Callable[..., Verdict]:
    """``check`` for a practice notebook, which passes the mark of each problem that it poses.

    Returns:
        A function like ``check``, which says so when the book has since changed a problem.
    """

    @functools.wraps(check)
    def check_in_notebook(id: str, attempt: Any = "") -> Verdict:
        return _check(id, attempt, editions)

    return check_in_notebook


def _check(id: str, attempt: Any, editions: Mapping[str, str]) -> Verdict:
    number = parts.exercise if (parts := ResultId.parse(id)) else id
    found: tuple[Chapter, Exercise] | None
    if parts and kind_of(number) == "drill":
        if number not in drawn:
            raise ValueError(f'Draw a variant first, with drill("{number}").')
        found = drawn[number], drawn[number].exercise
    elif not (found := find_exercise(Book.find(), number)):
        if number in editions:
            return _CHANGED
        raise ValueError(f"There is no exercise {number!r}. An id looks like '20.1b.n'.")
    chapter, exercise = found
    try:
        ids = [str(call.id) for call in exercise.calls if call.function == "answer"]
        if number in editions and has_changed(editions[number], edition(exercise)):
            return _CHANGED
    except SyntaxError:
        return _FAULTY
    if id not in ids:
        raise ValueError(
            f"{kind_of(number).title()} {number} has no answer {id!r}. It has {', '.join(ids)}."
        )
    if id not in (keys := keys_of(chapter, exercise)):
        return _FAULTY
    verdict = judge(keys[id], as_typed(attempt))
    is_unmarked = not editions and number not in drawn
    is_outdated = not verdict and is_unmarked and has_other_numbers(chapter, exercise)
    return _CHANGED if is_outdated else verdict
