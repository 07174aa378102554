"""Typesetting a formula in the order it was typed; SymPy's printer would reorder it."""

import ast
import re
from collections.abc import Mapping

from ..formulas.symbols import Ranged
from .stated import Stated

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_CONSTANTS = {"pi": r"\pi", "oo": r"\infty", "inf": r"\infty", "EulerGamma": r"\gamma", "E": "e"}
_FUNCTIONS = {
    **{name: f"\\{name}" for name in ("log", "exp", "sin", "cos", "tan", "Phi")},
    **{"ln": r"\log", "gamma": r"\Gamma", "loggamma": r"\log\Gamma", "beta": r"\mathrm{B}"},
    **{"digamma": r"\psi", "trigamma": r"\psi'", "Min": r"\min", "Max": r"\max"},
}
_RELATIONS = {ast.Lt: "<", ast.LtE: r"\le", ast.Gt: ">", ast.GtE: r"\ge"}


def typeset(tree: ast.expr, symbols: Mapping[str, Ranged]) -> str:
    return _Typesetter(symbols).at_least(tree, _SUM)


def typeset_stated(stated: Stated, symbols: Mapping[str, Ranged]) -> str:
    cells = [typeset(entry.tree, symbols) for entry in stated.entries]
    if len(stated.shape) == 2:
        width = stated.shape[1]
        rows = [" & ".join(cells[i : i + width]) for i in range(0, len(cells), width)]
        return r"\begin{pmatrix}" + r" \\ ".join(rows) + r"\end{pmatrix}"
    if stated.shape:
        return rf"\left{stated.brackets[0]}" + r",\; ".join(cells) + rf"\right{stated.brackets[1]}"
    return cells[0]


class _Typesetter:
    def __init__(self, symbols: Mapping[str, Ranged]):
        self.symbols = symbols
        self.in_exponent = False

    def at_least(self, node: ast.expr, strength: int) -> str:
        text, own = self.write(node)
        return text if own >= strength else rf"\left({text}\right)"

    def write(self, node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Constant(kind=str(digits)):
                mantissa, _, power = digits.lower().partition("e")
                return (
                    (rf"{mantissa}\times 10^{{{int(power)}}}", _PRODUCT)
                    if power
                    else (digits, _ATOM)
                )
            case ast.Name(id=name):
                tex = self.symbols[name].tex if name in self.symbols else _CONSTANTS.get(name, name)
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
            case ast.Call(func=ast.Name(id=name), args=args):
                return self.call(name, args)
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
        if name == "exp" and len(ast.unparse(args[0])) <= 18 and r"\sum" not in inner[0]:
            return f"e^{{{self.exponent(args[0])}}}", _POWER
        if name in ("log", "ln") and self.write(args[0])[1] == _ATOM:
            if inner[0][0].isdigit():
                return rf"\log({inner[0]})", _POWER
            return rf"\log {inner[0]}", _PRODUCT
        special = {
            "sqrt": rf"\sqrt{{{inner[0]}}}",
            "abs": rf"\left|{inner[0]}\right|",
            "binomial": rf"\binom{{{inner[0]}}}{{{inner[-1]}}}",
            "factorial": f"{self.at_least(args[0], _ATOM)}!",
            "chi2cdf": rf"F_{{\chi^2_{{{inner[-1]}}}}}\!\left({inner[0]}\right)",
        }
        head = _FUNCTIONS.get(name, rf"\operatorname{{{name}}}")
        return special.get(
            name.lower(), rf"{head}\mathopen{{}}\left({', '.join(inner)}\right)"
        ), _POWER


def _without_minus(node: ast.expr) -> ast.expr | None:
    """A product without the minus sign on its first factor, if it has one."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return node.operand
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div):
        first = _without_minus(node.left)
        return first and ast.BinOp(first, node.op, node.right)
    return None
