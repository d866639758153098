"""Whole runs of the command, start-up and compiling included, against scripts that do the same.

Run from the project's root: ``python -m benchmarks.commands``.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import dtviz
from benchmarks.tables import clusters, synthetic
from benchmarks.timing import Row, best_of, print_targets
from dtviz.compiler import WARM_UP
from dtviz.kernels import compile_in_this_thread

SCIKIT_LEARN = """
import sys, pandas as pd
from sklearn.tree import DecisionTreeClassifier, export_text
table = pd.read_csv(sys.argv[1])
x = pd.get_dummies(table.iloc[:, :-1])
print(export_text(DecisionTreeClassifier().fit(x, table.iloc[:, -1]), feature_names=list(x)))
"""
_PANDAS = "import sys, pandas as pd; pd.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"


def seconds(*arguments: object, **environment: str) -> float:
    start, command = time.perf_counter(), [sys.executable, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    return time.perf_counter() - start


def best(*arguments: object, **environment: str) -> float:
    return min(seconds(*arguments, **environment) for _ in range(3))


def within(work: str, factor: float, peer: str, ours: float, theirs: float) -> Row:
    measured = f"{ours / theirs:.2f}× the time ({ours:.2f} s)"
    return work, f"at most {factor:g}× {peer}", measured, ours <= factor * theirs


def fitting(folder: Path) -> Iterator[Row]:
    table, peer = (
        Path(dtviz.__file__).parents[1] / "data" / "watermelon-3.0.csv",
        "a scikit-learn script",
    )
    ours, theirs = best("-m", "dtviz", "fit", table), best("-c", SCIKIT_LEARN, table)
    yield within("`dtviz fit` on a textbook table", 1, peer, ours, theirs)

    synthetic(5_000, 80).round(3).to_csv(table := folder / "wide.csv", index=False)
    theirs, fit = best("-c", SCIKIT_LEARN, table), ("-m", "dtviz", "fit", table, "--threads", 1)
    cache = folder / "cache"
    ours = seconds(*fit, NUMBA_CACHE_DIR=str(cache))
    yield within("First `dtviz fit` of 5,000 × 80, empty compile cache", 3, peer, ours, theirs)
    seconds(*WARM_UP[1:], NUMBA_CACHE_DIR=str(cache))  # outlasts the compiler in the background
    yield within("The same once it is compiled", 1, peer, best(*fit), theirs)


def deep_trees(folder: Path) -> Iterator[Row]:
    """Each split peels off one row, so the tree is as deep as the table is long."""
    times = {}
    for depth in (400, 4_000):
        table, model = folder / f"{depth}.csv", folder / f"{depth}.json"
        pd.DataFrame({"x": np.arange(depth) / 2, "y": np.arange(depth) % 2}).to_csv(
            table, index=False
        )
        fit = ("-m", "dtviz", "fit", table, "--use", "x", "--preset", "textbook", "-o", model)
        lost = best(*fit) - best(*fit, DTVIZ_COMPILE="always")
        times[depth] = best("-m", "dtviz", "predict", model, table, "-o", folder / "scored.csv")
    work = "A fit that is far more work than its 4,000 rows suggest"
    yield work, "at most 1 s lost to interpreting", f"{max(lost, 0):.2f} s", lost <= 1
    yield within(
        "Scoring it, against a tenth of the depth and rows", 10, "that", times[4_000], times[400]
    )


def scoring(folder: Path) -> Iterator[Row]:
    (frame := clusters()).to_csv(table := folder / "rows.csv", index=False)
    theirs = best("-c", _PANDAS, table, folder / "copy.csv")
    for algorithm in ("cart", "c45"):
        model = dtviz.fit(frame, "y", algorithm=algorithm)
        model.save(saved := folder / "model.json")
        ours = best("-m", "dtviz", "predict", saved, table, "-o", folder / "scored.csv")
        work = f"Scoring a file of 100,000 × 20 with {model.n_leaves:,} leaves"
        yield within(work, 2, "pandas reading and writing it", ours, theirs)


def comparing() -> Iterator[Row]:
    frame = synthetic(100_000, gaps=0.1)
    contenders = {"id3": {"min_samples_leaf": 1}, "c45": {}, "cart": {}}
    tenth, whole = (
        best_of(lambda rows=rows: dtviz.compare(rows, "y", contenders=contenders, threads=1))[0]
        for rows in (frame.head(10_000), frame)
    )
    yield within("Comparing 100,000 × 20 with 10% gaps", 15, "a tenth of the rows", whole, tenth)


def rows() -> Iterator[Row]:
    seconds(*WARM_UP[1:])
    compile_in_this_thread()
    with tempfile.TemporaryDirectory() as name:
        for case in (fitting, deep_trees, scoring):
            yield from case(Path(name))
    yield from comparing()


if __name__ == "__main__":
    print_targets(rows())
