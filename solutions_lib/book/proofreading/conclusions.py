"""What a part's solution ends in, or announces as a result, against its checked answers."""

import math
from collections.abc import Iterator, Sequence

from ...answers.schema import CheckRecord
from ...formulas.reading import Tree
from ...text import relations, trees
from ...text.comparison import Status
from ..outline import Fault
from .decisions import wrong_decisions
from .meanings import entries_of, values_of
from .numbers import Number, Sources, Use
from .quantities import Expression, Quantities


def _last_number(found: Sequence[Quantities]) -> Number | None:
    sums = (a.values[-1] for own in found for a in own.arithmetic if a.values and not a.has_names)
    numbers = [*sums, *(number for own in found for number in own.numbers)]
    return max(reversed(numbers), key=lambda number: number.line, default=None)


def _wrong_numbers(
    found: Sequence[Quantities], records: Sequence[CheckRecord], sources: Sources
) -> Iterator[Fault]:
    """A given is a number of the exercise, but it cannot stand in for the answer."""
    answers = [record for record in records if record["kind"] == "answer"]
    shown = [number for own in found for number in own.everything]
    numeric = [answer for answer in answers if values_of([answer])]
    absent = [
        answer
        for answer in numeric
        if not all(
            math.isinf(v) or any(number.rounds(v) for number in shown) for v in values_of([answer])
        )
    ]
    last = _last_number(found)
    announced = [number for own in found for number in own.numbers if number.use is Use.RESULT]
    suspects = [n for n in announced if absent or (numeric and n is last and not n.is_trivial)]
    suspects = [number for number in suspects if not sources.is_computed(number)]
    has_formula = any(entry["value"] is None for answer in answers for entry in answer["entries"])
    if (
        last
        and numeric
        and absent == numeric
        and not has_formula
        and not any(map(last.rounds, values_of(records)))
    ):
        suspects.append(last)
    expected = " and ".join(f"{answer['id']} is {answer['stated']}" for answer in absent or numeric)
    # A number with no source at all has been reported as that.
    for number in filter(sources.explain, dict.fromkeys(suspects)):
        yield number.line, f"the text concludes {number.text}, but {expected}"


def _may_be(formula: Expression, other: Tree) -> bool:
    """A formula that cannot be evaluated gets the benefit of the doubt."""
    tree, glossary = formula.member.tree, formula.glossary
    if tree == other or relations.test(glossary, tree, "=", other).status is Status.HOLDS:
        return True
    return relations.test(glossary, tree, "=", tree).status is not Status.HOLDS


def _wrong_formulas(found: Sequence[Quantities], records: Sequence[CheckRecord]) -> Iterator[Fault]:
    """A formula announced in an answer's symbols must be a result, or a side of a relation.

    That holds for the part's last formula, and for any if the answer is nowhere in the text.
    """
    shown = [formula for own in found for formula in own.formulas]
    known = [entry for record in records for entry in entries_of(record)]
    known += [formula.member.tree for formula in shown if formula.is_confirmed]
    for answer in (record for record in records if record["kind"] == "answer"):
        for entry in (entry for entry in entries_of(answer) if entry[0] != "value"):
            names = set(trees.names_in(entry))
            suspects = [f for f in shown if f.is_announced and f.names == names]
            if suspects and any(f.names & names and _may_be(f, entry) for f in shown):
                suspects = [formula for formula in suspects if formula is shown[-1]]
            for formula in suspects:
                if not any(_may_be(formula, other) for other in known):
                    said = f"the text concludes {formula.member.source}"
                    yield formula.line, f"{said}, but {answer['id']} is {answer['stated']}"


def wrong_conclusions(
    found: Sequence[Quantities], records: Sequence[CheckRecord], sources: Sources
) -> Iterator[Fault]:
    """``found`` holds the sentences of a part's solution, without its common mistakes."""
    sentences = [
        (own.read.sentence.line, own.read.sentence.words) for own in found if not own.read.excused
    ]
    yield from wrong_decisions(sentences, records)
    yield from _wrong_numbers(found, records, sources)
    yield from _wrong_formulas(found, records)
