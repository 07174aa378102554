"""Reading a run of prose: its marks are carried out, and its relations tested and reported."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ...formulas.reading import Tree
from ...text import derivation as derivations
from ...text.comparison import Status
from ...text.statements import Finding, Formula, Role, Statement
from ..chapter import Cell
from .meanings import Meanings
from .prose import Mark, Math, Sentence, Words, sentences
from .report import Fate, Relation, Report

# Such a sentence sets the scene for the rest of its paragraph.
_SETS_THE_SCENE = re.compile(
    r"\W*(?:now |so |first |then |next )?(?:take|put|let|suppose|set|keep|fix|assume|consider)\b",
    re.I,
)


@dataclass
class Read:
    """A sentence, with what was found in it.

    ``excused`` holds the lines of words and the formulas that an ``unchecked`` mark precedes.
    """

    sentence: Sentence
    found: derivations.Sentence
    excused: list[Words | Formula] = field(default_factory=list)
    tied: list[tuple[Words, Tree]] = field(default_factory=list)


def _fault(finding: Finding) -> str:
    assert finding.outcome
    if finding.outcome.status is Status.FAILS:
        return f"{finding.text} is false: {finding.outcome.detail}"
    return f"{finding.text} cannot be checked: {finding.outcome.detail}"


class Passage:
    """``assumed`` holds what ``assume`` marks have put in force. Its owner ends that."""

    def __init__(self, meanings: Meanings, report: Report):
        self.meanings, self.report = meanings, report
        self.assumed: list[Statement] = []
        self._scene: list[Statement] = []
        self._waiting: list[Mark] = []

    def read(self, cell: Cell) -> Iterator[Read]:
        """Of a code cell, the caption and the description of its figure are read."""
        source = f"{cell.caption}\n\n{cell.alt}" if cell.is_code else cell.source
        for sentence in sentences(source, cell.line):
            if sentence.starts_paragraph:
                self._scene = []
            yield self._read(sentence, cell.is_code)

    def finish(self) -> None:
        for mark in self._waiting:
            self.report.fault(mark.line, f"no formula follows the mark '{mark.kind}'")
        self._waiting = []

    def _read(self, sentence: Sentence, is_caption: bool) -> Read:
        read, marks, formulas = (
            Read(sentence, derivations.Sentence()),
            dict[Formula, list[Mark]](),
            list[Formula](),
        )
        here, before = list[Statement](), ""
        for piece in sentence.pieces:
            if isinstance(piece, Mark):
                here += self._follow(piece)
            elif isinstance(piece, Math):
                formula = Formula(
                    piece.text,
                    piece.line,
                    piece.is_displayed,
                    before,
                    offset=piece.offset,
                    is_caption=is_caption,
                )
                if tie := next((mark for mark in self._waiting if mark.kind == "="), None):
                    formula = replace(formula, same_as=tie.text)
                formulas.append(formula)
                marks[formula], self._waiting, before = self._waiting, [], ""
            else:
                before += re.sub(r"[*_\[\]]", "", piece.text)
                # Directly before words, the mark is for a decision or a number in them.
                if (
                    re.search(r"\w", piece.text)
                    and self._waiting
                    and all(m.kind == "unchecked" for m in self._waiting)
                ):
                    read.excused.append(piece)
                    self.report.relations += [
                        Relation(
                            m.line, sentence.words.replace("$", "…"), Fate.UNCHECKED, reason=m.text
                        )
                        for m in self._waiting
                    ]
                    self._waiting = []
        read.found = self.meanings.derivation.read(formulas, [*self.assumed, *self._scene, *here])
        if _SETS_THE_SCENE.match(sentence.words):
            self._scene += read.found.assumed
        for formula in formulas:
            findings = [finding for finding in read.found.findings if finding.formula is formula]
            if not self._report(findings, marks[formula]):
                read.excused.append(formula)
        return read

    def _follow(self, mark: Mark) -> list[Statement]:
        """Returns what the mark assumes for its own sentence alone."""
        try:
            if mark.kind in ("at", "assume"):
                statements = self.meanings.derivation.declared(mark.text)
                if not all(statement.links for statement in statements):
                    raise ValueError("it needs relations such as n = 2")
                self.assumed += statements if mark.kind == "assume" else []
                return statements if mark.kind == "at" else []
            if mark.kind in ("=", "wrong", "unchecked"):
                if mark.kind == "unchecked" and len(mark.text.split()) < 2:
                    raise ValueError("it needs a reason")
                self._waiting.append(mark)
            else:
                self.meanings.follow(mark)
        except ValueError as error:
            self.report.fault(mark.line, f"the mark '{mark.kind}' cannot be followed: {error}")
        return []

    def _report(self, findings: Sequence[Finding], marks: Sequence[Mark]) -> bool:
        """Whether the formula needs no excuse. A mark covers as many relations as it says."""
        excuses = [mark for mark in marks if mark.kind != "=" for _ in range(mark.count)]
        is_excused = bool(excuses)
        for finding in findings:
            fate, reason = (
                {Role.DEFINITION: Fate.DEFINES, Role.ASSUMPTION: Fate.ASSUMED}.get(
                    finding.role, Fate.CONFIRMED
                ),
                "",
            )
            if finding.role is Role.CLAIM and not finding.is_confirmed:
                fails = finding.status is Status.FAILS
                usable = [mark for mark in excuses if fails or mark.kind != "wrong"]
                if not usable:
                    self.report.fault(finding.line, _fault(finding))
                    continue
                excuses.remove(usable[0])
                fate, reason = (
                    Fate.REFUTED if usable[0].kind == "wrong" else Fate.UNCHECKED,
                    usable[0].text,
                )
            display = finding.formula.line if finding.is_displayed else 0
            self.report.relations.append(
                Relation(
                    finding.line, f"${finding.latex}$", fate, display, finding.right.row, reason
                )
            )
        for mark in dict.fromkeys(excuses):
            if mark.kind == "unchecked" and not any(
                finding.role is Role.CLAIM for finding in findings
            ):
                self.report.relations.append(
                    Relation(mark.line, "a number", Fate.UNCHECKED, reason=mark.text)
                )
            else:
                advice = (
                    "nothing after it is false"
                    if mark.kind == "wrong"
                    else "more can be checked than it says"
                )
                self.report.fault(mark.line, f"remove the mark '{mark.kind}': {advice}")
        return not is_excused
