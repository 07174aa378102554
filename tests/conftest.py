import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from solutions_lib.book.source import Book
from solutions_lib.site.publishing import built_site

ROOT = Path(__file__).parent.parent
CHAPTER = r"""# 1. Coins

```{code-cell} python
from solutions_lib import answer
```

## Exercise 1.1: Two heads

A coin shows heads with probability $0.3$.

**(a)** Find the chance of two heads in two tosses.

**(b)** Why may we multiply?

### Hint

Take one toss at a time.

### Solution

#### (a) The product

It is $0.09$, as [this exercise](#exercise-1-1) shows.

```{code-cell} python
p = 0.3  # given
answer("1.1a.both", "P", "0.09", exact=p**2)
```

#### (b) The reason (argued)

The tosses are independent.
"""


class MiniBook:
    """A one-chapter book with the real configuration, and the commands that a user would run."""

    def __init__(self, root):
        self.root, self.chapter = root, root / "chapters" / "01-coins.md"
        self.site = root / "_build" / "html"
        self.chapter.parent.mkdir(parents=True)
        self.chapter.write_text(CHAPTER, encoding="utf-8")
        for name in ("_config.yml", "pyproject.toml"):
            shutil.copy(ROOT / name, root)
        (root / "index.md").write_text("# Front page\n")
        (root / "_toc.yml").write_text(
            "format: jb-book\nroot: index\nchapters:\n  - file: chapters/01-coins\n"
        )

    def edit(self, old, new, name="chapters/01-coins.md"):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        (self.root / name).write_text(text.replace(old, new), encoding="utf-8")

    def start(self, program, *arguments, **options):
        variables = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
        return subprocess.Popen(
            [shutil.which(program, path=Path(sys.executable).parent), *map(str, arguments)],
            cwd=self.root,
            env=variables,
            encoding="utf-8",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **options,
        )

    def run(self, *command):
        process = self.start(*command)
        output = process.communicate(timeout=300)[0]
        return process.returncode, output

    def passes(self, *command):
        status, output = self.run(*command)
        assert status == 0, output
        return output

    def fails(self, *command):
        status, output = self.run(*command)
        assert status != 0, output
        return output

    def published(self):
        return {
            p.relative_to(self.site): p.read_bytes() for p in self.site.rglob("*") if p.is_file()
        }


@pytest.fixture
def mini(tmp_path):
    return MiniBook(tmp_path / "mön livre à moi")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A copy of the whole built book. Only what has changed since the last build is run again."""
    with built_site(Book(ROOT)) as built:
        return shutil.copytree(built, tmp_path_factory.mktemp("site") / "html")


@pytest.fixture(scope="session")
def records(site):
    return json.loads((site / "answers.json").read_bytes())
