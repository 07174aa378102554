"""Each fault stops the build and pytest, names its place, and does so again on a second run."""

import shutil
from pathlib import Path

import pytest

import solutions_lib

BUILDS = [("solutions", "build"), ("jupyter-book", "build", ".")]
PYTEST = ("pytest", "-n0", "chapters")
GIVEN = "p = 0.3  # given"
NESTED = ":::{note}\n```{code-cell} python\n1 / 0\n```\n:::\n"
STUBBORN_LOOP = """
import contextlib, time
while True:
    with contextlib.suppress(KeyboardInterrupt):
        time.sleep(1)"""
BAD_FIGURE = """```{code-cell} python
---
mystnb: {figure: {caption: A line.}, image: {alt: A line.}}
---
import matplotlib.pyplot as plt
plt.plot([0, 1])
plt.title("$\\\\nonsense$")
plt.show()
```
"""
FAULTS = {
    "wrong value": ("p**2", "p**3", "stated 0.09, but exact evidence gives 0.027"),
    "text alone": ("It is $0.09$", "It is $0.08$", "the number 0.08"),
    "unchecked part": (" (argued)", "", "part (b) is neither checked"),
    "raises": (GIVEN, GIVEN + "\n1 / 0", "ZeroDivisionError"),
    "hangs": (
        GIVEN,
        GIVEN + STUBBORN_LOOP,
        "ran past the limit",
    ),
    "kills its kernel": (GIVEN, GIVEN + "\nimport os\nos._exit(0)", "killed its kernel"),
    "fails while drawing": ("The tosses are independent.", BAD_FIGURE, "nonsense"),
    "nested": ("The tosses are independent.", NESTED, "would never run"),
    "skip-tagged": (GIVEN, ":tags: [skip-execution]\n" + GIVEN, "skip-execution"),
}


def assert_stops_everything(mini, place, message):
    for command in [*BUILDS, PYTEST] * 2:
        output = mini.fails(*command)
        assert place in output and message in output, (command, output)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_a_chapter(mini, fault):
    old, new, message = FAULTS[fault]
    mini.edit(old, new)
    if fault == "hangs":
        mini.edit("timeout: 60", "timeout: 1", "_config.yml")
        mini.edit("from solutions_lib import answer", "answer = print")  # Too slow for that limit.
    assert_stops_everything(mini, "chapters/01-coins.md:", message)


def test_a_chapter_missing_from_the_contents(mini):
    (mini.root / "chapters" / "02-forgotten.md").write_text("# 2. Forgotten\n")
    assert_stops_everything(mini, "chapters/02-forgotten.md:1", "missing from _toc.yml")


def test_a_library_change_after_a_good_build(mini):
    checkout = Path(solutions_lib.__path__[0]).parent
    library = shutil.copytree(checkout / "solutions_lib", mini.root / "solutions_lib")
    shutil.copy(checkout / "notation.yml", mini.root)
    (library / "inference" / "coins.py").write_text("def both(p): return p**2\n")
    mini.edit(GIVEN, GIVEN + "\nfrom solutions_lib.inference.coins import both")
    mini.edit("p**2", "both(p)")
    for command in [*BUILDS, PYTEST]:
        mini.passes(*command)
    before = mini.published()
    mini.edit("p**2", "2 * p", "solutions_lib/inference/coins.py")
    mini.fails(*BUILDS[0])
    assert mini.published() == before
    assert_stops_everything(mini, "exercise 1.1(a)", "gives 0.6.")
