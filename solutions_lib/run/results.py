"""A chapter's records, as they appear in ``answers.json``."""

import re
from typing import cast

from ..answers.schema import Key, Record, ValueKey
from ..book.chapter import Chapter
from .execution import Outputs
from .outputs import records_in


def answers_of(number: str, records: list[Record]) -> list[Record]:
    """The results that an exercise asks for. Each gets a box, and a practice cell."""
    return [r for r in records if r["exercise"] == number and r["kind"] == "answer"]


def unobvious_symbols(key: Key | None) -> dict[str, str]:
    """The LaTeX of each name that needs explaining: theta0 does not, and za does."""
    if key is None or "choices" in key:
        return {}
    values = cast(ValueKey, key)
    symbols = [(name, values["symbols"][name]) for name in values["offered"]]
    return {n: tex for n, tex in symbols if re.sub(r"[\\_{}]", "", tex) != n.replace("_", "")}


def chapter_records(chapter: Chapter, outputs: Outputs) -> list[Record]:
    """One for each answer, step and argued part."""
    found = {record["id"]: record for cell in outputs for record in records_in(cell)}
    records = []
    for exercise in chapter.exercises:
        place = {"exercise": exercise.number, "chapter": chapter.path.stem}
        for call in exercise.calls:
            records.append(found[call.id] | place | {"part": exercise.part_of(call.id or "")})
        for part, heading in exercise.argued.items():
            argued = {"id": f"{exercise.number}{part}.argued", "kind": "argued", "stated": heading}
            records.append(argued | place | {"part": part, "evidence": [], "simulations": []})
    return cast(list[Record], records)  # They come from the outputs' JSON.
