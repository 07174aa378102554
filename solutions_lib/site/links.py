"""Where a link leads: from a page, and from a notebook, which may be far from the site."""

import functools
import posixpath
import re
from urllib.parse import quote

from ..book.catalogue import nearest_drill
from ..book.chapter import LINK, Cell, Chapter, Drill, Exercise, anchor
from .contents import Contents
from .withholding import is_held

LABEL = re.compile(r"^\(([\w-]+)\)=[ \t]*(?:\n|$)", re.M)
TYPING_HELP = "#typing-answers"  # Where a book has this label, its boxes link to it.
SOLVED, PRACTICE, REFERENCE = "solved", "practice", "reference"


def cell_id(label: str) -> str:
    """A notebook's cell ids are ASCII, and at most 64 characters long."""
    return quote(label.lower()).replace("%", "_")[-64:]


def exercise_labels(chapter: Chapter) -> dict[str, Cell]:
    """The cell that starts each exercise, and each of its parts."""
    labels = {anchor(e.number): e.cells[0] for e in chapter.exercises}
    for exercise in chapter.exercises:
        for letter in filter(None, exercise.parts):
            labels[anchor(exercise.number, letter)] = exercise.parts[letter].question[0]
    return labels


class Links:
    """Made once all pages have been read. Pages are known by their names in Sphinx."""

    def __init__(self, contents: Contents):
        self.chapters, self.book = contents.chapters, contents.book
        self.base = contents.app.config.html_baseurl.rstrip("/")
        self.posed = {k: n for n, c in self.chapters.items() for k in exercise_labels(c)}
        self.homes = self.posed | {
            label.lower(): name
            for name, chapter in self.chapters.items()
            for label in [*LABEL.findall(chapter.text), *(anchor(d.number) for d in chapter.drills)]
        }
        self.drills = [drill for chapter in self.chapters.values() for drill in chapter.drills]

    def destination(self, name: str, target: str) -> tuple[str | None, str]:
        """The page that a link on the page ``name`` leads to, and the label within it."""
        if target.startswith("#"):
            return self.homes.get(target[1:].lower()), target[1:].lower()
        page = posixpath.normpath(posixpath.join(posixpath.dirname(name), target))
        page = page.removesuffix(".md").lstrip("/")
        return (page if page in self.chapters else None), ""

    def _targets(self, name: str) -> list[str]:
        return [target for _, target in LINK.findall(self.chapters[name].text)]

    @functools.cached_property
    def _cited(self) -> set[str]:
        """The pages that chapters lead to, directly or through others."""
        found = {n for n, chapter in self.chapters.items() if chapter.path in self.book.chapters}
        waiting = list(found)
        while waiting:
            name = waiting.pop()
            pages = {self.destination(name, target)[0] for target in self._targets(name)}
            new = {page for page in pages if page and page not in found}
            found |= new
            waiting += new
        return found

    def notebooks(self, name: str) -> dict[str, str]:
        """The path within the site of each kind of notebook that a page has."""
        chapter = self.chapters[name]
        if chapter.path in self.book.chapters:
            return chapter_notebooks(chapter)
        if self.base or name not in self._cited or chapter.drills or is_held(chapter):
            return {}
        return {REFERENCE: f"notebooks/{REFERENCE}/{chapter.path.stem}.ipynb"}

    def address(self, name: str, kind: str, target: str) -> str | None:
        """From the notebook of this kind that is made of the page ``name``."""
        if "://" in target:
            return target
        page, label = self.destination(name, target)
        if page is None:
            return None
        if self.base:
            return f"{self.base}/{quote(page)}.html" + f"#{label}" * bool(label)
        paths = self.notebooks(page)
        # Practice leads to more practice, so that following a link gives nothing away.
        stays_unsolved = kind == PRACTICE and (not label or label in self.posed)
        path = (stays_unsolved and paths.get(PRACTICE)) or next(iter(paths.values()), None)
        if path is None:
            return None
        fragment = f"#cell-id={cell_id(label)}" if label else ""
        return f"../{quote(path.removeprefix('notebooks/'))}{fragment}"

    def outline(self, name: str) -> list[object]:
        """All that a page's notebooks, drills and boxes take from other pages."""
        addresses = [self.address(name, PRACTICE, target) for target in self._targets(name)]
        own = PageLinks(self, name)
        drills = map(own.nearest_drill, self.chapters[name].exercises)
        targets = [TYPING_HELP, *self._targets(name)]
        return [
            self.notebooks(name),
            addresses,
            [*(drill.number for drill in own.drills), own.own_drills, *map(own.address, targets)],
            [(drill.path, drill.number, drill.title) for drill in drills if drill],
        ]


class PageLinks:
    """Addresses from one page of the site, for what Sphinx does not resolve itself."""

    def __init__(self, links: Links, name: str):
        self.links, self.name = links, name

    def address(self, target: str) -> str | None:
        page, label = self.links.destination(self.name, target)
        if page is None:
            return None
        path = posixpath.relpath(page, posixpath.dirname(self.name) or ".")
        return f"{quote(path)}.html" + f"#{label}" * bool(label)

    @property
    def typing_help(self) -> str:
        return self.address(TYPING_HELP) or ""

    def nearest_drill(self, exercise: Exercise) -> Drill | None:
        return nearest_drill(exercise, self.links.drills)

    @property
    def drills(self) -> list[Drill]:
        """Those of this page's lecture."""
        lectures = {exercise.lecture for exercise in self.links.chapters[self.name].exercises}
        return [drill for drill in self.links.drills if drill.lecture in lectures]

    @property
    def own_drills(self) -> str | None:
        return self.address(f"#{anchor(self.drills[0].number)}") if self.drills else None


def chapter_notebooks(chapter: Chapter) -> dict[str, str]:
    stem = chapter.path.stem
    paths = {} if is_held(chapter) else {SOLVED: f"notebooks/{SOLVED}/{stem}.ipynb"}
    if chapter.exercises:
        paths[PRACTICE] = f"notebooks/{PRACTICE}/{stem}-practice.ipynb"
    return paths
