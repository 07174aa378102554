"""What the names of a text mean at one place in it."""

import functools
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ..formulas.notation import Notation, Range
from ..formulas.points import probe_points
from ..formulas.reading import Tree
from ..formulas.symbols import Ranged, symbol
from ..inference.model import Model
from . import trees
from .trees import SIZE, letter, name

# Functions whose values the model determines. No text can define them.
AVERAGES = frozenset({"E", "Var", "Cov", "Corr", "sd", "P", "bias", "MSE"})
OF_THE_MODEL = frozenset({"f", "F", "L", "ell", "I"})
SAMPLE: Tree = ("sample",)
Answer = TypeVar("Answer")
FEWEST_OBSERVATIONS = 2
_POINTS = 12
_SAMPLE_SD = ("call", "sqrt", ("/", ("over", "sum", trees.NONE, trees.NONE,
    ("^", ("-", name("x"), ("accent", "bar", name("x"))), ("number", "2")),
), ("-", SIZE, ("number", "1"))))  # fmt: skip


@dataclass(frozen=True)
class Span:
    """The range of a free variable. The ends belong to it only if it is an integer."""

    low: float = -math.inf
    high: float = math.inf
    integer: bool = False

    @classmethod
    def of(cls, variable: Ranged) -> "Span":
        return cls(float(variable.low), float(variable.high), bool(variable.is_integer))

    def is_beyond(self, sign: str, bound: float) -> bool:
        """Whether all of it stands in the relation ``sign`` to ``bound``."""
        gap = self.low - bound if sign in ">≥" else bound - self.high
        return gap > 0 if self.integer and sign in "<>" else gap >= 0

    def beyond(self, sign: str, bound: float) -> "Span":
        """The part of it that stands in the relation ``sign`` to ``bound``, if there is one."""
        strict, low, high = sign in "<>", self.low, self.high
        if not math.isfinite(bound):
            return self
        if sign in ">≥":
            whole = math.floor(bound) + 1 if strict else math.ceil(bound)
            low = max(low, whole if self.integer else bound)
        else:
            whole = math.ceil(bound) - 1 if strict else math.floor(bound)
            high = min(high, whole if self.integer else bound)
        return Span(low, high, self.integer) if low < high + self.integer else self


@functools.cache
def _column(span: Span, variable: str) -> list[float]:
    """The test points of ``answer``, shifted a little for each name so that no two names tie."""
    if span.low == span.high:
        return [span.low] * _POINTS
    ends = [str(end).replace("inf", "oo") for end in (span.low, span.high)]
    stand_in = symbol("value", *ends, integer=span.integer)
    values = [float(point[stand_in]) for point in probe_points([stand_in], _POINTS)]
    source = random.Random(variable)
    if not span.integer:
        values = [
            float(f"{v + source.uniform(0, 0.04) * (source.choice(values) - v):.5g}")
            for v in values
        ]
    first, rest = values[: _POINTS // 2], values[_POINTS // 2 :]
    return source.sample(first, len(first)) + source.sample(rest, len(rest))


@functools.lru_cache(maxsize=2**16)
def value_at(span: Span, variable: str, point: int, is_dense: bool) -> float:
    """A free variable's value at one test point. It is the same on every run.

    Later points reuse the first ones' values in new combinations, since each new value of a
    parameter needs a new law. ``is_dense`` fills the gaps between them instead.
    """
    column = _column(span, variable)
    if point < _POINTS:
        return column[point]
    source = random.Random(f"{variable} {point}")
    first, second = source.choices(column, k=2)
    value = source.uniform(first, second) if is_dense else first
    return round(value) if span.integer else value


def _remembered(
    method: "Callable[[Glossary, Tree], Answer]",
) -> "Callable[[Glossary, Tree], Answer]":
    """A glossary never changes, and is asked the same about a name at every test point."""

    @functools.wraps(method)
    def asked(glossary: "Glossary", tree: Tree) -> Answer:
        answers = glossary.answers[method]
        try:
            return answers[tree]
        except KeyError:
            return answers.setdefault(tree, method(glossary, tree))

    return asked


@dataclass(frozen=True)
class Function:
    arguments: tuple[Tree, ...]
    body: Tree


@dataclass(frozen=True, eq=False)
class Glossary:
    """Each name has a formula in other names, or the model's meaning, or else it is free.

    Attributes:
        values: the formula of each defined name.
        functions: likewise for ``g(x)``; an indexed name such as ``w_i`` is under ``("sub", w)``.
        variables: random variables beside the sample, each with its law as written.
        extents: the last value of an index whose sums do not run up to n.
        spans: the ranges of free names, where they differ from the book's notation.
        conditions: relations that the test points meet. A later one outranks an earlier one.
        approach: a name and where it tends, for a claim of convergence.
        constants: names that stand for any term free of some variable, each with that variable.
        code: the values that a mark may name in backticks.
    """

    model: Model | None = None
    values: Mapping[Tree, Tree] = field(default_factory=dict)
    functions: Mapping[Tree, Function] = field(default_factory=dict)
    variables: Mapping[Tree, Tree] = field(default_factory=dict)
    extents: Mapping[Tree, Tree] = field(default_factory=dict)
    spans: Mapping[Tree, Span] = field(default_factory=dict)
    conditions: tuple[Tree, ...] = ()
    approach: tuple[Tree, Tree] = (SIZE, name("oo"))
    constants: Mapping[Tree, Tree] = field(default_factory=dict)
    code: Mapping[str, Tree] = field(default_factory=dict)
    notation: Notation | None = None
    data_may_stray: bool = False  # Whether the data may lie outside the parameter's support.

    @functools.cached_property
    def _key(self) -> tuple[object, ...]:
        tables = (
            self.values,
            self.functions,
            self.variables,
            self.extents,
            self.spans,
            self.constants,
            self.code,
        )
        return (
            self.model,
            self.conditions,
            self.approach,
            id(self.notation),
            self.data_may_stray,
            *(frozenset(t.items()) for t in tables),
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Glossary) and self._key == other._key

    def __hash__(self) -> int:
        return self._hash

    @functools.cached_property
    def _hash(self) -> int:
        return hash(self._key)

    @functools.cached_property
    def answers(self) -> dict[object, dict[Tree, Any]]:
        """What each ``_remembered`` method has said."""
        return defaultdict(dict)

    @functools.cached_property
    def before_the_data(self) -> "Glossary":
        """A parameter that is set to a statistic, as at the MLE, cannot have made the data."""
        values = self.values.items()
        kept = {v: f for v, f in values if SAMPLE not in self.mentions(f) or v == name("x")}
        return self if len(kept) == len(values) else replace(self, values=kept)

    @functools.cached_property
    def without_idle_code(self) -> "Glossary":
        """If no meaning names a value of the code, the glossary is the same whatever those are."""
        tables = (self.values, self.variables, self.extents, self.constants)
        formulas = [formula for table in tables for formula in table.values()]
        formulas += [function.body for function in self.functions.values()]
        is_needed = trees.names_code(*formulas, *self.conditions, *self.approach)
        return self if is_needed or not self.code else replace(self, code={})

    def with_values(self, values: Mapping[Tree, Tree]) -> "Glossary":
        return replace(self, values={**self.values, **values})

    def with_conditions(self, conditions: Iterable[Tree]) -> "Glossary":
        new = tuple(conditions)
        return replace(self, conditions=self.conditions + new) if new else self

    @functools.cached_property
    def unknowns(self) -> dict[Tree, Ranged]:
        """The model's parameters and general constants."""
        return {name(s.name): s for s in self.model.unknowns} if self.model else {}

    @_remembered
    def formula_of(self, variable: Tree) -> Tree | None:
        """What a name stands for. A function's bare name is its value at its own arguments."""
        if variable in self.values:
            return self.values[variable]
        if variable in self.unknowns or variable in self.variables:
            return None
        if function := self.functions.get(trees.without_primes(variable)):
            return ("apply", variable, *function.arguments)
        if self.model and variable == name("S"):
            return _SAMPLE_SD
        if self.model and variable[0] == "name" and variable[1] in self.model.known:
            known = self.model.known[variable[1]]
            return trees.number(float(known)) if known.is_number else None
        return None

    @_remembered
    def is_of_the_model(self, head: Tree) -> bool:
        """Whether a function, such as E or ℓ′, is one that the model determines."""
        is_decorated = bool(trees.accents(head)) or head in self.functions
        return bool(self.model) and letter(head) in AVERAGES | OF_THE_MODEL and not is_decorated

    @_remembered
    def is_of_the_sample(self, variable: Tree) -> bool:
        """Whether a name is an observation, a rank or the mean of the sample."""
        is_plain = trees.accents(variable) <= {"bar"} and variable not in self.unknowns
        return bool(self.model) and letter(variable) in ("x", "X") and is_plain

    @_remembered
    def estimated(self, variable: Tree) -> Tree | None:
        """For a name with a hat, the function of the parameters whose MLE it is."""
        if not self.model or trees.accents(variable) != {"hat"} or variable in self.values:
            return None
        target = trees.without_accent(variable)
        if target[0] == "sub" and trees.spelt(target[2]).lower() in ("n", "mle", "ml"):
            target = target[1]
        parameters = {name(p) for p in self.model.parameters}
        is_renamed = any(self.values.get(p) == target for p in parameters)
        return target if is_renamed or self.mentions(target) & parameters else None

    @_remembered
    def has_meaning(self, variable: Tree) -> bool:
        """Whether a name's value follows from those of others."""
        is_function = self.is_of_the_model(variable) and letter(variable) in OF_THE_MODEL
        return bool(
            self.formula_of(variable)
            or (variable[0] == "sub" and ("sub", variable[1]) in self.functions)
            or (variable[0] == "sub" and self.is_list(variable[1]))
            or (is_function and variable not in self.unknowns)
            or (self.is_of_the_sample(variable) and variable != name("x"))
            or self.estimated(variable)
            or variable in self.variables
            or quantile(variable)
        )  # fmt: skip

    @_remembered
    def is_list(self, variable: Tree) -> bool:
        """Whether a name is defined as a list or a matrix, so that a subscript picks an entry."""
        nodes = trees.walk(self.values.get(variable, trees.NONE))
        resolved = (self.code.get(node[1], node) if node[0] == "code" else node for node in nodes)
        return any(node[0] == "list" and node[1] for node in resolved)

    def is_free(self, found: Tree) -> bool:
        """Whether one of a formula's ``mentions`` varies from one test point to another."""
        return found not in self.values and found not in trees.CONSTANTS

    def is_variable(self, variable: Tree) -> bool:
        """Whether a name is free by its nature, so that no equation can define it."""
        own = (SIZE, name("x"), *self.unknowns) if self.model else ()
        return variable in own and variable not in self.values

    @_remembered
    def mentions(self, tree: Tree) -> frozenset[Tree]:
        """All the names that a formula's value rests on, and ``SAMPLE`` if it needs the data."""
        return self._mentions((tree, frozenset()))

    @_remembered
    def _mentions(self, question: tuple[Tree, frozenset[Tree]]) -> frozenset[Tree]:
        """The same for a formula and the names whose definitions have been followed already."""
        tree, seen = question
        found = set(trees.names_in(tree))
        found |= {
            index
            for v in found
            if v[0] in ("sub", "order", "sup")
            for index in trees.names_in(v[-1])
        }
        heads = {node[1] for node in trees.walk(tree) if node[0] == "apply"}
        for head in (heads | found) - seen:
            stem = trees.without_primes(head)
            function = self.functions.get(stem) or self.functions.get(("sub", stem[1]))
            if head in self.values and head in found:
                found |= self._mentions((self.values[head], seen | {head}))
            elif function:
                inner = self._mentions((function.body, seen | {head}))
                is_bare = head in found and stem in self.functions
                found |= inner if is_bare else inner - set(function.arguments)
            elif self.is_of_the_model(head) and head not in self.unknowns:
                for unknown in self.unknowns:
                    found |= self._mentions((unknown, seen | {head}))
                found |= {SIZE} | ({SAMPLE} if letter(head) in ("L", "ell", "f") else set())
            elif self.is_of_the_sample(head) or head == name("S") or "hat" in trees.accents(head):
                found |= {SAMPLE, SIZE}
        return frozenset(found)

    @_remembered
    def span(self, variable: Tree) -> Span:
        """A free variable's range, within any plain bounds that the conditions put on it."""
        if variable in self.unknowns:
            span = Span.of(self.unknowns[variable])
        elif variable in self.spans:
            span = self.spans[variable]
        elif variable[0] != "name" and trees.base(variable) in self.unknowns:
            span = self.span(trees.base(variable))
        else:
            span = _usual_span(self.notation and self.notation.range_of(trees.spelt(variable)))
        if variable == SIZE and self.model:
            span = replace(span, integer=True).beyond("≥", FEWEST_OBSERVATIONS)
        for sign, bound in reversed(self._bounds.get(variable, [])):
            span = span.beyond(sign, bound)
        return span

    @functools.cached_property
    def _bounds(self) -> dict[Tree, list[tuple[str, float]]]:
        bounds: dict[Tree, list[tuple[str, float]]] = {}
        for variable, sign, bound in (b for c in self.conditions for b in bounds_in(c)):
            bounds.setdefault(variable, []).append((sign, bound))
        return bounds


@functools.cache
def _usual_span(usual: Range | None) -> Span:
    return (
        Span.of(symbol("value", usual.low, usual.high, integer=usual.integer)) if usual else Span()
    )


def bounds_in(condition: Tree) -> list[tuple[Tree, str, float]]:
    """Each link such as ``n ≥ 3`` or ``0 < p``, with the name first."""
    if condition[0] != "chain":
        return []
    turned = {"<": ">", ">": "<", "≤": "≥", "≥": "≤"}
    links = zip(condition[2:], condition[1].split(), condition[3:], strict=False)
    return [
        (variable, way, float(bound))
        for left, sign, right in links
        if sign in turned
        for variable, way, other in ((left, sign, right), (right, turned[sign], left))
        if trees.is_named(variable) and (bound := trees.literal(other)) is not None
    ]


def quantile(tree: Tree) -> Tree | None:
    """z_q, t_{ν,q} and χ²_{ν,q} as calls. Each has probability q to its left."""
    match tree:
        case ("sub", ("name", "z"), level) if level[0] != "list" and not _is_index(level):
            return ("call", "zquantile", level)
        case ("sub", ("name", "t"), ("list", _, freedom, level)):
            return ("call", "tquantile", level, freedom)
        case ("sub", ("name", "chi"), ("list", _, freedom, level)):
            return ("call", "sqrt", ("call", "chi2quantile", level, freedom))
    return None


def _is_index(tree: Tree) -> bool:
    return letter(tree) in (*trees.INDICES, "n") or (tree[0] == "number" and tree[1].isdigit())
