"""The value of each kind of tree."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..formulas.functions import NUMERIC
from ..formulas.reading import Tree
from ..formulas.vocabulary import FUNCTIONS
from . import calculus, expectations, matrices, model_values, operators, trees
from .glossary import AVERAGES, Glossary, quantile
from .matrices import Matrix
from .trees import DOTS, SIZE, name
from .world import Rule, Trial, UndecidedError, Value, World

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": np.power,
}  # fmt: skip
_TIE = 1e-11  # Within an event, values this near each other are equal.


def _number(world: World, tree: Tree) -> Value:
    value, places = np.float64(tree[1]), len(tree[1].partition(".")[2])
    is_rounded = world.trial.rounded and len(tree[1].lstrip("0.").replace(".", "")) > 2
    return world.blur(value, 0.1 * 10.0**-places) if is_rounded and places else value


def _terms(kind: str, tree: Tree) -> list[Tree]:
    return [*_terms(kind, tree[1]), tree[2]] if tree[0] == kind else [tree]


def _is_likelihood(world: World, tree: Tree) -> bool:
    is_named = tree[0] == "apply" and tree[1] in (name("f"), name("L"))
    return is_named and world.glossary.is_of_the_model(tree[1])


def _arithmetic(world: World, tree: Tree) -> Value:
    kind, left, right = tree
    if kind in "+*" and left[0] == kind and left[2] == DOTS:
        # The terms before the dots start with the first one that is shaped like the last.
        terms = _terms(kind, left[1])
        start = next((i for i, term in enumerate(terms) if term[0] == right[0]), 0)
        whole = operators.written_out("sum" if kind == "+" else "prod", [terms[start], right])
        return world.value(functools.reduce(lambda a, b: (kind, a, b), [*terms[:start], whole]))
    if left[:2] == ("sub", name("chi")) and not quantile(left):
        return expectations.variable(world, tree, tree)
    if left == name("e") and kind == "^" and left not in world.bound:
        return np.exp(world.value(right))
    if kind == "/" and _is_likelihood(world, left) and _is_likelihood(world, right):
        # Both may underflow where their ratio is an ordinary number.
        return np.exp(world.value(("call", "log", left)) - world.value(("call", "log", right)))
    a, b = world.value(left), world.value(right)
    if isinstance(a, Matrix) or isinstance(b, Matrix):
        return matrices.combined(kind, a, b)
    result = _ARITHMETIC[kind](a, b)
    if kind in "+-" and world.trial.replicate and not world.sample:
        is_exact = (a == np.round(a)) & (b == np.round(b))
        return world.blur(result, calculus.ROUNDING * (np.abs(a) + np.abs(b)) * ~is_exact)
    if kind == "*" and (left[0] == "call" or right[0] == "call" or "apply" in (left[0], right[0])):
        # 0 log 0 is 0, and so is anything where a density or an indicator vanishes.
        return np.where(
            ((a == 0) & (right[1] == "log" or left[0] == "apply"))
            | ((b == 0) & (right[0] == "apply")),
            0.0,
            result,
        )[()]
    return result


def _call(world: World, tree: Tree) -> Value:
    _, function, *arguments = tree
    if function == "log" and len(arguments) == 1:  # L and f themselves may underflow.
        _, head, *inner = arguments[0] if arguments[0][0] == "apply" else ("apply", arguments[0])
        if head == name("L") and world.glossary.is_of_the_model(head):
            return world.value(("apply", name("ell"), *inner))
        if head == name("f") and world.glossary.is_of_the_model(head):
            return model_values.log_joint_density(world, inner)
        if arguments[0][:2] == ("+", trees.ONE):  # Forming 1 + u would round a small u away.
            small = world.value(arguments[0][2])
            if not isinstance(small, Matrix):
                return np.log1p(small)
    if function in ("min", "max") and DOTS in arguments:
        whole = operators.written_out(function, [arguments[0], arguments[-1]])
        return world.value(whole)
    values = [world.value(argument) for argument in arguments]
    if any(isinstance(value, Matrix) for value in values):
        raise UndecidedError(f"{function} cannot take a list")
    fewest, most = FUNCTIONS[function].arguments
    if not fewest <= len(values) <= most:
        raise UndecidedError(f"{function} cannot take {len(values)} arguments")
    return np.asarray(NUMERIC[function](*values), float)[()]


def _defined(world: World, variable: Tree, formula: Tree, bound: dict[Tree, Value]) -> Value:
    if variable in world.resolving:
        raise UndecidedError(f"{trees.spelt(variable)} is defined by itself")
    return world.binding(bound, resolving=world.resolving | {variable}).value(formula)


def _subscripted(world: World, tree: Tree) -> Value | None:
    """An entry of a list, or a member of a family such as w_i."""
    _, stem, index = tree
    if family := world.glossary.functions.get(("sub", stem)):
        if index == family.arguments[0] and index not in world.bound:
            return _defined(world, tree, family.body, {index: np.float64(1)})
        return _defined(world, tree, family.body, {family.arguments[0]: world.value(index)})
    if not trees.is_named(stem) or world.glossary.is_list(stem):
        whole = world.value(stem)
        if isinstance(whole, Matrix):
            items = index[2:] if index[0] == "list" else [index]
            return matrices.entry(
                whole, [1 if _is_loose(world, i) else world.whole(i) for i in items]
            )
    if index in world.bound and trees.letter(index) in trees.INDICES:
        return world.value(("sub", stem, ("number", str(world.whole(index)))))
    return None


def _is_loose(world: World, index: Tree) -> bool:
    return trees.letter(index) in ("i", "j") and index not in world.bound


def _named(world: World, tree: Tree) -> Value:
    glossary = world.glossary
    if tree in world.bound:
        return world.bound[tree]
    if tree == name("x") and (
        model_values.is_vector(glossary) or model_values.given_data(world) is not None
    ):
        return model_values.of_the_sample(world, tree)
    is_random_now = world.sample is not None and glossary.is_of_the_sample(tree)
    if (formula := glossary.formula_of(tree)) and not is_random_now:
        return _defined(world, tree, formula, {})
    if tree in glossary.variables:
        return expectations.variable(world, tree, glossary.variables[tree])
    if tree == SIZE and (data := model_values.given_data(world)) is not None:
        return np.float64(len(data))
    if tree in glossary.unknowns:
        return world.free(tree)
    if tree[0] == "name" and tree[1] in ("e", "pi", "oo"):
        return np.float64(NUMERIC[tree[1]])
    if target := glossary.estimated(tree):
        return model_values.estimate(world, target)
    if formula := quantile(tree):
        return world.value(formula)
    if glossary.is_of_the_sample(tree) and ("sub", tree[1]) not in glossary.functions:
        return model_values.of_the_sample(world, tree)
    if glossary.is_of_the_model(tree) and glossary.has_meaning(tree):
        return _apply(world, ("apply", tree))
    if tree[0] == "sub" and (value := _subscripted(world, tree)) is not None:
        return value
    is_statistic = trees.accents(tree) & {"hat", "tilde", "bar"} or (
        trees.letter(tree)[:1].isupper() and world.sample
    )
    if (
        tree[0] == "prime"
        or not trees.is_named(tree)
        or (is_statistic and tree not in glossary.spans)
    ):
        raise UndecidedError(f"{trees.spelt(tree)} has no meaning; define it first")
    return world.free(tree)


def _primes(head: Tree) -> tuple[Tree, int]:
    """ℓ₁″ as ℓ₁ and 2, wherever the subscript stands."""
    if head[0] == "prime":
        stem, order = _primes(head[1])
        return stem, order + 1
    if head[0] == "sub" and head[1][0] == "prime":
        stem, order = _primes(head[1])
        return ("sub", stem, head[2]), order
    return head, 0


def _of_the_model(world: World, head: Tree, order: int, arguments: Sequence[Tree]) -> Value:
    kind, index = trees.letter(head), head[2] if head[0] == "sub" else None
    if kind in AVERAGES and not order:
        return expectations.expectation(world, head, arguments)
    if kind == "ell" and index in (None, SIZE, ("number", "1")):
        return model_values.log_likelihood(world, arguments, order, index == ("number", "1"))
    if order and arguments:
        place = name("place")

        def function(value: Value) -> Value:
            return _of_the_model(world.binding({place: value}), head, 0, [place, *arguments[1:]])

        return calculus.derivative(world, function, world.value(arguments[0]), order)
    if kind == "L" and index in (None, SIZE) and not order:
        return np.exp(model_values.log_likelihood(world, arguments, 0, False))
    if kind == "I" and not order:
        if index == SIZE:
            return world.value(("*", SIZE, ("apply", name("I"), *arguments)))
        if index and index[0] == "number" and len(index[1]) == 2:
            return matrices.entry(model_values.information(world, arguments), [int(index[1])])
        is_about = index not in (None, ("number", "1")) and not arguments
        return model_values.information(world, [index] if index and is_about else arguments)
    is_of_one = index is None or index == name("X") or index in world.glossary.unknowns
    if kind == "f" and is_of_one and not order:
        return np.exp(model_values.log_joint_density(world, arguments))
    if kind in "fF" and len(arguments) == 1 and not order:
        point = arguments[0][2][2] if arguments[0][0] == "given" else arguments[0]
        statistic = index if index and not is_of_one else name("X")
        return expectations.distribution(world, statistic, world.value(point), kind == "F")
    raise UndecidedError(f"{trees.spelt(head)} has no meaning in this form")


def _flat(arguments: Sequence[Tree]) -> list[Tree]:
    """The arguments of g(x; θ) or g(x | t), as those of g(x, θ)."""
    if arguments and arguments[0][0] == "given":
        return [*_flat(arguments[0][2][2:]), *arguments[0][3][2:]]
    return list(arguments)


def signature(call: Tree) -> tuple[Tree, list[Tree]]:
    """The key of a function among the definitions, and its arguments. g(x | t) is not g(x, t)."""
    _, head, *arguments = call
    is_conditional = bool(arguments) and arguments[0][:2] == ("given", "|")
    return ("accent", "given", head) if is_conditional else head, _flat(arguments)


def _apply(world: World, tree: Tree) -> Value:
    glossary, (head, order), arguments = world.glossary, _primes(tree[1]), list(tree[2:])
    for key, listed, times in (
        (*signature(tree), 0),
        (*signature(("apply", head, *arguments)), order),
    ):
        if (function := glossary.functions.get(key)) and len(listed) <= len(function.arguments):
            bound = dict(zip(function.arguments, map(world.value, listed), strict=False))
            inner = world.changed(resolving=world.resolving - set(bound))
            if not times:
                return _defined(inner, ("apply", key), function.body, bound)
            return inner.binding(bound).value(
                ("derivative", function.body, *[function.arguments[0]] * times)
            )
    if head[0] == "sub" and (family := glossary.functions.get(("family", head[1]))):
        bound = dict(
            zip(family.arguments, map(world.value, [head[2], *_flat(arguments)]), strict=False)
        )
        body = ("derivative", family.body, *[family.arguments[1]] * order) if order else family.body
        return _defined(world, ("apply", head), body, bound)
    match head, arguments:
        case ("name", "indicator"), [first, *_, ("dots",), last]:
            return world.value(operators.written_out("prod", [first, last]))
        case ("name", "indicator"), _:
            return functools.reduce(operator.mul, map(world.value, arguments))
        case ("name", function), _ if function in matrices.FUNCTIONS:
            return matrices.FUNCTIONS[function](*map(world.value, arguments))
        case ("name", "phi" | "Phi" as function), [point] if function == "phi" or order:
            slope = (
                "derivative",
                ("call", "Phi", name("place")),
                *[name("place")] * (order + (function == "phi")),
            )
            z = world.value(point)
            is_density = order + (function == "phi") == 1
            return (
                np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
                if is_density
                else world.binding({name("place"): z}).value(slope)
            )
        case ("accent", "inverse", ("name", "Phi")), [level]:
            return world.value(("call", "zquantile", level))
        case ("sub", ("name", "F"), ("^", ("sub", ("name", "chi"), freedom), _)), [point]:
            return world.value(("call", "chi2cdf", point, freedom))
        case ("sub", ("name", "F"), ("sub", ("name", "t"), freedom)), [point]:
            return world.value(("call", "tcdf", point, freedom))
        case ("name", "B"), [_, _]:
            return world.value(("call", "beta", *arguments))
    if glossary.is_of_the_model(head) or trees.letter(head) in AVERAGES:
        return _of_the_model(world, head, order, arguments)
    is_value = glossary.is_variable(head) or head in glossary.values or head in world.bound
    if len(arguments) == 1 and not order and is_value:
        return world.value(("*", head, arguments[0]))
    raise UndecidedError(f"the function {trees.spelt(tree[1])} has no meaning; define it first")


def _holds(world: World, left: Tree, sign: str, right: Tree) -> Value:
    if sign in "∈∉":
        if right in (name("reals"), name("integers")):
            inside = right == name("reals") or world.value(left) % 1 == 0
        elif right[:2] == ("list", "{}") and DOTS not in right:
            inside = sum(_holds(world, left, "=", item) for item in right[2:]) > 0
        elif right[0] == "list" and len(right) == 4:
            signs = ["<" if bracket in "()" else "≤" for bracket in right[1]]
            inside = _holds(world, right[2], signs[0], left) & _holds(
                world, left, signs[1], right[3]
            )
        else:
            raise UndecidedError("the only sets that it knows are intervals and lists")
        return np.logical_xor(inside, sign == "∉")
    if sign == "=" and left == name("X") and model_values.is_vector(world.glossary):
        first, second = (model_values.coordinates(world, side) for side in (left, right))
        if len(first) != len(second):
            raise UndecidedError("the two samples have different sizes")
        return functools.reduce(np.logical_and, map(np.equal, first, second))
    a, b = world.value(left), world.value(right)
    if isinstance(a, Matrix) or isinstance(b, Matrix) or sign not in "=≠<>≤≥":
        raise UndecidedError(f"{sign} cannot be part of a condition here")
    tie = (a == b) | (np.abs(a - b) <= _TIE * np.minimum(np.abs(a), np.abs(b)))
    return {
        "=": tie,
        "≠": ~tie,
        "<": (a < b) & ~tie,
        ">": (a > b) & ~tie,
        "≤": (a < b) | tie,
        "≥": (a > b) | tie,
    }[sign]


def _chain(world: World, tree: Tree) -> Value:
    """An event: 1 where it holds, and 0 where it does not."""
    links = zip(tree[2:], tree[1].split(), tree[3:], strict=False)
    return 1.0 * functools.reduce(np.logical_and, (_holds(world, *link) for link in links))


def _cases(world: World, tree: Tree) -> Value:
    result: Value = np.nan
    for _, _, formula, *conditions in reversed(tree[1:]):
        applies = functools.reduce(operator.mul, map(world.value, conditions), 1.0)
        result = np.where(applies, world.value(formula), result)
    return np.asarray(result)[()]


def _code(world: World, tree: Tree) -> Value:
    if tree[1] not in world.glossary.code:
        known = ", ".join(key for key in world.glossary.code if key.isidentifier()) or "none"
        raise UndecidedError(
            f"`{tree[1]}` is neither a given number nor a checked id; the givens are {known}"
        )
    return world.value(world.glossary.code[tree[1]])


def _both_signs(world: World, tree: Tree) -> Value:
    return Matrix.of([world.value((sign, *tree[1:])) for sign in "-+"])


def _moved(world: World, tree: Tree) -> Value:
    """A formula at slightly other values of some variables."""
    model, moved = world.glossary.model, {}
    for variable in tree[1][2:]:
        is_observation = variable == name("x") and model and model.discrete
        value = world.value(variable)
        is_whole = is_observation or world.glossary.span(variable).integer
        moved[variable] = value + 1 if is_whole else 0.93 * value
    return world.binding(moved).value(tree[2])


def _unfinished(world: World, tree: Tree) -> Value:
    raise UndecidedError("the dots follow no pattern that it knows")


RULES: dict[str, Rule] = {
    **dict.fromkeys(trees.NAMED, _named),
    **dict.fromkeys(_ARITHMETIC, _arithmetic),
    "number": _number,
    "value": lambda world, tree: np.float64(tree[1]),
    "code": _code,
    "neg": lambda world, tree: world.value(("*", trees.number(-1), tree[1])),
    "%": lambda world, tree: world.value(tree[1]) / 100,
    "±": _both_signs,
    "call": _call,
    "apply": _apply,
    "over": operators.over,
    "integral": operators.integral,
    "between": operators.between,
    "derivative": operators.derivative,
    "list": lambda world, tree: Matrix.of([world.value(item) for item in tree[2:]]),
    "cases": _cases,
    "chain": _chain,
    "or": lambda world, tree: np.maximum(world.value(tree[1]), world.value(tree[2])),
    "without": lambda world, tree: world.value(tree[1]) * (1 - world.value(tree[2])),
    "observed": lambda world, tree: world.changed(sample=None).value(tree[1]),
    "mean": lambda world, tree: expectations.mean(world, tree[1]),
    "moved": _moved,
    "dots": _unfinished,
}


def world_at(
    glossary: Glossary, point: int, deadline: float = math.inf, is_dense: bool = False
) -> World:
    return World(glossary, Trial(point, deadline, is_dense), RULES)
