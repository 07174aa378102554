"""Finding a book's drills: by the names that people use, and near an exercise."""

from collections.abc import Sequence
from pathlib import Path

from .chapter import Drill, Exercise, read_chapter
from .source import Book, BookError


def all_drills(book: Book) -> list[Drill]:
    return [drill for page in book.drill_pages for drill in read_chapter(page).drills]


def _is_called(drill: Drill, name: str) -> bool:
    """By its own number, its lecture's, or its file."""
    if Path(name).parent.name == drill.path.parent.name:
        return Path(name).stem == drill.path.stem
    return name.upper().lstrip("0") in (drill.number.upper(), drill.lecture.upper())


def select_drills(book: Book, names: Sequence[str]) -> list[Drill]:
    """All of them if there are no names."""
    drills = all_drills(book)
    if not drills:
        raise BookError("This book has no drills.")
    for name in names:
        if not any(_is_called(drill, name) for drill in drills):
            known = ", ".join(dict.fromkeys(drill.lecture for drill in drills))
            raise BookError(
                f"There is no drill for {name!r}. The lectures with drills are {known}."
            )
    return [d for d in drills if not names or any(_is_called(d, name) for name in names)]


def chapters_and_drills(book: Book, names: Sequence[str]) -> tuple[list[Path], list[Drill]]:
    """A lecture's number names both its chapter and its drills."""
    drills = all_drills(book)
    if not names:
        return book.chapters, drills
    of_drills = [n for n in names if not n.isdecimal() and any(_is_called(d, n) for d in drills)]
    of_chapters = [name for name in names if name not in of_drills]
    chosen = [drill for drill in drills if any(_is_called(drill, name) for name in names)]
    return book.select(of_chapters) if of_chapters else [], chosen


def nearest_drill(exercise: Exercise, drills: Sequence[Drill]) -> Drill | None:
    """One that names the exercise; else of its lecture; else with the most topics in common."""

    topics = set(exercise.tags("topics"))

    def nearness(drill: Drill) -> tuple[bool, bool, int]:
        shared = topics.intersection(drill.tags("topics"))
        is_named = exercise.number in drill.tags("exercises")
        return is_named, drill.lecture == exercise.lecture, len(shared)

    nearest = max(drills, key=nearness, default=None)
    return nearest if nearest and any(nearness(nearest)) else None
