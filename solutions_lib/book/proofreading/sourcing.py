"""Finding a source for each number of an exercise's text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy as sp

from ..chapter import Cell
from ..outline import Fault, Section
from .facts import Datum, restored
from .numbers import Number, Sources, Use, flat, literals_of, numbers_in_words
from .prose import Words
from .quantities import LARGEST_STRUCTURAL, Arithmetic, Quantities


class Sourcing:
    """``sources`` grows as the exercise is read, and ``shown`` holds every number so far."""

    def __init__(self, cells: Sequence[Cell], data: Sequence[Datum]):
        self.givens = flat([datum["numbers"] for datum in data if "numbers" in datum])
        typed = [
            n for cell in cells if cell.is_code and not cell.caption for n in literals_of(cell)
        ]
        self.sources, self.shown = (
            Sources(givens=list(self.givens), structure=typed),
            list[Number](),
        )
        for model in (restored(d["model"]) for d in data if d["is_given"] and "model" in d):
            ends = (end for unknown in model.unknowns for end in (unknown.low, unknown.high))
            constants = [*model.support, *model.known.values(), *ends]
            self.sources.givens += [
                float(value) for value in constants if value.is_number and value.is_finite
            ]
            self.sources.structure += [
                abs(float(value)) for value in model.density.atoms(sp.Rational)
            ]

    def _stale_inputs(self, arithmetic: Arithmetic, chosen: list[float]) -> list[Number]:
        """True arithmetic is stale if neither its value nor its inputs are the exercise's."""
        results = [value for value in self.sources.checked if value not in (0, 1)]
        if arithmetic.has_names or any(
            n.rounds(value) for n in arithmetic.values for value in results
        ):
            return []
        inputs = [
            n for n in arithmetic.inputs if not any(n.rounds(v.value) for v in arithmetic.values)
        ]
        local = replace(self.sources, givens=[*self.sources.givens, *chosen, 2])
        return [
            n
            for n in inputs or arithmetic.inputs
            if not (local.explain(n) or self._is_structural(n, None))
        ]

    def _is_structural(self, number: Number, cell: Cell | None) -> bool:
        """Where no number is given, a whole one, as in "divides it by 4", cannot go stale."""
        parts = number.inputs or [number]
        if "%" in number.text or any(part.value % 1 for part in parts):
            return False
        is_drawn = (
            cell is not None and cell.is_code and any(map(number.is_value, self.sources.structure))
        )
        return is_drawn or not (
            self.givens or any(abs(part.value) > LARGEST_STRUCTURAL for part in parts)
        )

    def faults(self, found: Sequence[Quantities]) -> Iterator[Fault]:
        """``found`` holds the sentences of one question, hint or solution."""
        sources, chosen = self.sources, [number.value for own in found for number in own.chosen]
        own_results = []
        for own in found:
            in_problem = own.cell.place.section is Section.PROBLEM
            for arithmetic in own.arithmetic:
                stale = self._stale_inputs(arithmetic, chosen)
                yield from (sources.unexplained(number, in_problem) for number in stale)
                if not stale:
                    own_results += [number.value for number in arithmetic.values]
                    sources.structure += [number.value for number in arithmetic.inputs]
        sources.derived += own_results
        for own in found:
            in_problem = own.cell.place.section is Section.PROBLEM and not own.cell.is_code
            drawn = literals_of(own.cell) if own.cell.is_code else []
            local = replace(sources, givens=[*sources.givens, *chosen, *drawn])
            if in_problem:  # A problem may quote only the results that it shows to be true.
                local = replace(local, checked=[], derived=own_results)
            self.shown += own.everything
            for number in own.numbers:
                if not (
                    local.explain(number)
                    or (not in_problem and self._is_structural(number, own.cell))
                ):
                    yield sources.unexplained(number, in_problem)

    def faults_in_labels(self, cells: Sequence[Cell]) -> Iterator[Fault]:
        for call in (call for cell in cells for call in cell.calls):
            for number in numbers_in_words(Words(call.label or "", call.line)):
                number = replace(number, use=Use.QUANTILE) if "_" in (call.label or "") else number
                is_in_the_text = any(number.is_value(other.value) for other in self.shown)
                if number.value % 1 and not (self.sources.explain(number) or is_in_the_text):
                    yield self.sources.unexplained(number, in_problem=False)
