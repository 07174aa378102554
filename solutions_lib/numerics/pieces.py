"""The smooth pieces of a formula: where they meet, in what order, and the formula on each."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import sympy as sp
from sympy.core.relational import Relational

from .expressions import kinks, linear_root

Result = TypeVar("Result")
IsAtMost: TypeAlias = Callable[[sp.Expr, sp.Expr], bool]
SWITCHES = (Relational, sp.Abs, sp.sign, sp.Min, sp.Max)
MAX_CASES = 64


def zeros(value: sp.Expr, x: sp.Symbol) -> set[sp.Expr] | None:
    """Every real x at which ``value`` may change sign, or None if they cannot all be found."""
    if not value.has(x) or isinstance(value, sp.exp):
        return set()
    if (root := linear_root(value, x)) is not None:
        return {root}
    if value.is_Mul or (value.is_Pow and not value.exp.has(x)):
        return _union(zeros(part, x) for part in value.args)
    if switches := [part for part in value.atoms(sp.Abs, sp.Min, sp.Max) if part.has(x)]:
        switch = min(switches, key=sp.default_sort_key)
        forms = [switch.args[0], -switch.args[0]] if isinstance(switch, sp.Abs) else switch.args
        return _union(zeros(value.xreplace({switch: form}), x) for form in forms)
    constant, varying = value.as_independent(x, as_Add=True)
    if not varying.is_Add:
        return _solutions(varying, -constant, x)
    numerator, denominator = value.as_numer_denom()
    if denominator.has(x):
        return _union([zeros(numerator, x), zeros(denominator, x)])
    is_modest = all(abs(power.exp) <= 2 for power in value.atoms(sp.Pow) if power.exp.is_number)
    polynomial = value.as_poly(x) if is_modest else None
    if polynomial is None or polynomial.degree() > 2:
        return None
    return {root for root in sp.roots(polynomial) if root.is_real is not False}


def _solutions(side: sp.Expr, target: sp.Expr, x: sp.Symbol) -> set[sp.Expr] | None:
    """Where ``side`` equals ``target``, by undoing its outermost operation."""
    factor, side = side.as_independent(x, as_Add=False)
    target = target / factor
    base, exponent = side.as_base_exp()
    if isinstance(side, sp.log):
        inner, targets = side.args[0], [sp.exp(target)]
    elif exponent.has(x) and not base.has(x):
        inner, targets = exponent, [sp.log(target) / sp.log(base)]
    elif exponent != 1 and not exponent.has(x):
        root = target ** (1 / exponent)
        inner, targets = base, [root, -root] if exponent.is_even else [root]
        if exponent.is_odd and not target.is_nonnegative:
            targets = [sp.sign(target) * abs(target) ** (1 / exponent)]
    else:
        return None
    found = [zeros(inner - each, x) for each in targets if each.is_real is not False]
    return _union([*found, zeros(base, x)] if exponent.is_negative else found)


def _union(parts: Iterable[set[sp.Expr] | None]) -> set[sp.Expr] | None:
    found: set[sp.Expr] = set()
    for part in parts:
        if part is None:
            return None
        found |= part
    return found


def known_zeros(values: Iterable[sp.Expr], x: sp.Symbol) -> list[sp.Expr]:
    """Those zeros of ``values`` that can be found."""
    found = {root for value in values for root in zeros(value, x) or ()}
    return sorted(found, key=sp.default_sort_key)


def corners(value: sp.Expr, x: sp.Symbol) -> list[sp.Expr] | None:
    """Every x at which ``value`` may not be smooth, or None if they cannot all be found."""
    found = _union(zeros(kink, x) for kink in kinks(value))
    return None if found is None else sorted(found, key=sp.default_sort_key)


def between(left: sp.Expr, right: sp.Expr) -> sp.Expr:
    """Some point strictly between two others, either of which may be infinite."""
    if left.is_infinite:
        return sp.S.Zero if right.is_infinite else right - 1
    return left + 1 if right.is_infinite else (left + right) / 2


def smooth_form(value: sp.Expr, x: sp.Symbol, points: Iterable[Mapping]) -> sp.Expr:
    """``value`` with each switch in x replaced by its form at ``points``, if they agree on it."""
    points = list(points)

    def form_at(switch: sp.Basic, point: Mapping) -> sp.Basic:
        if isinstance(switch, Relational | sp.sign):
            return switch.xreplace(point)
        if isinstance(switch, sp.Abs):
            return sp.sign(switch.args[0].xreplace(point)) * switch.args[0]
        choose = min if isinstance(switch, sp.Min) else max
        return choose(switch.args, key=lambda part: part.xreplace(point))

    def resolved(switch: sp.Basic) -> sp.Basic:
        try:
            forms = {form_at(switch, point) for point in points}
        except TypeError:  # It is not real at one of the points.
            return switch
        return forms.pop() if len(forms) == 1 else switch

    return value.replace(lambda part: isinstance(part, SWITCHES) and part.has(x), resolved)


def cut(low: sp.Expr, high: sp.Expr, points: list[sp.Expr], is_at_most: IsAtMost) -> list[sp.Expr]:
    """``low``, those of ``points`` that lie strictly between it and ``high`` in order, ``high``."""
    inner = [p for p in points if not is_at_most(p, low) and not is_at_most(high, p)]
    inner.sort(key=functools.cmp_to_key(lambda p, q: -1 if is_at_most(p, q) else 1))
    return [low, *inner, high]


class Case(NamedTuple, Generic[Result]):
    """The result under one set of outcomes of comparisons, each a relation."""

    result: Result
    outcomes: tuple[Relational, ...]

    @property
    def condition(self) -> sp.Basic:
        """What picks this case out, once the cases before it have been ruled out."""
        return sp.And(*(outcome for outcome in self.outcomes if isinstance(outcome, sp.LessThan)))


class _UndecidedError(Exception):
    """Carries the two sides of a comparison that can go either way."""


def cases(work: Callable[[IsAtMost], Result], given: Iterable[sp.Basic] = ()) -> list[Case[Result]]:
    """Run ``work`` for each way that its comparisons can come out within the symbols' ranges."""
    facts = [fact for fact in given if isinstance(fact, Relational)]

    def explore(outcomes: tuple[Relational, ...]) -> Iterable[Case[Result]]:
        try:
            yield Case(work(functools.partial(_decide, (*facts, *outcomes))), outcomes)
        except _UndecidedError as undecided:
            left, right = undecided.args
            yield from explore((*outcomes, sp.LessThan(left, right, evaluate=False)))
            yield from explore((*outcomes, sp.StrictLessThan(right, left, evaluate=False)))

    found = list(itertools.islice(explore(()), MAX_CASES + 1))
    if len(found) > MAX_CASES:
        raise NotImplementedError(f"its pieces can lie in more than {MAX_CASES} orders")
    return found


def _decide(facts: tuple[Relational, ...], left: sp.Expr, right: sp.Expr) -> bool:
    if left == -sp.oo or right == sp.oo or left == sp.oo or right == -sp.oo:
        return bool(left == -sp.oo or right == sp.oo)
    room = right - left
    if room.is_number:
        return bool(room >= 0)
    known = [(fact.gts - fact.lts, isinstance(fact, sp.StrictLessThan)) for fact in facts]
    for gap, is_strict in [(sp.S.Zero, False), *known]:
        if possible_signs(room - gap) <= {0, 1}:
            return True
        if possible_signs(room + gap) <= ({-1, 0} if is_strict else {-1}):
            return False
    raise _UndecidedError(left, right)


@functools.lru_cache(maxsize=1024)
def possible_signs(value: sp.Expr) -> frozenset[int]:
    """The signs that ``value`` is not proved to avoid, within the ranges of its symbols."""
    for symbol in sorted(value.free_symbols, key=sp.default_sort_key):
        low, high = getattr(symbol, "low", -sp.oo), getattr(symbol, "high", sp.oo)
        if low.is_infinite and high.is_infinite:
            continue
        # SymPy reasons from signs alone, so the range is written in a positive symbol.
        step = sp.Dummy(positive=True)
        inside = low + step if high.is_infinite else high - step
        if low.is_finite and high.is_finite:
            inside = (low + high * step) / (1 + step)
        ends = [end for end in (low, high) if end.is_finite and symbol.is_integer]
        return frozenset().union(
            *(possible_signs(value.xreplace({symbol: v})) for v in [inside, *ends])
        )
    numerator, denominator = value.as_numer_denom()
    forms = value, sp.expand_mul(numerator) / denominator
    avoided = {-1: "is_nonnegative", 0: "is_nonzero", 1: "is_nonpositive"}
    return frozenset(s for s, fact in avoided.items() if not any(getattr(f, fact) for f in forms))
