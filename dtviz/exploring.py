"""Runs the app on a model, in a process of its own that cannot outlive this one.

The model goes through a pipe, so no file is written. The app ends when that pipe closes, which
also happens if this process is killed.
"""

import atexit
import os
import socket
import subprocess
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from typing import Self

lazy import psutil

from dtviz.errors import DataError
from dtviz.i18n import Message
from dtviz.paths import PACKAGE_PARENT

HOST = "127.0.0.1"
_MOST_OPEN = 4  # so that running a cell again and again does not fill the memory
_SECONDS_TO_START, _SECONDS_UNWATCHED = 120, 15

_open: list[Explorer] = []


class Explorer:
    """The running app. ``close()`` stops it, and so does the end of a ``with`` block."""

    def __init__(self, handover: bytes, port: int | None, *, browser: bool) -> None:
        self.port = _free_port(port)
        self.url = f"http://{HOST}:{self.port}"
        path = os.pathsep.join([str(PACKAGE_PARENT), *filter(None, [os.getenv("PYTHONPATH")])])
        start = f"from dtviz.ui.launcher import serve_handover; serve_handover({self.port})"
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", start],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            # An installed package needs no path, and its folder must not come before Python's own.
            env=None
            if PACKAGE_PARENT.name.endswith("-packages")
            else os.environ | {"PYTHONPATH": path},
            start_new_session=True,  # interrupting a notebook's cell must not end it
        )
        _open.append(self)
        try:
            self._hand_over(handover)
        except BaseException:
            self.close()
            raise
        for earlier in _open[:-_MOST_OPEN]:
            earlier.close()
        print(Message("explore.running", url=self.url), flush=True)
        if browser:  # a browser in the terminal would hold up the call
            threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()

    def close(self) -> None:
        if self in _open:
            _open.remove(self)
            with suppress(OSError, subprocess.TimeoutExpired):
                self.process.communicate(timeout=3)  # closes the pipe
            self.process.kill()
            self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Explorer {self.url}{'' if self in _open else ', closed'}>"

    @property
    def is_watched(self) -> bool:
        """Whether a browser has the app open."""
        with suppress(psutil.Error):
            own = psutil.Process(self.process.pid)  # on Windows, it starts the real interpreter
            links = (link for p in (own, *own.children()) for link in p.net_connections("tcp"))
            return any(link.raddr and link.laddr.port == self.port for link in links)
        return False

    def _hand_over(self, handover: bytes) -> None:
        assert self.process.stdin
        with suppress(OSError):  # if it has ended, that is reported below
            self.process.stdin.write(b"%d\n%b" % (len(handover), handover))
            self.process.stdin.flush()
        deadline = time.monotonic() + _SECONDS_TO_START
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection((HOST, self.port), 1):
                return
            time.sleep(0.05)
        raise DataError("explore.not_started")


def _free_port(wanted: int | None) -> int:
    try:
        with socket.create_server((HOST, wanted or 0)) as trial:
            return int(trial.getsockname()[1])
    except OSError, OverflowError:
        raise DataError("explore.port_taken", port=str(wanted)) from None


@atexit.register
def _at_exit() -> None:
    """A script that ends with ``explore()`` stays for as long as a browser shows the app."""
    is_interactive = hasattr(sys, "ps1") or "ipykernel" in sys.modules
    if _open and not (is_interactive or hasattr(sys, "last_value")):
        with suppress(KeyboardInterrupt):
            print(Message("explore.waiting"), file=sys.stderr)
            seen = time.monotonic()
            while time.monotonic() - seen < _SECONDS_UNWATCHED:
                time.sleep(0.5)
                seen = time.monotonic() if any(one.is_watched for one in _open) else seen
    for explorer in list(_open):
        explorer.close()
