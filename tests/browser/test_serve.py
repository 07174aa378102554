import os
import signal
import socket

import pytest
from playwright.sync_api import expect

PATIENCE = 120_000  # Milliseconds for a build on a busy machine.


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C as a signal")
def test_an_authors_session(mini, browser):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    mini.edit("It is $0.09$", "It is $0.08$ <b>")
    server = mini.start(
        *("solutions", "serve", "--port", port),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    page = browser.new_page()
    notice = page.locator(".preview-notice")
    try:
        assert any("Serving" in line for line in server.stdout)
        page.goto(f"http://127.0.0.1:{port}/chapters/01-coins.html")
        expect(notice).to_contain_text("the number 0.08", timeout=PATIENCE)

        mini.edit("$0.08$ <b>", "$0.09$")
        page.locator("summary", has_text="Solution").last.click(timeout=PATIENCE)
        expect(notice).to_be_hidden(timeout=PATIENCE)
        front = page.request.get(f"http://127.0.0.1:{port}/")
        assert front.headers["cache-control"] == "no-store"

        mini.edit("#exercise-1-1", "#nowhere")
        expect(notice).to_contain_text("nowhere", timeout=PATIENCE)
        expect(page.get_by_text("The tosses are independent")).to_be_visible(timeout=PATIENCE)

        text = mini.chapter.read_text(encoding="utf-8").replace("#nowhere", "#exercise-1-1")
        text = text.replace("A coin", "<details><summary>New</summary>fold</details>\n\nA coin")
        mini.chapter.write_text(text.replace("are independent", "are unrelated"), encoding="utf-8")
        expect(page.get_by_text("The tosses are unrelated")).to_be_visible(timeout=PATIENCE)
        expect(notice).to_be_hidden(timeout=PATIENCE)

        server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate(timeout=30)[0]
        expect(notice).to_contain_text("has stopped", timeout=PATIENCE)
    finally:
        page.close()
        server.kill()
        server.wait()
