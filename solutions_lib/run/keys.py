"""An exercise's answer keys. It is worked out of sight, so no notebook holds them."""

import contextlib
import functools
import warnings
from pathlib import Path

from IPython.utils.capture import capture_output

from ..answers.receivers import Collector, Failure, receiving
from ..answers.records import answer_key
from ..answers.schema import Key
from ..book.chapter import Chapter, Exercise, read_chapter
from ..book.files import file_digest
from ..book.source import Book, BookError
from .isolated import execute, exercise_code


class _Lenient(Collector):
    """A failure's message holds the right answer, so it is dropped."""

    def failed(self, failure: Failure) -> None:
        pass


@functools.cache
def _chapter(path: Path, digest: str) -> Chapter:
    return read_chapter(path)


def find_exercise(book: Book, number: str) -> tuple[Chapter, Exercise] | None:
    """A chapter that cannot be read matters only if no other has the exercise."""
    fault = None
    for path in book.chapters:
        try:
            if number.encode() in path.read_bytes():
                chapter = _chapter(path, file_digest(path))
                for exercise in (e for e in chapter.exercises if e.number == number):
                    return chapter, exercise
        except (BookError, OSError):
            fault = ValueError(f"The book's {path.name} cannot be read, so nothing can be checked.")
    if fault:
        raise fault
    return None


_KEYS: dict[tuple[Path, str, str], dict[str, Key]] = {}


def keys_of(chapter: Chapter, exercise: Exercise) -> dict[str, Key]:
    """By id. An answer is missing if a fault in the book keeps it from being confirmed."""
    edition = chapter.path, chapter.text, exercise.number
    if edition not in _KEYS:
        with (
            contextlib.chdir(chapter.path.parent),
            capture_output(),
            warnings.catch_warnings(action="ignore"),
            receiving(_Lenient()) as passed,
        ):
            with contextlib.suppress(Exception):  # Its traceback would show the solution.
                execute(exercise_code(chapter, exercise), chapter)
            _KEYS[edition] = {c.id: answer_key(c) for c in passed.claims if c.has_box}
    return _KEYS[edition]
