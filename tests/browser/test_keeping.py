"""The work stays with the browser's tab, whatever becomes of the server or the connection."""

import json
import random

from dtviz.export.project import from_json
from tests import driving
from tests.made_up import csv_bytes, customers

_STORED = "Object.keys(sessionStorage).filter((key) => key.startsWith('dtviz.blob')).length"
_NOTE_SOCKETS = """
    window.sockets = [];
    window.WebSocket = class extends WebSocket {
        constructor(...given) { super(...given); window.sockets.push(this); }
    };"""


def _do_some_work(visitor):
    """An upload, a setting, a test file, a split by hand and a node. Returns what is on screen."""
    visitor.upload("mine.csv", csv_bytes(customers(300)))
    visitor.type("Max depth", "3", visitor.sidebar)
    visitor.go("Compare")
    visitor.press("Score on a separate test file instead")
    visitor.upload("later.csv", csv_bytes(customers(80, 5)))
    visitor.go("Tree")
    visitor.click(visitor.node("0"))
    visitor.go("Thresholds")
    visitor.main.get_by_role("slider").press("ArrowRight")
    visitor.settle()
    visitor.press("Split here instead")
    visitor.sees("1 node chosen by hand")
    assert "?" not in visitor.page.url
    return visitor.text


def _has_it_all(visitor, seen):
    visitor.sees("1 node chosen by hand")
    assert visitor.text == seen
    assert "mine.csv" in visitor.sidebar.inner_text()
    visitor.go("Compare")
    visitor.sees("later.csv")
    visitor.go("Thresholds")


def test_a_reload_loses_nothing_and_no_one_else_gets_the_work(visit, url):
    visitor = visit("/data")
    seen = _do_some_work(visitor)
    visitor.page.reload()
    _has_it_all(visitor, seen)

    assert "mine.csv" not in visit(visitor.page.url).sidebar.inner_text()
    assert visitor.page.evaluate(_STORED) == 2
    assert "mine" not in json.dumps(visitor.context.storage_state())
    visitor.page.close()
    visitor.page = visitor.context.new_page()
    visitor.page.goto(url)
    visitor.settle()
    assert visitor.page.evaluate(_STORED) == 0
    assert "mine.csv" not in visitor.sidebar.inner_text()


def test_a_restart_and_a_cut_connection_lose_nothing(visit):
    port, forgetful = driving.free_port(), {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}
    with driving.app(port) as url:
        visitor = visit(f"{url}/data")
        visitor.page.add_init_script(_NOTE_SOCKETS)
        visitor.page.reload()
        visitor.settle()
        seen = _do_some_work(visitor)

    def reconnects(before):
        visit_of = "document.documentElement.dataset.visit"
        visitor.page.wait_for_function(f"(old) => {visit_of} !== old", arg=before)
        _has_it_all(visitor, seen)
        return visitor.page.evaluate(visit_of)

    first = visitor.page.evaluate("document.documentElement.dataset.visit")
    with driving.app(port, **forgetful):
        second = reconnects(first)
        visitor.context.set_offline(True)
        visitor.page.evaluate("window.sockets.forEach((socket) => socket.close())")
        visitor.page.wait_for_timeout(2500)
        visitor.context.set_offline(False)
        reconnects(second)
        visitor.context.close()


def test_a_table_too_large_to_keep_asks_first_and_is_named_afterwards(visit):
    rng, visitor, asked = random.Random(0), visit("/data"), []
    rows = (f"{rng.randbytes(40).hex()},{n % 7},{n % 7 > 3}\n" for n in range(100_000))
    visitor.upload("large.csv", data := ("note,x,y\n" + "".join(rows)).encode())
    visitor.type("Max depth", "4", visitor.sidebar)
    visitor.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    visitor.page.reload()
    visitor.sees("Your table “large.csv” was lost")
    assert asked == ["beforeunload"]
    visitor.upload("large.csv", data)
    assert visitor.sidebar.get_by_label("Max depth", exact=True).last.input_value() == "4"


def test_undo_brings_back_an_upload_from_behind_a_sample_link(visit, url):
    visitor = visit("/data")
    visitor.upload("mine.csv", csv_bytes(customers(60)))
    visitor.page.goto(f"{url}/?sample=tennis")
    visitor.sees("Undo brings back the table")
    assert "outlook" in visitor.text
    visitor.press("Undo", visitor.sidebar)
    assert "mine.csv" in visitor.sidebar.inner_text()
    visitor.press("Redo", visitor.sidebar)
    visitor.sees("outlook")


def test_a_full_server_tells_a_newcomer_and_spares_those_at_work(visit):
    with driving.app(DTVIZ_MAX_MEMORY_MB="1") as url:
        first = visit(f"{url}/?sample=tennis")
        page = first.context.new_page()
        page.goto(url)
        page.get_by_text("The server is full").wait_for()
        first.click(first.node("2"))
        first.sees("wind")
        first.page.close()
        page.wait_for_timeout(1000)  # until the server has seen the connection close
        page.get_by_role("button", name="Try again").click()
        page.locator('[data-node="0"]').wait_for()
        first.context.close()


def test_inside_a_frame_the_outer_page_is_told_the_address(visit, url):
    visitor = visit()
    visitor.page.goto(f"{url}/_stcore/health")
    visitor.page.set_content(
        "<script>onmessage = ({data}) => data.type === 'SET_QUERY_PARAM'"
        " && (window.query = data.queryParams)</script>"
        f'<iframe src="{url}/?sample=tennis" width=1400 height=850></iframe>'
    )
    visitor.page.frame_locator("iframe").locator('[data-node="2"]').click()
    visitor.page.wait_for_function("window.query?.includes('node=2')")
    assert "sample=tennis" in visitor.page.evaluate("window.query")


def test_a_download_clicked_while_typing_holds_the_new_tree(visit):
    visitor = visit("/share?sample=penguins&preset=textbook")
    visitor.press("Save for later")
    for depth in (2, 1, 3):
        visitor.sidebar.get_by_label("Max depth", exact=True).last.fill(str(depth))
        assert from_json(visitor.download("Project file")).options["max_depth"] == depth
        visitor.settle()
