import pytest

from solutions_lib.cli import main


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["biuld"], "invalid choice"),
        ([], "required"),
        (["build", "--jobs", "0"], "whole number"),
        (["pdf", "3"], "There is no chapter '3'"),
        (["mutate", "chapters/nothing.md"], "There is no chapter"),
        (["build", "--output", "chapters"], "the book itself uses"),
        (["pdf"], "sudo apt install chromium"),
    ],
)
def test_an_ordinary_mistake_gets_one_line(mini, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(mini.root)
    monkeypatch.setenv("SOLUTIONS_BROWSER", "no-such-browser")
    with pytest.raises(SystemExit) as stop:
        raise SystemExit(main(arguments))
    (line,) = capsys.readouterr().err.splitlines()
    assert stop.value.code != 0 and message in line


@pytest.mark.parametrize(
    ("option", "text"), [("--help", "examples:"), ("--version", "solutions 0.")]
)
def test_help_and_version(capsys, option, text):
    with pytest.raises(SystemExit, match="0"):
        main([option])
    assert text in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("timeout: 60", "timeout: a minute", "execute.timeout"),
        ("timeout: 60", "timeout: 0", "execute.timeout"),
        ("  timeout: 60", "  - 60", "'execute:'"),
        ('  url: ""', "  url", "'repository:'"),
    ],
)
def test_a_slip_in_the_configuration_is_named(mini, old, new, message):
    mini.edit(old, new, "_config.yml")
    assert message in mini.fails("solutions", "build")


def test_a_book_with_other_folders_and_the_least_configuration(mini):
    (mini.root / "chapters").rename(mini.root / "units")
    mini.edit("chapters/", "units/", "_toc.yml")
    (mini.root / "_config.yml").write_text(
        "sphinx: {config: {extensions: [solutions_lib.site.extension]}}\n"
    )
    mini.passes("jupyter-book", "build", ".")
    page = (mini.site / "units" / "01-coins.html").read_text(encoding="utf-8")
    assert "Check" in page and "reference/" not in page and "executablebooks" not in page
    assert (mini.site / "notebooks" / "practice" / "01-coins-practice.ipynb").exists()
    (mini.root / "units" / "02-forgotten.md").write_text("# 2. Forgotten\n")
    assert "missing from _toc.yml" in mini.fails("pytest", "-k", "audit", "units")
