"""Tables made from the chapters, put in where a page says ``<!-- generated: name -->``."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from ..answers.false_alarms import EXACTLY_TESTED, LEVEL, LEVEL_FOR_A_MEAN
from ..answers.schema import Record
from ..book.chapter import Chapter, Exercise, anchor
from ..book.proofreading.report import Fate, Report
from .contents import Contents
from .withholding import is_held

PLACEHOLDER = re.compile(r"<!-- generated: ([\w-]+)(?: ([\w-]+))? -->")
REVIEW = "<!-- generated: review -->"
# These need no chapter to have run, so a page that has no others is stale only if they change.
_FROM_THE_OUTLINE = {"used-in", "index", "progress", "review", "drills"}
_KINDS = ("symbolic", "exact", "simulated")


def needs_results(chapter: Chapter) -> bool:
    """Such a page is read last, and again whenever any page changes."""
    return not {name for name, _ in PLACEHOLDER.findall(chapter.text)} <= _FROM_THE_OUTLINE


def _link(number: str, text: str = "", part: str = "") -> str:
    return f"[{text or number}](#{anchor(number, part)})"


def _table(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    return "\n".join(
        "| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows]
    )


def _fold(title: str, text: str) -> str:
    return f'<details class="fold"><summary>{title}</summary><div>\n\n{text}\n\n</div></details>'


def _as_text(text: str) -> str:
    """A table's cell, in which only the math between dollar signs is markup."""
    parts = re.split(r"(\$[^$]+\$)", " ".join(text.split()))
    return "".join(
        part.replace("|", r"\vert ")
        if part.startswith("$")
        else re.sub(r"([^\w\s]|_)", r"\\\1", part)
        for part in parts
    )


def _power_of_ten(number: float) -> str:
    mantissa, power = f"{number:.1e}".split("e")
    factor = "" if mantissa == "1.0" else rf"{mantissa} \times "
    return f"${factor}10^{{{int(power)}}}$"


def _counts(records: list[Record]) -> list[int]:
    kinds = [sum(r["kind"] == kind for r in records) for kind in ("answer", "step")]
    evidence = [sum(kind in r["evidence"] for r in records) for kind in _KINDS]
    return [*kinds, *evidence, sum(r["kind"] == "argued" for r in records)]


class Overviews:
    """Each public method is the name of a placeholder."""

    def __init__(self, contents: Contents):
        self._contents = contents
        self._posed = [chapter for chapter in contents.chapters.values() if chapter.exercises]
        self._is_holding = bool(contents.holding.pages)
        self._names = {chapter.path: name for name, chapter in contents.chapters.items()}
        self._exercises: list[Exercise] = [e for c in contents.solved.values() for e in c.exercises]
        self._drills = [d for c in contents.chapters.values() if not is_held(c) for d in c.drills]

    @property
    def _chapters(self) -> list[tuple[Chapter, list[Record]]]:
        return [(c, self._contents.records_of(name)) for name, c in self._contents.solved.items()]

    @property
    def _records(self) -> list[Record]:
        return [record for _, own in self._chapters for record in own]

    @property
    def _texts(self) -> list[tuple[Chapter, Report]]:
        return [(c, self._contents.text_of(name)) for name, c in self._contents.solved.items()]

    def _chapter_link(self, chapter: Chapter) -> str:
        return f"[{chapter.title}](</{self._names[chapter.path]}.md>)"

    def fill(self, text: str) -> str:
        return PLACEHOLDER.sub(
            lambda m: getattr(self, m[1].replace("-", "_"))(*filter(None, [m[2]])), text
        )

    def used_in(self, label: str) -> str:
        users = [_link(e.number) for e in self._exercises if f"#{label}" in e.links]
        return f"*Used in* {', '.join(users)}." if users else ""

    def index(self, kind: str) -> str:
        groups = defaultdict(list)
        for exercise in self._exercises:
            for tag in exercise.tags(kind):
                groups[tag[0].upper() + tag[1:]].append(_link(exercise.number))
        rows = ([tag, ", ".join(groups[tag])] for tag in sorted(groups, key=str.casefold))
        return _table([kind.removesuffix("s").title(), "Exercises"], rows) + self._left_out()

    def _left_out(self) -> str:
        return "\n\n*Exercises whose solutions come later are left out here.*" * self._is_holding

    def totals(self) -> str:
        answers, steps, *_, argued = _counts(self._records)
        parts = sum(len(exercise.parts) for exercise in self._exercises)
        return (
            f"The book has {len(self._exercises)} exercises in {parts} parts. This copy passed "
            f"{answers} checks of answers and {steps} of intermediate steps; {argued} parts rest "
            f"on a written argument.{self._left_out()}"
        )

    def lines(self) -> str:
        relations = [relation for _, report in self._texts for relation in report.relations]
        counts = Counter((relation.fate, bool(relation.display)) for relation in relations)
        rows = ([fate.value.capitalize(), counts[fate, True], counts[fate, False]] for fate in Fate)
        return _table(["Relations in the chapters", "Displayed", "Within a line"], rows)

    def unchecked(self) -> str:
        rows = [
            [
                _link(number)
                if (number := chapter.exercise_at(r.line))
                else self._chapter_link(chapter),
                _as_text(r.text),
                _as_text(r.reason),
            ]
            for chapter, report in self._texts
            for r in report.relations
            if r.fate is Fate.UNCHECKED
        ]
        return (
            _table(["Where", "What", "Why it is not checked"], rows) if rows else "There are none."
        )

    def false_alarms(self) -> str:
        kinds = [kind for record in self._records for kind in record["simulations"]]
        tests = sum(kind in EXACTLY_TESTED for kind in kinds)
        means = len(kinds) - tests
        chance = tests * LEVEL + means * LEVEL_FOR_A_MEAN
        return (
            f"The exercises hold {tests} simulated probabilities and distributions, each with a "
            f"false-alarm probability of at most {_power_of_ten(LEVEL)}, and {means} simulated "
            f"means, each with about {_power_of_ten(LEVEL_FOR_A_MEAN)}. Adding these up, a correct "
            f"book fails under a new seed about once in {round(1 / max(chance, LEVEL), -3):,.0f} "
            "runs, or less."
        )

    def counts(self) -> str:
        rows = [[self._chapter_link(c), *_counts(own)] for c, own in self._chapters]
        header = ["Chapter", "Answers", "Steps", "Symbolic", "Exact", "Simulated", "Argued"]
        return _table(header, [*rows, ["**Whole book**", *_counts(self._records)]])

    def argued(self) -> str:
        def part(record: Record) -> str:
            return _link(
                record["exercise"],
                record["exercise"] + f"({record['part']})" * bool(record["part"]),
                record["part"],
            )

        rows = (
            [c.title, ", ".join(part(r) for r in own if r["kind"] == "argued") or "none"]
            for c, own in self._chapters
        )
        return _table(["Chapter", "Parts"], rows)

    def answers(self) -> str:
        blocks = []
        for chapter, own in self._chapters:
            rows = (
                [_link(r["exercise"], r["id"], r["part"]), ", ".join(r["evidence"])]
                for r in own
                if r["kind"] == "answer"
            )
            blocks.append(_fold(chapter.title, _table(["Answer", "Evidence"], rows)))
        return "\n\n".join(blocks)

    def drill_totals(self) -> str:
        drills = self._contents.drill_summaries()
        variants = [variant for drill in drills for variant in drill["variants"]]
        return (
            f"The {len(drills)} drills have {len(variants):,} variants, and each was checked "
            f"in the same way: {sum(len(variant['answers']) for variant in variants):,} answers, "
            f"and {sum(drill['confirmed'] for drill in drills):,} relations in their text. "
            "The tables below count the exercises alone."
        )

    def review(self) -> str:
        if self._is_holding and not self._drills:
            return "*The review starts once the first solutions are published.*"
        return '<div class="review"><noscript>The review needs JavaScript.</noscript></div>'

    def drills(self) -> str:
        rows = ([_link(drill.number), _as_text(drill.title)] for drill in self._drills)
        return _fold("All the drills", _table(["Drill", "Subject"], rows))

    def progress(self) -> str:
        rows = (
            [
                self._chapter_link(c),
                len(c.exercises),
                "solutions come later"
                if is_held(c)
                else f'<span data-progress="{html.escape(self._names[c.path])}"></span>',
            ]
            for c in self._posed
        )
        return _table(["Chapter", "Exercises", "Your progress"], rows)
