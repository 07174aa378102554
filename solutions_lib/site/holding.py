"""Which lectures' solutions are held back, from ``solutions_through``."""

import difflib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..book.source import Book, BookError, lectures_in
from ..run.execution import digest

SETTING, ALL = "solutions_through", "all"


def _near_misses(settings: Any) -> Iterator[str]:
    for name, value in settings.items() if isinstance(settings, dict) else ():
        if difflib.get_close_matches(str(name).lower(), [SETTING], cutoff=0.8):
            yield name
        yield from _near_misses(value)


def _configured(book: Book) -> str:
    """A setting that was passed over in silence would publish every solution."""
    others = {name: value for name, value in book.config.items() if name != SETTING}
    if name := next(_near_misses(others), None):
        raise BookError(f"In _config.yml, write '{name}:' as '{SETTING}:', and do not indent it.")
    value = book.config.get(SETTING, ALL)
    return "" if value is None else str(value)


def _last_released(through: str, chapters: dict[Path, set[str]]) -> int:
    """Its place among the chapters, or -1 if there is none."""
    if through.isdecimal():
        numbered = (
            (max(map(int, lectures)), index)
            for index, lectures in enumerate(chapters.values())
            if all(map(str.isdecimal, lectures))
        )
        reached = [(number, index) for number, index in numbered if number <= int(through)]
        return max(reached)[1] if reached and int(through) else -1
    for index, (page, lectures) in enumerate(chapters.items()):
        if through.upper() in {page.stem.upper(), *lectures}:
            return index
    raise BookError(
        f"Solutions cannot be published through {through!r}. Give a lecture's number, the name "
        f"of a chapter's file, 0 for none, or '{ALL}'."
    )


class Holding:
    """``through`` is from the command line, and wins over ``_config.yml``."""

    def __init__(self, book: Book, through: str | None = None):
        configured = _configured(book)
        self.book, self.through = book, (configured if through is None else through).strip()
        self.pages: list[Path] = []  # Those that are held.
        if self.through.lower() == ALL:
            self.through = ALL
            return
        chapters = {page: found for page in book.chapters if (found := lectures_in(page))}
        lectures, stop = list(chapters.values()), _last_released(self.through, chapters) + 1
        self._later = set[str]().union(*lectures[stop:])
        self._earlier = set[str]().union(*lectures[:stop])
        self.pages = [
            page
            for page in [*chapters, *book.drill_pages]
            if any(map(self.holds, lectures_in(page)))
        ]

    def holds(self, number: str) -> bool:
        """For the number of a lecture, an exercise or a drill."""
        if self.through == ALL:
            return False
        lecture = number.partition(".")[0].upper()
        if lecture in self._later | self._earlier:
            return lecture in self._later
        # A drill's lecture need not have a chapter.
        reached = max(map(int, filter(str.isdecimal, [self.through, *self._earlier])), default=0)
        return not (lecture.isdecimal() and 0 < int(lecture) <= reached)

    @property
    def fingerprint(self) -> str:
        """It changes whenever something that was published may now be withheld."""
        if not self.pages:
            return ""
        texts = [page.read_bytes() for page in self.book.pages if page.is_file()]
        return digest([self.pages, *(text for text in texts if b"reveal" in text.lower())])
