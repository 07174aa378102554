"""Python's access to the one reader of LaTeX and typed mathematics, ``reader.js``."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from .javascript import Scripts

# A kind, then its parts. grammar.js lists the kinds.
Tree: TypeAlias = tuple[Any, ...]
SCRIPTS = [
    Path(__file__).with_name(f"{name}.js") for name in ("vocabulary", "tokens", "grammar", "reader")
]


@dataclass(frozen=True)
class Member:
    """One side of a relation, as written. ``line`` and ``row`` count from 0 within the text."""

    tree: Tree
    source: str
    line: int
    row: int


@dataclass(frozen=True)
class Chain:
    """Members with a relation sign between each two. A bare formula is a chain of one."""

    members: tuple[Member, ...]
    signs: tuple[str, ...]


@dataclass(frozen=True)
class Clause:
    """Chains divided by commas, or else the reason why they cannot be read.

    ``lead`` holds the words or the arrow before it. A note is what follows ``&&`` in a row.
    """

    chains: tuple[Chain, ...]
    error: str
    lead: str
    is_note: bool
    source: str
    line: int
    row: int


def _tree(node: Any) -> Any:
    return tuple(map(_tree, node)) if isinstance(node, list) else node


def _chain(item: dict[str, Any]) -> Chain:
    tree = _tree(item["tree"])
    trees, signs = (tree[2:], tree[1].split()) if len(item["members"]) > 1 else ([tree], [])
    members = (Member(part, **place) for part, place in zip(trees, item["members"], strict=True))
    return Chain(tuple(members), tuple(signs))


@functools.cache
def _scripts() -> Scripts:
    return Scripts(*SCRIPTS)


@functools.lru_cache(maxsize=4096)
def _clauses(
    text: str, names: frozenset[str], callables: frozenset[Tree], latex: bool
) -> tuple[Clause, ...]:
    options = {
        "names": sorted(names),
        "callables": list(callables),
        "latex": latex,
    }
    return tuple(
        Clause(
            tuple(map(_chain, found["items"])),
            *(found[key] for key in ("error", "lead", "isNote", "source", "line", "row")),
        )
        for found in _scripts().call("Reader.clauses", text, options)
    )


def read_clauses(
    text: str, *, names: Iterable[str] = (), callables: Iterable[Tree] = (), latex: bool = False
) -> tuple[Clause, ...]:
    """Read a formula or a derivation. ``reader.js`` explains the options."""
    return _clauses(text, frozenset(names), frozenset(callables), latex)
