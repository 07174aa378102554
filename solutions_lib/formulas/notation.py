"""A book's notation, from its ``notation.yml``: ranges of names, summaries, and verdicts."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

FILE_NAME = "notation.yml"
REDUCTIONS = ("sum", "mean", "min", "max")
_PACKAGE = Path(__file__).resolve().parent.parent
# The installed book lies inside the package, or around it in a checkout.
_INSTALLED = (_PACKAGE / "book" / "bundled", _PACKAGE.parent)


@dataclass(frozen=True)
class Range:
    """The ends are formulas."""

    low: str = "-oo"
    high: str = "oo"
    integer: bool = False


@dataclass(frozen=True)
class StandardSummary:
    """One of the ``REDUCTIONS``, of the formula ``term`` in the observation x."""

    reduction: str
    term: str
    latex: str


@dataclass(frozen=True)
class Notation:
    ranges: dict[str, Range]
    summaries: dict[str, StandardSummary]
    verdicts: list[tuple[str, str]]

    def range_of(self, name: str) -> Range | None:
        return self.ranges.get(name) or self.ranges.get(re.sub(r"\d$", "", name))


def _ranges(names: list[str], integer: str = "false", **ends: str) -> dict[str, Range]:
    return dict.fromkeys(names, Range(**ends, integer=yaml.safe_load(integer) is True))


def _summary(latex: str, **definition: str) -> StandardSummary:
    if len(definition) != 1 or not set(definition) <= set(REDUCTIONS):
        raise ValueError(f"the summary {latex} needs exactly one of {', '.join(REDUCTIONS)}")
    return StandardSummary(*definition.popitem(), latex)


def _notation(ranges: Any = (), summaries: Any = (), verdicts: Any = ()) -> Notation:
    return Notation(
        {name: span for entry in ranges for name, span in _ranges(**entry).items()},
        {name: _summary(**entry) for name, entry in dict(summaries).items()},
        [(first, second) for first, second in verdicts],
    )


@functools.cache
def notation_around(folder: Path) -> Notation:
    """The notation of the book that holds ``folder``; if it has none, the installed book's."""
    books = [place for place in (folder, *folder.parents) if (place / "_config.yml").is_file()]
    files = (root / FILE_NAME for root in (*books, *_INSTALLED))
    if not (file := next(filter(Path.is_file, files), None)):
        raise ValueError(f"{FILE_NAME} is missing; it belongs beside _config.yml")
    try:
        # This loader leaves every value as text, so that the verdicts yes and no stay words.
        return _notation(**yaml.load(file.read_bytes(), yaml.BaseLoader) or {})
    except (yaml.YAMLError, TypeError, ValueError) as error:
        cause = re.sub(r"^[\w.]+\(\) ", "an entry ", str(error)).replace("keyword argument", "key")
        raise ValueError(f"{file} cannot be read: {cause}") from None


def notation() -> Notation:
    """The notation in force: chapters run in their own folder, so it is their book's."""
    return notation_around(Path.cwd())
