"""A stated value: a verdict, or formulas and rounded numbers in some shape."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import sympy as sp

from ..formulas.notation import notation
from ..formulas.syntax import syntax_tree, to_sympy
from .rounding import places_of


def nested(cells: Sequence[str], shape: tuple[int, ...]) -> str:
    """The text of a value of the given shape, from the texts of its entries."""
    if not shape:
        return cells[0]
    rows = np.array_split(np.array(cells, dtype=object), shape[0])
    return f"[{', '.join(nested(list(row), shape[1:]) for row in rows)}]"


def verdict_choices(text: str, choices: Sequence[str]) -> Sequence[str]:
    """The options among which ``text`` is one; none if it is not a verdict."""
    if choices and text not in choices:
        raise ValueError(f"{text!r} is not among the choices {list(choices)}")
    return choices or next((pair for pair in notation().verdicts if text in pair), ())


@dataclass(frozen=True)
class Entry:
    """One formula or number. A decimal stands for anything that rounds to it."""

    tree: ast.expr

    @property
    def places(self) -> int | None:
        number = self.tree.operand if isinstance(self.tree, ast.UnaryOp) else self.tree
        if isinstance(number, ast.Constant) and isinstance(number.value, float):
            return places_of(str(number.kind))
        return None

    def expression(self, symbols: Mapping[str, sp.Expr]) -> sp.Expr:
        return to_sympy(self.tree, symbols)

    @property
    def text(self) -> str:
        """As a formula that can be read again, with a decimal's trailing zeros."""
        if self.places is None:
            return ast.unparse(self.tree).replace("**", "^")
        sign = "-" if ast.unparse(self.tree).startswith("-") else ""
        return sign + next(str(n.kind) for n in ast.walk(self.tree) if isinstance(n, ast.Constant))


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
