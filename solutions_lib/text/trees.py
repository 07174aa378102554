"""Building and taking apart the reader's trees. ``formulas/grammar.js`` lists their kinds."""

import functools
import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal

from ..formulas.reading import Tree

NAMED = ("name", "sub", "order", "sup", "accent", "prime")
INDICES = ("i", "j", "k")
NONE: Tree = ("none",)
DOTS: Tree = ("dots",)


@functools.lru_cache(maxsize=4096)
def name(text: str) -> Tree:
    """The tree of a name as code spells it: ``theta0`` has the subscript 0."""
    if match := re.fullmatch(r"([A-Za-z]+)_?(\d+)", text):
        return ("sub", ("name", match[1]), ("number", match[2]))
    return ("name", text)


def number(value: float) -> Tree:
    """A value that is exact, whatever its digits."""
    return ("value", float(value))


SIZE = name("n")
CONSTANTS = (name("e"), name("pi"), name("oo"))
ZERO: Tree = ("number", "0")
ONE: Tree = ("number", "1")
TWO: Tree = ("number", "2")


def parts(tree: Tree) -> list[Tree]:
    return [part for part in tree[1:] if isinstance(part, tuple)]


def walk(tree: Tree) -> Iterator[Tree]:
    yield tree
    for part in parts(tree):
        yield from walk(part)


def names_code(*formulas: Tree) -> bool:
    """Whether any of them holds a given or an id, in backticks."""
    return any(node[0] == "code" for formula in formulas for node in walk(formula))


def rebuilt(tree: Tree, change: Callable[[Tree], Tree]) -> Tree:
    """The same node, with each of its parts changed."""
    return tuple(change(part) if isinstance(part, tuple) else part for part in tree)


def substituted(tree: Tree, swaps: Mapping[Tree, Tree]) -> Tree:
    return swaps[tree] if tree in swaps else rebuilt(tree, lambda part: substituted(part, swaps))


def base(tree: Tree) -> Tree:
    """A decorated name without its outermost decoration."""
    return tree[2] if tree[0] == "accent" else tree[1]


def is_named(tree: Tree) -> bool:
    return tree[0] == "name" or (tree[0] in NAMED and is_named(base(tree)))


def letter(tree: Tree) -> str:
    """The name under all its decorations; empty for what is no name."""
    if not is_named(tree):
        return ""
    return str(tree[1]) if tree[0] == "name" else letter(base(tree))


def accents(tree: Tree) -> set[str]:
    if not is_named(tree) or tree[0] == "name":
        return set()
    return accents(base(tree)) | ({tree[1]} if tree[0] == "accent" else set())


def without_accent(tree: Tree) -> Tree:
    if tree[0] == "sub":
        return ("sub", without_accent(tree[1]), tree[2])
    return base(tree) if tree[0] == "accent" else tree


def without_primes(tree: Tree) -> Tree:
    return without_primes(tree[1]) if tree[0] == "prime" else tree


def names_in(tree: Tree) -> Iterator[Tree]:
    """The whole names that stand for values. The name of an applied function is not among them."""
    if is_named(tree):
        yield tree
    else:
        for part in parts(tree)[tree[0] == "apply" :]:
            yield from names_in(part)


def literal(tree: Tree) -> Decimal | None:
    """The digits of one written number, which may have a sign, a percent sign or a power of ten."""
    match tree:
        case ("number", digits):
            return Decimal(digits)
        case ("neg" | "%" as kind, inner) if (value := literal(inner)) is not None:
            return -value if kind == "neg" else value.scaleb(-2)
        case ("*", mantissa, ("^", ("number", "10"), power)):
            value, exponent = literal(mantissa), literal(power)
            if value is not None and exponent is not None and abs(exponent) < 400:
                return value.scaleb(int(exponent))
    return None


def literals_in(tree: Tree) -> Iterator[Decimal]:
    """Each written number, without its sign. A subscript that numbers a name is none."""
    if tree[0] != "neg" and (value := literal(tree)) is not None:
        yield abs(value)
    elif tree[0] in ("sub", "order", "sup"):
        yield from (value for value in literals_in(tree[2]) if value % 1 or tree[2][0] == "list")
    else:
        for part in parts(tree):
            yield from literals_in(part)


def is_constant(tree: Tree) -> bool:
    """Whether it is written with numbers and the standard functions alone."""
    is_free = (node[0] not in ("apply", "code", "over", "dots") for node in walk(tree))
    return all(is_free) and all(found in CONSTANTS for found in names_in(tree))


def spelt(tree: Tree) -> str:
    """A name for a message, and for looking up its range."""
    match tree:
        case ("name" | "number", text):
            return str(text)
        case ("sub", stem, ("number", digits)) if digits.isdigit():
            return f"{spelt(stem)}{digits}"
        case ("accent", accent, stem):
            return f"{spelt(stem)}{accent}"
        case ("prime", stem):
            return f"{spelt(stem)}'"
        case ("sub" | "order" | "sup", stem, index):
            return f"{spelt(stem)}_{spelt(index)}"
    return "(...)"
