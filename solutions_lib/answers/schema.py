"""The shapes of a check's record, as it travels in an output's metadata and in ``answers.json``.

JSON has no infinity, so a ``Number`` that is not finite is the text "Infinity", "-Infinity" or
"NaN". ``float`` in Python and ``Number`` in JavaScript read all three.
"""

from typing import Literal, NotRequired, TypeAlias, TypedDict

Number: TypeAlias = float | str


class KeyEntry(TypedDict):
    """One formula or number, by its value at each of the key's points."""

    values: list[Number]
    places: int | None  # Of a stated decimal.
    rounded: bool


class KeySlip(TypedDict):
    text: str
    entries: list[KeyEntry]
    reply: str


class ChoiceSlip(TypedDict):
    choice: str
    reply: str


class ValueKey(TypedDict):
    """All that a box needs to judge a formula, a number, or a list or matrix of them."""

    label: str
    shape: list[int]
    symbols: dict[str, str]  # The LaTeX of each name that the answer may hold.
    offered: list[str]  # Those that the box names. The others can be written in terms of x.
    points: list[dict[str, Number]]  # They also hold the standard summaries of their samples.
    samples: list[list[float]]  # One for each point, or none.
    summaries: dict[str, str]  # The LaTeX of each name that is a summary of the sample.
    entries: list[KeyEntry]
    slips: list[KeySlip]


class ChoiceKey(TypedDict):
    choices: list[str]
    choice: str
    slips: list[ChoiceSlip]


Key: TypeAlias = ValueKey | ChoiceKey


class SymbolRecord(TypedDict):
    """A real range is open, and an integer one has its ends."""

    latex: str
    low: Number
    high: Number
    integer: bool
    summary: bool  # Whether the sample fixes it.


class EntryRecord(TypedDict):
    text: str
    places: int | None
    value: Number | None  # Unrounded; None for a formula with symbols.


class CheckRecord(TypedDict):
    """A check that passed. A verdict has ``choices``, and no ``entries``."""

    id: str
    kind: Literal["answer", "step"]
    label: str
    stated: str
    where: str
    evidence: list[str]
    simulations: list[str]
    key: Key | None
    symbols: dict[str, SymbolRecord]
    shape: list[int]
    entries: list[EntryRecord]
    choices: list[str]


class FailureRecord(TypedDict):
    id: str
    failure: str
    found: CheckRecord | None  # The record that the computed value would have left.


class Record(TypedDict):
    """An item of ``answers.json``: a check with its place in the book, or an argued part."""

    id: str
    kind: Literal["answer", "step", "argued"]
    exercise: str
    part: str
    chapter: str
    stated: str
    evidence: list[str]
    simulations: list[str]
    label: NotRequired[str]
    where: NotRequired[str]
    key: NotRequired[Key | None]
    symbols: NotRequired[dict[str, SymbolRecord]]
    shape: NotRequired[list[int]]
    entries: NotRequired[list[EntryRecord]]
    choices: NotRequired[list[str]]
