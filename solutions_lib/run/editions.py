"""Whether the problem in a reader's practice notebook is still the one in the book."""

import os
import re
from pathlib import Path

from ..book.chapter import LINK, Chapter, Exercise
from ..book.files import read_state
from ..book.givens import givens_of
from .cell_labels import givens_digest, short_digest

_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def _statement(exercise: Exercise) -> str:
    return LINK.sub(r"\1", " ".join(cell.text or cell.source for cell in exercise.problem))


def edition(exercise: Exercise) -> str:
    """A mark of the problem, then one of its answers. Notebooks store it."""
    givens = {given.name for given in givens_of(exercise)}
    problem = _statement(exercise).split()
    problem += filter(None, (givens_digest(cell.tree, givens) for cell in exercise.cells))
    answers = sorted(f"{c.id}={c.stated}" for c in exercise.calls if c.function == "answer")
    return f"{short_digest(' '.join(problem))}-{short_digest(' '.join(answers))}"


def has_changed(then: str, now: str) -> bool:
    """Rewording leaves the answers as they were, and a corrected answer leaves the problem."""
    return all(old != new for old, new in zip(then.split("-"), now.split("-"), strict=False))


def has_other_numbers(chapter: Chapter, exercise: Exercise) -> bool:
    """For a practice notebook from version 0.1, which holds no marks: read the notebook itself.

    JupyterLab names the open notebook, and a kernel runs in its folder.
    """
    name = Path(os.environ.get("JPY_SESSION_NAME") or f"{chapter.path.stem}-practice.ipynb").name
    match read_state(Path(name)):
        case {"cells": list(cells)}:
            texts = ["".join(cell["source"]) for cell in cells]
        case _:
            return False
    if not any(f'check("{exercise.number}' in text for text in texts):
        return False
    heading = f"## Exercise {exercise.number}:"
    theirs = next((LINK.sub(r"\1", text) for text in texts if text.startswith(heading)), "")
    return not set(_NUMBER.findall(theirs)) <= set(_NUMBER.findall(_statement(exercise)))
