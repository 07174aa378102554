"""The id of a result, such as ``20.2b.size``: where it belongs, and its name there."""

import re
from dataclasses import dataclass

_ID = re.compile(r"(?P<lecture>\w+)\.(?P<problem>\d+|[A-Z]+)(?P<part>[a-z]?)\.(?P<name>[\w.-]+)")


def kind_of(number: str) -> str:
    """20.2 is an "exercise", and 20.A a "drill"."""
    return "exercise" if number[-1].isdigit() else "drill"


@dataclass(frozen=True)
class ResultId:
    """``problem`` is an exercise's number or a drill's letter; ``part`` may be empty."""

    lecture: str
    problem: str
    part: str
    name: str

    @classmethod
    def parse(cls, text: str) -> "ResultId | None":
        """None for an id that places its result in no exercise, as a reader's own may.

        >>> ResultId.parse("20.2b.size").exercise, ResultId.parse("20.Aa.z").part
        ('20.2', 'a')
        """
        match = _ID.fullmatch(text)
        return cls(**match.groupdict()) if match else None

    @property
    def exercise(self) -> str:
        return f"{self.lecture}.{self.problem}"

    @property
    def place(self) -> str:
        """In words, for a message."""
        part = f"({self.part})" if self.part else ""
        return f"Chapter {self.lecture}, {kind_of(self.exercise)} {self.exercise}{part}"
