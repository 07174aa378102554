import re
import subprocess
import sys

import pytest


def cell_ids(mini):
    return re.findall(r"chapters/\S+::line \d+", mini.passes("pytest", "--co", "-q", "chapters"))


def test_chapters_are_run_without_any_configuration_of_pytest(mini):
    (mini.root / "pyproject.toml").unlink()
    (mini.root / "_build").mkdir()
    (mini.root / "_build" / "built.ipynb").write_text("not a notebook")
    mini.edit("p**2", "p**3")
    status, output = mini.launch("pytest", "--nbval")
    assert status == 1 and "stated 0.09" in output
    assert "built.ipynb" in mini.fails("pytest", "--nbval", "_build/built.ipynb")


def test_one_cell_and_the_last_failed(mini):
    first, last = cell_ids(mini)
    assert "2 passed" in mini.passes("pytest", last, first)
    mini.edit("p**2", "p**3")
    assert "stated 0.09" in mini.fails("pytest", last)
    mini.edit("p**3", "p**2")
    assert "1 passed" in mini.passes("pytest", "--lf", "chapters")


@pytest.mark.parametrize(
    ("setup", "cause"),
    [("import os; os._exit(0)", "killed its kernel"), ("1 / 0", "ZeroDivisionError")],
)
def test_one_cell_names_the_earlier_cell_that_broke_it(mini, setup, cause):
    mini.edit("from solutions_lib import answer", setup)
    assert cause in mini.fails("pytest", cell_ids(mini)[-1])


def test_an_unrelated_project_is_left_alone(tmp_path):
    (tmp_path / "_config.yml").write_text("title: Another site\n")
    (tmp_path / "notes.md").write_text("```{code-cell} python\n1 / 0\n```\n")
    (tmp_path / "test_it.py").write_text(
        "import sys\n"
        "def test_it(pytestconfig):\n"
        "    assert 'solutions_lib.run.pytest_plugin' in sys.modules\n"
        "    assert not pytestconfig.option.nbval_current_env\n"
        "    assert not {'numpy', 'sympy', 'sphinx', 'myst_nb'} & set(sys.modules)\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "--nbval"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0 and "1 passed" in result.stdout, result.stdout


def test_a_released_configuration_gets_its_upgrade_step(mini):
    mini.edit("solutions_lib.site.extension", "solutions_lib.book.extension", "_config.yml")
    (line,) = mini.fails("solutions", "build").splitlines()
    assert "solutions_lib.site.extension" in line
    assert "Replace its whole" in mini.fails("pytest", "chapters")


def test_outputs_are_those_that_a_notebook_would_show(mini):
    mini.edit(
        "p = 0.3",
        "from IPython.display import clear_output, display\n"
        "print('cleared' + 'away')\nclear_output()\n"
        "display('re' + 'placed', display_id=True).update('up' + 'dated')\np = 0.3",
    )
    mini.passes("solutions", "build")
    page = (mini.site / "chapters" / "01-coins.html").read_text(encoding="utf-8")
    assert "updated" in page and "replaced" not in page and "clearedaway" not in page


def test_no_variable_lets_a_wrong_solved_notebook_pass(mini, monkeypatch):
    mini.passes("solutions", "lab", "--no-open")
    mini.edit("p**2", "p**3", "notebooks/solved/01-coins.ipynb")
    monkeypatch.setenv("SOLUTIONS_UNATTENDED", "1")
    assert "stated 0.09" in mini.fails("pytest", "--nbval-lax", "notebooks/solved")
