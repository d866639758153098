"""Starts the app with safe settings, wherever the package is installed."""

import os

from dtviz.limits import limits
from dtviz.paths import APP_ROOT

LOOPBACK = ("127.0.0.1", "localhost", "::1")
LOCAL_FLAG = "DTVIZ_LOCAL"


def launch(host: str, port: int | None, *, headless: bool) -> None:
    from streamlit.web import cli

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
