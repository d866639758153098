"""Starts the app with safe settings, wherever the package is installed."""

import os
import signal
import sys
import threading

lazy from streamlit.web import cli

from dtviz.errors import DataError
from dtviz.exploring import HOST
from dtviz.export import handover
from dtviz.export.project import Project
from dtviz.limits import limits
from dtviz.paths import APP_ROOT

LOOPBACK = ("127.0.0.1", "localhost", "::1")
LOCAL_FLAG = "DTVIZ_LOCAL"

# What every visit opens on, in an app that `Model.explore` has started.
handed_over: list[tuple[Project | None, handover.Given | None]] = []


def serve_handover(port: int) -> None:
    """The other end of ``dtviz.exploring``: reads a model, and serves until the pipe closes."""
    pipe = sys.stdin.buffer
    try:
        handed_over.append(handover.unpack(pipe.read(int(pipe.readline()))))
    except DataError as error:
        sys.exit(f"dtviz: {error}")

    def end_with_the_pipe() -> None:
        os.read(pipe.fileno(), 1)
        if sys.platform != "win32" and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)  # with the compiler, if that is still at work
        os._exit(0)

    threading.Thread(target=end_with_the_pipe, daemon=True).start()
    launch(HOST, port, headless=True)


def launch(host: str, port: int | None, *, headless: bool) -> None:
    settings = [
        f"--server.address={host}",
        f"--server.headless={headless}",
        f"--server.maxUploadSize={limits().upload_mb}",
        "--server.showEmailPrompt=false",
        "--server.fileWatcherType=none",
        "--browser.gatherUsageStats=false",
    ]
    if port is not None:
        settings.append(f"--server.port={port}")
    if host in LOOPBACK:
        # Otherwise a web page could reach the app by pointing a name of its own at this machine.
        settings += [f"--server.allowedHosts={name}" for name in LOOPBACK]
        os.environ[LOCAL_FLAG] = "1"
    cli.main(["run", str(APP_ROOT / "app.py"), *settings], prog_name="dtviz")
