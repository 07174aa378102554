"""A student's main paths in real JupyterLab. CI also runs them on the installed wheel."""

import os
import re
import shutil
import signal
import socket
import time

import pytest
from playwright.sync_api import expect

from solutions_lib.book.chapter import read_chapter

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C as a signal")
PATIENCE = 120_000  # Milliseconds for JupyterLab or a kernel to start on a busy machine.
FRONT_MATTER = (
    "---\nfile_format: mystnb\nkernelspec:\n  display_name: Python 3\n  name: python3\n---\n\n"
)
SLIDER = """By [the product rule](#product-rule). <!-- a mark -->

```{code-cell} python
---
mystnb:
  figure:
    caption: A line.
  image:
    alt: A rising line.
---
from solutions_lib import figure, slider

slider(lambda slope: figure("x", "y", ylim=(0, 3))[1].plot([0, slope]), [1, 2], label="slope")
```
"""
THEOREMS = "# Theorems\n\n" + "Words.\n\n" * 60 + "(product-rule)=\n## Products\n\nThey multiply.\n"


class Lab:
    def __init__(self, mini, browser):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.mini, self.page = mini, browser.new_page(viewport={"width": 1200, "height": 900})
        self.page.set_default_timeout(PATIENCE)
        self.server = None

    def start(self, *arguments):
        self.server = self.mini.start(
            *("solutions", "lab", "--port", self.port, *arguments, "--no-browser", "--allow-root"),
            *("--IdentityProvider.token=secret", "--expose-app-in-browser"),
            *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        log = ""
        while f":{self.port}/lab" not in log:
            line = self.server.stdout.readline()
            assert line, log
            log += line
        while not self.is_listening():  # It prints its address a moment before.
            assert self.server.poll() is None, log
            time.sleep(0.1)
        return log

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.page.goto("about:blank")
        self.server.send_signal(signal.SIGINT)
        log = self.server.communicate(timeout=60)[0]
        assert self.server.returncode == 0 and "(y/[n])" not in log, log

    @property
    def notebook(self):
        return self.page.locator(".jp-NotebookPanel:visible")

    def open(self, path):
        self.page.goto(f"http://127.0.0.1:{self.port}/lab/tree/{path}?token=secret&reset")
        self.notebook.locator(".jp-Cell").first.wait_for()

    def command(self, name):
        self.page.evaluate(
            """async (name) => {
                await jupyterapp.shell.currentWidget.sessionContext.ready;
                await jupyterapp.commands.execute(name);
            }""",
            name,
        )

    def edit(self, old, new):
        self.page.evaluate(
            """([old, changed]) => {
                const cells = jupyterapp.shell.currentWidget.model.sharedModel.cells;
                const cell = cells.find((c) => c.cell_type == "code" && c.source.includes(old));
                cell.source = cell.source.replace(old, changed);
            }""",
            [old, new],
        )

    def shows(self, text):
        expect(self.notebook.get_by_text(text).first).to_be_attached(timeout=PATIENCE)


@pytest.fixture
def lab(mini, browser):
    mini.edit("# 1. Coins", FRONT_MATTER + "# 1. Coins")
    mini.edit("are independent.\n", f"are independent. {SLIDER}")
    (mini.root / "facts").mkdir()
    (mini.root / "facts" / "theorems.md").write_text(THEOREMS)
    mini.edit("01-coins\n", "01-coins\n  - file: facts/theorems\n", "_toc.yml")
    yield (lab := Lab(mini, browser))
    lab.page.close()
    if lab.server and lab.server.poll() is None:
        lab.server.terminate()
        lab.server.communicate(timeout=60)


def test_a_students_week(lab, mini, tmp_path):
    work = tmp_path / "my work"
    lab.start(work)
    lab.open("solved/01-coins.ipynb")
    lab.notebook.get_by_role("slider").fill("1")
    expect(lab.notebook.locator(".slider img:visible")).to_have_attribute(
        "data-value", "2", timeout=PATIENCE
    )
    expect(lab.notebook.get_by_text("Run the notebook to get the slider")).to_be_hidden(
        timeout=PATIENCE
    )
    assert "a mark" not in lab.notebook.inner_text()
    lab.command("docmanager:save")

    lab.edit("p = 0.3", "p = 0.5")
    lab.command("notebook:run-all-cells")
    lab.shows("with your givens")
    expect(lab.notebook.locator("[data-mime-type*='stderr']")).to_have_count(0, timeout=PATIENCE)
    lab.edit("p = 0.5", "p = 0.3")
    lab.edit('"0.09"', '"0.08"')
    lab.command("notebook:run-all-cells")
    lab.shows("stated 0.08, but")
    lab.edit('"0.08"', '"0.09"')
    lab.command("docmanager:save")

    lab.notebook.get_by_role("link", name="the product rule").click()
    expect(lab.notebook.get_by_role("heading", name="Products")).to_be_in_viewport(timeout=PATIENCE)

    lab.open("practice/01-coins-practice.ipynb")
    lab.edit('"1.1a.both", ""', '"1.1a.both", "9%"')
    lab.command("notebook:run-all-cells")
    lab.shows("Correct")
    lab.command("docmanager:save")
    lab.stop()

    for old, new in [("0.3", "0.4"), ("0.09", "0.16")]:
        mini.edit(old, new)
    log = lab.start(work)
    assert re.findall(r"Kept your own (\S+)\.", log) == ["practice/01-coins-practice.ipynb"]
    assert "p = 0.4" in (work / "solved" / "01-coins.ipynb").read_text(encoding="utf-8")
    lab.open("practice/01-coins-practice.ipynb")
    lab.command("notebook:run-all-cells")
    lab.shows("This problem has changed")
    lab.stop()


def test_a_download_and_a_chapter_open_while_the_book_has_a_fault(lab, mini):
    mini.passes("solutions", "build")
    shutil.copytree(mini.site / "notebooks" / "solved", mini.root / "downloads")
    mini.edit("p**2", "p**3")
    log = lab.start(".")
    assert "open as they are" in log and "0.09" not in log

    lab.open("downloads/01-coins.ipynb")
    expect(lab.notebook.get_by_text("Run the notebook to get the slider")).to_be_visible(
        timeout=PATIENCE
    )
    expect(lab.notebook.locator(".slider img:visible")).to_have_count(1, timeout=PATIENCE)
    expect(lab.notebook.get_by_role("slider")).to_be_hidden(timeout=PATIENCE)
    lab.command("notebook:run-all-cells")
    expect(lab.notebook.get_by_role("slider")).to_be_visible(timeout=PATIENCE)

    before = read_chapter(mini.chapter)
    lab.open("chapters/01-coins.md")
    lab.edit("p**3", "p**2")
    lab.command("notebook:run-all-cells")
    lab.shows("Checked by direct computation")
    lab.command("docmanager:save")
    lab.stop()
    after = read_chapter(mini.chapter)
    assert [cell.caption for cell in after.code] == [cell.caption for cell in before.code]
    mini.passes("solutions", "build")
