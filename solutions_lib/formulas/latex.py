"""Typesetting a formula in the order it was typed; SymPy's printer would reorder it."""

import ast
import re
from collections.abc import Mapping

from .symbols import Ranged
from .vocabulary import CONSTANTS, FUNCTIONS

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_RELATIONS = {
    **{ast.Lt: "<", ast.LtE: r"\le", ast.Gt: ">", ast.GtE: r"\ge"},
    **{ast.Eq: "=", ast.NotEq: r"\ne", ast.In: r"\in"},
}
_LONGEST_EXPONENT = 18  # In typed characters; exp(...) is easier to read beyond it.


def typeset(tree: ast.expr, symbols: Mapping[str, Ranged]) -> str:
    """The LaTeX of a tree from ``syntax_tree``."""
    return _Typesetter(symbols).at_least(tree, _SUM)


class _Typesetter:
    def __init__(self, symbols: Mapping[str, Ranged]):
        self.symbols = symbols
        self.in_exponent = False

    def at_least(self, node: ast.expr, strength: int) -> str:
        text, own = self.write(node)
        return text if own >= strength else rf"\left({text}\right)"

    def write(self, node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Constant(value=True):
                return r"\text{otherwise}", _ATOM
            case ast.Constant(kind=str(digits)):
                mantissa, _, power = digits.lower().partition("e")
                return (
                    (rf"{mantissa}\times 10^{{{int(power)}}}", _PRODUCT)
                    if power
                    else (digits, _ATOM)
                )
            case ast.Name(id=name):
                tex = self.symbols[name].tex if name in self.symbols else CONSTANTS[name].latex
                tex = tex.replace(r"\textstyle", "") if self.in_exponent else tex
                return f"{{{tex}}}", _SUM if r"\sum" in tex else _ATOM
            case ast.UnaryOp(op=op, operand=operand):
                return ("-" if isinstance(op, ast.USub) else "+") + self.term(operand), _SUM
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as op, right=right):
                sign = "+" if isinstance(op, ast.Add) else "-"
                return f"{self.at_least(left, _SUM)} {sign} {self.term(right)}", _SUM
            case ast.BinOp() if positive := _without_minus(node):
                return "-" + self.term(positive), _SUM
            case ast.BinOp(left=left, op=ast.Mult(), right=right):
                first, second = self.at_least(left, _PRODUCT), self.term(right)
                if self.is_open_ended(left) and not first.endswith(r"\right)"):
                    first = rf"\left({first}\right)"
                is_number = re.match(r"(\\frac\{)?\d", second)
                return first + (r" \cdot " if is_number else r"\,") + second, _PRODUCT
            case ast.BinOp(left=left, op=ast.Div(), right=right) if self.in_exponent:
                return f"{self.at_least(left, _PRODUCT)}/{self.at_least(right, _POWER)}", _PRODUCT
            case ast.BinOp(left=left, op=ast.Div(), right=right):
                return (
                    rf"\frac{{{self.at_least(left, _SUM)}}}{{{self.at_least(right, _SUM)}}}",
                    _PRODUCT,
                )
            case ast.BinOp(left=left, right=right):
                return f"{self.at_least(left, _ATOM)}^{{{self.exponent(right)}}}", _POWER
            case ast.Compare(left=left, ops=ops, comparators=others):
                rest = (
                    f"{_RELATIONS[type(op)]} {self.at_least(o, _SUM)}"
                    for op, o in zip(ops, others, strict=True)
                )
                return " ".join([self.at_least(left, _SUM), *rest]), _SUM
            case ast.BoolOp(op=op, values=parts):
                word = r" \text{ and } " if isinstance(op, ast.And) else r" \text{ or } "
                inner = (
                    self.at_least(p, _ATOM if isinstance(p, ast.BoolOp) else _SUM) for p in parts
                )
                return word.join(inner), _SUM
            case ast.Tuple(elts=options) | ast.List(elts=options):
                return r"\{" + ", ".join(self.at_least(o, _SUM) for o in options) + r"\}", _ATOM
            case ast.Call(func=ast.Name(id="Piecewise"), args=pieces):
                rows = (" & ".join(self.at_least(c, _SUM) for c in p.elts) for p in pieces)  # type: ignore[attr-defined]
                return r"\begin{cases}" + r" \\ ".join(rows) + r"\end{cases}", _SUM
            case ast.Call(func=ast.Name(id=name), args=args):
                return self.call(FUNCTIONS[name].name, args)
        raise ValueError(f"cannot typeset {ast.unparse(node)}")

    def term(self, node: ast.expr) -> str:
        """The last factor or term of something, where a sum over the data needs no brackets."""
        return self.write(node)[0] if isinstance(node, ast.Name) else self.at_least(node, _PRODUCT)

    def is_open_ended(self, node: ast.expr) -> bool:
        """Whether a further factor would seem to fall under a sum sign, a logarithm or a slash."""
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            return self.is_open_ended(node.right)
        if isinstance(node, ast.BinOp):
            return self.in_exponent and isinstance(node.op, ast.Div)
        return self.write(node)[1] < _POWER

    def exponent(self, node: ast.expr) -> str:
        outer, self.in_exponent = self.in_exponent, True
        text = self.at_least(node, _SUM)
        self.in_exponent = outer
        return text

    def call(self, name: str, args: list[ast.expr]) -> tuple[str, int]:
        inner = [self.at_least(argument, _SUM) for argument in args]
        is_short = len(ast.unparse(args[0])) <= _LONGEST_EXPONENT and r"\sum" not in inner[0]
        if name == "exp" and is_short:
            return f"e^{{{self.exponent(args[0])}}}", _POWER
        if name == "log" and self.write(args[0])[1] == _ATOM:
            if inner[0][0].isdigit():
                return rf"\log({inner[0]})", _POWER
            return rf"\log {inner[0]}", _PRODUCT
        if name == "factorial":
            inner = [self.at_least(args[0], _ATOM)]
        form = FUNCTIONS[name].latex
        if "#" in form:
            filled = re.sub(r"#(\d)", lambda place: inner[int(place[1]) - 1], form)
            return filled, _POWER
        return rf"{form}\mathopen{{}}\left({', '.join(inner)}\right)", _POWER


def _without_minus(node: ast.expr) -> ast.expr | None:
    """A product without the minus sign on its first factor, if it has one."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return node.operand
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div):
        first = _without_minus(node.left)
        return first and ast.BinOp(first, node.op, node.right)
    return None
