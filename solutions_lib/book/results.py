"""A chapter's records, as they appear in ``answers.json``."""

from typing import Any

from .chapter import Chapter
from .execution import Outputs
from .outputs import records_in


def chapter_records(chapter: Chapter, outputs: Outputs) -> list[dict[str, Any]]:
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
    return records
