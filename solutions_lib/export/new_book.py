"""``solutions new``: a small book to start from, with all that it needs to be published."""

import sys
from pathlib import Path
from string import Template

from ..book.source import Book, BookError
from ..formulas.notation import FILE_NAME
from .library_wheel import library_wheel, pinned_dependencies

_STARTER = Path(__file__).with_name("starter")
# Under their own names, these would make a book, and a repository, inside the package.
_COPIED = {
    "_config.yml": "config.yml",
    "_toc.yml": "toc.yml",
    ".gitignore": "gitignore",
    "pytest.ini": "pytest.ini",
    "index.md": "index.md",
    "chapters/01-waiting-times.md": "chapter.md",
    "drills/01-waiting-times.md": "drill.md",
    "drills/mixed-review.md": "mixed-review.md",
}
_FILLED = {
    "README.md": "README.md",
    "requirements.txt": "requirements.txt",
    ".github/workflows/publish.yml": "publish.yml",
}


def _files() -> dict[str, bytes]:
    notation = (Book.installed().root / FILE_NAME).read_bytes()
    wheel, library = library_wheel(notation)
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    files = {name: (_STARTER / source).read_bytes() for name, source in _COPIED.items()}
    for name, source in _FILLED.items():
        template = Template((_STARTER / source).read_text(encoding="utf-8"))
        files[name] = template.safe_substitute(wheel=wheel, python=python).encode()
    pins = [f"# The versions that this book was made with, on Python {python}."]
    return files | {
        FILE_NAME: notation,
        f"library/{wheel}": library,
        "constraints.txt": "\n".join([*pins, *pinned_dependencies(), ""]).encode(),
    }


def new_book(folder: Path) -> Path:
    folder = folder.resolve()
    if outer := Book.around(folder.parent):
        outer.refuse_as_destination(folder)
    if folder.is_file():
        raise BookError(f"{folder} is a file, not a folder.")
    if folder.is_dir() and (found := next(folder.iterdir(), None)):
        raise BookError(f"{folder} already holds {found.name}. Choose a new or empty folder.")
    for name, content in _files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
