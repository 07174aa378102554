import json
import os
import signal

import pytest

BUILD = ("solutions", "build")
PAGE = "chapters/01-coins.html"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("It is $0.09$", r"It is $\frak{0.09}{$", "LaTeX error"),
        ("It is $0.09$", "It is $0.09", "without its partner"),
        ("#exercise-1-1", "#exercise-9-9", "exercise-9-9"),
    ],
)
def test_a_typo_fails_the_build_twice(mini, old, new, message):
    mini.edit(old, new)
    for command in [BUILD, ("jupyter-book", "build", ".")] * 2:
        output = mini.fails(*command)
        assert message in output and "01-coins.md" in output
    mini.edit(new, old)
    mini.passes(*BUILD)


def test_a_link_breaks_when_another_page_drops_its_target(mini):
    mini.edit("# Front page", "(front)=\n# Front page", "index.md")
    mini.edit("#exercise-1-1", "#front")
    mini.passes(*BUILD)
    mini.edit("(front)=\n", "", "index.md")
    assert "front" in mini.fails(*BUILD) and "front" in mini.fails(*BUILD)


def test_records_and_line_ends(mini):
    assert "index.html" in mini.passes(*BUILD).splitlines()[-1]
    records = json.loads((mini.site / "answers.json").read_bytes())
    assert [[r[key] for key in ("id", "exercise", "stated", "evidence")] for r in records] == [
        ["1.1a.both", "1.1", "0.09", ["exact"]],
        ["1.1b.argued", "1.1", "The reason", []],
    ]
    before = (mini.site / PAGE).read_bytes()
    mini.chapter.write_bytes(b"\xef\xbb\xbf" + mini.chapter.read_bytes().replace(b"\n", b"\r\n"))
    (mini.root / "_build" / "work").rename(mini.root / "_build" / "put aside")
    mini.passes(*BUILD)
    assert (mini.site / PAGE).read_bytes() == before


def test_a_generated_page_is_read_again_only_when_its_table_changes(mini):
    mini.edit("# Front page", "# Front page\n\n<!-- generated: index topics -->", "index.md")
    mini.passes(*BUILD)
    mini.edit("Take one toss", "Take a single toss")
    assert "Checking 1 page(s)" in mini.passes(*BUILD)
    mini.edit("A coin shows", "<!-- topics: coincidences -->\n\nA coin shows")
    mini.passes(*BUILD)
    assert b"Coincidences" in (mini.site / "index.html").read_bytes()


def test_an_edit_shows_even_with_an_old_file_time(mini):
    mini.passes(*BUILD)
    mini.edit("Take one toss", "Take a single toss")
    os.utime(mini.chapter, (0, 0))
    mini.passes(*BUILD)
    assert b"Take a single toss" in (mini.site / PAGE).read_bytes()


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C as a signal")
def test_an_interrupted_build_leaves_the_site_whole(mini):
    mini.passes(*BUILD)
    before = mini.published()
    mini.edit("p = 0.3", "import time\ntime.sleep(50)\np = 0.3")
    # A test run started in the background would otherwise pass on its deafness to Ctrl-C.
    build = mini.start(*BUILD, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert "Checking" in build.stdout.readline()
    build.send_signal(signal.SIGINT)
    assert "interrupted" in build.communicate(timeout=40)[0]
    assert (build.returncode, mini.published()) == (130, before)


def test_one_pytest_run_reports_every_stale_value(mini):
    more = 'answer("1.1a.one", "P", "0.3", exact=p)\nq = 1 - p\n```\n\n```{code-cell} python\n'
    mini.edit(
        'answer("1.1a.both"',
        more + 'answer("1.1a.none", "P", "0.49", exact=q**2)\nanswer("1.1a.both"',
    )
    mini.edit("p = 0.3", "p = 0.4")
    output = mini.fails("pytest", "--nbval", "chapters/01-coins.md")
    assert all(f"gives {value}" in output for value in ("0.4", "0.36", "0.16"))


def test_a_second_build_in_one_process_writes_no_page_again(mini):
    mini.passes("solutions", "build")
    page = mini.root / "_build" / "work" / "html" / "chapters" / "01-coins.html"
    written = page.stat().st_mtime_ns
    mini.passes("solutions", "build")
    assert page.stat().st_mtime_ns == written
