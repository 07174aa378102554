"""What the model determines outside expectations: the data, f, L, ℓ, I and the MLE."""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp

from ..formulas.reading import Tree
from ..inference.law import Law
from ..inference.model import Model, density_of
from . import calculus, matrices, trees
from .glossary import SAMPLE, Glossary
from .matrices import Matrix
from .samples import TOTAL, Drawn, Probe, Quantity, Sample, Single
from .trees import SIZE, name
from .world import Trial, UndecidedError, UndefinedError, Value, World

MOST_OBSERVATIONS = 2000
_LAWS_FOR_DATA = 5
_DATA = name("x")
# A candidate maximises the likelihood if it comes this near to the log-likelihood's maximum.
_TOP = 1e-9


def model_of(world: World) -> Model:
    if world.glossary.model is None:
        raise UndecidedError("there is no model to give it a value")
    return world.glossary.model


def parameters(world: World) -> dict[str, Value]:
    return {s.name: world.value(tree) for tree, s in world.glossary.unknowns.items()}


@functools.lru_cache(maxsize=2048)
def law_at(model: Model, values: tuple[tuple[str, float], ...]) -> Law:
    try:
        return model.at(dict(values))
    except ValueError as error:
        raise UndefinedError(str(error)) from None


def law_of(world: World) -> Law:
    unknowns = world.glossary.unknowns.items()
    return law_at(model_of(world), tuple((s.name, world.scalar(tree)) for tree, s in unknowns))


def given_data(world: World) -> Any:
    """The observations, if the text has said what they are."""
    formula = world.glossary.values.get(_DATA)
    is_listed = formula and formula[0] in ("code", "list") and trees.DOTS not in formula
    data = world.value(formula) if formula and is_listed else None
    return matrices.plain(data) if isinstance(data, Matrix) else None


def size_of(world: World) -> int:
    data = given_data(world)
    return world.whole(SIZE) if data is None else len(data)


def observed(world: World) -> Sample:
    """The data at this test point. They stay as they are while a formula varies a parameter."""
    if SAMPLE not in world.trial.memory:
        root = World(world.glossary.before_the_data, world.trial, world.rules)
        size, data = size_of(root), given_data(root)
        if size > MOST_OBSERVATIONS:
            raise UndefinedError(f"samples of more than {MOST_OBSERVATIONS} are past the limit")
        if data is None:
            data = _draw(_source_of_data(root), size, world.trial.point)
            world.trial.memory["data"] = data

        def source(quantity: Quantity) -> Any:
            if quantity.law:
                return _draw(quantity.law, 8, world.trial.point)[len(str(quantity.which)) % 8]
            return data[int(str(quantity.which)) - 1]

        world.trial.memory[SAMPLE] = Drawn(size, source)
    return world.trial.memory[SAMPLE]


def _source_of_data(world: World) -> Law:
    """Any law of the model will do if they share their support, and a few laws are quicker."""
    model = model_of(world)
    strays = world.glossary.data_may_stray and world.trial.point % 3
    if not (strays or all(end.is_number for end in model.support)):
        return law_of(world)
    trial = Trial((world.trial.point + bool(strays)) % _LAWS_FOR_DATA, world.trial.deadline)
    return law_of(World(_plain_glossary(model), trial, world.rules))


_plain_glossary = functools.lru_cache(maxsize=256)(Glossary)


@functools.lru_cache(maxsize=4096)
def _draw(law: Law, size: int, point: int) -> Any:
    return np.asarray(law.sample(size, point), dtype=float)


def sample_of(world: World) -> Sample:
    return world.sample or observed(world)


def read(world: World, quantity: Quantity) -> Value:
    sample = sample_of(world)
    if (
        quantity.kind in ("observation", "rank")
        and not 1 <= int(str(quantity.which)) <= sample.size
    ):
        raise UndefinedError(f"a sample of {sample.size} has no {quantity.kind} {quantity.which}")
    return sample.get(quantity)


def of_the_sample(world: World, variable: Tree) -> Value:
    """x, x_i, x_(k) or x̄, in either case."""
    match variable:
        case ("name", _):
            return read(world, Quantity("observation", world.index))
        case ("sub" | "order" as kind, ("name", _), place):
            is_loose = trees.letter(place) in ("i", "j") and place not in world.bound
            which = 1 + (trees.letter(place) == "j") if is_loose else world.whole(place)
            return read(world, Quantity("observation" if kind == "sub" else "rank", which))
        case ("accent", "bar", _) | ("sub", ("accent", "bar", _), ("name", "n")):
            return read(world, TOTAL) / sample_of(world).size
    raise UndecidedError(f"{trees.spelt(variable)} has no meaning")


def observations(world: World) -> list[Value]:
    return [read(world, Quantity("observation", i + 1)) for i in range(sample_of(world).size)]


def is_vector(glossary: Glossary) -> bool:
    """Whether the text has said that x = (x₁, …, xₙ), so that x and X name the whole sample."""
    return trees.DOTS in glossary.values.get(_DATA, trees.NONE)


def coordinates(world: World, tree: Tree) -> list[Value]:
    """The entries of a sample that is written as one name or as a list; else the one value."""
    if tree[0] == "observed":
        return coordinates(world.changed(sample=None), tree[1])
    if tree in (_DATA, name("X")) or tree in world.bound:
        is_whole = is_vector(world.glossary) and tree not in world.bound
        return observations(world) if is_whole else [world.value(tree)]
    if is_vector(world.glossary) and ("sub", tree) in world.glossary.functions:
        places = range(1, sample_of(world).size + 1)
        return [world.value(("sub", tree, ("number", str(place)))) for place in places]
    return [world.value(entry) for entry in _spread(world.glossary, [tree])]


def _numeric(world: World, formula: sp.Expr, x: Value, values: Mapping[str, Value]) -> Any:
    """log|formula| and formula."""
    return density_of(model_of(world)).evaluate(formula, sp.S.Zero, np.asarray(x, float), values)


def support(world: World, values: Mapping[str, Value] | None = None) -> list[Value]:
    return [
        np.float64(end)
        if end.is_number
        else _numeric(world, end, 0, values or parameters(world))[1][()]
        for end in model_of(world).support
    ]


def log_density(world: World, x: Value, values: Mapping[str, Value]) -> Value:
    model, (low, high) = model_of(world), support(world, values)
    log, plain = _numeric(world, model.density, x, values)
    inside = (x >= low) & (x <= high) & (x == np.round(x) if model.discrete else True)
    log = np.where(inside, np.where(np.isnan(log), np.log(plain), log), -np.inf)[()]
    return world.blur(log, 10 * calculus.ROUNDING * (1 + np.abs(log)))


def _slots(world: World, arguments: Sequence[Tree]) -> list[str]:
    """The parameter that each argument sets: the one that it names, or else the next in order."""
    glossary, names = world.glossary, list(model_of(world).parameters)
    if len(arguments) > len(names):
        raise UndecidedError(f"the model has only the parameters {', '.join(names)}")
    if len(arguments) == len(names):
        return names
    named = [
        next(
            (
                p
                for p in names
                if trees.letter(a) in (p, trees.letter(glossary.values.get(name(p), name(p))))
            ),
            "",
        )
        for a in (a[1] if a[0] == "^" else a for a in arguments)  # σ² names σ.
    ]
    others = (p for p in names if p not in named)
    return [p or next(others) for p in named]


def _spread(glossary: Glossary, arguments: Sequence[Tree]) -> Iterator[Tree]:
    """With θ = (μ, σ), the argument of ℓ(θ) stands for its entries."""
    for argument in arguments:
        meant = glossary.values.get(argument, argument)
        meant = glossary.code.get(meant[1], meant) if meant[0] == "code" else meant
        yield from meant[2:] if meant[0] == "list" else [argument]


def _set_by(world: World, arguments: Sequence[Tree]) -> tuple[list[str], dict[str, Value]]:
    """The parameters' values under these arguments. In ℓ(μ, σ²), σ² only names the parameter σ."""
    arguments = list(_spread(world.glossary, arguments))
    slots, values = _slots(world, arguments), dict[str, Value]()
    for slot, argument in zip(slots, arguments, strict=True):
        is_square = (
            argument[0] == "^"
            and argument[2] == ("number", "2")
            and trees.letter(argument[1]) == slot
        )
        values[slot] = world.value(argument[1] if is_square else argument)
    unknowns = world.glossary.unknowns.items()
    return slots, values | {s.name: world.value(t) for t, s in unknowns if s.name not in values}


def log_joint_density(world: World, arguments: Sequence[Tree]) -> Value:
    """The log of f(x), f(x; θ) or f(x₁, …, xₙ; θ). f(x, θ) is read as f(x; θ)."""
    points, setting = list(arguments or [_DATA]), list[Tree]()
    if points[0][0] == "given":
        points, setting = list(points[0][2][2:]), list(points[0][3][2:])
    elif points[-1] in world.glossary.unknowns and len(points) > 1:
        points, setting = points[:1], points[1:]
    values = _set_by(world, setting)[1]
    if trees.DOTS not in points:
        xs = [x for point in points for x in coordinates(world, point)]
    elif world.glossary.is_of_the_sample(points[0]):
        xs = observations(world)
    else:
        raise UndecidedError("dots stand for the sample; give another one as a list")
    return sum(log_density(world, x, values) for x in xs)


@functools.cache
def _derivative(model: Model, parameter: str, order: int) -> sp.Expr:
    own = density_of(model)
    lower = own.log if order == 1 else _derivative(model, parameter, order - 1)
    return own.gradient(lower)[list(model.parameters).index(parameter)]


def log_likelihood(world: World, arguments: Sequence[Tree], order: int, of_one: bool) -> Value:
    """ℓ(θ) or a derivative of it, of the sample or of one observation."""
    model = model_of(world)
    if arguments and arguments[0][0] == "given":  # ℓ(θ; x) is ℓ(θ).
        arguments = arguments[0][2][2:]
    slots, values = _set_by(world, arguments)
    xs = [world.value(_DATA)] if of_one else observations(world)
    if not order:
        return sum(log_density(world, x, values) for x in xs)
    if len(slots or model.parameters) != 1:
        raise UndecidedError("with several parameters, write the derivative with ∂")
    formula = _derivative(model, (slots or list(model.parameters))[0], order)
    terms = [_numeric(world, formula, x, values)[1][()] for x in xs]
    # One term may itself be a difference, as at a root of the score.
    return world.blur(sum(terms), 1e-13 * (1 + sum(map(np.abs, terms))))


@functools.lru_cache(maxsize=1024)
def _information(law: Law) -> Any:
    return law.information()


def information(world: World, arguments: Sequence[Tree]) -> Value:
    """I(θ) of one observation. About another function of the parameter, it is converted."""
    model, glossary = model_of(world), world.glossary
    own = [name(parameter) for parameter in model.parameters]
    world.trial.is_costly = True

    def found(here: World, setting: Sequence[Tree]) -> Any:
        values = {key: float(value) for key, value in _set_by(here, setting)[1].items()}
        matrix = _information(law_at(model, tuple(values.items())))
        return here.blur(matrix, 1e-8 * np.abs(matrix).max())

    def slope(here: World, of: Tree, by: Tree) -> Value:
        return calculus.derivative(
            here, lambda v: here.binding({by: v}).value(of), here.value(by), 1
        )

    def compute(here: World) -> Value:
        mentioned = [glossary.mentions(a) for a in arguments]
        is_new = [
            a not in own and "hat" not in trees.accents(a) and SAMPLE not in m
            and (bool(m & set(own)) or any(a in glossary.mentions(p) for p in own))
            for a, m in zip(arguments, mentioned, strict=True)
        ]  # fmt: skip
        if not any(is_new):
            matrix, slots = (
                found(here, arguments),
                _slots(here, arguments) or list(model.parameters),
            )
            chosen = [list(model.parameters).index(slot) for slot in slots]
            matrix = matrix[np.ix_(chosen, chosen)]
        elif all(any(a in glossary.mentions(p) for p in own) for a in arguments):
            jacobian = np.array([[slope(here, p, a) for a in arguments] for p in own])
            matrix = jacobian.T @ found(here, ()) @ jacobian
        else:
            moved = [p for p in own if any(p in m for m in mentioned)]
            if len(moved) != len(arguments):
                raise UndecidedError("the information needs as many new parameters as old ones")
            inverse = np.linalg.inv([[slope(here, a, p) for p in moved] for a in arguments])
            chosen = [own.index(p) for p in moved]
            matrix = inverse.T @ found(here, ())[np.ix_(chosen, chosen)] @ inverse
        return matrix[0, 0] if matrix.size == 1 else Matrix(matrix)

    return world.node_by_node(compute)


@functools.lru_cache(maxsize=256)
def _with_constants(model: Model, constants: tuple[tuple[str, float], ...]) -> Model:
    return model.fix({key: sp.Rational(str(v)) for key, v in constants}) if constants else model


def fit(world: World) -> Any:
    """The maximum likelihood fit to the sample or, within an expectation, to each sample."""
    model, sample = model_of(world), sample_of(world)
    unknowns = world.glossary.unknowns.items()
    constants = tuple(
        (s.name, world.scalar(t)) for t, s in unknowns if s.name not in model.parameters
    )
    key = ("fit", constants, sample)
    if key not in world.trial.memory:
        fitted, table = _with_constants(model, constants), np.array(observations(world))
        world.trial.memory[key] = fitted.fit(table) if table.ndim == 1 else fitted.fit_many(table.T)
    return world.trial.memory[key]


def _as_parameters(world: World, values: Mapping[str, Value]) -> dict[Tree, Value]:
    """Bindings for the parameters, and for any letter that the text uses in place of one."""
    bound = {name(parameter): value for parameter, value in values.items()}
    aliases = {world.glossary.values.get(p, p): value for p, value in bound.items()}
    return bound | {alias: value for alias, value in aliases.items() if trees.is_named(alias)}


def estimate(world: World, target: Tree) -> Value:
    """The MLE of a parameter or, by invariance, of a function of the parameters."""
    if isinstance(sample_of(world), Probe | Single):
        return sum(observations(world))  # This only notes that the whole sample is read.
    found = fit(world).estimate
    if not all(np.isfinite(value).all() for value in found.values()):
        raise UndefinedError("the MLE does not exist")
    blurred = {
        p: world.blur(np.asarray(v)[()], 1e-8 * (np.abs(v) + 0.01)) for p, v in found.items()
    }
    return world.binding(_as_parameters(world, blurred)).value(target)


def also_maximises(world: World, target: Tree, candidate: float) -> bool:
    """Whether a value of one parameter does as well as the MLE, where there are several."""
    model, best = model_of(world), fit(world)
    parameter = trees.spelt(target)
    if parameter not in model.parameters or best.status != "not unique":
        return False
    values = parameters(world) | best.estimate | {parameter: candidate}
    # The ends of a flat top may lie a rounding error outside it.
    nearby = candidate + 1e-12 * max(1, abs(candidate)) * np.array([-1, 0, 1])
    height = np.max(
        sum(log_density(world, x, values | {parameter: nearby}) for x in observations(world))
    )
    span = model.parameters[parameter]
    return bool(
        span.low <= candidate <= span.high
        and height >= best.loglik - _TOP * math.hypot(1, best.loglik)
    )
