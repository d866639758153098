"""Drives an ordinary Firefox, which Playwright cannot, by its own Marionette protocol."""

import json
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.driving import SETTLED, SETTLING, free_port

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # WebDriver's key for an element's id
# Components lie in shadow roots, which a selector does not enter by itself.
_FIND = """
const roots = [document];
for (const root of roots) {
    roots.push(...[...root.querySelectorAll("*")].map((e) => e.shadowRoot).filter(Boolean));
}
const found = roots.flatMap((root) => [...root.querySelectorAll(arguments[0])]);
return found.find((element) => element.textContent.includes(arguments[1]));
"""


class Firefox:
    def __init__(self, connection, downloads):
        self._stream, self.downloads = connection.makefile("rwb"), downloads
        self._read()  # its greeting
        self.send("NewSession")

    def _read(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._read()
        assert not error, error
        return result.get("value") if isinstance(result, dict) else result

    def run(self, script, *arguments):
        return self.send("ExecuteScript", script=script, args=arguments, sandbox=None)

    def wait(self, condition):
        deadline = time.monotonic() + 40
        while not (result := condition()):
            assert time.monotonic() < deadline, self.run("return document.body.innerText")
            time.sleep(0.05)
        return result

    def settle(self):
        self.run(SETTLING)
        self.wait(lambda: self.run(f"return ({SETTLED})()"))
        assert not self.run(_FIND, "[data-testid=stException]", "")

    def find(self, selector, text=""):
        """Waits for an element that holds this text."""
        return self.wait(lambda: self.run(_FIND, selector, text))

    def sees(self, text):
        self.find("[data-testid=stMain]", text)
        self.settle()

    def open(self, url):
        self.send("Navigate", url=url)
        self.settle()

    def click(self, selector, text=""):
        element = self.find(selector, text)
        self.run("arguments[0].scrollIntoView({block: 'nearest'})", element)
        steps = [{"type": "pointerMove", "origin": element, "x": 0, "y": 0}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])
        self.settle()

    def go(self, page):
        self.click("[data-testid=stTopNavLink]", page)

    def type(self, selector, text):
        self.send("ElementSendKeys", id=self.find(selector)[_ELEMENT], text=str(text))
        self.settle()

    def downloaded(self, pattern):
        def contents():
            return next((file.read_bytes() for file in self.downloads.glob(pattern)), None)

        return self.wait(contents)


@contextmanager
def firefox(size=(1440, 900)):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        port, downloads = free_port(), Path(folder, "downloads")
        settings = {
            "marionette.port": port,
            "network.proxy.type": 0,
            "network.dns.disabled": True,  # so that it reaches nothing but localhost
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
            "browser.download.alwaysOpenPanel": False,
        }
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
        Path(folder, "user.js").write_text("".join(lines))
        downloads.mkdir()
        command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", folder]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            with _connect(port) as connection:
                window = Firefox(connection, downloads)
                window.send("SetWindowRect", width=size[0], height=size[1])
                yield window
        finally:
            process.terminate()
            process.wait(30)


def _connect(port):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port), timeout=90)
        time.sleep(0.1)
    raise RuntimeError("Firefox did not start")
