"""Publishing touches the site's own files and nothing else."""

import errno
import json
import os
import shutil
import subprocess

import pytest

from solutions_lib.book.files import MANIFEST
from solutions_lib.book.source import BookError
from solutions_lib.site.folder import publish

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses links and modes")
DAMAGE = [b"", b'["index.html", "cha', b"\0\xff\xfe", b"{}", b"[]", b"null", b"[[1]]"]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def snapshot(folder):
    return {
        p.relative_to(folder).as_posix(): (
            p.lstat().st_mode,
            p.lstat().st_ino,
            p.read_bytes() if p.is_file() else None,
        )
        for p in [folder, *folder.rglob("*")]
        if p.name != MANIFEST
    }


@pytest.fixture
def folders(tmp_path):
    """A published first edition, and a second that is ready to replace it."""
    site, output = tmp_path / "site", tmp_path / "output"
    write(site, {"index.html": "first", "old/page.html": "first", "_static/a.css": "same"})
    publish(site, output)
    shutil.rmtree(site / "old")
    write(site, {"index.html": "second", "new/page.html": "second"})
    return site, output


@posix_only
def test_whatever_is_not_the_sites_stays_as_it_was(folders, tmp_path):
    site, output = folders
    write(output, {"CNAME": "mine", "_static/mine.css": "mine", "private/key": "mine"})
    write(tmp_path, {"elsewhere/page.html": "mine"})
    (output / "empty" / "too").mkdir(parents=True)
    (output / "linked").symlink_to(tmp_path / "elsewhere")
    (output / "dangling").symlink_to("nowhere")
    os.mkfifo(output / "pipe")
    for name, mode in {".": 0o2750, "private": 0o700, "CNAME": 0o400, "index.html": 0o640}.items():
        (output / name).chmod(mode)
    subprocess.run(["git", "init", "-q", output], check=True)
    before = snapshot(output)
    publish(site, output)
    after = snapshot(output)
    differing = {name for name in before | after if before.get(name) != after.get(name)}
    assert differing == {"index.html", "old", "old/page.html", "new", "new/page.html"}
    assert after["index.html"][::2] == (before["index.html"][0], b"second")


@pytest.mark.parametrize("name", ["new", "new/page.html", "new/page.html/notes.txt"])
def test_a_file_in_the_way_is_not_overwritten(folders, name):
    site, output = folders
    write(output, {name: "mine"})
    before = snapshot(output)
    with pytest.raises(BookError, match="needs its place"):
        publish(site, output)
    assert snapshot(output) == before


@posix_only
def test_nothing_is_written_or_removed_through_a_link(folders, tmp_path):
    site, output = folders
    (output / "old").rename(tmp_path / "kept")
    for name in ("old", "new"):
        (output / name).symlink_to(tmp_path / "kept")
    with pytest.raises(BookError, match="needs its place"):
        publish(site, output)
    (output / "new").unlink()
    (output / MANIFEST).write_text(
        json.dumps([MANIFEST, "index.html", "old/page.html", "../kept/page.html"])
    )
    publish(site, output)
    assert (tmp_path / "kept" / "page.html").read_text() == "first"


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_manifest_loses_nothing(folders, damage):
    site, output = folders
    write(output, {"CNAME": "mine"})
    (output / MANIFEST).write_bytes(damage)
    for _ in range(2):
        publish(site, output)
        assert [(output / n).read_text() for n in ("index.html", "CNAME")] == ["second", "mine"]
    assert "CNAME" not in json.loads((output / MANIFEST).read_bytes())


@pytest.mark.parametrize("step", ["shutil.copyfile", "os.fsync"])
def test_a_full_disk_leaves_the_old_site_whole(folders, monkeypatch, step):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    site, output = folders
    before = snapshot(output)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(step, full)
        publish(site, output)
    assert snapshot(output) == before
    publish(site, output)
    assert (output / "index.html").read_text() == "second" and not (output / "old").exists()


@pytest.mark.parametrize(
    "place",
    ["chapters/site", "chapters/a/b", "x/../chapters/site", "_build", "_build/work/html", ".", "..",
     ".git/site", "_static/site", "index.md", "index.md/site", "_build/work"],
)  # fmt: skip
def test_a_place_that_the_book_uses_is_refused(mini, place):
    before = snapshot(mini.root)
    assert len(mini.fails("solutions", "build", "--output", place).splitlines()) == 1
    assert snapshot(mini.root) == before


@posix_only
def test_a_link_into_the_book_is_refused(mini):
    (mini.root / "shortcut").symlink_to("chapters")
    assert "book itself uses" in mini.fails("solutions", "build", "--output", "shortcut/site")
    assert "book itself uses" in mini.fails("solutions", "lab", "--no-open", "shortcut/lab")


def test_a_folder_of_other_files_is_refused(mini):
    write(mini.root, {"thesis/thesis.tex": "mine"})
    assert "did not make" in mini.fails("solutions", "build", "--output", "thesis")


@pytest.mark.parametrize("command", [("solutions", "build"), ("jupyter-book", "build", ".")])
def test_a_build_survives_damage_to_all_its_state_and_drops_a_withdrawn_page(mini, command):
    mini.passes(*command)
    before = set(mini.published())
    for file in (mini.root / "_build").rglob("*"):
        if file.is_file() and "mathjax" not in file.parts:
            file.write_bytes(b"")
    write(mini.site, {"chapters/mine.html": "mine"})
    mini.passes(*command)
    assert before < set(mini.published())
    assert b"Why may we multiply" in (mini.site / "chapters" / "01-coins.html").read_bytes()
    assert all((mini.site / name).read_bytes() for name in ("answers.json", "_static/book.css"))

    mini.chapter.rename(mini.chapter.with_name("01-tosses.md"))
    mini.edit("01-coins", "01-tosses", "_toc.yml")
    mini.passes(*command)
    assert not list(mini.site.rglob("01-coins*"))
    assert (mini.site / "chapters" / "mine.html").read_text() == "mine"
