"""E, Var, Cov, P, bias and MSE of any statistic, with or without a condition."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..formulas.reading import Tree
from ..inference import families
from ..inference.law import Law
from . import averaging, beliefs, calculus, model_values, trees
from .glossary import SAMPLE, Glossary
from .matrices import Matrix
from .samples import Probe, Quantity, Sample
from .trees import TWO, name
from .world import UndecidedError, UndefinedError, Value, World

# The laws that may follow ~: the family, its arguments in order, and any that are fixed.
_LAWS: dict[str, tuple[str, tuple[str, ...], dict[str, float]]] = {
    "N": ("normal_by_variance", ("mu", "tau"), {}),
    "Gamma": ("gamma", ("alpha", "beta"), {}),
    "Beta": ("beta", ("a", "b"), {}),
    "Poisson": ("poisson", ("theta",), {}),
    "Binomial": ("binomial", ("m", "theta"), {}),
    "chi": ("chi_squared", ("nu",), {}),
    "t": ("student_t", ("nu",), {"theta": 0}),
}


class ContinuousConditionError(UndecidedError):
    """A condition of probability 0. ``relations.py`` tests such a claim in another way."""

    def __init__(self) -> None:
        super().__init__(
            "an expectation given a continuous statistic can only be compared as it stands"
        )


def named_law(world: World, tree: Tree) -> Law:
    """N(μ, σ²), Gamma(shape, rate), χ²_ν and so on."""
    match tree:
        case ("^", ("sub", ("name", "chi"), freedom), _) | ("sub", ("name", "t"), freedom):
            family, arguments = "chi" if tree[0] == "^" else "t", [freedom]
        case ("call", "gamma" | "beta" as head, *arguments):
            family = head.title()
        case ("call", "binomial", *arguments):
            family = "Binomial"
        # The reader takes Poisson(nλ) for a product.
        case ("apply" | "*", ("name", family), *arguments):
            pass
        case _:
            family, arguments = "", []
    if family not in _LAWS or len(arguments) != len(_LAWS[family][1]):
        raise UndecidedError(f"the laws that it knows are {', '.join(_LAWS)}")
    model, names, fixed = _LAWS[family]
    values = dict(zip(names, map(world.scalar, arguments), strict=True)) | fixed
    return model_values.law_at(getattr(families, model), tuple(values.items()))


def variable(world: World, tree: Tree, law: Tree) -> Value:
    """A random variable that is independent of the sample."""
    quantity = Quantity("variable", tree, named_law(world.changed(sample=None), law))
    if world.sample:
        return world.sample.get(quantity)
    world.trial.has_drawn_variable = True
    return np.float64(quantity.law.sample(1, world.trial.point + len(str(tree)))[0])


@functools.lru_cache(maxsize=4096)
def _with_observed(glossary: Glossary, tree: Tree) -> Tree:
    """Beside capitals, as in P(X̄ ≥ x̄) or P(T = t), small letters are observed values."""

    def is_random(found: Tree) -> bool:
        return trees.letter(found)[:1].isupper() or "hat" in trees.accents(found)

    def marked(node: Tree) -> Tree:
        if node[0] == "apply":
            return (
                node if glossary.is_of_the_model(node[1]) else (*node[:2], *map(marked, node[2:]))
            )
        if node[0] in ("integral", "derivative") or not any(True for _ in trees.names_in(node)):
            return node
        if not any(map(is_random, trees.names_in(node))) and SAMPLE in glossary.mentions(node):
            has_model = any(
                n[0] == "apply" and glossary.is_of_the_model(n[1]) for n in trees.walk(node)
            )
            if (
                not has_model
                and node[0] not in ("list", "given", "chain")
                and trees.letter(node) != "ell"
            ):
                return ("observed", node)
        return node if trees.is_named(node) else trees.rebuilt(node, marked)

    return marked(tree) if any(map(is_random, trees.names_in(tree))) else tree


def _statistic(world: World, tree: Tree) -> Callable[[Sample], Any]:
    def statistic(sample: Sample) -> Any:
        values = world.binding({}, sample=sample, depth=1).value(tree)
        if isinstance(values, Matrix):
            raise UndecidedError("a list cannot be averaged; take its entries in turn")
        return values

    return statistic


def _reading(world: World, formulas: Sequence[Tree]) -> tuple[Any, int, list[Quantity]]:
    """The law and size of the sample, and what the formulas read of it."""
    needs_sample = any(SAMPLE in world.glossary.mentions(tree) for tree in formulas)
    probe = Probe(model_values.size_of(world) if needs_sample and world.glossary.model else 1)
    for tree in formulas:
        _statistic(world, tree)(probe)
    reads_sample = any(quantity.kind != "variable" for quantity in probe.read)
    return model_values.law_of(world) if reads_sample else None, probe.size, list(probe.read)


def mean(world: World, tree: Tree) -> Value:
    def compute(here: World) -> Value:
        trial = here.trial
        key = (tree, tuple(here.bound.items()), here.index, here.glossary)
        found = trial.memory.get(key) or trial.memory.get((key, trial.replicate))
        if not found:
            law, size, read = _reading(here, [tree])
            if not read:
                return _statistic(here, tree)(Probe(size))
            trial.is_costly = True
            try:
                found = averaging.average(law, size, read, _statistic(here, tree), trial.replicate)
            except ValueError as error:
                if "does not exist" not in str(error):
                    raise UndefinedError(str(error)) from None
                return np.float64(np.nan)
            is_exact = found.spread is None and not trial.is_sampled
            trial.memory[key if is_exact else (key, trial.replicate)] = found
        if found.spread is not None:
            trial.is_sampled, trial.reach = True, max(found.spread, trial.reach)
        return here.blur(np.float64(found.value), found.error)

    return world.changed(sample=None).node_by_node(compute)


def _event(conditions: Sequence[Tree]) -> Tree:
    return ("apply", name("indicator"), *conditions)


def _keys(columns: Sequence[Any]) -> Any:
    """One number for each combination of values of some statistics."""
    return sum(np.round(column, 9) * np.pi**-place for place, column in enumerate(columns))


def _given_statistics(
    world: World, tree: Tree, statistics: Sequence[Tree], at: Sequence[Tree]
) -> Value:
    """E[W | T = t] for a discrete sample, from the list of all outcomes."""
    inner = world.changed(
        sample=None, depth=0, bound={v: x for v, x in world.bound.items() if not np.ndim(x)}
    )
    key = (
        "given",
        tree,
        tuple(statistics),
        tuple(inner.bound.items()),
        inner.index,
        inner.glossary,
    )
    if key not in world.trial.memory:
        law, size, read = _reading(inner, [tree, *statistics])
        if not all((quantity.law or law).density.discrete for quantity in read):
            raise ContinuousConditionError
        world.trial.is_costly = True
        if not (listed := averaging.outcomes(law, size, read)):
            raise UndefinedError("the sample has too many outcomes to list")
        (sample, weights), zeros = listed, np.zeros(len(listed[1]))
        columns = [_statistic(inner, statistic)(sample) + zeros for statistic in statistics]
        keys, groups = np.unique(_keys(columns), return_inverse=True)
        masses = np.bincount(groups, weights)
        means = np.bincount(groups, weights * _statistic(inner, tree)(sample)) / masses
        world.trial.memory[key] = keys, means, masses
    keys, means, masses = world.trial.memory[key]
    wanted = _keys([world.value(value) for value in at])
    nearest = np.searchsorted(keys, wanted - 1e-10).clip(max=len(keys) - 1)
    is_listed = np.abs(keys[nearest] - wanted) < 1e-8
    if not np.ndim(wanted) and not is_listed:
        raise UndefinedError("the condition has probability 0")
    # Among many samples, one that is too rare to have been listed has no weight.
    values = np.where(is_listed, means[nearest], 0)[()]
    return world.blur(
        values,
        (1 + np.abs(values))
        * (1e-12 + averaging.NEGLIGIBLE * 100 / masses[nearest])
        * (not np.ndim(wanted)),
    )


def split_condition(conditions: Sequence[Tree]) -> tuple[list[Tree], list[Tree]] | None:
    """The statistics that are given, and their values; None if the condition is an inequality."""
    if any(c[0] == "or" or (c[0] == "chain" and c[1] != "=") for c in conditions):
        return None
    pairs = [c[2:] if c[0] == "chain" else (c, c) for c in conditions]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _conditional_mean(world: World, tree: Tree, conditions: Sequence[Tree]) -> Value:
    if (believed := beliefs.mean(world, tree, conditions)) is not None:
        return believed
    if not conditions:
        return mean(world, tree)
    if given := split_condition(conditions):
        return _given_statistics(world, tree, *given)
    chance = mean(world, _event(conditions))
    if np.any(chance < 1e-9):
        raise UndefinedError("the condition has probability 0")
    within = ("cases", ("list", "[]", tree, _event(conditions)), ("list", "[]", trees.ZERO))
    return mean(world, within) / chance


def _target(world: World, estimator: Tree) -> Tree:
    """What an estimator estimates: the name under its accent, or else the model's parameter."""
    if trees.accents(estimator) & {"hat", "tilde"}:
        target = trees.without_accent(estimator)
        for candidate in (target, ("name", trees.letter(target))):
            if candidate in world.glossary.unknowns or world.glossary.has_meaning(candidate):
                return candidate
    if name("target") in world.glossary.values:
        return name("target")
    if len(own := model_values.model_of(world).parameters) != 1:
        raise UndecidedError("with several parameters, name what is estimated, as in bias(W, mu)")
    return name(next(iter(own)))


def _under(world: World, head: Tree, operands: Tree) -> tuple[World, Tree]:
    """E_θ₀ is the mean under that value. E_θ is the mean under the current one."""
    if head[0] != "sub":
        return world, operands
    index, own = head[2], [name(p) for p in model_values.model_of(world).parameters]
    if index[0] == "chain" and index[1] == "=":
        return world.binding({index[2]: world.value(index[3])}), operands
    if index in own or index[0] == "list" or any(index in world.glossary.mentions(p) for p in own):
        return world, operands
    if trees.is_named(index) and set(own) & world.glossary.mentions(index):
        return world, operands
    if index[0] == "number" and index[1] in ("0", "1"):
        index = ("sub", own[0], index)
    truth, on_trial = world.scalar(index), name("candidate")
    bound = {own[0]: np.float64(truth)} if own[0] in world.bound else {}
    # In E_θ₀[log f(X; θ)], only the law moves to θ₀: the written θ keeps its value.
    if (renamed := _renamed(operands, own[0], on_trial)) != operands:
        bound[on_trial] = world.value(own[0])
    glossary = world.glossary.with_values({own[0]: trees.number(truth)})
    return world.binding(bound, glossary=glossary), renamed


def _renamed(tree: Tree, old: Tree, new: Tree) -> Tree:
    """θ₀ and θ̂ are names of their own, and ∂/∂θ must still move the model."""
    if trees.is_named(tree) or tree[0] == "derivative":
        return new if tree == old else tree
    return trees.rebuilt(tree, lambda part: _renamed(part, old, new))


def expectation(world: World, head: Tree, arguments: Sequence[Tree]) -> Value:
    """One of ``glossary.AVERAGES``, applied to its arguments."""
    kind, conditions = trees.letter(head), list[Tree]()
    if head[0] == "sub":
        model_values.observed(world)  # The data must not come from the law that is set here.
    world, operands = _under(world, head, ("list", "", *arguments))
    items = _with_observed(world.glossary, operands)[2:]
    if items[0][0] == "given":
        items, conditions = items[0][2][2:], list(items[0][3][2:])
    if kind == "P":
        return _conditional_mean(world, _event(items), conditions)
    if len(items) != 1 + (kind in ("Cov", "Corr")) and not (
        kind in ("bias", "MSE") and len(items) == 2
    ):
        raise UndecidedError(f"{kind} cannot take {len(items)} arguments")

    def average(tree: Tree) -> Value:
        return _conditional_mean(world, tree, conditions)

    def covariance(first: Tree, second: Tree) -> Value:
        centres = [average(first), average(second)]
        if np.any(np.isinf(centres)):
            return np.float64(np.inf)
        if np.ndim(centres[0]):
            return average(("*", first, second)) - centres[0] * centres[1]
        a, b = (
            ("-", tree, trees.number(c)) for tree, c in zip((first, second), centres, strict=True)
        )
        return average(("^", a, TWO) if first == second else ("*", a, b))

    if kind in ("bias", "MSE"):
        error = ("-", items[0], items[1] if len(items) == 2 else _target(world, items[0]))
        return average(error if kind == "bias" else ("^", error, TWO))
    if kind == "E":
        return average(items[0])
    value = covariance(items[0], items[-1])
    if kind == "Corr":
        return value / np.sqrt(covariance(items[0], items[0]) * covariance(items[1], items[1]))
    return np.sqrt(value) if kind == "sd" else value


def distribution(world: World, statistic: Tree, at: Value, cumulative: bool) -> Value:
    """F_T or f_T: the distribution function or the density of a statistic."""
    place = name("place")

    def chance(sign: str, point: Value) -> Value:
        return mean(world.binding({place: point}), _event([("chain", sign, statistic, place)]))

    if cumulative:
        return chance("≤", at)
    law, _, read = world.node_by_node(lambda here: _reading(here, [statistic]))
    if all((quantity.law or law).density.discrete for quantity in read):
        return chance("=", at)
    return calculus.derivative(world, lambda point: chance("≤", point), at, 1)
