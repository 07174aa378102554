"""The big operators: sums, products, extremes, limits, integrals and derivatives."""

import functools
import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..formulas.reading import Tree
from . import calculus, model_values, trees
from .glossary import SAMPLE
from .samples import TOTAL, Probe, Quantity, Single
from .trees import DOTS, NONE, SIZE, name
from .world import UndecidedError, UndefinedError, Value, World

MOST_TERMS = 3000
_SIZES_THAT_CAN_BE_SAMPLED = (4, 8, 16, 32)
_OBSERVATIONS = (name("x"), name("X"))


def _loose_indices(world: World, body: Tree) -> list[Tree]:
    subscripts = (node[2] for node in trees.walk(body) if node[0] in ("sub", "order"))
    found = (n for subscript in subscripts for n in trees.names_in(subscript))
    return [n for n in dict.fromkeys(found) if n[1] in trees.INDICES and n not in world.bound]


def _last(world: World, index: Tree) -> int:
    if index in world.glossary.extents:
        return world.whole(world.glossary.extents[index])
    return model_values.sample_of(world).size if world.glossary.model else world.whole(SIZE)


def _terms(world: World, below: Tree, above: Tree, body: Tree) -> Iterator[World]:
    """A world for each term of a finite sum, product or extreme."""
    if below[0] == "chain" and below[1] != "=":  # Such as i < j.
        indices = [
            n
            for n in dict.fromkeys(trees.names_in(below))
            if n[1] in trees.INDICES and n not in world.bound
        ]
        for values in itertools.product(*(range(1, _last(world, i) + 1) for i in indices)):
            term = world.binding(dict(zip(indices, map(np.float64, values), strict=True)))
            if term.scalar(below):
                yield term
        return
    index = below[2] if below[0] == "chain" else below
    if below == NONE:
        index = next(iter(_loose_indices(world, body)), name("i"))
    if below[0] != "chain" and index[1] not in trees.INDICES:
        raise UndecidedError(f"say over which values {trees.spelt(index)} runs")
    first = world.whole(below[3]) if below[0] == "chain" else 1
    last = _last(world, index) if above == NONE else world.whole(above)
    if last - first > MOST_TERMS:
        raise UndefinedError(f"more than {MOST_TERMS} terms are past the limit")
    for value in range(first, last + 1):
        yield world.binding(
            {index: np.float64(value)}, index=value if index[1] in trees.INDICES else world.index
        )


def _is_whole_sample(world: World, below: Tree, above: Tree, body: Tree) -> bool:
    index = (
        below[2]
        if below[0] == "chain" and below[1:2] + below[3:] == ("=", ("number", "1"))
        else below
    )
    if index == NONE:
        index = next(iter(_loose_indices(world, body)), NONE)
    forms = [*_OBSERVATIONS, *(("sub", x, index) for x in _OBSERVATIONS)]
    is_free = not any(
        x in world.bound or ("sub", x) in world.glossary.functions for x in _OBSERVATIONS
    )
    is_index = index == NONE or (
        trees.letter(index) in trees.INDICES and index not in world.glossary.extents
    )
    return (
        bool(world.glossary.model)
        and body in forms
        and above in (NONE, SIZE)
        and is_index
        and (is_free or body[0] == "sub")
    )


def _over_values(world: World, below: Tree, above: Tree, body: Tree) -> Value | None:
    """An infinite sum, or one over the support."""
    if below in _OBSERVATIONS and above == NONE:
        variable, (first, last) = below, model_values.support(world)
    elif below[0] == "chain" and above == name("oo"):
        variable, first, last = below[2], world.scalar(below[3]), math.inf
    else:
        return None
    if math.isinf(last):
        return calculus.series(world, variable, body, first)
    return sum(world.binding({variable: value}).value(body) for value in np.arange(first, last + 1))


@dataclass(frozen=True)
class _Term:
    """A sum's term as a function of its observation. Equal ones have equal values."""

    body: Tree
    world: World = field(compare=False)
    values: bytes = b""

    def __call__(self, x: Any) -> Any:
        return self.world.changed(sample=Single(self.world.index, x)).value(self.body) + 0 * x


def _as_one_quantity(world: World, below: Tree, above: Tree, body: Tree) -> Value | None:
    """Σ g(Xᵢ) within an expectation. If nothing else is read, its own law may serve."""
    if not isinstance(world.sample, Probe | Single) or SAMPLE not in world.glossary.mentions(body):
        return None
    if isinstance(world.sample, Single):
        return world.sample.get(TOTAL) if world.sample.is_a_sum else None
    probes, first = [], []
    for term in _terms(world, below, above, body):
        probes.append(probe := Probe(world.sample.size))
        term.changed(sample=probe).value(body)
        first.append(term)
    own = [[Quantity("observation", i + 1)] for i in range(world.sample.size)]
    if [list(probe.read) for probe in probes] != own:
        return None
    typical = np.array([0.3, 0.7, 1.9, 7.1])
    values = {_Term(body, term.changed(index=len(own)))(typical).tobytes() for term in first}
    if len(values) > 1:  # The terms have weights.
        return None
    return world.sample.get(
        Quantity("sum", _Term(body, first[0].changed(index=len(own)), values.pop()))
    )


def limit(world: World, variable: Tree, target: Tree, body: Tree) -> Value:
    def towards(here: World, values: Sequence[float]) -> float:
        worlds = (here.binding({variable: np.float64(value)}) for value in values)
        return calculus.limit(here, (functools.partial(term.scalar, body) for term in worlds))

    def compute(here: World) -> float:
        goal = here.scalar(target)
        values = calculus.approach(goal, from_below=goal == here.glossary.span(variable).high)
        try:
            return towards(here, values)
        except UndefinedError:
            if variable != SIZE:
                raise
            return towards(here, _SIZES_THAT_CAN_BE_SAMPLED)

    return world.node_by_node(compute)


def _extreme(world: World, variable: Tree, body: Tree, largest: bool) -> Value:
    head = body[1] if body[0] == "apply" else body
    model = world.glossary.model
    if (
        largest
        and model
        and head in (name("ell"), name("L"))
        and world.glossary.is_of_the_model(head)
    ):
        varied = set(variable[2:]) if variable[0] == "list" else {variable}
        if variable == NONE or len(varied) == len(model.parameters):
            top = model_values.fit(world).loglik
            return world.blur(top if head == name("ell") else np.exp(top), 0)
    if not trees.is_named(variable):
        raise UndecidedError("a supremum must run over the whole range of one variable")
    return world.node_by_node(lambda here: calculus.extreme(here, variable, body, largest))


def over(world: World, tree: Tree) -> Value:
    _, kind, below, above, body = tree
    if kind == "lim":
        if below[:2] != ("chain", "→"):
            raise UndecidedError("a limit needs a subscript such as n → ∞")
        return limit(world, below[2], below[3], body)
    if _is_whole_sample(world, below, above, body) and kind in ("sum", "mean", "min", "max"):
        size = model_values.sample_of(world).size
        quantity = {"min": Quantity("rank", 1), "max": Quantity("rank", size)}.get(kind, TOTAL)
        return model_values.read(world, quantity) / (size if kind == "mean" else 1)
    if kind == "sum" and (total := _over_values(world, below, above, body)) is not None:
        return total
    is_likelihood = trees.letter(body[1] if body[0] == "apply" else body) in ("ell", "L")
    has_index = any(n[1] in trees.INDICES for n in trees.names_in(below)) or (
        below == NONE and not is_likelihood
    )
    if kind in ("min", "max") and not has_index:
        return _extreme(world, below, body, kind == "max")
    if (
        kind in ("sum", "mean")
        and (total := _as_one_quantity(world, below, above, body)) is not None
    ):
        return total / (model_values.sample_of(world).size if kind == "mean" else 1)
    values = [term.value(body) for term in _terms(world, below, above, body)]
    if kind == "prod":
        return functools.reduce(operator.mul, values, np.float64(1))
    if kind in ("sum", "mean"):
        total = world.blur(sum(values, np.float64(0)), calculus.ROUNDING * sum(map(np.abs, values)))
        return total / len(values) if kind == "mean" else total
    reduce: Any = {"min": np.min, "max": np.max, "median": np.median}[kind]
    return reduce(np.broadcast_arrays(*values), axis=0)


def written_out(kind: str, terms: list[Tree]) -> Tree:
    """X₁ + … + Xₙ as a sum, or a product likewise: the first and last terms differ in an index."""
    index, ends = name("i"), set[tuple[Tree, Tree]]()

    def pattern(first: Any, last: Any) -> Any:
        if first == last:
            return first
        if (first[0] == last[0] == "sub" and first[1] == last[1]) or "number" in (
            first[0],
            last[0],
        ):
            is_subscript = first[0] == "sub"
            ends.add((first[2], last[2]) if is_subscript else (first, last))
            return ("sub", first[1], index) if is_subscript else index
        if isinstance(first, str) or first[0] != last[0] or len(first) != len(last):
            raise UndecidedError("the terms around the dots follow no pattern that it knows")
        return tuple(map(pattern, first, last))

    body = pattern(terms[0], terms[-1])
    if len(ends) != 1 or terms[-1] == DOTS:
        raise UndecidedError("the terms around the dots follow no pattern that it knows")
    first, last = ends.pop()
    return ("over", kind, ("chain", "=", index, first), last, body)


def integral(world: World, tree: Tree) -> Value:
    _, variable, low, high, body = tree
    ends = [np.float64(end) for end in (-np.inf, np.inf)]
    if NONE not in (low, high):
        ends = [world.value(low), world.value(high)]
    elif variable not in _OBSERVATIONS or not world.glossary.model:
        span = world.glossary.span(variable)
        ends = [np.float64(span.low), np.float64(span.high)]
    has_density = any(
        n[:3] in (("apply", name("f"), variable),)
        or (n[:2] == ("apply", name("f")) and n[2][0] == "given")
        for n in trees.walk(body)
    )
    if variable in _OBSERVATIONS and world.glossary.model and (low == NONE or has_density):
        if low == NONE and world.glossary.model.discrete:
            return _over_values(world, variable, NONE, body)
        first, last = model_values.support(world)
        ends = [np.clip(end, first, last) for end in ends]
    return calculus.integral(world, variable, body, *ends)


def between(world: World, tree: Tree) -> Value:
    """[F]ₐᵇ. Its variable is the first of x, t and u that it holds."""
    _, body, low, high = tree
    names = set(trees.names_in(body))
    variable = (
        low[2] if low[0] == "chain" else next((v for v in map(name, "xtuvyz") if v in names), None)
    )
    if variable is None:
        raise UndecidedError("say which variable the limits are for, as in [...]_{s = 0}^1")

    def at(end: Tree) -> Value:
        value = world.binding({variable: world.value(end)}).value(body)
        return limit(world, variable, end, body) if np.any(np.isnan(value)) else value

    return at(high) - at(low[3] if low[0] == "chain" else low)


def _is_density_in(world: World, body: Tree, variable: Tree) -> bool:
    """Whether a formula is the model's f(x; θ), and the variable is that θ."""
    match body:
        case ("apply", ("name", "f") as f, ("given", ";", (_, _, ("name", "x")), (_, _, own))):
            glossary = world.glossary
            return glossary.is_of_the_model(f) and own == variable and own in glossary.unknowns
    return False


def derivative(world: World, tree: Tree) -> Value:
    _, body, *variables = tree
    if len(variables) == 1 and _is_density_in(world, body, variables[0]):
        # Differences would step across an end of the support that moves with θ.
        score = ("apply", ("prime", ("sub", name("ell"), trees.ONE)), variables[0])
        return world.value(("*", body, score))
    variable, others = variables[0], [v for v in variables if v != variables[0]]
    if others:
        body = ("derivative", body, *others)
    is_square = variable[0] == "^" and variable[2] == ("number", "2")  # With respect to σ².
    target = variable[1] if is_square else variable
    if not trees.is_named(target):
        raise UndecidedError("a derivative is taken with respect to a name")

    def slope(of: Tree, by: Tree, order: int) -> Value:
        def function(value: Value) -> Value:
            return world.binding({by: np.sqrt(value) if is_square else value}).value(of)

        return calculus.derivative(
            world, function, world.value(variable if is_square else by), order
        )

    glossary, order = world.glossary, variables.count(variable)
    rests_on = [
        v
        for v in glossary.mentions(target) & glossary.mentions(body)
        if not glossary.has_meaning(v) and trees.is_named(v)
    ]
    if target not in glossary.mentions(body) and len(rests_on) == 1 and order == 1:
        # The variable is defined by another, as μ = 1/θ in dθ/dμ.
        return slope(body, rests_on[0], 1) / slope(target, rests_on[0], 1)
    return slope(body, target, order)
