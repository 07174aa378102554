"""Checked solutions in mathematical statistics.

``__init__.pyi`` lists the public names. A name's module loads when the name is first used.
"""

import ast
from pathlib import Path
from typing import Any

_HOMES = {
    alias.name: statement.module
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"solutions_lib has no {name!r}. It has {', '.join(__all__)}.")
    # Unlike importlib.import_module, this also finds a name that is itself a module.
    return getattr(__import__(f"{__name__}.{_HOMES[name]}", fromlist=[name]), name)


def __dir__() -> list[str]:
    return __all__
