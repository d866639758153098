"""Starts the app and drives it in Chromium, for the tests, benchmarks and screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).parent.parent
CHROMIUM = os.environ.get("DTVIZ_CHROMIUM") or shutil.which("chromium") or shutil.which("chrome")
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# True once the page has been at rest for 350 ms since SETTLING. A component's script loads after
# Streamlit's run has ended, and until then its parts are empty. A browser that was kept from
# running has not been seen at rest, so a long gap between two looks counts as a short one.
SETTLING = "delete window.rest"
SETTLED = """() => {
    const busy = '[data-test-script-state=running], [data-test-script-state=rerunRequested],'
        + '[data-stale=true], [data-testid=stSkeleton], [data-testid=stSpinner], [data-resizing],'
        + '[data-restoring] .st-key-browser_tab';
    const unfilled = '.port:empty, .frame:empty, button > span:empty';
    const isLoading = (host) => !host.shadowRoot || host.shadowRoot.querySelector(unfilled);
    const isBusy = !document.querySelector('[data-testid=stSidebar], [data-testid=stAlert]')
        || document.querySelector(busy)
        || [...document.querySelectorAll('[data-testid=stBidiComponentIsolated]')].some(isLoading);
    const now = performance.now(), { seen, at } = window.rest ?? { seen: 0, at: now };
    window.rest = { seen: isBusy ? 0 : seen + Math.min(now - at, 70), at: now };
    return window.rest.seen > 350;
}"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command, url, **how):
    """Runs a server until the block ends, and yields its process."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **how)
        try:
            deadline = time.monotonic() + 60
            while not _answers(f"{url}/_stcore/health"):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("The server did not start")
                time.sleep(0.03)
            yield process
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
            log.seek(0)
            print(printed := log.read(), file=sys.stderr)
        assert "Traceback" not in printed


def _answers(url):
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=2).close()
    except OSError:
        return False
    return True


@contextmanager
def app(port=None, **environment):
    """Yields the address of a fresh `dtviz`."""
    url = f"http://localhost:{(port := port or free_port())}"
    command = [sys.executable, "-m", "dtviz", "--headless", "--port", str(port)]
    with serving(command, url, cwd=ROOT, env=os.environ | environment):
        yield url


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        yield browser
        browser.close()


class Visitor:
    """One browser window, with nothing shared with any other."""

    def __init__(self, browser, url, locale="en-US", size=(1440, 900), theme="light", scale=1):
        viewport = {"width": size[0], "height": size[1]}
        self.context = browser.new_context(
            has_touch=size[0] < 768,
            viewport=viewport,
            locale=locale,
            color_scheme=theme,
            device_scale_factor=scale,
        )
        self.page = self.context.new_page()
        self.page.set_default_timeout(40_000)
        self.requests, self.errors = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.goto(url)
        self.settle()

    @property
    def main(self):
        return self.page.get_by_test_id("stMain")

    @property
    def sidebar(self):
        return self.page.get_by_test_id("stSidebar")

    @property
    def text(self):
        return self.main.inner_text().replace("\u2060", "")

    @property
    def is_turned_away(self):
        return "The server is full" in self.text

    @property
    def outside_requests(self):
        hosts = ("localhost", "127.0.0.1")
        web = (url for url in self.requests if url.startswith(("http", "ws")))
        return [url for url in web if urlsplit(url).hostname not in hosts]

    def settle(self):
        self.page.evaluate(SETTLING)
        self.page.wait_for_function(SETTLED, polling=30)
        assert not self.page.get_by_test_id("stException").count()

    def sees(self, text):
        """Waits for a text to be on the page."""
        deadline = time.monotonic() + 30
        while text not in self.text:
            assert time.monotonic() < deadline, f"{text!r} is not in:\n{self.text}"
            self.page.wait_for_timeout(50)
        self.settle()

    def click(self, locator):
        locator.click()
        self.settle()

    def press(self, label, where=None):
        """Clicks the button, tab, switch or fold with this text."""
        self.click(
            (where or self.main).get_by_text(label, exact=True).locator("visible=true").first
        )

    def go(self, page):
        links = self.page.get_by_test_id("stTopNavLink")
        if self.page.viewport_size["width"] < 768:
            self.click(self.page.get_by_test_id("stExpandSidebarButton"))
            links = self.page.get_by_test_id("stSidebarNavLink")
        self.click(links.filter(has_text=page).last)

    def node(self, path):
        return self.page.locator(f'[data-node="{path}"]')

    def upload(self, name, data):
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, name)).write_bytes(data)
            with self.page.expect_response(lambda response: "upload_file" in response.url):
                self.main.locator("input[type=file]").set_input_files(file)
            self.settle()

    def type(self, label, text, where=None):
        field = (
            (where or self.main).get_by_label(label, exact=True).and_(self.page.locator("input"))
        )
        field.fill(text)
        field.press("Enter")
        self.settle()

    def choose(self, label, option):
        box = self.main.get_by_test_id("stSelectbox").filter(has_text=label).first
        box.locator("input").click()
        self.click(self.page.get_by_role("option", name=option, exact=True))

    def click_mark(self, selector, number):
        """Clicks a bar or point of the first chart, which lies under Plotly's own layer."""
        mark = self.main.locator(selector).nth(number)
        mark.scroll_into_view_if_needed()
        box = mark.bounding_box()
        at = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(*at)
        self.page.wait_for_timeout(150)
        self.page.mouse.click(*at)
        self.settle()

    def click_bar(self, feature):
        names = self.main.locator(".ytick text").all_text_contents()
        self.click_mark(".bars .point", names.index(feature))

    def click_cell(self, row, x, grid=0):
        """Grids are drawn on a canvas, so a cell is found by its place."""
        area = self.main.get_by_test_id("stDataFrame").nth(grid)
        area.scroll_into_view_if_needed()
        box = area.bounding_box()
        self.page.mouse.click(box["x"] + x, box["y"] + 35 * (row + 1.5))
        self.settle()

    def download(self, label):
        with self.page.expect_download() as started:
            self.main.get_by_role("button").filter(has_text=label).first.click()
        return Path(started.value.path()).read_bytes()
