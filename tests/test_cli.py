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
