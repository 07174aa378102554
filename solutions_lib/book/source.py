"""Where a book's files are, and what its configuration says."""

import functools
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

PACKAGE = Path(__file__).resolve().parent.parent
DEFAULT_CELL_TIMEOUT = 60
_EXERCISE = re.compile(rb"^ {0,3}##[ \t*_]+exercise\W+\w+\.\d", re.I | re.M)


class BookError(Exception):
    """A fault that the reader can mend. Its message says where and how."""


@dataclass(frozen=True)
class Book:
    root: Path

    @classmethod
    def around(cls, place: Path) -> "Book | None":
        """The checkout that holds ``place``."""
        for folder in (place, *place.parents):
            config = folder / "_config.yml"
            if config.is_file() and b"solutions_lib." in config.read_bytes():
                return cls(folder)
        return None

    @classmethod
    def find(cls) -> "Book":
        """The checkout around the working folder, or else the book that was installed."""
        return cls.around(Path.cwd()) or cls.around(PACKAGE) or cls(PACKAGE / "book" / "bundled")

    @property
    def is_installed(self) -> bool:
        return self.root.is_relative_to(PACKAGE)

    def _yaml(self, name: str) -> Any:
        try:
            return yaml.safe_load((self.root / name).read_bytes())
        except (OSError, yaml.YAMLError) as error:
            raise BookError(f"{name} cannot be read: {error}") from None

    @functools.cached_property
    def config(self) -> dict[str, Any]:
        config = self._yaml("_config.yml")
        if not isinstance(config, dict):
            raise BookError("_config.yml must hold settings, such as 'title: My book'.")
        if "solutions_lib.book.extension" in str(config):
            raise BookError(
                "_config.yml is from version 0.1. Replace its whole 'sphinx:' section with "
                "'sphinx: {config: {extensions: [solutions_lib.site.extension]}}'."
            )
        return config

    @property
    def cell_timeout(self) -> int:
        seconds = (self.config.get("execute") or {}).get("timeout", DEFAULT_CELL_TIMEOUT)
        if not isinstance(seconds, int) or seconds <= 0:
            raise BookError(
                f"execute.timeout in _config.yml must be whole seconds, not {seconds!r}."
            )
        return seconds

    @functools.cached_property
    def pages(self) -> list[Path]:
        """The files of the table of contents, in reading order."""

        def files(entry: Any) -> list[str]:
            if isinstance(entry, list):
                return [name for item in entry for name in files(item)]
            if not isinstance(entry, dict):
                return []
            own = [entry[key] for key in ("root", "file") if key in entry]
            return own + files(list(entry.values()))

        return [
            self.root / f"{name.removesuffix('.md')}.md" for name in files(self._yaml("_toc.yml"))
        ]

    @property
    def folders(self) -> list[Path]:
        """The folders below the root that hold pages. All Markdown in them belongs to the book."""
        return sorted({page.parent for page in self.pages} - {self.root})

    @functools.cached_property
    def chapters(self) -> list[Path]:
        """The pages with exercises, and the others that share a folder with them."""
        posing = [p for p in self.pages if p.is_file() and _EXERCISE.search(p.read_bytes())]
        folders = {page.parent for page in posing or self.pages} - {self.root}
        return [page for page in self.pages if page in posing or page.parent in folders]

    def select(self, names: list[str]) -> list[Path]:
        """Chapters by lecture number, name or path; all of them if there are no names."""
        chosen = []
        for name in names:
            stem = Path(name).name.removesuffix(".md")
            found = [p for p in self.chapters if stem.zfill(2) in (p.stem, p.stem.split("-")[0])]
            if not found:
                known = ", ".join(
                    p.stem[:2] if p.stem[0].isdigit() else p.stem for p in self.chapters
                )
                raise BookError(f"There is no chapter {name!r}. Choose from {known}.")
            chosen += found
        return list(dict.fromkeys(chosen)) or self.chapters

    @property
    def library(self) -> Path:
        """The ``solutions_lib`` that this book's chapters run on."""
        own = self.root / "solutions_lib"
        return own if own.is_dir() else PACKAGE

    def kernel_environment(self) -> dict[str, str]:
        variables = {
            "SOLUTIONS_UNATTENDED": "1",
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        }
        # Several kernels that each spread over all cores slow each other down severalfold.
        variables |= dict.fromkeys(
            ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"
        )
        if self.library.parent == self.root:
            paths = [str(self.root), os.environ.get("PYTHONPATH")]
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        return variables
