"""How quickly pictures, pages and the command answer, each against a peer in the same run."""

import importlib.util
import logging
import statistics
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dtviz
from benchmarks.commands import SCIKIT_LEARN, best, within
from benchmarks.tables import clusters, synthetic
from benchmarks.timing import Row, best_of, print_targets
from dtviz.render.picture.layout import place
from tests import driving

_BARE_PAGE = """
import pandas as pd, plotly.graph_objects as go, streamlit as st
st.sidebar.write("")
st.session_state["n"] = n = st.session_state.get("n", 0) + st.button("Again")
scores = pd.Series(range(n, n + 8))
st.plotly_chart(go.Figure(go.Bar(y=scores), layout={"title": f"Chart {n}"}))
"""
# Milliseconds from a click until `done` holds, the script has ended, and a frame has been drawn.
_CLICK = """async (target, done) => {
    const holds = new Function(`return ${done}`), start = performance.now();
    const frame = () => new Promise(requestAnimationFrame);
    target.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
    const ended = () => document.querySelector("[data-test-script-state=notRunning]");
    while (!holds() || !ended()) {
        if (performance.now() - start > 20000) throw new Error(`Still false after 20 s: ${done}`);
        await frame();
    }
    await frame();
    return performance.now() - start;
}"""
_FINISHED = {
    "Gains": "document.querySelector('[class*=st-key-bars] .bars .point')",
    "Thresholds": "document.querySelector('[class*=st-key-curve] .scatterlayer .point')",
    "Stability": "document.querySelector('.dt-bars') && document.querySelector('h5')",
    "Segments": "document.querySelector('.st-key-segments') && document.querySelector('h5')",
    "Tree": "document.querySelector('.st-key-held_out p')",
}


def rows() -> Iterator[Row]:
    yield from _library()
    with driving.chromium() as browser:
        yield from _clicks(browser)
        yield _launch(browser)
        yield _first_fit(browser)


def _library() -> Iterator[Row]:
    from sklearn.model_selection import cross_val_score
    from sklearn.tree import DecisionTreeClassifier

    frame = clusters()
    x, y = frame.drop(columns="y"), frame["y"]
    ours = best_of(lambda: dtviz.compare(frame, "y", threads=1).scores)[0]
    theirs = best_of(lambda: cross_val_score(DecisionTreeClassifier(), x, y, cv=5))[0]
    work = "Comparing all three with 5 folds, 100,000 × 20, one thread"
    yield work, "faster than `cross_val_score` of one tree", f"{theirs / ours:.1f}×", ours < theirs

    work, target = "Picture of a depth-4 tree with histograms, 2,000 rows", "10× dtreeviz"
    if not importlib.util.find_spec("dtreeviz"):
        yield work, target, "dtreeviz is absent", False
        return
    import dtreeviz

    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # about the fonts that it lacks
    x, y = x[:2000], y[:2000]
    peer = DecisionTreeClassifier(max_depth=4).fit(x, y)
    model = dtviz.fit(frame[:2000], "y", preset="textbook", max_depth=4)
    ours = best_of(lambda: (place.cache_clear(), model.to_svg(detailed=True)))[0]
    with warnings.catch_warnings(action="ignore"):
        names = {"feature_names": list(x), "target_name": "y", "class_names": ["0", "1"]}
        theirs = best_of(lambda: dtreeviz.model(peer, x, y, **names).view().svg())[0]
    yield work, target, f"{theirs / ours:.0f}×", theirs >= 10 * ours


@contextmanager
def _bare_app(port: int) -> Iterator[str]:
    """With the same garbage-collection setting as dtviz, which makes it faster."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bare.py").write_text(_BARE_PAGE)
        flags = ["server.address=127.0.0.1", f"server.port={port}", "server.headless=true"]
        flags += ["browser.gatherUsageStats=false", "runner.postScriptGC=false"]
        flags += ["server.fileWatcherType=none"]
        command = [sys.executable, "-m", "streamlit", "run", "bare.py", *(f"--{f}" for f in flags)]
        with driving.serving(command, url := f"http://localhost:{port}", cwd=folder):
            yield url


def _clicks(browser) -> Iterator[Row]:
    with _bare_app(driving.free_port()) as bare_url, driving.app() as url:
        bare, visitor = driving.Visitor(browser, bare_url), driving.Visitor(browser, url)
        time.sleep(8)  # the kernels load in the background
        for size, most in (("a textbook table", 2), ("100,000 rows", 4)):
            if most == 4:
                visitor.go("Data")
                visitor.upload("large.csv", clusters().to_csv(index=False).encode())
                visitor.go("Tree")
            times = _time_clicks(bare, visitor)
            redraw = statistics.median(times.pop("bare"))
            for work, median in zip(times, map(statistics.median, times.values()), strict=True):
                measured = f"{median / redraw:.1f}× the time ({median:.0f} ms)"
                met = median <= most * redraw
                yield f"{work}, {size}", f"at most {most}× a bare page", measured, met
        visitor.context.close()
        bare.context.close()


def _time_clicks(bare: driving.Visitor, visitor: driving.Visitor) -> dict[str, list[float]]:
    """The bare page takes its turn in between. Each click is on another node, so no page is
    drawn from memory."""
    times = defaultdict(list)

    def until_changed(who: driving.Visitor, target, text: str) -> float:
        who.page.evaluate(f"window.before = {text}")
        took = target.evaluate(_CLICK, f"({text} ?? window.before) != window.before")
        who.settle()
        return took

    again = bare.page.get_by_role("button", name="Again")
    title = "document.querySelector('.gtitle')?.textContent"
    panel = "[...document.querySelectorAll('[data-testid=stColumn]')].at(-1).innerText"
    for path in ("0", "", "1") * 5:
        times["bare"].append(until_changed(bare, again, title))
        times["Click on a node"].append(until_changed(visitor, visitor.node(path), panel))
        for page, done in _FINISHED.items():
            link = visitor.page.get_by_test_id("stTopNavLink").filter(has_text=page).last
            work = f"Opening {page}" if page in ("Stability", "Segments") else "Change of page"
            times[work].append(link.evaluate(_CLICK, done))
            visitor.settle()
            if page == "Segments" and not path:  # with the root selected, no row is
                row = visitor.page.locator('tr[data-place="0"]')
                linked = "document.querySelector('[data-testid=stMain] [data-testid=stPageLink]')"
                times["Click on a segment"].append(row.evaluate(_CLICK, linked))
                visitor.settle()
    return times


def _launch(browser) -> Row:
    def until(start, finished: str) -> float:
        with tempfile.TemporaryDirectory() as empty, browser.new_context() as context:
            page, began = context.new_page(), time.perf_counter()
            with start(empty) as url:
                page.goto(url)
                page.locator(finished).first.wait_for(state="attached")
                return time.perf_counter() - began

    ours, theirs = [], []
    for _ in range(4):
        ours.append(until(lambda empty: driving.app(NUMBA_CACHE_DIR=empty), "[data-node]"))
        theirs.append(until(lambda _: _bare_app(driving.free_port()), ".bars .point"))
    ratio = min(ours) / min(theirs)
    measured = f"{ratio:.2f}× the time ({min(ours):.1f} s)"
    return (
        "Launch to first tree, empty compile cache",
        "at most 1.5× a bare page",
        measured,
        ratio <= 1.5,
    )


def _first_fit(browser) -> Row:
    """From choosing the file until its tree is drawn, with the app's compiler still at work."""
    with tempfile.TemporaryDirectory() as folder:
        synthetic(5_000, 80).round(3).to_csv(table := Path(folder, "wide.csv"), index=False)
        theirs = best("-c", SCIKIT_LEARN, table)
        with driving.app(NUMBA_CACHE_DIR=str(Path(folder, "cache"))) as url:
            visitor, start = driving.Visitor(browser, f"{url}/data"), time.perf_counter()
            visitor.main.locator("input[type=file]").set_input_files(table)
            visitor.sidebar.get_by_text("5,000 rows").wait_for()
            visitor.main.get_by_text("See the tree").click()
            visitor.node("").wait_for(state="attached")
            ours = time.perf_counter() - start
            visitor.context.close()
    return within(
        "First fit of 5,000 × 80 in the app, empty compile cache",
        3,
        "a scikit-learn script",
        ours,
        theirs,
    )


if __name__ == "__main__":
    print_targets(rows())
