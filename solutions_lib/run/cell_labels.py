"""The comment that heads each code cell of a solved notebook, and tells ``explore`` where it is.

Readers keep their notebooks, so the label is a stored format::

    # Exercise 26.1, cell 6. Givens: model, patients, successes [kqfbam]
"""

import ast
import hashlib
import re
import string
from collections.abc import Iterator, Set
from dataclasses import dataclass

_LABEL = re.compile(
    r"^# (?:Exercise (?P<exercise>\S+), c|C)ell (?P<number>\d+)"
    r"(?:\. Givens: (?P<givens>[\w, ]+) \[(?P<digest>[a-z]+)\])?[ \t\r]*$",
    re.M,
)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_ALTERING = {
    "append",
    "clear",
    "extend",
    "fill",
    "insert",
    "pop",
    "remove",
    "reverse",
    "sort",
    "update",
}
_LEAVES = (str, bytes, int, float, complex)
_INNER_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def short_digest(text: str) -> str:
    """Six letters. Digits would look like part of the problem."""
    start = hashlib.sha256(text.encode()).digest()[:6]
    return "".join(string.ascii_lowercase[byte % 26] for byte in start)


def _root_name(node: ast.AST) -> Iterator[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id


def names_changed_by(node: ast.AST) -> Iterator[str]:
    """The global names that code binds, or alters as ``x[0] = 1`` and ``x.append(1)`` do."""
    if isinstance(node, _SCOPES):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) and not isinstance(
        node, ast.Tuple | ast.List | ast.Starred
    ):
        yield from _root_name(node)
    elif not isinstance(node, _INNER_SCOPES):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(owner, method))) if method in _ALTERING:
                yield from _root_name(owner)
        for child in ast.iter_child_nodes(node):
            yield from names_changed_by(child)


def givens_digest(code: ast.Module, givens: Set[str]) -> str:
    """Of the statements that set any of ``givens``, whatever their layout. Empty if none does."""
    setting = [s for s in code.body if givens & set(names_changed_by(s))]
    # ast.dump would differ between versions of Python, and so would a class's repr.
    words = [
        [type(node).__name__, *(v for _, v in ast.iter_fields(node) if isinstance(v, _LEAVES))]
        for statement in setting
        for node in ast.walk(statement)
    ]
    return short_digest(repr(words)) if setting else ""


@dataclass(frozen=True)
class Label:
    """``givens`` are those that the cell sets, and ``digest`` is of how the book sets them."""

    number: int
    exercise: str | None = None
    givens: frozenset[str] = frozenset()
    digest: str = ""

    @classmethod
    def read(cls, source: str) -> "Label | None":
        if not (match := _LABEL.search(source)):
            return None
        givens = frozenset(re.findall(r"\w+", match["givens"] or ""))
        return cls(int(match["number"]), match["exercise"], givens, match["digest"] or "")

    def __str__(self) -> str:
        place = f"Exercise {self.exercise}, cell" if self.exercise else "Cell"
        givens = f". Givens: {', '.join(sorted(self.givens))} [{self.digest}]"
        return f"# {place} {self.number}{givens if self.givens else ''}"
