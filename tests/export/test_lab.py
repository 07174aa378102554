import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from solutions_lib.book.files import LEDGER, file_digest
from solutions_lib.cli import parse
from solutions_lib.export.notebook_folder import copy_notebooks

NAME = "solved/a.ipynb"
RELEASED = Path(__file__).with_name("released-practice-notebook.json")


def write_edition(source, text):
    (source / NAME).parent.mkdir(parents=True, exist_ok=True)
    cells = [new_markdown_cell(f"The {text}\nedition"), new_code_cell("1 + 1")]
    (source / NAME).write_text(json.dumps(new_notebook(cells=cells)))


def save(file, change):
    """As JupyterLab saves: in another layout, and with its own metadata."""
    notebook = nbformat.read(file, as_version=4)
    notebook.metadata.language_info = {"name": "python", "version": "3.11"}
    change(notebook.cells)
    nbformat.write(notebook, file)


def run(cells):
    cells[1].update(execution_count=7, outputs=[new_output("stream", text="2")])
    cells[1].metadata.update(scrolled=True, tags=[])
    cells.append(new_code_cell(""))


@pytest.fixture
def folders(tmp_path):
    write_edition(source := tmp_path / "site", "first")
    copy_notebooks(source, folder := tmp_path / "work")
    return source, folder


@pytest.mark.parametrize("change", [len, run])
def test_a_notebook_that_was_only_opened_or_run_is_corrected(folders, change):
    source, folder = folders
    save(folder / NAME, change)
    assert copy_notebooks(source, folder) == ([], [])
    write_edition(source, "second")
    assert copy_notebooks(source, folder) == ([folder / NAME], [])
    assert "second" in (folder / NAME).read_text()


@pytest.mark.parametrize(
    "change",
    [
        lambda cells: cells[1].update(source="1 + 2"),
        lambda cells: cells.append(new_markdown_cell("My note")),
        lambda cells: cells[0].update(attachments={"a.png": {"image/png": "AA=="}}),
        lambda cells: cells[0].metadata.update(tags=["revise"]),
        list.pop,
        list.reverse,
    ],
)
@pytest.mark.parametrize("ledger", [None, b"", b"[]", b'{"solved/a.ipynb": 3}', b"\xff{"])
def test_the_readers_work_is_never_overwritten(folders, change, ledger):
    source, folder = folders
    save(folder / NAME, change)
    mine = (folder / NAME).read_bytes()
    if ledger is not None:
        (folder / LEDGER).write_bytes(ledger)
    write_edition(source, "second")
    for _ in range(2):
        assert copy_notebooks(source, folder) == ([], [NAME])
    assert (folder / NAME).read_bytes() == mine


@pytest.mark.parametrize("content", ["", "my work", "[]", '{"cells": [3]}'])
def test_a_file_that_is_no_notebook_is_kept(folders, content):
    source, folder = folders
    (folder / NAME).write_text(content)
    assert copy_notebooks(source, folder) == ([], [NAME])


@pytest.mark.parametrize(
    ("change", "kept"), [(None, []), (len, []), (lambda cells: cells.pop(), [NAME])]
)
def test_a_released_folder(folders, change, kept):
    source, folder = folders
    shutil.copy(RELEASED, folder / NAME)
    (folder / LEDGER).write_text(json.dumps({NAME: file_digest(RELEASED)}))
    if change:
        save(folder / NAME, change)
    assert copy_notebooks(source, folder)[1] == kept
    assert ("The first" in (folder / NAME).read_text(encoding="utf-8")) == (not kept)


@pytest.mark.parametrize(
    ("arguments", "folder", "passed"),
    [
        ("--port 8899", "notebooks", "--port 8899"),
        ("--port 8899 work --no-browser", "work", "--port 8899 --no-browser"),
        ("--no-browser work --jobs 2 --ip=::1", "work", "--no-browser --ip=::1"),
        ("work -- --ServerApp.base_url /x --debug", "work", "--ServerApp.base_url /x --debug"),
    ],
)
def test_other_options_go_to_jupyterlab(arguments, folder, passed):
    options = parse(["lab", *arguments.split()])
    assert (options.folder, options.jupyter) == (Path(folder), passed.split())


def notebooks(mini):
    mini.passes("solutions", "lab", "--no-open")
    return [
        "\n".join(cell.source for cell in nbformat.read(file, as_version=4).cells)
        for kind in ("solved", "practice")
        for file in (mini.root / "notebooks" / kind).iterdir()
    ]


def test_links_and_what_practice_holds(mini):
    mini.edit(
        "### Hint\n\nTake one toss at a time.",
        "### Hint (a)\n\nTake one toss. <!-- unseen -->\n\n### Another hint\n\nMultiply.\n\n"
        "### Hint (b)\n\nSee [the front](#front).",
    )
    mini.edit("# Front page", "(front)=\n# Front page", "index.md")
    solved, practice = notebooks(mini)
    assert "0.09" in solved and "0.09" not in practice and "unseen" not in solved + practice
    order = r'\(a\).*Take one.*Another hint.*Multiply.*check\("1.1a.both", ""\).*\(b\).*the front'
    assert re.search(order, practice, re.S)
    links = re.findall(r"\]\((.*)#cell-id=(.*?)\)", solved)
    assert len(links) == 2
    for path, id in links:
        target = nbformat.read(mini.root / "notebooks" / "solved" / unquote(path), as_version=4)
        assert id in [cell.id for cell in target.cells]

    mini.edit('baseurl: ""', 'baseurl: "https://book.example/"', "_config.yml")
    assert "(https://book.example/chapters/01-coins.html#exercise-1-1)" in notebooks(mini)[0]
