"""``python -m benchmarks.notebook`` times what a notebook does with a scikit-learn tree."""

import importlib.util
import logging
import os
import shutil
import warnings
from collections.abc import Iterator

from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtviz
from benchmarks.tables import synthetic
from benchmarks.timing import Row, best_of, print_targets


def _page_rows() -> Iterator[Row]:
    for name, load, kind in (
        ("breast cancer", load_breast_cancer, DecisionTreeClassifier),
        ("diabetes", load_diabetes, DecisionTreeRegressor),
    ):
        x, y = load(return_X_y=True, as_frame=True)
        tree = kind(max_depth=4, random_state=0).fit(x, y)
        work, target = f"Fitted depth-4 tree to the page, {name}", "20× faster than dtreeviz"
        dtviz.from_sklearn(tree, x, y).to_page()  # loads the kernels
        ours, _ = best_of(lambda tree=tree, x=x, y=y: dtviz.from_sklearn(tree, x, y).to_page())
        if not (importlib.util.find_spec("dtreeviz") and shutil.which("dot")):
            yield work, target, f"{ours * 1000:.0f} ms; dtreeviz or dot is not installed", False
            continue
        theirs = min(_dtreeviz_seconds(tree, x, y) for _ in range(2))
        measured = f"{theirs / ours:.0f}× ({ours * 1000:.0f} ms against {theirs:.1f} s)"
        yield work, target, measured, theirs >= 20 * ours


def _dtreeviz_seconds(tree, x, y) -> float:
    import dtreeviz

    logging.getLogger("matplotlib.font_manager").disabled = True
    names = {"feature_names": list(x), "target_name": "y"}
    with warnings.catch_warnings(action="ignore"):
        return best_of(lambda: dtreeviz.model(tree, x, y, **names).view().svg())[0]


def _contribution_rows() -> Iterator[Row]:
    for name, classes, gaps, options in (
        ("two classes", 2, 0.0, {}),
        ("a number", 0, 0.0, {}),
        ("C4.5 with 5% gaps", 2, 0.05, {"algorithm": "c45", "max_depth": 6}),
    ):
        frame = synthetic(1_000_000, classes=classes, gaps=gaps)
        model = dtviz.fit(frame[:20_000], "y", **options)
        rows = frame.drop(columns="y")
        model.contributions(rows[:100_000])
        predict, contributions = (
            best_of(lambda work=work, rows=rows: work(rows))[0]
            for work in (model.predict, model.contributions)
        )
        ratio = contributions / predict
        measured = f"{ratio:.1f}× ({contributions * 1000:.0f} ms against {predict * 1000:.0f} ms)"
        yield (
            f"Contributions of 1,000,000 × 20, {name}",
            "within 3× `predict`",
            measured,
            ratio <= 3,
        )


def rows() -> Iterator[Row]:
    yield from _page_rows()
    yield from _contribution_rows()


if __name__ == "__main__":
    os.environ["DTVIZ_COMPILE"] = "always"
    print_targets(rows())
