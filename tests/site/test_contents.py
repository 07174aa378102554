"""What the finished book promises as a whole."""

import json
import re
from decimal import Decimal

import jupytext
import nbformat

from solutions_lib.book.chapter import read_chapter
from solutions_lib.book.source import Book

BOOK = Book.find()


def chapters():
    return [read_chapter(path) for path in BOOK.chapters]


def test_the_course_is_complete():
    exercises = [exercise for chapter in chapters() for exercise in chapter.exercises]
    assert len(exercises) >= 100 and sum(len(exercise.parts) for exercise in exercises) >= 294


def test_every_chapter_has_a_figure():
    assert [c.path.name for c in chapters() if not any(cell.caption for cell in c.code)] == []


def test_the_table_of_differences_quotes_checked_values(records):
    text = (BOOK.root / "reference" / "corrections.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| \[(\w+\.\d+).*\| (.*) \|$", text, re.M)
    assert rows
    solutions = {  # The text check finds a source for each number in them.
        exercise.number: " ".join(cell.text for cell in exercise.solution if not cell.is_code)
        for chapter in chapters()
        for exercise in chapter.exercises
    }
    for number, ours in rows:
        stated = " ".join(
            f"{r['stated']} {r.get('label')}" for r in records if r["exercise"] == number
        )
        checked = set(map(Decimal, re.findall(r"\d+\.\d+", f"{stated} {solutions[number]}")))
        assert set(map(Decimal, re.findall(r"\d+\.\d+", ours))) <= checked, number


def test_the_notebooks_are_plain_and_the_practice_ones_hold_no_solution(site, records):
    notebooks = {f.resolve(): nbformat.read(f, as_version=4) for f in site.glob("notebooks/*/*")}
    cell_ids = {file: [cell.id for cell in notebook.cells] for file, notebook in notebooks.items()}
    for file, notebook in notebooks.items():
        nbformat.validate(notebook)
        prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        assert not re.search(r"```\{|:::|<!--|^\(.*\)=$", prose, re.M), file
        for path, id in re.findall(r"\]\((?!https?:)([#.\w/-]+?)(?:#cell-id=([\w-]+))?\)", prose):
            assert not id or id in cell_ids[(file.parent / path).resolve()], (file, path, id)
            assert (file.parent / path).is_file(), (file, path)
        if file.parent.name == "practice":
            assert not re.search(r"answer\(|### Solution", json.dumps(notebook.cells)), file
    practice = "".join(file.read_text() for file in site.glob("notebooks/practice/*"))
    assert all(r["id"] in practice for r in records if r["kind"] == "answer")


def test_jupytext_opens_every_chapter_as_a_notebook():
    for chapter in chapters():
        code = [c.source for c in jupytext.read(chapter.path).cells if c.cell_type == "code"]
        assert code == [cell.source for cell in chapter.code]
