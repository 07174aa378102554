"""The examples in the README and the instructors' guide are run as they stand."""

import doctest
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_readme_example():
    text = (ROOT / "README.md").read_text(encoding="utf-8").replace("```", "")
    example = doctest.DocTestParser().get_doctest(text, {}, "README.md", "README.md", 0)
    results = doctest.DocTestRunner().run(example)
    assert results.attempted and not results.failed


def test_the_guides_new_exercise_passes_and_catches_mistakes(mini):
    guide = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
    exercise = re.search(r"````markdown\n(.*?)````", guide, re.S)[1]
    mini.edit("import answer", "import answer, families, simulate")
    mini.edit("are independent.\n", f"are independent.\n\n{exercise}")
    mini.passes("pytest", "--nbval", "chapters/01-coins.md")
    assert "givens: 3 of 3 caught" in mini.passes("solutions", "mutate", "--jobs=1")
