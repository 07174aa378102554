import contextlib
import zipfile

import yaml

from solutions_lib import check


def test_a_new_book_builds_passes_and_carries_its_library(mini, tmp_path, dead_links):
    book = tmp_path / "mon cours"
    mini.passes("solutions", "new", book)
    mini.root = book
    assert "passed" in mini.passes("pytest", "--nbval")
    mini.passes("solutions", "build", "--jobs=1")
    assert dead_links(book / "_build" / "html") == []
    with contextlib.chdir(book / "chapters"):
        assert check("1.1b.chance", "exp(-3)") and not check("1.1a.mean", "theta")

    workflow = yaml.safe_load((book / ".github" / "workflows" / "publish.yml").read_bytes())
    commands = [step["run"] for step in workflow["jobs"]["check"]["steps"] if "run" in step]
    assert commands[0].endswith("pip install --requirement requirements.txt")
    with zipfile.ZipFile(book / (book / "requirements.txt").read_text().split()[-1]) as wheel:
        names = wheel.namelist()
    assert "solutions_lib/site/static/book.css" in names
    assert [name for name in names if "/bundled/" in name] == [
        "solutions_lib/book/bundled/notation.yml"
    ]
    pins = (book / "constraints.txt").read_text()
    assert "\nsympy==" in pins and "\nbabel==" in pins and "solutions" not in pins


def test_a_new_book_goes_only_into_an_empty_folder(mini):
    (mini.root / "mine").mkdir()
    (mini.root / "mine" / ".notes").write_text("mine")
    before = set(mini.root.rglob("*"))
    assert "already holds .notes" in mini.fails("solutions", "new", "mine")
    assert "is a file" in mini.fails("solutions", "new", "index.md")
    assert "the book itself uses" in mini.fails("solutions", "new", "chapters/inner")
    assert set(mini.root.rglob("*")) == before
    (mini.root / "mine" / ".notes").unlink()
    mini.passes("solutions", "new", "mine")
