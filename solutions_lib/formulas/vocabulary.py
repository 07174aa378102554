"""The names of ``vocabulary.js``: the one list of functions and constants, shared with the page."""

import json
from dataclasses import dataclass
from pathlib import Path

FILE = Path(__file__).with_name("vocabulary.js")


@dataclass(frozen=True)
class Word:
    """A function or constant under its main name, with the fewest and most arguments it takes."""

    name: str
    latex: str
    arguments: tuple[int, int]


def _words(kind: str) -> dict[str, Word]:
    entries = json.loads(FILE.read_text(encoding="utf-8").partition("VOCABULARY =")[2])[kind]
    return {
        spelling: Word(name, entry["latex"], tuple(entry.get("arguments", (1, 1))))
        for name, entry in entries.items()
        for spelling in (name, *entry.get("aliases", ()))
    }


# Each spelling leads to its word: FUNCTIONS["ln"].name is "log".
FUNCTIONS = _words("functions")
CONSTANTS = _words("constants")
