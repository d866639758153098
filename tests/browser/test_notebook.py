"""The interactive page, alone and in a notebook that a real kernel ran, and ``explore``."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import psutil
import pytest

import dtviz
from tests.driving import ROOT

# Names that would run, or break the page, if they were ever taken for markup.
HOSTILE = """</script><img src=x onerror="window.hit=1">'**&amp;"""


@pytest.fixture
def offline(browser, tmp_path):
    """Opens a file. Every request for anything else is refused, and noted."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    page, errors = context.new_page(), []
    page.requests = []
    page.on("pageerror", lambda error: errors.append(str(error)))

    def refuse(route):
        page.requests.append(route.request.url)
        route.abort()

    context.route(lambda url: not url.endswith("/page.html"), refuse)

    def open_file(html):
        (file := tmp_path / "page.html").write_text(html, "utf-8")
        page.goto(file.as_uri())
        return page

    yield open_file
    context.close()
    assert errors == []


def test_the_example_notebook_runs_and_its_trees_can_be_clicked(offline, tmp_path):
    from nbclient import NotebookClient
    from nbconvert import HTMLExporter

    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", 4)
    client = NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(tmp_path)}})
    client.execute(env=os.environ | {"PYTHONPATH": str(ROOT)})
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert sum({"text/html", "image/svg+xml"} <= data.keys() for data in shown) == 2

    page = offline(HTMLExporter().from_notebook_node(notebook)[0])
    first, second = page.locator(".dtviz-page").all()
    assert "not the best split" in (before := second.locator(".card").inner_text())
    assert "max_features" in before
    first.locator('[data-node="1"]').click()
    card = first.locator(".card").inner_text()
    assert "flipper_length_mm > 206.5" in card
    assert "Features ranked by" in card
    assert first.locator(".card polyline").count() == 1
    assert second.locator(".card").inner_text() == before

    count = second.locator("[data-node]").count()
    first.locator('[data-node=""]').click()
    first.locator('[data-node=""] .fold').click()
    assert (first.locator("[data-node]").count(), second.locator("[data-node]").count()) == (
        1,
        count,
    )

    page.requests.clear()  # those of nbconvert's own template
    offline((tmp_path / "penguins.html").read_text("utf-8"))
    assert page.locator(".card h2").inner_text() == "Split on flipper_length_mm"
    assert page.requests == []


def test_the_page_moves_folds_and_keeps_text_as_text(offline):
    frame = pd.DataFrame({HOSTILE: [1, 2, 3, 4] * 2, "kind": [HOSTILE] * 4 + ["plain"] * 4})
    frame[HOSTILE + "?"] = ["a", "a", "a", "<b>b</b>"] + ["<b>b</b>"] * 3 + ["c"]
    model = dtviz.fit(frame, HOSTILE + "?", algorithm="id3")
    page = offline(model.to_page("zh"))
    for node in page.locator("[data-node]").all():
        node.click()
        assert page.locator("img").count() == 0
    assert HOSTILE in page.locator(".card .rule").inner_text()
    assert HOSTILE in page.title()
    assert page.evaluate("window.hit") is None

    root = page.locator('[data-node=""]')
    start = root.bounding_box()
    page.locator("button[name=in]").click()
    assert root.bounding_box()["width"] == pytest.approx(1.3 * start["width"], 0.02)
    start, port = root.bounding_box(), page.locator(".port").bounding_box()
    page.mouse.move(port["x"] + 10, port["y"] + 10)
    page.mouse.down()
    page.mouse.move(port["x"] + 60, port["y"] + 10, steps=2)
    page.mouse.up()
    assert root.bounding_box()["x"] == pytest.approx(start["x"] + 50, abs=1)

    page.locator("button[name=right]").click()
    assert page.locator(".port > svg").get_attribute("data-direction") == "right"
    root.press("-")
    assert page.locator("[data-node]").count() == 1
    root.click()
    assert page.locator("[data-node]").count() == model.n_nodes
    assert page.requests == []


SCRIPT = """
import dtviz, pandas, sys
from sklearn.tree import DecisionTreeClassifier
x, y = pandas.DataFrame({"height": range(12)}), list("aaaabbbbbbbb")
app = dtviz.from_sklearn(DecisionTreeClassifier().fit(x, y), x, y).explore(browser=False)
print(app.process.pid, flush=True)
sys.stdin.read()
"""


def test_explore_opens_the_app_and_leaves_nothing_behind(visit, tmp_path):
    folders = {"TMPDIR": str(tmp_path), "HOME": str(tmp_path), "PYTHONPATH": str(ROOT)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", SCRIPT]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders, **pipes) as script:
        try:
            url = script.stdout.readline().split()[-1]
            server = psutil.Process(int(script.stdout.readline()))
            listening = {c.laddr.ip for c in server.net_connections() if c.status == "LISTEN"}
            assert listening == {"127.0.0.1"}
            visitor = visit(url)
            visitor.sees("scikit-learn tree for “y”")
            assert "height is the only feature" in visitor.text
            visitor.page.reload()
            visitor.settle()
            visitor.sees("scikit-learn tree for “y”")
            visitor.page.close()
        finally:
            script.send_signal(signal.SIGKILL)  # no handler of the script's can run
    server.wait(20)
    assert [file for file in Path(tmp_path).rglob("*") if file.is_file()] == []
