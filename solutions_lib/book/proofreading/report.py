"""What the check of a text found."""

import enum
from dataclasses import dataclass, field, replace
from typing import Any

from ..outline import Fault


class Fate(enum.StrEnum):
    CONFIRMED = "confirmed"
    DEFINES = "defines a name"
    ASSUMED = "a condition"
    REFUTED = "false on purpose"
    UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Relation:
    """``display`` is the first line of the display that holds it, or 0; ``row`` counts from 0."""

    line: int
    text: str
    fate: Fate
    display: int = 0
    row: int = 0
    reason: str = ""


@dataclass
class Report:
    relations: list[Relation] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Report":
        relations = [
            Relation(**entry | {"fate": Fate(entry["fate"])}) for entry in stored["relations"]
        ]
        return cls(relations, [(line, message) for line, message in stored["faults"]])

    def moved(self, lines: int) -> "Report":
        """The report of the same text, further down its file."""
        return Report(
            [
                replace(r, line=r.line + lines, display=r.display and r.display + lines)
                for r in self.relations
            ],
            [(line + lines, message) for line, message in self.faults],
        )

    def fault(self, line: int, message: str) -> None:
        self.faults.append((line, message))

    def confirmed_rows(self) -> dict[int, list[int]]:
        """For each display, the rows that have a confirmed relation and no doubtful one."""
        shown = [r for r in self.relations if r.display]
        doubtful = {(r.display, r.row) for r in shown if r.fate in (Fate.UNCHECKED, Fate.REFUTED)}
        rows: dict[int, list[int]] = {}
        for display, row in sorted(
            {(r.display, r.row) for r in shown if r.fate is Fate.CONFIRMED} - doubtful
        ):
            rows.setdefault(display, []).append(row)
        return rows

    def add(self, other: "Report") -> None:
        self.relations += other.relations
        self.faults += other.faults
