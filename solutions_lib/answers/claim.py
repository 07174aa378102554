"""A stated value with its evidence, and the comparison of the two."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Rational
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from ..formulas.symbols import Point
from ..formulas.syntax import names_in
from ..inference.simulation import Estimate, SimulatedCdf
from ..numerics.expressions import numeric
from . import monte_carlo
from .equality import one_branch, proves_equal
from .scope import Scope
from .stated import Entry, Stated, verdict_choices
from .summaries import Summary, argument_names, call_with


class DisagreementError(AssertionError):
    """The evidence contradicts the stated value. A check that cannot be made is a ValueError."""


def value_at(expression: sp.Expr, point: Point) -> float:
    """A real value, or NaN where there is none."""
    value = expression.xreplace(point).evalf(25, chop=1e-100)
    if value.is_Float and value._prec <= 1:  # Digits were lost without end: an unproved zero.
        return 0.0
    return float(value) if value.is_extended_real and value.is_number else math.nan


@dataclass
class Claim:
    """Evidence is worked out once, so that other stated values can be replayed against it."""

    id: str
    label: str
    text: str
    has_box: bool
    evidence: dict[str, Any]
    where: str = ""
    symbols: Sequence[sp.Symbol | Summary] = ()
    samples: Sequence[ArrayLike] = ()
    choices: Sequence[str] = ()
    offer: Sequence[str] = ()
    slips: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise ValueError(f"the stated value must be text, not {self.text!r}")
        if not {"symbolic", "exact"} & set(self.evidence):
            raise ValueError("there is no symbolic or exact evidence")
        self.choices = verdict_choices(self.text, self.choices)

    @functools.cached_property
    def stated(self) -> Stated:
        return Stated.read(self.text)

    @functools.cached_property
    def scope(self) -> Scope:
        texts = [] if self.choices else [self.text, *self.slips]
        names = {name for text in texts for name in names_in(Stated.read(text).tree)}
        derived = {
            s
            for part in np.ravel(np.array(self.evidence.get("symbolic", ()), dtype=object))
            for s in getattr(part, "free_symbols", ())
        }
        if self.is_function:
            names |= set(argument_names(self.evidence["exact"]))
        declared = [*sorted(derived, key=str), *self.symbols]
        return Scope(
            {*names, *self.offer, *(s.name for s in derived)}, declared, self.where, self.samples
        )

    @property
    def is_function(self) -> bool:
        exact = self.evidence.get("exact")
        return callable(exact) and not isinstance(exact, sp.Basic)

    @functools.cached_property
    def _exact(self) -> list[tuple[Point, Any]]:
        if not self.is_function:
            return [({}, self.evidence["exact"])]
        return [
            (point, call_with(self.evidence["exact"], self.scope.arguments(point, index)))
            for index, point in enumerate(self.scope.points[: max(3, len(self.samples))])
        ]

    @functools.cached_property
    def _symbolic(self) -> list[sp.Expr]:
        expressions = []
        for part in self._flat(self.evidence["symbolic"]):
            part = (
                sp.Rational(part.numerator, part.denominator)
                if isinstance(part, Rational)
                else part
            )
            if isinstance(part, sp.Basic) and part.has(sp.Integral, sp.Sum, sp.Limit):
                raise ValueError(f"SymPy left the evidence {part} unevaluated")
            if not isinstance(part, sp.Expr) or part.has(sp.Float):
                raise ValueError(
                    f"symbolic evidence {part!r} is not exact SymPy; pass it as exact="
                )
            renamed = part.xreplace({s: self.scope.symbols[s.name] for s in part.free_symbols})
            expressions.append(one_branch(renamed, self.scope))
        return expressions

    def _flat(self, evidence: Any) -> list[Any]:
        values, shape = np.array(evidence, dtype=object), self.stated.shape
        is_vector = isinstance(evidence, sp.MatrixBase) and values.shape == (*shape, 1)
        if values.shape != shape and not is_vector:
            raise ValueError(f"the evidence has shape {values.shape}, the stated value {shape}")
        return list(values.ravel())

    def _numbers(self, evidence: Any) -> list[float]:
        parts = self._flat(evidence)
        if any(
            isinstance(p, bool | np.bool_ | str | Estimate) or np.iscomplexobj(p) for p in parts
        ):
            raise ValueError(f"exact evidence must be computed real numbers, not {evidence!r}")
        return [float(part) for part in parts]

    @functools.cached_property
    def unrounded(self) -> list[sp.Expr]:
        """The stated value, with each rounded number replaced by the one that was found."""
        values = [entry.expression(self.scope.symbols) for entry in self.stated.entries]
        found = self._numbers(self._exact[0][1]) if "exact" in self.evidence else self._symbolic
        return [
            value if entry.places is None else sp.Float(sp.N(precise, 17), 17)
            for entry, value, precise in zip(self.stated.entries, values, found, strict=True)
        ]

    def verify(self, text: str) -> None:
        """Raise unless every piece of evidence agrees with ``text``."""
        if self.choices:
            return self._verify_verdict(text)
        stated = Stated.read(text)
        if stated.shape != self.stated.shape:
            raise ValueError(f"{text} has another shape than {self.text}")
        if "symbolic" in self.evidence:
            for entry, derived in zip(stated.entries, self._symbolic, strict=True):
                self._verify_symbolic(text, entry, derived)
        if "exact" in self.evidence:
            if not self.is_function and set(names_in(stated.tree)) & set(self.scope.symbols):
                raise ValueError("exact evidence for a formula must be a function of its symbols")
            for point, evidence in self._exact:
                found = self._numbers(evidence)
                if not all(
                    [self._agrees(e, point, f) for e, f in zip(stated.entries, found, strict=True)]
                ):
                    raise DisagreementError(self._report(text, stated, point, found))
        if "simulated" in self.evidence:
            for value, simulated in zip(
                self.unrounded, self._flat(self.evidence["simulated"]), strict=True
            ):
                if conflict := _simulation_conflict(value, simulated):
                    place = _place(simulated.simulation.point)
                    raise DisagreementError(
                        f"stated {text}, but simulation{place} gives {conflict}"
                    )
        return None

    def _agrees(self, entry: Entry, point: Point, found: float) -> bool:
        if math.isnan(found):
            raise ValueError(f"the evidence is NaN or not real{_place(point)}")
        return entry.agrees(value_at(entry.expression(self.scope.symbols), point), found)

    def _report(self, text: str, stated: Stated, point: Point, found: list[float]) -> str:
        shown = [
            f"{value:.10g}"
            if entry.places is None
            else f"{value:.{max(entry.places, 0)}f} ({value:.10g})"
            for entry, value in zip(stated.entries, found, strict=True)
        ]
        report = f"stated {text}, but exact evidence gives {', '.join(shown)}{_place(point)}"
        if point:
            values = (value_at(e.expression(self.scope.symbols), point) for e in stated.entries)
            report += f", where the stated value is {', '.join(f'{v:.10g}' for v in values)}"
        return report

    def _verify_symbolic(self, text: str, entry: Entry, derived: sp.Expr) -> None:
        if not all(self._agrees(entry, p, value_at(derived, p)) for p in self.scope.points[:3]):
            about = f" = {float(derived):.10g}" if derived.is_number else ""
            raise DisagreementError(f"stated {text}, but symbolic evidence gives {derived}{about}")
        if entry.places is not None and derived.is_number:
            return
        if not proves_equal(entry.expression(self.scope.symbols), derived, self.scope):
            raise ValueError(
                f"SymPy cannot decide whether {text} equals {derived}. Narrow the ranges with "
                "where=, or give the evidence as exact="
            )

    def _verify_verdict(self, text: str) -> None:
        if "simulated" in self.evidence:
            raise ValueError("a verdict cannot be simulated; simulate the number behind it")
        findings = [("exact", *pair) for pair in self._exact] if "exact" in self.evidence else []
        if "symbolic" in self.evidence:
            findings.append(("symbolic", {}, self.evidence["symbolic"]))
        for route, point, found in findings:
            is_truth = isinstance(found, bool | np.bool_ | sp.logic.boolalg.BooleanAtom)
            if is_truth and len(self.choices) == 2:
                found = self.choices[0 if found else 1]
            if not isinstance(found, str) or found not in self.choices:
                raise ValueError(f"the evidence {found!r} does not decide among {self.choices}")
            if found != text:
                raise DisagreementError(
                    f'stated "{text}", but {route} evidence gives "{found}"{_place(point)}'
                )


def _place(point: Mapping[Any, Any]) -> str:
    values = ", ".join(f"{name} = {float(value):.6g}" for name, value in point.items())
    return values and f" at {values}"


def _simulation_conflict(value: sp.Expr, simulated: Any) -> str | None:
    if not isinstance(simulated, Estimate | SimulatedCdf):
        raise ValueError("simulated evidence must be a summary of simulate(...), such as .mean")
    run, variable = simulated.simulation, getattr(simulated, "variable", None)
    if len(run.values) < monte_carlo.FEWEST_DRAWS:
        raise ValueError(
            f"a simulation needs {monte_carlo.FEWEST_DRAWS:,} draws to catch a mistake"
        )
    symbols = {s.name: s for s in value.free_symbols}
    if missing := sorted(set(symbols) - {*run.point, variable}):
        raise ValueError(
            f'the simulation has no value of {missing[0]}; give it at={{"{missing[0]}": ...}}'
        )
    point = {
        s: sp.Rational(str(run.point[name])) for name, s in symbols.items() if name != variable
    }
    if isinstance(simulated, Estimate):
        return monte_carlo.estimate_conflict(simulated, value_at(value, point))
    cdf = numeric([symbols.get(simulated.variable, sp.Dummy())], value.xreplace(point))
    return monte_carlo.cdf_conflict(run.values, cdf)
