"""A site's folder. Its manifest lists the site's own files, and nothing else is ever touched."""

import contextlib
import filecmp
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from ..book.files import MANIFEST, read_state, write_state
from ..book.source import BookError

STAGING = ".solutions-staging"
_MAY_HOLD_ANSWERS = (
    *("notebooks/solved/", "_static/downloads/", "_static/drills/"),
    *("_images/", "_sources/", "_downloads/", "searchindex.js"),
)


def files_in(folder: Path) -> set[str]:
    """The plain files. Links are not followed, and a site has no hidden folder of its own."""
    found = set()
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files = (Path(parent, name) for name in names if name != MANIFEST)
        found |= {f.relative_to(folder).as_posix() for f in files if not f.is_symlink()}
    return found


def own_files(folder: Path) -> set[str] | None:
    """None if the manifest is missing or damaged."""
    listed = read_state(folder / MANIFEST)
    if not (isinstance(listed, list) and MANIFEST in listed):
        return None
    return {name for name in files_in(folder) if name in listed}


def write_manifest(folder: Path, own: Iterable[str]) -> None:
    write_state(folder / MANIFEST, sorted({*own, MANIFEST}))


def remove(folder: Path, names: Iterable[str]) -> None:
    """Remove files of the site, and the folders that held nothing but them."""
    for name in names:
        (folder / name).unlink()
        with contextlib.suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()


def refuse_leftovers(folder: Path, own: set[str]) -> None:
    """While solutions are held. A file that no manifest lists cannot be removed, nor stay."""
    for name in sorted(files_in(folder) - own):
        if name.startswith(_MAY_HOLD_ANSWERS):
            raise BookError(
                f"{folder / name} may be from an earlier site, and hold answers. Move it away, "
                "or build into an empty folder."
            )


def _is_current(site: Path, output: Path, name: str) -> bool:
    return (output / name).is_file() and filecmp.cmp(site / name, output / name, shallow=False)


def _obstacle(output: Path, name: str, own: set[str]) -> Path | None:
    """Something that is not the site's, and stands where the site needs this file."""
    for parent in (output / parent for parent in Path(name).parents[:-1]):
        if parent.is_symlink() or parent.is_file():
            return parent
    return output / name if name not in own and os.path.lexists(output / name) else None


def publish(site: Path, output: Path) -> None:
    """Bring ``output`` up to date with ``site``.

    All that has changed is copied beside the old site first, so a full disk leaves that whole.
    """
    new, own = files_in(site), own_files(output)
    if own is None:  # With a damaged manifest, only the names that the site uses now are its own.
        own = new & files_in(output)
    changed = sorted(name for name in new if not _is_current(site, output, name))
    for name in changed:
        if obstacle := _obstacle(output, name, own):
            raise BookError(
                f"{obstacle} is not part of the site, but the site needs its place. Move it away."
            )
    staging = output / STAGING
    write_manifest(output, own)
    shutil.rmtree(staging, ignore_errors=True)
    try:
        staging.mkdir()
        for index, name in enumerate(changed):
            shutil.copyfile(site / name, staging / str(index))
            if name in own:
                shutil.copymode(output / name, staging / str(index))
        write_manifest(output, own | new)  # Should this be cut short, the next run can tidy up.
        for index, name in enumerate(changed):
            (output / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / str(index)).replace(output / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    remove(output, own - new)
    write_manifest(output, new)
