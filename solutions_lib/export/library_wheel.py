"""The running library as a wheel. No package index has it, so a new book carries its own copy."""

import base64
import hashlib
import importlib.metadata
import io
import zipfile
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from ..book.source import BUNDLED, PACKAGE

_NAME = "solutions-lib"
_JUPYTER_SETTINGS = "etc/jupyter/labconfig/default_setting_overrides.d/solutions-lib.json"
_WHEEL = "Wheel-Version: 1.0\nGenerator: solutions\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def _is_library(file: Path) -> bool:
    """The installed book stays behind: a new book must not publish its answers."""
    is_stray = file.name.startswith(".") or "__pycache__" in file.parts
    return file.is_file() and not is_stray and not file.is_relative_to(BUNDLED)


def _record(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return f"{name},sha256={digest.decode()},{len(content)}\n"


def library_wheel(notation: bytes) -> tuple[str, bytes]:
    """Its file's name and content. ``notation`` serves code that runs outside any book."""
    installed = importlib.metadata.distribution(_NAME)
    stem = f"{PACKAGE.name}-{installed.version}"
    files = {
        file.relative_to(PACKAGE.parent).as_posix(): file.read_bytes()
        for file in sorted(filter(_is_library, PACKAGE.rglob("*")))
    }
    files[f"{BUNDLED.relative_to(PACKAGE.parent).as_posix()}/notation.yml"] = notation
    settings = Path(__file__).with_name("jupyterlab-settings.json")
    files[f"{stem}.data/data/{_JUPYTER_SETTINGS}"] = settings.read_bytes()
    # The description that follows the headers is the installed book's README.
    headers = str(installed.read_text("METADATA")).partition("\n\n")[0]
    files[f"{stem}.dist-info/METADATA"] = f"{headers}\n".encode()
    files[f"{stem}.dist-info/entry_points.txt"] = str(
        installed.read_text("entry_points.txt")
    ).encode()
    files[f"{stem}.dist-info/WHEEL"] = _WHEEL.encode()
    record = f"{stem}.dist-info/RECORD"
    files[record] = "".join([*map(_record, files, files.values()), f"{record},,\n"]).encode()
    with zipfile.ZipFile(wheel := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return f"{stem}-py3-none-any.whl", wheel.getvalue()


def pinned_dependencies() -> list[str]:
    """All that the library needs, directly or not, at the versions that are installed."""
    versions: dict[str, str] = {}
    waiting = [_NAME]
    while waiting:
        for needed in map(Requirement, importlib.metadata.requires(waiting.pop()) or []):
            name = canonicalize_name(needed.name)
            if name not in versions and (not needed.marker or needed.marker.evaluate()):
                versions[name] = Version(importlib.metadata.version(name)).public
                waiting.append(name)
    return [f"{name}=={version}" for name, version in sorted(versions.items())]
