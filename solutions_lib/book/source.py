"""Where a book's files are, and what its configuration says."""

import contextlib
import functools
import math
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .files import LEDGER, MANIFEST

PACKAGE = Path(__file__).resolve().parent.parent
BUNDLED = PACKAGE / "book" / "bundled"  # Where a wheel keeps its book.
DEFAULT_CELL_TIMEOUT = 60
BOOK_VARIABLE = "SOLUTIONS_BOOK"  # Tells the kernels of a lab folder which book it came from.
_SECTIONS = ("execute", "html", "latex", "parse", "repository", "sphinx")
_MADE_FOLDERS = ("_build", "__pycache__", "node_modules")
_MARKS_OF_MADE_FOLDERS = {MANIFEST, LEDGER, "pyvenv.cfg", "CACHEDIR.TAG"}
_SCRATCH_FILE = re.compile(r"^[.#]|~$")  # Hidden files, and editors' backups.
_EXERCISE = re.compile(rb"^ {0,3}##[ \t*_]+exercise\W+(\w+)\.\d", re.I | re.M)
_DRILL = re.compile(rb"^ {0,3}##[ \t*_]+drill\W+(\w+)\.[a-z]", re.I | re.M)


def _short(stem: str) -> str:
    """Such as 2 for 02-bias."""
    return stem.split("-")[0].lstrip("0")


def lectures_in(page: Path) -> set[str]:
    """Those of its exercises and drills, in capitals."""
    text = page.read_bytes()
    return {found.decode().upper() for found in _EXERCISE.findall(text) + _DRILL.findall(text)}


def _is_made(folder: Path) -> bool:
    """By a program: a build, a site, a lab folder, an environment or a cache."""
    if folder.name.startswith(".") or folder.name in _MADE_FOLDERS:
        return True
    return any(os.path.lexists(folder / mark) for mark in _MARKS_OF_MADE_FOLDERS)


def _lies_in(path: Path, folder: Path) -> bool:
    """Also through a link, or in other letter case where the file system ignores that."""
    if not folder.exists():
        return path.is_relative_to(folder.resolve())
    return any(place.exists() and place.samefile(folder) for place in (path, *path.parents))


class BookError(Exception):
    """A fault that the reader can mend. Its message says where and how."""


@dataclass(frozen=True)
class Book:
    root: Path

    @classmethod
    def around(cls, place: Path) -> "Book | None":
        """The checkout that holds ``place``."""
        for folder in (place, *place.parents):
            with contextlib.suppress(OSError):
                if b"solutions_lib." in (folder / "_config.yml").read_bytes():
                    return cls(folder)
        return None

    @classmethod
    def installed(cls) -> "Book":
        """The book that came with the library: inside its package, or around it in a checkout."""
        return cls(BUNDLED if BUNDLED.is_dir() else PACKAGE.parent)

    @classmethod
    def find(cls) -> "Book":
        """The checkout around the working folder, or else the book that was installed."""
        places = [Path.cwd(), Path(os.environ.get(BOOK_VARIABLE) or PACKAGE), PACKAGE]
        return next(filter(None, map(cls.around, places)), cls(BUNDLED))

    @property
    def is_installed(self) -> bool:
        return self.root.is_relative_to(PACKAGE)

    def _yaml(self, name: str) -> Any:
        import yaml  # Here, since pytest loads this module in every project.

        if self.is_installed and not (self.root / name).exists():  # A new book's library has none.
            raise BookError(f"{Path.cwd()} is not in a book. Go to your book's folder first.")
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
        for name in _SECTIONS:
            if not isinstance(config.get(name) or {}, dict):
                raise BookError(f"'{name}:' in _config.yml must hold indented settings.")
        return {name: value for name, value in config.items() if value or name not in _SECTIONS}

    @property
    def cell_timeout(self) -> float:
        """In seconds. As in any Jupyter Book, -1 means no limit."""
        given = self.config.get("execute", {}).get("timeout", DEFAULT_CELL_TIMEOUT)
        with contextlib.suppress(TypeError, ValueError):
            if (seconds := float(given)) > 0 or seconds == -1:
                return seconds if seconds > 0 else math.inf
        raise BookError(
            f"execute.timeout in _config.yml must be a number of seconds, not {given!r}."
        )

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
        near = [page for page in self.pages if page in posing or page.parent in folders]
        return [page for page in near if page not in self.drill_pages]

    @functools.cached_property
    def drill_pages(self) -> list[Path]:
        return [p for p in self.pages if p.is_file() and _DRILL.search(p.read_bytes())]

    def select(self, names: list[str]) -> list[Path]:
        """Chapters by lecture number, name or path; all of them if there are no names."""
        chosen = []
        for name in names:
            stem = Path(name).name.removesuffix(".md")
            found = [
                p for p in self.chapters if p.stem == stem or _short(p.stem) == stem.lstrip("0")
            ]
            if not found:
                known = ", ".join(
                    _short(p.stem) if p.stem[0].isdigit() else p.stem for p in self.chapters
                )
                raise BookError(f"There is no chapter {name!r}. Choose from {known}.")
            chosen += found
        return list(dict.fromkeys(chosen)) or self.chapters

    @property
    def library(self) -> Path:
        """The ``solutions_lib`` that this book's chapters run on."""
        own = self.root / "solutions_lib"
        return own if own.is_dir() else PACKAGE

    @property
    def work_folder(self) -> Path:
        """Where builds keep their state. An installed book's own folder may be read-only."""
        import platformdirs

        if self.is_installed:
            return platformdirs.user_cache_path("solutions-lib") / "work"
        return self.root / "_build" / "work"

    def is_source(self, path: Path) -> bool:
        """Whether a path below the root is the author's, and not one that a program made."""
        folders = [self.root / folder for folder in path.relative_to(self.root).parents[:-1]]
        return not (_SCRATCH_FILE.search(path.name) or any(map(_is_made, [path, *folders])))

    @functools.cached_property
    def other_files(self) -> list[Path]:
        """All that the author keeps in the book's folder, but for its pages and the library."""
        found = []
        for parent, folders, names in os.walk(self.root):
            inner = (Path(parent, name) for name in folders)
            folders[:] = [f.name for f in inner if f != self.library and not _is_made(f)]
            found += [Path(parent, name) for name in names if not _SCRATCH_FILE.search(name)]
        return sorted(set(found) - set(self.pages))

    def refuse_as_destination(self, folder: Path) -> None:
        """A site or notebooks in the wrong place would be read back as part of the book."""
        folder = folder.resolve()
        if file := next(filter(Path.is_file, (folder, *folder.parents)), None):
            raise BookError(f"{file} is a file, not a folder.")
        own = [*self.folders, self.library, PACKAGE, self.work_folder]
        own += [self.root / "_static", self.root / ".git"]
        for place in own:
            if _lies_in(folder, place):
                raise BookError(
                    f"{folder} lies in {place}, which the book itself uses. Choose another folder."
                )

    def refuse_as_private_destination(self, folder: Path) -> None:
        """What is written there, such as an exam's key, must not be published with a site."""
        self.refuse_as_destination(folder := folder.resolve())
        for place in (folder, *folder.parents):
            if place == (self.root / "_build").resolve() or (place / MANIFEST).exists():
                raise BookError(
                    f"{folder} would be published with the site in {place}. Choose another folder."
                )

    def kernel_environment(self) -> dict[str, str]:
        variables = {
            "SOLUTIONS_UNATTENDED": "1",  # No progress bars, which would depend on the load.
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        }
        # Several kernels that each spread over all cores slow each other down severalfold.
        variables |= dict.fromkeys(
            ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"
        )
        return variables | self.import_path()

    def import_path(self) -> dict[str, str]:
        """The variable by which a new process finds the book's own library, if it has one."""
        if self.library.parent != self.root:
            return {}
        paths = [str(self.root), os.environ.get("PYTHONPATH")]
        return {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
