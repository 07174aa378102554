import contextlib
import gc
import io
import json
import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from unittest import mock
from urllib.parse import unquote, urlsplit

import pytest
from jupyter_book.cli.main import main as jupyter_book

from solutions_lib import cli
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


DRILLS = "drills/01-coins.md"
DRILL_SET_UP = """# More problems

```{code-cell} python
import math

from solutions_lib import answer, families, pick, require
```

"""


def _jupyter_book(arguments):
    try:
        return jupyter_book(arguments, standalone_mode=False) or 0
    except RuntimeError as error:  # This is how the command reports a failed build.
        print(error)
        return 1


def _pytest(arguments):
    return pytest.main(["-p", "no:hypothesispytest", "--capture=sys", "-n0", *arguments])


# A new process would spend most of its time on imports.
IN_PROCESS = {"solutions": cli.main, "jupyter-book": _jupyter_book, "pytest": _pytest}


@contextlib.contextmanager
def _old_objects_hidden():
    """Sphinx's contents and pytest's exit each go through every object of the process."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def _user_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}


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

    def add_drill(self):
        """The guide's example, as drill 1.A on a page of its own."""
        guide = (ROOT / "docs" / "drills.md").read_text(encoding="utf-8")
        drill = guide.split("````")[1].removeprefix("markdown\n").replace("20.C", "1.A")
        (self.root / "drills").mkdir()
        (self.root / DRILLS).write_text(DRILL_SET_UP + drill, encoding="utf-8")
        self.edit("01-coins\n", "01-coins\n  - file: drills/01-coins\n", "_toc.yml")

    def start(self, program, *arguments, **options):
        return subprocess.Popen(
            [shutil.which(program, path=Path(sys.executable).parent), *map(str, arguments)],
            cwd=self.root,
            env=_user_environment(),
            encoding="utf-8",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **options,
        )

    def launch(self, *command):
        """In a process of its own."""
        process = self.start(*command)
        output = process.communicate(timeout=300)[0]
        return process.returncode, output

    def run(self, program, *arguments):
        if "pdf" in arguments:  # Its browser cannot share a thread with the tests' own.
            return self.launch(program, *arguments)
        with (
            _old_objects_hidden(),
            contextlib.chdir(self.root),
            contextlib.redirect_stdout(output := io.StringIO()),
            contextlib.redirect_stderr(output),
            mock.patch.dict(os.environ, _user_environment(), clear=True),
            mock.patch.object(sys, "path", sys.path.copy()),
        ):
            status = IN_PROCESS[program]([str(argument) for argument in arguments])
        return status, output.getvalue()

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


def pytest_collection_modifyitems(items):
    """While one worker builds the whole site, the other has long work that does not wait for it."""
    first = [ROOT / "tests" / "answers" / "test_book_boxes.py", ROOT / "tests" / "run"]
    places = [index for index, item in enumerate(items) if item.path.is_relative_to(ROOT / "tests")]
    tests = [items[index] for index in places]
    tests.sort(key=lambda item: [not item.path.is_relative_to(path) for path in first])
    for index, item in zip(places, tests, strict=True):
        items[index] = item


@pytest.fixture
def mini(tmp_path, monkeypatch):
    # The tests must not sign notebooks in the user's name, or meet their JupyterLab settings.
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    return MiniBook(tmp_path / "mön livre à moi")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A copy of the whole built book. Only what has changed since the last build is run again."""
    with built_site(Book(ROOT)) as built:
        return shutil.copytree(built, tmp_path_factory.mktemp("site") / "html")


@pytest.fixture(scope="session")
def records(site):
    return json.loads((site / "answers.json").read_bytes())


class _Addresses(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.ids, self.links = set(), []
        self.feed(page.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.ids.update(value for name, value in attributes if name == "id")
        self.links += [value for name, value in attributes if name in ("href", "src") and value]


@pytest.fixture
def dead_links():
    """Lists the links within a site that lead to no file, or to no place in it."""

    def find(site):
        files = (p for p in site.resolve().rglob("*.html") if "_static" not in p.parts)
        pages, dead = {page: _Addresses(page) for page in files}, []
        for page, found in pages.items():
            for link in (link for link in map(urlsplit, found.links) if not link.scheme):
                file = (page.parent / unquote(link.path)).resolve() if link.path else page
                if not file.exists() or (
                    link.fragment and unquote(link.fragment) not in pages[file].ids
                ):
                    dead.append((page.name, link.geturl()))
        return dead

    return find
