"""Keeping Sphinx's output folder true: no withdrawn page stays, and no damaged state is used."""

from pathlib import Path

from sphinx.application import Sphinx

from ..book.files import file_digest, read_state, write_state
from ..run.execution import digest
from .contents import Contents
from .drills import FOLDER as DRILLS
from .drills import script_of
from .folder import files_in, own_files, refuse_leftovers, remove, write_manifest
from .holding import Holding
from .links import Links

SEAL = "seal.json"
_PAGE_MARK = b'data-content_root=".'


def _seal(site: Path, doctrees: Path, holding: Holding) -> str:
    files = [site / name for name in own_files(site) or ()]
    files += [*doctrees.rglob("*.doctree"), doctrees / "environment.pickle"]
    return digest([holding.fingerprint, *((str(f), file_digest(f)) for f in sorted(files))])


def is_intact(site: Path, doctrees: Path, holding: Holding) -> bool:
    """Whether the last build finished, held back the same, and all it wrote is as it was."""
    return bool(read_state(doctrees / SEAL) == _seal(site, doctrees, holding))


class Upkeep:
    def __init__(self, app: Sphinx, contents: Contents):
        self.contents, self.site, self.doctrees = contents, Path(app.outdir), Path(app.doctreedir)
        own, holding = own_files(self.site) or set(), contents.holding
        if holding.pages:
            refuse_leftovers(self.site, own)
        if not is_intact(self.site, self.doctrees, holding):  # Sphinx then starts afresh.
            (self.doctrees / "environment.pickle").unlink(missing_ok=True)
            (self.site / ".buildinfo").unlink(missing_ok=True)
            if holding.pages:  # It would keep old figures, and old words in its search index.
                remove(self.site, own & files_in(self.site))
                own = set()
        self.others = {name: self._changed_at(name) for name in files_in(self.site) - own}
        write_manifest(self.site, own)

    def _changed_at(self, name: str) -> int:
        return (self.site / name).stat().st_mtime_ns

    def _withdrawn(self, own: set[str]) -> set[str]:
        """Notebooks, drills, and pages that Sphinx wrote, which the book no longer has."""
        names = self.contents.chapters
        extra = [
            "search",
            "genindex",
            "py-modindex",
            *self.contents.app.config.html_additional_pages,
        ]
        current = {f"{name}.html" for name in [*names, *extra]}
        links = Links(self.contents)
        current.update(*(links.notebooks(name).values() for name in names))
        current.update(script_of(drill.number) for drill in links.drills)
        return {
            name
            for name in own - current
            if name.startswith(("notebooks/", DRILLS))
            or (name.endswith(".html") and _PAGE_MARK in (self.site / name).read_bytes())
        }

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        own = {n for n in files_in(self.site) if self.others.get(n) != self._changed_at(n)}
        is_whole = error is None and app.builder.name == "html"
        withdrawn = self._withdrawn(own) if is_whole else set()
        remove(self.site, withdrawn)
        write_manifest(self.site, own - withdrawn)
        if error is None:
            write_state(
                self.doctrees / SEAL, _seal(self.site, self.doctrees, self.contents.holding)
            )


def setup(app: Sphinx, contents: Contents) -> None:
    app.connect("build-finished", Upkeep(app, contents).finish, priority=900)
