"""The main paths in Firefox, which keeps a store for each file that is opened from disk."""

import itertools
import json
import os
import re
import shutil
import subprocess
import time

import pytest
from websockets.sync.client import connect

TESTING = "chapters/20-hypothesis-testing.html"
BOX = """document.querySelector('[data-id="20.1b.n"]')"""
FIELD = f"{BOX}.querySelector('.attempt')"
ANSWER = f"{FIELD}.value = '138'; {BOX}.requestSubmit()"
IS_RIGHT = f"{BOX}.dataset.status == 'right'"
NEXT = "document.querySelector('.next-exercise').textContent"
RESET = "confirm = () => true; [...document.querySelectorAll('button')].find(b => /^Reset/.test(b.textContent)).click()"  # noqa: E501


class Tab:
    """Playwright cannot drive a stock Firefox, so this speaks WebDriver BiDi itself."""

    def __init__(self, send, address):
        self.send = send
        self.context = send("browsingContext.create", type="tab")["context"]
        self.open(address)

    def do(self, command, **parameters):
        return self.send(f"browsingContext.{command}", context=self.context, **parameters)

    def open(self, address):
        self.do("navigate", url=address, wait="complete")

    def run(self, code):
        target = {"context": self.context}
        reply = self.send("script.evaluate", expression=code, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return reply["result"].get("value")

    def expect(self, condition):
        deadline = time.monotonic() + 20
        while not self.run(f"try {{ Boolean({condition}) }} catch {{ false }}"):
            assert time.monotonic() < deadline, condition
            time.sleep(0.1)


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firefox")
    settings = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        # Automation would otherwise let all files share one origin, as no reader's Firefox does.
        "security.fileuri.strict_origin_policy": True,
    }
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(v)});" for name, v in settings.items())
    (folder / "user.js").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="module")
def firefox(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        (pytest.fail if os.environ.get("SOLUTIONS_REQUIRE_BROWSER") else pytest.skip)("no Firefox")
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        address = next(m[0] for line in process.stderr if (m := re.search(r"ws://\S+", line)))
        with connect(f"{address}/session", proxy=None) as socket:
            numbers = itertools.count()

            def send(method, **parameters):
                socket.send(
                    json.dumps({"id": next(numbers), "method": method, "params": parameters})
                )
                reply = json.loads(socket.recv(timeout=120))
                assert reply["type"] == "success", reply
                return reply["result"]

            send("session.new", capabilities={})
            yield send
    finally:
        process.terminate()
        process.wait()


@pytest.fixture(params=["disk", "served"])
def root(request, site, host):
    return site.as_uri() if request.param == "disk" else f"{host}/one"


def test_progress_is_shared_by_pages_and_tabs(firefox, root):
    chapter = Tab(firefox, f"{root}/{TESTING}")
    chapter.expect("document.querySelector('mjx-container')")
    chapter.run(ANSWER)
    chapter.expect(IS_RIGHT)
    front = Tab(firefox, f"{root}/index.html")
    front.expect(f"{NEXT}.startsWith('Next: Exercise 20.1')")
    front.run(RESET)
    chapter.expect(f"!({IS_RIGHT}) && !{FIELD}.value")


def test_progress_of_version_1_reaches_the_front_page_from_disk(firefox, site, tmp_path):
    root = shutil.copytree(site, tmp_path / "à moi", ignore=shutil.ignore_patterns("*.ipynb*"))
    tab = Tab(firefox, (root / TESTING).as_uri())
    tab.run("""localStorage["solutions:1:20.1b.n"] = '{"text":"138","right":true}'""")
    tab.do("reload", wait="complete")
    tab.expect(IS_RIGHT)
    tab.open((root / "index.html").as_uri())
    assert tab.run("""localStorage["solutions:1:20.1b.n"]""") is None
    tab.expect(f"{NEXT}.startsWith('Next: Exercise 20.1')")


def test_a_reload_keeps_the_place(firefox, root):
    tab = Tab(firefox, f"{root}/{TESTING}#exercise-20-1")
    fold = "document.querySelector('#exercise-20-3-b .solution')"
    tab.run(f"{fold}.open = true; Typeset.all().then(() => {fold}.scrollIntoView())")
    before = tab.run(f"{fold}.getBoundingClientRect().top")
    tab.do("reload", wait="complete")
    tab.run("Typeset.all()")
    tab.expect(f"{fold}.open && Math.abs({fold}.getBoundingClientRect().top - {before}) < 30")


def test_search_finds_a_part(firefox, root):
    tab = Tab(firefox, f"{root}/search.html?q=20.1(b)")
    tab.expect("document.querySelector('#search-results a').hash == '#exercise-20-1-b'")


def test_a_notebook_downloads_from_disk(firefox, site, profile):
    tab = Tab(firefox, (site / TESTING).as_uri())
    tab.run("document.querySelector('a[download]').click()")
    name = "20-hypothesis-testing.ipynb"
    deadline, expected = time.monotonic() + 20, (site / "notebooks/solved" / name).read_bytes()
    while not ((profile / name).exists() and (profile / name).read_bytes() == expected):
        assert time.monotonic() < deadline
        time.sleep(0.1)
