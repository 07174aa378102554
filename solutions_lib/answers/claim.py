"""A stated value with its evidence, and the comparison of the two."""

import functools
import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Rational
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from ..formulas.evaluation import value_at
from ..formulas.syntax import names_in
from ..inference.simulation import Estimate
from . import monte_carlo, rounding
from .equality import one_branch, proves_equal
from .scope import Scope, Trial, described
from .slips import Slip, read_slips
from .stated import Entry, Stated, nested, verdict_choices
from .summaries import Summary, argument_names
from .trials import Trials


class DisagreementError(AssertionError):
    """The evidence contradicts the stated value. A check that cannot be made is a ValueError."""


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
    replies: Mapping[Any, str] = field(default_factory=dict)  # To each slip, as it was given.

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise ValueError(f"the stated value must be text, not {self.text!r}")
        if undecided := [kind for kind, value in self.evidence.items() if value is None]:
            raise ValueError(f"the {undecided[0]} evidence is None, which decides nothing")
        if not {"symbolic", "exact"} & set(self.evidence):
            raise ValueError("there is no symbolic or exact evidence")
        self.choices = verdict_choices(self.text, self.choices)

    @functools.cached_property
    def stated(self) -> Stated:
        return Stated.read(self.text)

    @functools.cached_property
    def slips(self) -> list[Slip]:
        return read_slips(self.replies, self.choices or self.stated)

    @functools.cached_property
    def scope(self) -> Scope:
        texts = [] if self.choices else [self.text, *(slip.text for slip in self.slips)]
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
    def _trials(self) -> Trials:
        entries = [] if self.choices else self.stated.entries
        for entry in entries:
            entry.expression(self.scope.symbols)  # This names any fault in the formula.
        formulas = [entry.tree for entry in entries if entry.places is None]
        function = self.evidence["exact"] if self.is_function else None
        return Trials(self.scope, formulas, function, is_proved="symbolic" in self.evidence)

    @property
    def trials(self) -> list[Trial]:
        """Where formulas are compared, here and in the answer box."""
        return [finding.trial for finding in self._trials.findings]

    @property
    def exact_findings(self) -> list[tuple[Trial, Any]]:
        if self.is_function:
            return [(finding.trial, finding.value) for finding in self._trials.findings]
        return [(Trial({}), self.evidence["exact"])] if "exact" in self.evidence else []

    @functools.cached_property
    def derived(self) -> list[sp.Expr]:
        """The symbolic evidence, entry by entry, in the scope's symbols."""
        expressions = []
        for part in self._flat(self.evidence["symbolic"]):
            if isinstance(part, Rational):
                part = sp.Rational(part.numerator, part.denominator)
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

    def numbers(self, evidence: Any) -> list[float]:
        """Exact evidence, entry by entry."""
        parts = self._flat(evidence)
        if any(
            isinstance(p, bool | np.bool_ | str | Estimate) or np.iscomplexobj(p) for p in parts
        ):
            raise ValueError(f"exact evidence must be computed real numbers, not {evidence!r}")
        try:
            return [float(part) for part in parts]
        except TypeError:
            raise ValueError(f"exact evidence must be real numbers, not {evidence!r}") from None

    @functools.cached_property
    def unrounded(self) -> list[sp.Expr]:
        """The stated value, with each rounded number replaced by the one that was found."""
        values = [entry.expression(self.scope.symbols) for entry in self.stated.entries]
        exact = self.exact_findings
        found = self.numbers(exact[0][1]) if exact else self.derived
        return [
            value if entry.places is None else sp.Float(sp.N(precise, 17), 17)
            for entry, value, precise in zip(self.stated.entries, values, found, strict=True)
        ]

    def check(self) -> None:
        """Raise unless the evidence confirms the stated value, and contradicts each slip."""
        self.verify(self.text)
        if not self.choices:
            self._trials.refuse_if_blind()
        for slip in self.slips:
            try:
                self.verify(slip.text)
            except DisagreementError:
                continue
            raise ValueError(f"the slip {slip.text} agrees with the evidence, so it is no slip")

    def verify(self, text: str) -> None:
        """Raise unless every piece of evidence agrees with ``text``."""
        if self.choices:
            return self._verify_verdict(text)
        stated = Stated.read(text)
        if stated.shape != self.stated.shape:
            raise ValueError(f"{text} has another shape than {self.text}")
        if "symbolic" in self.evidence:
            self._verify_symbolic(text, stated)
        if "exact" in self.evidence:
            self._verify_exact(text, stated)
        if "simulated" in self.evidence:
            simulations = self._flat(self.evidence["simulated"])
            for value, simulated in zip(self.unrounded, simulations, strict=True):
                if conflict := monte_carlo.conflict(value, simulated):
                    place = described(simulated.simulation.point)
                    raise DisagreementError(
                        f"stated {text}, but simulation{place} gives {conflict}"
                    )
        return None

    def _first_difference(
        self, stated: Stated, findings: Sequence[tuple[Trial, list[float]]]
    ) -> tuple[Trial, list[float], list[float]] | None:
        """The first trial in which an entry differs, with the stated and the found values there."""
        expressions = [entry.expression(self.scope.symbols) for entry in stated.entries]
        scales = [
            self._trials.scale(entry.tree) if expression.free_symbols else 0.0
            for entry, expression in zip(stated.entries, expressions, strict=True)
        ]
        columns = zip(*(found for _, found in findings), strict=True)
        is_zero = [
            expression == 0 and rounding.are_residues(column)
            for expression, column in zip(expressions, columns, strict=True)
        ]
        for trial, found in findings:
            if any(map(math.isnan, found)):
                raise ValueError(
                    f"the evidence is NaN or not real{trial}"
                    + ". If the result does not hold there, say so with where=" * bool(trial.point)
                )
            values = [value_at(expression, trial.point) for expression in expressions]
            agreements = map(_agrees, stated.entries, values, found, scales)
            if not all(map(operator.or_, is_zero, agreements)):
                return trial, values, found
        return None

    def _verify_exact(self, text: str, stated: Stated) -> None:
        if not self.is_function and set(names_in(stated.tree)) & set(self.scope.symbols):
            raise ValueError("exact evidence for a formula must be a function of its symbols")
        findings = [(trial, self.numbers(value)) for trial, value in self.exact_findings]
        if difference := self._first_difference(stated, findings):
            trial, values, found = difference
            shown = nested(list(map(_beside, stated.entries, found)), stated.shape)
            report = f"stated {text}, but exact evidence gives {shown}{trial}"
            report += _stated_there(trial, values, stated)
            if any(v == 0 < abs(f) < 1e-8 for v, f in zip(values, found, strict=True)):
                report += ". If that is only numerical error, round the evidence to its accuracy"
            raise DisagreementError(report)

    def _verify_symbolic(self, text: str, stated: Stated) -> None:
        findings = [(t, [value_at(part, t.point) for part in self.derived]) for t in self.trials]
        if difference := self._first_difference(stated, findings):
            trial, values, found = difference
            shown = nested([_with_value(part) for part in self.derived], stated.shape)
            report = f"stated {text}, but symbolic evidence gives {shown}"
            if trial.point:
                there = nested([rounding.written(v, None) for v in found], stated.shape)
                report += f", which is {there}{trial}{_stated_there(trial, values, stated)}"
            raise DisagreementError(report)
        for entry, derived in zip(stated.entries, self.derived, strict=True):
            is_rounding = entry.places is not None and derived.is_number
            expression = entry.expression(self.scope.symbols)
            if not is_rounding and not proves_equal(expression, derived, self.scope):
                raise ValueError(
                    f"SymPy cannot decide whether {entry.text} equals {derived}. Narrow the "
                    "ranges with where=, or give the evidence as exact="
                )

    def verdicts(self) -> list[tuple[str, Trial, str]]:
        """The choice that each piece of evidence makes, after its kind and its trial."""
        if "simulated" in self.evidence:
            raise ValueError("a verdict cannot be simulated; simulate the number behind it")
        findings = [("exact", trial, value) for trial, value in self.exact_findings]
        if "symbolic" in self.evidence:
            findings.append(("symbolic", Trial({}), self.evidence["symbolic"]))
        return [(kind, trial, self._choice(value)) for kind, trial, value in findings]

    def _choice(self, found: Any) -> str:
        is_truth = isinstance(found, bool | np.bool_ | sp.logic.boolalg.BooleanAtom)
        if is_truth and len(self.choices) == 2:
            return self.choices[0 if found else 1]
        if not isinstance(found, str) or found not in self.choices:
            raise ValueError(f"the evidence {found!r} does not decide among {self.choices}")
        return found

    def _verify_verdict(self, text: str) -> None:
        for kind, trial, found in self.verdicts():
            if found != text:
                raise DisagreementError(
                    f'stated "{text}", but {kind} evidence gives "{found}"{trial}'
                )


def _agrees(entry: Entry, stated: float, found: float, scale: float) -> bool:
    if entry.places is None:
        return rounding.is_equal(stated, found, scale)
    return rounding.is_rounding(stated, entry.places, found)


def _beside(entry: Entry, found: float) -> str:
    """What to state instead, and the number behind it."""
    rounded, full = rounding.written(found, entry.places), rounding.written(found, None)
    is_same = rounded == full or float(rounded.replace("oo", "inf")) == found
    return full if is_same else f"{rounded} ({full})"


def _with_value(derived: sp.Expr) -> str:
    if derived.is_number and derived.is_finite and not derived.is_Integer:
        return f"{derived} = {rounding.written(value_at(derived, {}), None)}"
    return str(derived)


def _stated_there(trial: Trial, values: list[float], stated: Stated) -> str:
    if not trial.point:
        return ""
    if any(map(math.isnan, values)):
        return ", where the stated formula has no value"
    there = nested([rounding.written(value, None) for value in values], stated.shape)
    return f", where the stated value is {there}"
