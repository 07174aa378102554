"""The Sphinx extension. It makes ``jupyter-book build .`` as strict as ``solutions build``."""

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from . import checking, rendering
from .contents import Contents
from .downloads import downloads_of
from .publishing import added_files, write_manifest
from .settings import configure


def _keep_manifest(app: Sphinx, contents: Contents) -> None:
    site = Path(app.outdir)
    added = added_files(site)
    write_manifest(site, added)

    def finish(app: Sphinx, error: Exception | None) -> None:
        if error is None:  # A chapter that was renamed or removed must not stay published.
            current = {f"{name}.html" for name in contents.chapters}
            current.update(*(downloads_of(contents, name).values() for name in contents.chapters))
            for file in [*site.glob("[!_]*/**/*.html"), *site.glob("notebooks/*/*.ipynb")]:
                if file.relative_to(site).as_posix() not in current | added:
                    file.unlink()
        write_manifest(site, added)

    app.connect("build-finished", finish, priority=900)


def setup(app: Sphinx) -> dict[str, Any]:
    contents = Contents(app)
    configure(app, contents.book)
    checking.setup(app, contents)
    rendering.setup(app, contents)
    _keep_manifest(app, contents)
    return {"parallel_read_safe": False, "parallel_write_safe": True}
