"""dtviz as others install and host it. These tests use what has been committed."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.driving import ROOT, free_port, serving
from tests.made_up import csv_bytes, customers

UV = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0

pytestmark = pytest.mark.skipif(
    not (UV and (ROOT / ".git").exists() and os.name == "posix"),
    reason="needs uv (in the dev extra), a git checkout and a POSIX system",
)


def run(*command, **how):
    done = subprocess.run(command, capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(folder, *what):
    python = Path(sys.executable).resolve()  # the links to it may lie where only root can read
    run(UV, "venv", "--python", python, folder / "venv")
    run(UV, "pip", "install", "--python", folder / "venv", *what)
    return folder / "venv" / "bin"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_starts_the_whole_app(source, tmp_path, visit):
    what = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(UV, "build", "--wheel", "--out-dir", tmp_path, ROOT)
        what = next(tmp_path.glob("*.whl"))
    programs, port = install(tmp_path, what), free_port()
    assert list(tmp_path.glob("venv/lib/*/site-packages/dtviz/py.typed"))
    url, command = f"http://localhost:{port}", [programs / "dtviz", "--headless", f"--port={port}"]
    with serving(command, url, cwd=tmp_path, env={"PATH": "", "DTVIZ_COMPILE": "never"}):
        visitor = visit(f"{url}/?sample=penguins")
        visitor.sees("Held-out accuracy")
        ring = visitor.node("").locator(".ring").evaluate("ring => getComputedStyle(ring).stroke")
        assert ring == "rgb(91, 91, 214)"  # the theme's colour
        visitor.context.close()
        with pytest.raises(urllib.error.URLError, match="refused"):
            urllib.request.urlopen(f"http://127.0.0.2:{port}", timeout=2)


@pytest.mark.skipif(not NGINX, reason="needs nginx")
def test_a_read_only_clone_behind_nginx(visit):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        clone, ports = folder / "clone", {usual: free_port() for usual in ("80", "8501", "8502")}
        run("git", "clone", ROOT, clone)
        programs = install(folder, "-r", clone / "requirements.txt")
        run("chmod", "-R", "a+rX,a-w", clone)
        stack.callback(run, "chmod", "-R", "u+w", clone)
        folder.chmod(0o755)

        how = {"cwd": clone, "env": {"HOME": "/nonexistent", "DTVIZ_MAX_ROWS": "200"}}
        how |= {"user": "nobody", "group": "nogroup", "extra_groups": []} if IS_ROOT else {}
        for port in (ports["8501"], ports["8502"]):
            flags = ["address=127.0.0.1", f"port={port}", "baseUrlPath=trees", "headless=true"]
            command = [programs / "streamlit", "run", "app.py", *(f"--server.{f}" for f in flags)]
            stack.enter_context(serving(command, f"http://localhost:{port}/trees", **how))

        manual = (ROOT / "docs" / "hosting.md").read_text("utf-8")
        site = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
        site = re.sub(r"(?:127.0.0.1:)?\b(80|850\d)\b", lambda m: f"127.0.0.1:{ports[m[1]]}", site)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        own_files = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        settings = f"daemon off; pid pid; events {{}} http {{ access_log off; {own_files} {site} }}"
        (folder / "nginx.conf").write_text(settings)
        url = f"http://localhost:{ports['80']}/trees"
        stack.enter_context(serving([NGINX, "-p", folder, "-e", "stderr", "-c", "nginx.conf"], url))

        visitor = visit(f"{url}/data")
        visitor.upload("large.csv", csv_bytes(customers(201)))
        visitor.sees("more than 200 rows")
        visitor.upload("small.csv", csv_bytes(customers(90)))
        visitor.go("Tree")
        visitor.click(visitor.node("1"))
        seen = visitor.text
        visitor.go("Share")
        assert b"<svg" in visitor.download("SVG")
        visitor.press("Put my table into a link")
        assert "Nothing is stored on the server" in visitor.text
        link = visitor.main.locator("code").first.inner_text()
        assert link.startswith(f"{url}/?data=")
        receiver = visit(link)
        receiver.sees("Held-out accuracy")
        assert receiver.text == seen
        for window in (visitor, receiver):
            window.context.close()
