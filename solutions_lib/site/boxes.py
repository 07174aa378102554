"""The answer boxes of a part, and what a reader must do for an exercise to count as done."""

import re

from docutils import nodes

from ..answers.schema import Record
from ..book.chapter import Exercise
from ..run.results import answers_of, unobvious_symbols
from .nodes import AnswerBox, Attempt, Glossary, Prompt, Tick


def part_name(exercise: Exercise, letter: str) -> str:
    return exercise.number + (f"({letter})" if letter else "")


def _answers(exercise: Exercise, letter: str, records: list[Record]) -> list[Record]:
    return [record for record in answers_of(exercise.number, records) if record["part"] == letter]


def _tick_id(exercise: Exercise, letter: str, records: list[Record]) -> str | None:
    """A part is ticked by its reader if it rests on an argument, or has no box."""
    is_ticked = letter in exercise.argued or not _answers(exercise, letter, records)
    return f"{exercise.number}{letter}.argued" if is_ticked else None


def task_ids(exercise: Exercise, records: list[Record]) -> list[str]:
    """The ids of an exercise's boxes and ticks."""
    ticks = [_tick_id(exercise, letter, records) for letter in exercise.parts]
    return [record["id"] for record in answers_of(exercise.number, records)] + [
        *filter(None, ticks)
    ]


def spoken(latex: str) -> str:
    """Simple LaTeX as plain words, for where nothing can be typeset."""
    words = re.sub(r"\\(text\w*|operatorname|math\w+|left|right|[bB]igg?|colon)\b|\\\W", " ", latex)
    return " ".join(re.sub(r"[\\{}_$]", " ", words).split())


def _box(record: Record, question: str) -> AnswerBox:
    glossary = Glossary()
    for typed, latex in unobvious_symbols(record["key"]).items():
        glossary += [nodes.Text(" "), nodes.literal("", typed), nodes.Text(" is ")]
        glossary += [nodes.math("", latex), nodes.Text(".")]
    prompt = Prompt("", "", nodes.math("", record["label"]))
    return AnswerBox(
        "", prompt, glossary, result=record["id"], key=record["key"], question=question
    )


def attempt(
    exercise: Exercise, letter: str, records: list[Record], question: str, help: str
) -> Attempt:
    """``question`` is the part's question in plain words, which a screen reader says first."""
    name = part_name(exercise, letter)
    panel = Attempt(help=help)
    for record in _answers(exercise, letter, records):
        asked = f" {question}" if record["choices"] else ""
        panel += _box(record, f"{name}.{asked} {spoken(record['label'])}")
    if tick := _tick_id(exercise, letter, records):
        panel += Tick(result=tick, name=name)
    return panel
