"""A stated value: a verdict, or formulas and rounded numbers in some shape."""

import ast
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import sympy as sp

from ..formulas.syntax import syntax_tree, to_sympy

# True evidence means the first of a pair.
VERDICTS = [
    ("yes", "no"),
    ("reject", "do not reject"),
    ("unbiased", "biased"),
    ("consistent", "inconsistent"),
    ("proper", "improper"),
    *((word, f"not {word}") for word in ("sufficient", "complete", "efficient", "identifiable")),
]


def verdict_choices(text: str, choices: Sequence[str]) -> Sequence[str]:
    """The options among which ``text`` is one; none if it is not a verdict."""
    if choices and text not in choices:
        raise ValueError(f"{text!r} is not among the choices {list(choices)}")
    return choices or next((pair for pair in VERDICTS if text in pair), ())


@dataclass(frozen=True)
class Entry:
    """One formula or number. A decimal stands for anything that rounds to it."""

    tree: ast.expr

    @property
    def places(self) -> int | None:
        number = self.tree.operand if isinstance(self.tree, ast.UnaryOp) else self.tree
        if isinstance(number, ast.Constant) and isinstance(number.value, float):
            return -int(Decimal(str(number.kind)).as_tuple().exponent)
        return None

    def expression(self, symbols: Mapping[str, sp.Expr]) -> sp.Expr:
        return to_sympy(self.tree, symbols)

    def agrees(self, stated: float, found: float) -> bool:
        if math.isinf(stated) or math.isinf(found):
            return stated == found
        if self.places is not None:
            return bool(abs(stated - found) <= 0.5 * 10**-self.places * (1 + 1e-7))
        if stated.is_integer() and abs(stated - found) >= 0.5:
            return False
        return abs(stated - found) <= (1e-7 * abs(stated) if stated else 1e-10)


@dataclass(frozen=True)
class Stated:
    tree: ast.expr
    entries: list[Entry]
    shape: tuple[int, ...]
    brackets: str

    @classmethod
    def read(cls, text: str) -> "Stated":
        text = text.strip()
        half_open = text.count("[") != text.count("]") and re.fullmatch(r"[\[(].*[\])]", text)
        tree = syntax_tree(f"[{text[1:-1]}]" if half_open else text)
        level, shape = [tree], list[int]()
        while all(isinstance(node, ast.List | ast.Tuple) for node in level):
            rows = [node.elts for node in level]  # type: ignore[attr-defined]
            if len({len(row) for row in rows}) > 1 or not rows[0]:
                raise ValueError(f"the stated value {text} is empty or has rows of unequal length")
            shape.append(len(rows[0]))
            level = [node for row in rows for node in row]
        if shape and text[0] not in "[(":
            raise ValueError(f"{text} needs a decimal point, or brackets if it is a list")
        return cls(tree, [Entry(node) for node in level], tuple(shape), text[0] + text[-1])
