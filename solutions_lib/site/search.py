"""What the search page needs to find exercises and their parts. Sphinx finds whole pages only."""

import re
from typing import Any

from ..book.chapter import LINK, Cell, Exercise, anchor
from .boxes import spoken


def _words(cells: list[Cell]) -> list[str]:
    text = " ".join(LINK.sub(r"\1", cell.text) for cell in cells if not cell.place.is_about_code)
    return sorted(set(re.findall(r"[^\W\d_]{2,}|\b[a-zA-Z](?=[- ](?:value|test))", text.lower())))


def search_entry(page: str, exercise: Exercise) -> dict[str, Any]:
    """The words are in three ranks: a match in the first counts most."""
    tags = exercise.tags("topics") + exercise.tags("distributions")
    return {
        "page": page,
        "number": exercise.number,
        "title": spoken(exercise.title),
        "anchors": {letter: anchor(exercise.number, letter) for letter in ["", *exercise.parts]},
        "words": [
            " ".join([exercise.title, *tags]),
            " ".join(_words(exercise.problem)),
            " ".join(_words(exercise.solution)),
        ],
    }
