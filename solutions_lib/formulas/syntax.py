"""The one parser for typed formulas: text to an allow-listed syntax tree, and that to SymPy."""

import ast
import math
import operator
import re
import unicodedata
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp

MAX_LENGTH = 2000
MAX_DEPTH = 60
MAX_EXPONENT = 1000
MAX_DIGITS = 4000

CONSTANTS = dict(pi=sp.pi, e=sp.E, E=sp.E, oo=sp.oo, inf=sp.oo, EulerGamma=sp.EulerGamma)
_SYMPY_FUNCTIONS = """exp log Abs sign gamma loggamma polygamma beta binomial factorial erf erfc
    zeta sin cos tan sinh cosh tanh atan Min Max Piecewise"""
FUNCTIONS: dict[str, Callable[..., sp.Expr]] = {
    name: getattr(sp, name) for name in _SYMPY_FUNCTIONS.split()
} | {
    "sqrt": lambda value: sp.sqrt(value),
    "ln": sp.log,
    "abs": sp.Abs,
    "min": sp.Min,
    "max": sp.Max,
    "Gamma": sp.gamma,
    "digamma": lambda value: sp.polygamma(0, value),
    "trigamma": lambda value: sp.polygamma(1, value),
    "Phi": lambda z: (1 + sp.erf(z / sp.sqrt(2))) / 2,
    "chi2cdf": lambda q, df: 1 - sp.uppergamma(df / 2, q / 2) / sp.gamma(df / 2),
}
_FAST_GROWING = {
    *("gamma", "Gamma", "loggamma", "factorial", "binomial", "beta"),
    *("zeta", "polygamma", "digamma", "trigamma", "chi2cdf"),
}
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
}
_ALLOWED = (
    *_OPERATORS,
    *(ast.Pow, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call),
    *(ast.Name, ast.Constant, ast.Load, ast.Tuple, ast.List),
)
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "^": "**"}
    | {"≥": ">=", "≤": "<=", "∞": "oo", "Γ": "gamma"}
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


def _call(name: str, arguments: list[Any]) -> sp.Expr:
    if name not in FUNCTIONS:
        raise ValueError(
            f"{name!r} is not a known function. For a product write {name}*(...). "
            f"The functions are {', '.join(sorted(FUNCTIONS))}."
        )
    try:
        if name in _FAST_GROWING:
            numbers = [abs(value) for value in arguments if value.is_number]
            needs_all = name in ("binomial", "beta", "chi2cdf") and not arguments[1].is_number
            if max(numbers, default=0) > MAX_EXPONENT and not needs_all:
                raise ValueError(f"A number given to {name} is past the limit of {MAX_EXPONENT:,}.")
        if name == "exp":  # SymPy would at once work out exp(k*log(b)) as b**k.
            for term in sp.Add.make_args(arguments[0]):
                factor, rest = term.as_coeff_Mul()
                if isinstance(rest, sp.log):
                    _power(rest.args[0], factor)
        return FUNCTIONS[name](*arguments)
    except (TypeError, IndexError):
        raise ValueError(f"{name} cannot take {len(arguments)} such argument(s).") from None


def to_sympy(node: ast.expr, names: Mapping[str, sp.Expr]) -> Any:
    """Build the expression of a tree from ``syntax_tree``. Decimals become exact fractions."""
    match node:
        case ast.Constant(value=bool(truth)):
            return sp.true if truth else sp.false
        case ast.Constant(value=int(whole)):
            return sp.Integer(whole)
        case ast.Constant(value=float(decimal)) if math.isfinite(decimal):
            return sp.Rational(repr(decimal))
        case ast.Name(id=name) if name in names or name in CONSTANTS:
            return names.get(name, CONSTANTS.get(name))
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
            sides = [_scalar(side, names) for side in (left, *others)]
            return sp.And(*(_OPERATORS[type(op)](*sides[i : i + 2]) for i, op in enumerate(ops)))
        case ast.Call(func=ast.Name(id=name), args=args):
            build = to_sympy if name == "Piecewise" else _scalar
            return _call(name, [build(argument, names) for argument in args])
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return tuple(to_sympy(item, names) for item in items)
    raise ValueError(f"The number {getattr(node, 'kind', '')} is too large.")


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
