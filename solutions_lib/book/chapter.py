"""Reading a MyST notebook into exercises. The audit, the exports and the mutation run share it."""

import ast
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from myst_nb.core.read import MystMetadataParsingError, read_myst_markdown_notebook
from myst_parser.config.main import MdParserConfig

from .source import BookError

_SYNTAX = MdParserConfig(enable_extensions={"colon_fence"})
EXERCISE_HEADING = re.compile(r"(?:## )?Exercise (\w+\.\d+): *(.+)")
LINK = re.compile(r"\[((?:[^\[\]$]|\$[^$]*\$)+)\]\((#[\w-]+|[\w./-]+\.md|https?://[^\s)]+)\)")
COMMENT = re.compile(r"<!--(.*?)-->", re.S)


def anchor(number: str) -> str:
    """The stable link target of an exercise."""
    return "exercise-" + number.lower().replace(".", "-")


@dataclass(frozen=True)
class Call:
    """An ``answer`` or ``step`` call. An argument that is not literal text is None."""

    function: str
    id: str | None
    label: str | None
    stated: str | None
    line: int


@dataclass
class Cell:
    source: str
    line: int
    is_code: bool
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def caption(self) -> str:
        return str(self.metadata.get("mystnb", {}).get("figure", {}).get("caption", ""))

    @property
    def alt(self) -> str:
        return str(self.metadata.get("mystnb", {}).get("image", {}).get("alt", ""))

    @functools.cached_property
    def tree(self) -> ast.Module:
        """The code, with line numbers as in the chapter's file."""
        return ast.parse("\n" * (self.line - 1) + self.source if self.is_code else "")

    @functools.cached_property
    def calls(self) -> list[Call]:
        calls = []
        for node in ast.walk(self.tree):
            name = (
                ast.unparse(node.func).removeprefix("solutions_lib.")
                if isinstance(node, ast.Call)
                else ""
            )
            if isinstance(node, ast.Call) and name in ("answer", "step"):
                given = dict(zip(("id", "label", "stated"), node.args, strict=False))
                given |= {str(keyword.arg): keyword.value for keyword in node.keywords}
                id, label, stated = (_text(given.get(key)) for key in ("id", "label", "stated"))
                calls.append(Call(name, id, label, stated, node.lineno))
        return sorted(calls, key=lambda call: call.line)

    def line_of(self, offset: int) -> int:
        return self.line + self.source.count("\n", 0, offset)


def _text(node: ast.expr | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _prose(cells: list[Cell]) -> str:
    return "\n\n".join(cell.source for cell in cells if not cell.is_code)


@dataclass
class Exercise:
    number: str
    title: str
    problem: list[Cell] = field(default_factory=list)
    hint: list[Cell] = field(default_factory=list)
    solution: list[Cell] = field(default_factory=list)

    @property
    def line(self) -> int:
        return self.problem[0].line

    @property
    def cells(self) -> list[Cell]:
        return self.problem + self.hint + self.solution

    @property
    def calls(self) -> list[Call]:
        return [call for cell in self.cells for call in cell.calls]

    @property
    def parts(self) -> list[str]:
        """The letters that start lines of the problem; [""] if it has a single part."""
        return re.findall(r"^(?:[-*] +)?\**\(([a-z])\)", _prose(self.problem), re.M) or [""]

    @property
    def argued(self) -> dict[str, str]:
        """The heading of each part that rests on a written argument."""
        heading = r"^#### (?:\(([a-z])\) *)?(.*?) *\(argued\) *$"
        return dict(re.findall(heading, _prose(self.solution), re.M))

    def part_of(self, id: str) -> str | None:
        match = re.fullmatch(re.escape(self.number) + r"([a-z]?)\.[\w.-]+", id)
        return match[1] if match else None

    def tags(self, kind: str) -> list[str]:
        """The entries after ``kind:`` in a comment such as ``<!-- topics: bias, MSE -->``."""
        lists = re.findall(rf"\b{kind}:([^;]*)", ";".join(COMMENT.findall(_prose(self.problem))))
        return [" ".join(tag.split()) for tag in ",".join(lists).split(",") if tag.strip()]

    @property
    def links(self) -> set[str]:
        return {target for _, target in LINK.findall(_prose(self.cells))}


@dataclass
class Chapter:
    """``shared`` holds the cells outside every exercise: the recap and the set-up cell."""

    path: Path
    text: str
    cells: list[Cell] = field(default_factory=list)
    shared: list[Cell] = field(default_factory=list)
    exercises: list[Exercise] = field(default_factory=list)

    @property
    def title(self) -> str:
        heading = re.search(r"^# (.+)", _prose(self.cells), re.M)
        return heading[1] if heading else self.path.stem

    @property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.is_code]

    def place(self, line: int) -> str:
        """Such as ``chapters/20-hypothesis-testing.md:57 (exercise 20.1)``."""
        within = [e.number for e in self.exercises if e.line <= line]
        suffix = f" (exercise {within[-1]})" if within else ""
        return f"{self.path.parent.name}/{self.path.name}:{line}{suffix}"


def _split_at_headings(source: str, line: int) -> Iterator[Cell]:
    lines, start, fenced = source.split("\n"), 0, False
    for index, text in enumerate([*lines, "## "]):
        fenced ^= text.startswith("```")
        if index == len(lines) or (index and not fenced and re.match("#{2,3} ", text)):
            # A label such as (name)= belongs to the heading below it.
            end = index - (index < len(lines) and lines[index - 1].endswith(")="))
            if body := "\n".join(lines[start:end]).rstrip():
                yield Cell(body, line + start, False)
            start = end


def read_chapter(path: Path) -> Chapter:
    try:
        text = path.read_text(encoding="utf-8-sig")
        notebook = read_myst_markdown_notebook(
            text or "\n#", _SYNTAX, add_source_map=True, path=path
        )
    except (OSError, UnicodeError, MystMetadataParsingError) as error:
        raise BookError(f"{path} cannot be read as a UTF-8 MyST notebook: {error}") from None
    chapter, lines = Chapter(path, text), text.split("\n")
    for cell, start in zip(notebook.cells, notebook.metadata.source_map, strict=True):
        first = cell.source.split("\n")[0]
        line = next(
            (i + 1 for i in range(start, len(lines)) if lines[i].rstrip() == first.rstrip()), start
        )
        if cell.cell_type == "code":
            chapter.cells.append(Cell(cell.source, line, True, dict(cell.metadata)))
        else:
            chapter.cells += _split_at_headings(cell.source, line)
    section = chapter.shared
    for cell in chapter.cells:
        heading = "" if cell.is_code else cell.source.split("\n")[0].strip()
        if heading.startswith("## ") and (match := EXERCISE_HEADING.match(heading)):
            chapter.exercises.append(Exercise(match[1], match[2]))
            section = chapter.exercises[-1].problem
        elif heading.startswith("## "):
            section = chapter.shared
        elif section is not chapter.shared and heading in ("### Hint", "### Solution"):
            section = getattr(chapter.exercises[-1], heading[4:].lower())
        section.append(cell)
    return chapter
