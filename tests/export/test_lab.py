import json

from solutions_lib.export.lab import copy_notebooks


def test_changed_notebooks_are_never_overwritten(tmp_path):
    source, folder = tmp_path / "site" / "solved", tmp_path / "work"
    source.mkdir(parents=True)
    for name in "ab":
        (source / f"{name}.ipynb").write_text("first edition")
    copy_notebooks(source.parent, folder)
    for name in "bc":
        (folder / "solved" / f"{name}.ipynb").write_text("my work")
    for name in "abc":
        (source / f"{name}.ipynb").write_text("second edition")
    for _ in range(2):
        assert copy_notebooks(source.parent, folder) == ["solved/b.ipynb", "solved/c.ipynb"]
    texts = [(folder / "solved" / f"{name}.ipynb").read_text() for name in "abc"]
    assert texts == ["second edition", "my work", "my work"]


def test_the_notebooks_link_to_the_site_once_it_has_an_address(mini):
    mini.edit('baseurl: ""', 'baseurl: "https://book.example/"', "_config.yml")
    mini.passes("solutions", "lab", "--no-open")
    solved, practice = (
        json.dumps(json.loads(next((mini.root / "notebooks" / kind).iterdir()).read_bytes()))
        for kind in ("solved", "practice")
    )
    assert "(https://book.example/chapters/01-coins.html#exercise-1-1)" in solved
    assert "0.09" in solved and "0.09" not in practice
    assert "Take one toss" in practice and r"check(\"1.1a.both\", \"\")" in practice
