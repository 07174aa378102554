"""A chapter runs again when, and only when, something that it could depend on has changed."""

import json
import sqlite3

import pytest

from solutions_lib.book.chapter import read_chapter
from solutions_lib.book.source import Book
from solutions_lib.run import cache

READS = """
import pathlib, runpy, sqlite3, sys
sys.path.append("../code")
import helper
open("../top" + ".txt").read(), open("../data/table" + ".md").read(), open({outside!r}).read()
list(pathlib.Path("../notes").glob("*")), sqlite3.connect("../results" + ".db").close()
pathlib.Path("../switch.txt").exists()
open("../scratch" + ".out", "w").close()
tally = pathlib.Path("../../tally")
tally.write_text(tally.read_text() + "ran")
import matplotlib.font_manager
"""
FOLLOWED = ["top.txt", "data/table.md", "../outside.csv", "code/helper.py", "notes/new.md"]
FOLLOWED += ["results.db", "switch.txt", "data/unseen.h5", "chapters/beside.csv", "notation.yml"]
IGNORED = ["README.md", "build.log", "book.pdf", "docs/guide.md", "tests/test_it.py", "scratch.out"]
IGNORED += [".git/index", "_build/html/a.css", "env/lib/a.so", "site/a.css", "data/table.csv~"]


class RanAgainError(Exception):
    pass


def run(mini):
    book = Book(mini.root)
    return cache.Runs(book, book.work_folder / "runs").run(read_chapter(mini.chapter))


def is_reused(mini, monkeypatch):
    def refuse(*_):
        raise RanAgainError

    with monkeypatch.context() as patch:
        patch.setattr(cache, "execute", refuse)
        try:
            return bool(run(mini))
        except RanAgainError:
            return False


def put(file, content=b""):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)


def test_what_the_cache_follows(mini, monkeypatch, tmp_path):
    for name in [*FOLLOWED[:4], "notes/old.md", "env/pyvenv.cfg", "site/.solutions-files.json"]:
        put(mini.root / name)
    put(tmp_path / "tally")
    monkeypatch.setenv("MPLCONFIGDIR", str(tmp_path / "no font cache yet"))
    sqlite3.connect(mini.root / "results.db").close()
    mini.edit("p = 0.3", READS.format(outside=str(tmp_path / "outside.csv")) + "p = 0.3")
    run(mini)
    for name in FOLLOWED:
        file = mini.root / name
        before = file.read_bytes() if file.exists() else None
        put(file, b"# changed")
        assert not is_reused(mini, monkeypatch), name
        file.unlink() if before is None else put(file, before)
    for name in IGNORED:
        put(mini.root / name, b"# changed")
        assert is_reused(mini, monkeypatch), name
    mini.edit("Take one toss", "Take a single toss")
    mini.edit("Front page", "First page", "index.md")
    assert is_reused(mini, monkeypatch)

    with monkeypatch.context() as patch:
        put(tmp_path / "more" / "any-2.dist-info" / "METADATA", b"Name: any\nVersion: 2\n")
        patch.setenv("PYTHONPATH", str(tmp_path / "more"))
        assert not is_reused(mini, monkeypatch)
    with monkeypatch.context() as patch:
        patch.setenv("SOLUTIONS_SEED", "12345")
        assert not is_reused(mini, monkeypatch)

    (stored,) = (mini.root / "_build" / "work" / "runs").rglob("*.json")
    whole = stored.read_bytes()
    for damage in [b"", b"[]", b"{}", whole[:99], whole.replace(b"0.09", b"0.08")]:
        stored.write_bytes(damage)
        assert not is_reused(mini, monkeypatch)


@pytest.mark.parametrize("command", [("solutions", "build"), ("jupyter-book", "build", ".")])
def test_a_changed_data_file_fails_the_next_build(mini, command):
    put(mini.root / "p.txt", b"0.3")
    mini.edit("p = 0.3", "usual = 0.3\np = float(open('../p' + '.txt').read())")
    mini.passes(*command)
    put(mini.root / "p.txt", b"0.4")
    assert "gives 0.16" in mini.fails(*command)


def test_a_build_reuses_what_pytest_has_just_run(mini, monkeypatch):
    mini.passes("pytest", "chapters")
    monkeypatch.setattr(cache, "execute", None)
    mini.passes("solutions", "build")
    assert json.loads((mini.site / "answers.json").read_bytes())[0]["id"] == "1.1a.both"
