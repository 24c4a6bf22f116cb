"""The built playground in headless Chromium. `browser.py STATE OUT.png` takes a screenshot."""

import contextlib
import functools
import http.server
import os
import shutil
import sys
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

SITE = Path(__file__).resolve().parents[1] / "target/playground/site"
NAMES = [os.environ.get("CURVEFOLD_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
# The browser's own services cannot reach out either.
OFFLINE = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
WIDE = {"width": 1280, "height": 800}


class Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextlib.contextmanager
def playground():
    """Gives a browser and the page's address, which is in a folder, as it may be when published."""
    files = functools.partial(Files, directory=SITE.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
            yield browser, f"http://127.0.0.1:{server.server_port}/{SITE.name}/"
        server.shutdown()


def settle(page):
    """Waits until what was asked for has been painted, by the page or by its worker."""
    page.wait_for_selector("form:not([hidden])")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    page.wait_for_selector("form:not([hidden]) [aria-busy]", state="detached")


if __name__ == "__main__":
    with playground() as (browser, address):
        page = browser.new_page(viewport=WIDE)
        page.goto(f"{address}#{sys.argv[1]}")
        settle(page)
        page.screenshot(path=sys.argv[2])
