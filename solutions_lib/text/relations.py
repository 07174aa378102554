"""What each relation sign claims, in terms that ``comparison.py`` can test."""

import functools
from dataclasses import replace

import numpy as np

from ..answers.rounding import half_unit
from ..formulas.reading import Tree
from . import expectations, model_values, trees
from .comparison import Outcome, Sides, Status, compare, equal, ordered
from .equivalence import equivalent
from .glossary import SAMPLE, Glossary
from .naming import is_undefined
from .trees import DOTS, ONE, TWO, ZERO, name

_TRUE = trees.number(1)
# The approach to a limit law mixes powers of 1/√n, and extrapolation removes only the first.
_LIMIT_LAW_ACCURACY = 1e-3


def _allowance(tree: Tree, sign: str) -> float | list[float] | None:
    """Half a unit of a written number's last place. After =, only a decimal may be a rounding."""
    if tree[0] == "list":
        return [_allowance(item, sign) or 0.0 for item in tree[2:]]  # type: ignore[misc]
    value = trees.literal(tree)
    if value is None or not value:
        return None
    _, digits, exponent = value.as_tuple()
    is_decimal = any("." in node[1] for node in trees.walk(tree) if node[0] == "number")
    return half_unit(-int(exponent)) if sign == "≈" or (is_decimal and len(digits) > 1) else None


def _has_rounded_number(tree: Tree) -> bool:
    return any(value % 1 and len(value.as_tuple().digits) > 2 for value in trees.literals_in(tree))


def _equality(glossary: Glossary, left: Tree, sign: str, right: Tree) -> Outcome:
    allowance = _allowance(right, sign)
    if allowance is None and trees.literal(right) is None:
        allowance = _allowance(left, sign)
    target = glossary.estimated(left) or glossary.estimated(right)

    def judge(sides: Sides) -> bool | None:
        verdict = equal(sides, np.array(allowance or 0.0))
        if verdict is False and target and not np.ndim(sides.left):
            candidate = sides.right if glossary.estimated(left) else sides.left
            return model_values.also_maximises(sides.world, target, float(candidate))
        return verdict

    # Rounded numbers within a formula carry their errors into it.
    inner = [side for side in (left, right) if trees.literal(side) is None and side[0] != "list"]
    rounded = sign == "≈" and _has_rounded_number(right) and right in inner
    return compare(glossary, left, right, judge, rounded=rounded)


def _limit(glossary: Glossary, tree: Tree) -> Tree:
    return ("over", "lim", ("chain", "→", *glossary.approach), trees.NONE, tree)


def _without_dots(tree: Tree) -> tuple[Tree, Tree] | None:
    """A series without its trailing dots, and what it comes to without its last term too."""
    if tree[0] in "+-" and tree[2] == DOTS:
        kept = tree[1]
        return kept, kept[1] if kept[0] in "+-" else ZERO
    if tree[0] == "+" and tree[1][0] == "+" and tree[1][2] == DOTS:
        return None  # A last term follows the dots, so the sum is finite.
    for place, part in enumerate(tree):
        if isinstance(part, tuple) and (pair := _without_dots(part)):
            first, second = ((*tree[:place], new, *tree[place + 1 :]) for new in pair)
            return first, second
    return None


def _series(glossary: Glossary, left: Tree, right: Tree) -> Outcome | None:
    """What the dots leave out must vanish faster than the last term that is written."""
    pairs = [_without_dots(side) for side in (left, right)]
    if not (written := pairs[1] or pairs[0]):
        return None
    left, right = (
        pair[0] if pair else side for pair, side in zip(pairs, (left, right), strict=True)
    )
    if all(pairs) and (rewritten := compare(glossary, left, right)).status is Status.HOLDS:
        return rewritten  # The same terms in another form: their difference is only rounding.
    share = ("/", ("-", left, right), ("-", *written))
    outcome = compare(glossary, ("+", ONE, _limit(glossary, share)), ONE)
    if outcome.status is Status.FAILS:
        return Outcome(Status.FAILS, "what the dots stand for is no smaller than the last term")
    return outcome


def _varied(tree: Tree, variables: list[Tree]) -> Tree:
    """The formula at slightly other values of some variables."""
    return ("moved", ("list", "", *variables), tree)


def _proportional(glossary: Glossary, left: Tree, right: Tree) -> Outcome:
    """The ratio stays the same as the arguments of the function on the left vary."""
    calls = [node for node in trees.walk(left) if node[0] == "apply"]
    arguments = list(calls[0][2:]) if calls else []
    if arguments and arguments[0][0] == "given":
        arguments = list(arguments[0][2][2:])
    variables = [a for a in arguments if trees.is_named(a)] or [
        name(parameter) for parameter in (glossary.model.parameters if glossary.model else ())
    ]
    if not variables:
        return Outcome(Status.UNDECIDED, "it is not clear which variable ∝ refers to")
    ratio = ("/", left, right)
    return compare(glossary, ratio, _varied(ratio, variables))


def _up_to_a_constant(glossary: Glossary, left: Tree, right: Tree) -> Outcome | None:
    names = {*trees.names_in(left), *trees.names_in(right)}
    if not (constants := [c for c in glossary.constants if c in names]):
        return None
    sides = [trees.substituted(side, dict.fromkeys(constants, ZERO)) for side in (left, right)]
    variables = list(dict.fromkeys(glossary.constants[c] for c in constants))
    return compare(glossary, *(("-", _varied(side, variables), side) for side in sides))  # type: ignore[arg-type]


def _unconditioned(glossary: Glossary, tree: Tree, given: list[Tree]) -> Tree:
    """W in place of each E[W | T] in which the formula is linear. T goes to ``given``."""

    def within(part: Tree) -> Tree:
        return _unconditioned(glossary, part, given)

    match tree:
        case ("apply", ("name", "E" | "P" as kind), ("given", _, items, conditions)):
            if not expectations.split_condition(conditions[2:]):
                return tree
            given.extend(conditions[2:])
            return items[2] if kind == "E" else ("apply", name("indicator"), *items[2:])
        case ("apply", ("name", "E"), operand):
            return ("apply", name("E"), _unconditioned(glossary, operand, []))
        case ("+" | "-" | "neg", *_):
            return trees.rebuilt(tree, within)
        case ("*", first, second):
            return (
                ("*", first, changed)
                if (changed := within(second)) != second
                else ("*", within(first), second)
            )
        case ("/", top, bottom):
            return ("/", within(top), bottom)
        case ("over", "sum", *limits, body):
            return ("over", "sum", *limits, within(body))
    if (
        tree in glossary.values
        and (changed := within(glossary.values[tree])) != glossary.values[tree]
    ):
        return changed
    return tree


def _conditional_on_continuous(glossary: Glossary, left: Tree, right: Tree) -> Outcome:
    """E[W | T] = g(T) when W and g(T) have one mean under each weight h(T).

    The weights are bumps around the values of T that the test points happen to have.
    """
    given = list[Tree]()
    sides = [_unconditioned(glossary, side, given) for side in (left, right)]
    if not given:
        return compare(glossary, *sides)  # type: ignore[arg-type]
    statistics, values = expectations.split_condition(list(dict.fromkeys(given))) or ([], [])
    if not all(map(trees.is_named, (v for s, v in zip(statistics, values, strict=True) if s != v))):
        return Outcome(
            Status.UNDECIDED, "give a continuous statistic's value as a letter, as in T = t"
        )
    weight = ONE
    for statistic in statistics:
        distance = (
            "/",
            ("-", statistic, ("observed", statistic)),
            ("apply", name("sd"), statistic),
        )
        weight = ("/", weight, ("+", ONE, ("^", distance, TWO)))
    swaps = dict(zip(values, statistics, strict=True))
    weighted = (("mean", ("*", trees.substituted(side, swaps), weight)) for side in sides)
    return compare(glossary, *weighted)  # type: ignore[arg-type]


def _has_law(glossary: Glossary, statistic: Tree, law: Tree) -> Outcome:
    """The distribution functions agree at values drawn from the stated law."""
    stand_in = name("Stated")
    glossary = replace(glossary, variables={**glossary.variables, stand_in: law})
    chances = (
        ("mean", ("chain", "≤", side, ("observed", stand_in))) for side in (statistic, stand_in)
    )
    return compare(glossary, *chances)  # type: ignore[arg-type]


def _tends_to_law(glossary: Glossary, statistic: Tree, law: Tree) -> Outcome:
    """The mean of a bump tends to its mean under the stated law, wherever the bump lies.

    A smooth bump is used because the jumps of a distribution function cannot be extrapolated.
    """
    stand_in = name("Stated")
    glossary = replace(glossary, variables={**glossary.variables, stand_in: law})
    width, centre = ("apply", name("sd"), stand_in), ("observed", stand_in)
    actual, stated = (
        ("mean", ("/", width, ("+", ("^", width, TWO), ("^", ("-", side, centre), TWO))))
        for side in (statistic, stand_in)
    )
    return compare(
        glossary,
        _limit(glossary, actual),
        stated,
        lambda sides: equal(sides, _LIMIT_LAW_ACCURACY * sides.right),
    )


def _differs(glossary: Glossary, left: Tree, right: Tree) -> Outcome:
    outcome = compare(glossary, left, right)
    if outcome.status is Status.HOLDS:
        return Outcome(Status.FAILS, "the two sides are equal at every test point")
    is_undefined = "undefined" in outcome.detail
    return Outcome(Status.HOLDS) if outcome.status is Status.FAILS and not is_undefined else outcome


def _with_attainable_values(glossary: Glossary, claim: Tree) -> Glossary:
    """In P(T = t) for a discrete model, a letter with no range is a value that T has taken."""
    for node in trees.walk(claim) if glossary.model and glossary.model.discrete else ():
        if node[:2] == ("chain", "=") and SAMPLE in glossary.mentions(node[2]):
            value = node[3]
            is_free = trees.is_named(value) and is_undefined(glossary, value)
            if is_free and not glossary.span(value).integer:
                glossary = glossary.with_values({value: ("observed", node[2])})
    return glossary


def _same_sets(glossary: Glossary, left: Tree, right: Tree) -> Outcome | None:
    """{θ : f(θ) ≥ c} is another such set, or an interval, if both hold the same points."""
    sides = [glossary.values.get(side, side) for side in (left, right)]
    if not (variables := [side[2][2] for side in sides if side[0] == "given"]):
        return None
    first, second = (
        side[3][2] if side[0] == "given" else ("chain", "∈", variables[0], side) for side in sides
    )
    return equivalent(glossary, first, second)


def test(glossary: Glossary, left: Tree, sign: str, right: Tree) -> Outcome:
    """Whether ``left sign right`` is true at the test points."""
    # A line that rests on none of a drill's numbers is then tested once for all its variants.
    shared = glossary if trees.names_code(left, right) else glossary.without_idle_code
    return _test(shared, left, sign, right)


@functools.lru_cache(maxsize=4096)
def _test(glossary: Glossary, left: Tree, sign: str, right: Tree) -> Outcome:
    glossary = _with_attainable_values(glossary, ("list", "", left, right))
    if sign == "=" and (sets := _same_sets(glossary, left, right)):
        return sets
    if sign in ("=", "≈"):
        if "chain" in (left[0], right[0]) or {left[0], right[0]} & {"or", "without"}:
            return equivalent(glossary, left, right)
        if right[0] == "±" and trees.is_named(left):  # Either sign will do.
            return compare(
                glossary, ("call", "abs", ("-", left, right[1])), ("call", "abs", right[2])
            )
        special = _series(glossary, left, right) or _up_to_a_constant(glossary, left, right)
        if special:
            return special
        if sign == "≈" and not any(
            _allowance(side, sign) or _has_rounded_number(side) for side in (left, right)
        ):
            return compare(glossary, _limit(glossary, ("/", left, right)), ONE)
        outcome = _equality(glossary, left, sign, right)
        if outcome.detail == str(expectations.ContinuousConditionError()):
            return _conditional_on_continuous(glossary, left, right)
        return outcome
    if sign in ("<", ">", "≤", "≥"):
        return compare(glossary, left, right, ordered(sign))
    if sign == "→":
        left = (_without_dots(left) or [left])[0]
        if (
            SAMPLE in glossary.mentions(left)
            and glossary.approach[0] == trees.SIZE
            and "apply" not in map(lambda n: n[0], trees.walk(left))
            and any(
                trees.letter(v).isupper() or "hat" in trees.accents(v) for v in trees.names_in(left)
            )
        ):
            sign = "→p"
        else:
            return compare(glossary, _limit(glossary, left), right)
    if sign == "→p":  # A bounded distance has a mean that tends to 0.
        distance = ("call", "tanh", ("call", "abs", ("-", left, right)))
        return compare(glossary, _limit(glossary, ("mean", distance)), ZERO)
    if sign in ("∈", "∉"):
        return compare(glossary, ("chain", sign, left, right), _TRUE)
    tests = {"≠": _differs, "∝": _proportional, "~": _has_law, "→d": _tends_to_law}
    if sign in tests:
        return tests[sign](glossary, left, right)
    return Outcome(Status.UNDECIDED, f"{sign} states nothing that can be tested")
