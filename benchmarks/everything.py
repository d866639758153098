"""Times the work that has no peer, at three sizes, to show that none outgrows its job."""

import io
import os
import time
from collections.abc import Callable, Iterator

from streamlit.testing.v1 import AppTest

import dtviz
from benchmarks.tables import clusters
from benchmarks.timing import best_of, print_table
from dtviz.analysis.evaluating.pruning_curve import (
    confidence_curve,
    cost_complexity_curve,
    without_pruning,
)
from dtviz.export import project, scored
from dtviz.paths import APP_ROOT
from dtviz.table.matching import rows_of
from dtviz.ui.pages import PAGES
from dtviz.warmup import run_every_kernel

SIZES = ("Textbook table", "10,000 × 20", "100,000 × 20")


def _saved(frame, writer: str, **how) -> bytes:
    getattr(frame, writer)(file := io.BytesIO(), **how)
    return file.getvalue()


def _jobs(frame) -> Iterator[tuple[str, Callable[[], object]]]:
    arff = "@relation r\n" + "".join(
        f"@attribute {name} "
        + ("real\n" if cells.dtype.kind == "f" else f"{{{','.join(map(str, cells.unique()))}}}\n")
        for name, cells in frame.items()
    )
    files = {
        "CSV": _saved(frame, "to_csv", index=False),
        "xlsx": _saved(frame, "to_excel", index=False),
        "Parquet": _saved(frame, "to_parquet"),
        "JSON": _saved(frame, "to_json", orient="records"),
        "ARFF": f"{arff}@data\n".encode() + _saved(frame, "to_csv", index=False, header=False),
    }
    for form, data in files.items():
        yield f"Read {form}", lambda data=data: dtviz.read_table(data)
    table = dtviz.read_table(files["CSV"])
    c45, full = dtviz.fit(table, algorithm="c45"), dtviz.fit(table, preset="textbook")
    yield "Explain the root", lambda: c45.explain().features
    yield "Cost-complexity curve", lambda: cost_complexity_curve(full.fitted)
    yield "Confidence curve", lambda: confidence_curve(without_pruning(c45.fitted))
    yield "Fit with holdout pruning", lambda: dtviz.fit(table, prune="holdout", validation=0.3)
    yield "Compare", lambda: dtviz.compare(table).scores
    yield (
        "Score a file",
        lambda: scored.to_csv(scored.scored(c45.tree, rows_of(files["CSV"], c45.tree.schema))[0]),
    )
    for export in (
        "to_rules",
        "to_dict",
        "to_dot",
        "to_svg",
        "to_html",
        "to_sql",
        "to_python",
        "to_json",
    ):
        yield f"`{export}` of C4.5's tree", getattr(c45, export)
    yield "Project file", lambda: project.to_json(project.Project(table))


def _pages(frame) -> Iterator[tuple[str, float]]:
    """The server's time for a first visit, with whatever that has to compute."""
    app = AppTest.from_file(str(APP_ROOT / "app.py"), default_timeout=300).run()
    app.session_state["workspace"].open(dtviz.Table.from_frame(frame, frame.columns[-1]), "cart")
    for page in PAGES:
        start = time.perf_counter()
        assert not app.switch_page(f"pages/{page}.py").run().exception
        yield f"{page.title()} page, first visit", time.perf_counter() - start


def main() -> None:
    os.environ["DTVIZ_COMPILE"] = "always"
    run_every_kernel()
    times: dict[str, list[str]] = {}
    for frame in (dtviz.load_sample("watermelon-3.0").frame, clusters(10_000), clusters()):
        for work, seconds in [
            *((w, best_of(job)[0]) for w, job in _jobs(frame)),
            *_pages(frame),
        ]:
            times.setdefault(work, []).append(f"{seconds * 1000:,.{0 if seconds >= 0.01 else 1}f}")
    print_table(("Milliseconds", *SIZES), ((work, *cells) for work, cells in times.items()))


if __name__ == "__main__":
    main()
