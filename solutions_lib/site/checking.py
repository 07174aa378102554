"""Finding the pages that are stale, and auditing and running them.

Chapters run in kernels, and their text is checked in other processes, side by side while Sphinx
parses those that are done. Nothing is forked, so it works on every system, and one run reports
the faults of all chapters.
"""

import functools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple, TypeVar

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ..book.audit import audit
from ..book.chapter import Chapter, read_chapter
from ..book.proofreading.report import Report
from ..book.source import PACKAGE, BookError
from ..run.cache import Runs, are_unchanged
from ..run.drills import CheckedDrill, DrillRuns
from ..run.execution import FaultyRunError, Run, digest
from ..run.proofs import prepare_reader, text_faults, text_report
from ..run.results import chapter_records
from .contents import Contents, FailedChecksError
from .downloads import write_notebooks
from .drills import summary
from .links import Links
from .overviews import Overviews, needs_results
from .rendering import page_source
from .unpublished import unpublished_faults
from .withholding import Withholding, is_held, shown_report

FEW_CHAPTERS = 4
Result = TypeVar("Result")


class Checked(NamedTuple):
    run: Run
    report: Report
    drills: list[CheckedDrill]


class Checking:
    def __init__(self, app: Sphinx, contents: Contents):
        self.contents, self.book = contents, contents.book
        self.chapters: dict[str, Chapter] = {}  # Whole, with all that is held back.
        self.runs = Runs(self.book, Path(app.doctreedir).parent / "runs")
        self.drill_runs = DrillRuns(self.runs)
        self.stamps: dict[str, str] = {}
        self.pending: dict[str, Callable[[], Checked]] = {}
        self.readers: ProcessPoolExecutor | None = None

    def find_outdated(self, app: Sphinx, env: BuildEnvironment, *_: set[str]) -> list[str]:
        """Contents decide what is stale, not file times."""
        self._read(env.found_docs)
        self.withholding = Withholding(self.contents.holding, list(self.chapters.values()))
        self.contents.chapters |= {n: self.withholding.chapter(c) for n, c in self.chapters.items()}
        self.links = Links(self.contents)
        code = digest(file.read_bytes() for file in sorted(PACKAGE.rglob("*.py")))
        unlisted = [name for name, c in self.chapters.items() if c.path not in self.book.pages]
        setting = [code, self.book.config, unlisted]
        own = {
            name: digest(
                [
                    c.text,
                    self.runs.key(c),
                    *map(self.drill_runs.key, c.drills),
                    self.links.outline(name),
                    *setting,
                ]
            )
            for name, c in self.chapters.items()
        }
        overviews = Overviews(self.contents)
        for name, chapter in self.chapters.items():
            sources = own.values() if needs_results(chapter) else [overviews.fill(chapter.text)]
            self.stamps[name] = digest([own[name], *sources])
        kept = self.contents.kept
        for name in set(kept) - set(self.chapters):
            del kept[name]
        stale = {
            name
            for name, stamp in self.stamps.items()
            if kept.get(name, {}).get("stamp") != stamp or not are_unchanged(kept[name]["inputs"])
        }
        return [n for n, c in self.chapters.items() if n in stale or (stale and needs_results(c))]

    def _read(self, names: set[str]) -> None:
        for folder in self.book.folders:
            if stray := next(folder.glob("*.ipynb"), None):
                name = stray.relative_to(self.book.root).as_posix()
                raise FailedChecksError(f"{name} would never run: chapters are .md files")
        order = {page: index for index, page in enumerate(self.book.pages)}
        paths = {name: self.book.root / f"{name}.md" for name in names}
        try:
            for name in sorted(paths, key=lambda name: order.get(paths[name], -1)):
                self.chapters[name] = read_chapter(paths[name])
        except BookError as error:
            raise FailedChecksError(str(error)) from None

    def _repeated_numbers(self) -> Iterator[str]:
        places: dict[str, str] = {}
        for chapter in self.chapters.values():
            for exercise in [*chapter.exercises, *chapter.drills]:
                place = chapter.place(exercise.line)
                if places.setdefault(exercise.number, place) != place:
                    yield f"{place}: the number is also used at {places[exercise.number]}"

    def start_running(self, app: Sphinx, env: BuildEnvironment, names: list[str]) -> None:
        faults = [fault for name in names for fault in audit(self.chapters[name], self.book)]
        if faults := [*faults, *self._repeated_numbers()]:
            raise FailedChecksError("\n".join(faults))
        for name in names:  # Or a label that has moved to another page would seem a duplicate.
            env.get_domain("std").clear_doc(name)
        # The longest go first, so that no core idles at the end. Overviews need all the others.
        names.sort(key=lambda n: (needs_results(self.chapters[n]), -len(self.chapters[n].code)))
        jobs = app.config.solutions_jobs or os.cpu_count() or 1
        pool = ThreadPoolExecutor(jobs)
        # Starting processes pays off only for a good many chapters.
        if jobs > 1 and sum(bool(self.chapters[name].exercises) for name in names) > FEW_CHAPTERS:
            self.readers = ProcessPoolExecutor(jobs, get_context("spawn"), prepare_reader)

        def begun(work: Callable[[], Result]) -> Callable[[], Result]:
            return work if jobs == 1 else pool.submit(work).result

        for name in names:
            chapter = self.chapters[name]
            drills = [
                begun(functools.partial(self.drill_runs.published, d)) for d in chapter.drills
            ]
            run = functools.partial(self.runs.run, chapter)
            if self.readers and not drills:
                self.pending[name] = begun(functools.partial(self._checked, name, run, []))
            else:  # The text is then checked in Sphinx's own thread, when its page is read.
                self.pending[name] = functools.partial(self._checked, name, begun(run), drills)
        pool.shutdown(wait=False)

    def _checked(
        self, name: str, run_code: Callable[[], Run], drills: list[Callable[[], CheckedDrill]]
    ) -> Checked:
        """Raises a BookError with the faults of the page's code, text and drills."""
        chapter = self.chapters[name]
        try:
            run, faults = run_code(), []
        except FaultyRunError as error:
            run, faults = Run(error.cells), [str(error)]
        report = text_report(chapter, run.cells, self.runs, readers=self.readers)
        checked = []
        for check in drills:
            try:
                checked.append(check())
            except BookError as error:
                faults.append(str(error))
        if faults := faults + text_faults(chapter, report):
            raise BookError("\n".join(faults))
        return Checked(run, report, checked)

    def _checked_or_all_faults(self, name: str) -> Checked:
        try:
            return self.pending.pop(name)()
        except BookError as first:
            faults = [str(first)]
        for other in list(self.pending):
            try:
                self.pending.pop(other)()
            except BookError as error:
                faults.append(str(error))
        raise FailedChecksError("\n".join(faults))

    def supply_source(self, app: Sphinx, name: str, source: list[str]) -> None:
        chapter, (run, report, drills) = self.chapters[name], self._checked_or_all_faults(name)
        shown = self.contents.chapters[name]
        faults = list(self.withholding.mistyped_marks(chapter, run.outputs))
        if shown is not chapter:
            faults += unpublished_faults(chapter, run.outputs, name, self.links)
        if faults:
            raise FailedChecksError("\n".join(faults))
        outputs = self.withholding.outputs(chapter, shown, run.outputs)
        self.contents.kept[name] = {
            "stamp": self.stamps[name],
            "inputs": run.inputs | {path: then for d in drills for path, then in d.inputs.items()},
            "drills": [summary(name, drill) for drill in drills if not is_held(shown)],
            "text": shown_report(chapter, shown, report),
            "records": chapter_records(shown, outputs),
        }
        self.contents.drills[name] = drills
        source[0] = page_source(self.contents, name, outputs)
        write_notebooks(self.contents, self.links, name, outputs)

    def stop(self, *_: object) -> None:
        self.runs.stop.set()
        self.drill_runs.close()
        if self.readers:
            self.readers.shutdown(cancel_futures=True)


def setup(app: Sphinx, contents: Contents) -> None:
    checking = Checking(app, contents)
    app.add_config_value("solutions_jobs", 0, "")
    app.connect("env-get-outdated", checking.find_outdated)
    app.connect("env-before-read-docs", checking.start_running)
    app.connect("source-read", checking.supply_source)
    app.connect("build-finished", checking.stop)
    app.add_event("solutions-stop")  # Sphinx does not emit build-finished on Ctrl-C.
    app.connect("solutions-stop", checking.stop)
