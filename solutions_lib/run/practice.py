"""``check``: the answer box, for notebooks. It runs the page's own script, so the two agree."""

import functools
from typing import Any

from ..answers.ids import ResultId
from ..answers.judge import Verdict, judge
from ..answers.records import answer_key
from ..answers.schema import Key
from ..book.chapter import read_chapter
from ..book.source import Book
from .isolated import exercise_code, run


@functools.cache
def _keys(book: Book, number: str) -> dict[str, Key]:
    """Works the exercise out of sight, so a key is never stale and no notebook holds one."""
    for path in book.chapters:
        if number.encode() not in path.read_bytes():
            continue
        chapter = read_chapter(path)
        for exercise in (e for e in chapter.exercises if e.number == number):
            claims = run(exercise_code(chapter, exercise), chapter)
            return {claim.id: answer_key(claim) for claim in claims if claim.has_box}
    raise ValueError(f"There is no exercise {number!r}. An id looks like '20.1b.n'.")


def _as_typed(attempt: Any) -> str:
    attempt = attempt.tolist() if hasattr(attempt, "tolist") else attempt
    if isinstance(attempt, list | tuple):
        return f"[{', '.join(map(_as_typed, attempt))}]"
    return str(attempt)


def check(id: str, attempt: Any = "") -> Verdict:
    """Judge an attempt as the page's answer box would, without showing the answer.

    The attempt may be text, a number, a list of them, or a SymPy expression.

    >>> check("2.2b.mse", "2θ²/((n+1)(n+2))")
    ✓ Correct. Read as 2·θ^2/((n + 1)·(n + 2))
    """
    number = parts.exercise if (parts := ResultId.parse(id)) else id
    keys = _keys(Book.find(), number)
    if id not in keys:
        raise ValueError(f"Exercise {number} has no answer {id!r}. It has {', '.join(keys)}.")
    return judge(keys[id], _as_typed(attempt))
