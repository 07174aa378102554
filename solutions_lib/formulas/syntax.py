"""The one parser for typed formulas: text to an allow-listed syntax tree, and that to SymPy."""

import ast
import functools
import math
import operator
import re
import unicodedata
import warnings
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

import sympy as sp

from .functions import SYMBOLIC
from .vocabulary import CONSTANTS, FUNCTIONS

MAX_LENGTH = 2000
MAX_DEPTH = 60
MAX_EXPONENT = 1000
MAX_DIGITS = 4000

_FAST_GROWING = {
    *("gamma", "loggamma", "factorial", "binomial", "beta"),
    *("zeta", "polygamma", "digamma", "trigamma", "chi2cdf", "lowergamma", "uppergamma"),
}
_EXPONENTIAL = {"exp", "sinh", "cosh"}
_LARGEST_LOGARITHM = 10**6
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: sp.Lt,
    ast.LtE: sp.Le,
    ast.Gt: sp.Gt,
    ast.GtE: sp.Ge,
    ast.Eq: sp.Eq,
    ast.NotEq: sp.Ne,
    ast.And: sp.And,
    ast.Or: sp.Or,
}
_ALLOWED = (
    *_OPERATORS,
    *(ast.Pow, ast.BinOp, ast.UnaryOp, ast.Compare, ast.BoolOp, ast.In, ast.Call),
    *(ast.Name, ast.Constant, ast.Load, ast.Tuple, ast.List),
)
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "^": "**"}
    | {"≥": ">=", "≤": "<=", "≠": "!=", "∞": "oo", "Γ": "gamma", "Φ": "Phi"}
)


def plain_name(name: str) -> str:
    """Spell out Greek letters, so that ``θ₀`` and ``theta0`` are one name."""

    def spell(letter: re.Match[str]) -> str:
        return unicodedata.name(letter[0]).split()[-1].lower().replace("lamda", "lambda")

    return re.sub("[\u03b1-\u03c9]", spell, unicodedata.normalize("NFKC", name))


def _as_python(text: str) -> str:
    # Superscripts first: Unicode normalisation would turn x² into the name x2.
    text = re.sub("⁻?[⁰¹²³⁴-⁹]+", lambda power: f"^({power[0]})", text)
    if re.search("[\u03b1-\u03c9]{2}", text):
        raise ValueError(f"Cannot read {text!r}: put * between two Greek letters.")
    return re.sub(r"\blambda\b", "lambda_", " ".join(plain_name(text).translate(_SIGNS).split()))


@functools.lru_cache(maxsize=4096)
def syntax_tree(text: str) -> ast.expr:
    """Read a formula without evaluating it. Number nodes keep their digits in ``kind``."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"The formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    source = _as_python(text)
    too_deep = f"The formula is nested more than {MAX_DEPTH} levels deep, which is the limit."
    try:
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            tree = ast.parse(source, mode="eval").body
    except (RecursionError, MemoryError):
        raise ValueError(too_deep) from None
    except SyntaxError as error:
        raise ValueError(
            f"Cannot read the formula {text!r} ({error.msg}). Write every product with *, "
            "as in 2*x; x! as factorial(x); and |x| as abs(x)."
        ) from None
    pending: list[tuple[ast.AST, int]] = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise ValueError(too_deep)
        if not isinstance(node, _ALLOWED) or (
            isinstance(node, ast.Constant) and type(node.value) not in (int, float, bool)
        ):
            part = ast.unparse(node) or type(node).__name__
            raise ValueError(
                f"{part!r} is not allowed in the formula {text!r}. "
                "Use numbers, names, + - * / ^ and functions such as exp and log."
            )
        if isinstance(node, ast.Call) and not isinstance(node.func, ast.Name):
            raise ValueError(f"Cannot read {text!r}: put * before the opening bracket.")
        if isinstance(node, ast.Name) and node.id == "lambda_":
            node.id = "lambda"
        if isinstance(node, ast.Constant):
            node.kind = ast.get_source_segment(source, node)
        pending.extend((child, depth + 1) for child in ast.iter_child_nodes(node))
    return tree


def names_in(tree: ast.AST) -> list[str]:
    """The names that stand for values, as opposed to functions."""
    called = {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    return sorted({node.id for node in nodes if id(node) not in called})


def _power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    if base == sp.E:
        return _call("exp", [exponent])
    constant = exponent.as_coeff_Add()[0]
    inner = [power.exp for power in base.atoms(sp.Pow) if power.exp.is_Rational]
    size = abs(constant) * max([1, *map(abs, inner)])
    digits = max([0, *(math.log10(max(abs(r.p), r.q)) for r in base.atoms(sp.Rational))])
    # A power such as (1 - p)^(5000 - x) is never multiplied out.
    if (
        size > (MAX_EXPONENT if exponent.is_number else 10**6)
        or abs(constant) * digits > MAX_DIGITS
    ):
        raise ValueError(
            f"A power in the formula is too large: the limits are an exponent of "
            f"{MAX_EXPONENT:,} and a number of {MAX_DIGITS:,} digits."
        )
    return base**exponent


def _refuse_huge(name: str, arguments: list[sp.Expr]) -> None:
    """SymPy would set about working these out, and never finish."""
    numbers = [abs(value) for value in arguments if value.is_number and value.is_finite]
    largest = max(numbers, default=0)
    needs_all = name in ("binomial", "beta", "chi2cdf") and not arguments[1].is_number
    limit = MAX_EXPONENT if name in _FAST_GROWING and not needs_all else math.inf
    limit = _LARGEST_LOGARITHM if name in _EXPONENTIAL else limit
    if largest > limit:
        raise ValueError(f"A number given to {name} is past the limit of {limit:,}.")
    if name == "exp":  # exp(k*log(b)) becomes b**k at once.
        for term in sp.Add.make_args(arguments[0]):
            factor, rest = term.as_coeff_Mul()
            if isinstance(rest, sp.log):
                _power(rest.args[0], factor)


def _call(name: str, arguments: list[Any]) -> sp.Expr:
    if name not in FUNCTIONS:
        raise ValueError(
            f"{name!r} is not a known function. For a product write {name}*(...). The functions "
            f"are {', '.join(sorted({word.name for word in FUNCTIONS.values()}))} and Piecewise."
        )
    word = FUNCTIONS[name]
    if not word.arguments[0] <= len(arguments) <= word.arguments[1]:
        raise ValueError(f"{name} cannot take {len(arguments)} argument(s).")
    _refuse_huge(word.name, arguments)
    return SYMBOLIC[word.name](*arguments)


def _piecewise(pieces: list[ast.expr], names: Mapping[str, sp.Expr]) -> sp.Expr:
    pairs = [piece.elts for piece in pieces if isinstance(piece, ast.Tuple | ast.List)]
    if not pieces or [len(pair) for pair in pairs] != [2] * len(pieces):
        raise ValueError(
            "Piecewise cannot take these arguments. Give pairs of a value and a condition, "
            "as in Piecewise((p, x == 1), (1 - p, True))."
        )
    return sp.Piecewise(*((_scalar(value, names), condition(c, names)) for value, c in pairs))


def _relation(op: ast.cmpop, left: ast.expr, right: ast.expr, names: Mapping[str, sp.Expr]) -> Any:
    if isinstance(op, ast.In):
        options = right.elts if isinstance(right, ast.Tuple | ast.List) else [right]
        return sp.Or(*(_relation(ast.Eq(), left, option, names) for option in options))
    try:
        return _OPERATORS[type(op)](_scalar(left, names), _scalar(right, names))
    except TypeError:
        sides = f"{ast.unparse(left)} and {ast.unparse(right)}"
        raise ValueError(f"{sides} cannot be compared: one is not a real number.") from None


def condition(node: ast.expr, names: Mapping[str, sp.Expr]) -> sp.Basic:
    """Like ``to_sympy``, for a tree that must be true or false."""
    value = to_sympy(node, names)
    if isinstance(value, sp.Expr | tuple):
        raise ValueError(f"Expected a condition such as x > 0, not {ast.unparse(node)!r}.")
    return value


def _is_in_range(decimal: float, digits: str | None) -> bool:
    """Whether a typed number survived being read: 1e999 becomes infinite, and 1e-999 zero."""
    return math.isfinite(decimal) and (decimal != 0 or not Decimal(digits or 0))


def to_sympy(node: ast.expr, names: Mapping[str, sp.Expr]) -> Any:
    """Build the expression of a tree from ``syntax_tree``. Decimals become exact fractions."""
    match node:
        case ast.Constant(value=bool(truth)):
            return sp.true if truth else sp.false
        case ast.Constant(value=int(whole)):
            return sp.Integer(whole)
        case ast.Constant(value=float(decimal), kind=digits) if _is_in_range(decimal, digits):
            return sp.Rational(repr(decimal))
        case ast.Name(id=name) if name in names:
            return names[name]
        case ast.Name(id=name) if name in CONSTANTS:
            return SYMBOLIC[CONSTANTS[name].name]
        case ast.Name(id=name):
            raise ValueError(
                f"The name {name!r} is not declared. Declare it, or correct it to one of: "
                f"{', '.join(names) or 'a number'}."
            )
        case ast.UnaryOp(op=op, operand=operand):
            return _OPERATORS[type(op)](_scalar(operand, names))
        case ast.BinOp(left=left, op=op, right=right):
            combine = _power if isinstance(op, ast.Pow) else _OPERATORS[type(op)]
            return combine(_scalar(left, names), _scalar(right, names))
        case ast.Compare(left=left, ops=ops, comparators=others):
            links = zip(ops, [left, *others], others, strict=False)
            return sp.And(*(_relation(*link, names) for link in links))
        case ast.BoolOp(op=op, values=parts):
            return _OPERATORS[type(op)](*(condition(part, names) for part in parts))
        case ast.Call(func=ast.Name(id="Piecewise"), args=args):
            return _piecewise(args, names)
        case ast.Call(func=ast.Name(id=name), args=args):
            return _call(name, [_scalar(argument, names) for argument in args])
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return tuple(to_sympy(item, names) for item in items)
    raise ValueError(f"The number {getattr(node, 'kind', '')} is too large or too small.")


def _scalar(node: ast.expr, names: Mapping[str, sp.Expr]) -> sp.Expr:
    value = to_sympy(node, names)
    if not isinstance(value, sp.Expr):
        raise ValueError(
            f"Expected one value, not {ast.unparse(node)!r}. Write decimals with a point, "
            "and group with round brackets."
        )
    return value


def parse(formula: str | float | sp.Expr, names: Mapping[str, sp.Expr]) -> sp.Expr:
    """A typed formula, a number or a SymPy expression, in terms of the symbols in ``names``."""
    if isinstance(formula, sp.Basic):
        return formula.xreplace({s: names[s.name] for s in formula.free_symbols if s.name in names})
    return _scalar(syntax_tree(str(formula)), names)
