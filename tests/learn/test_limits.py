"""Extreme tables are fitted, explained, predicted and written out, or else refused quickly."""

import math
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.paths import APP_ROOT
from tests.tree.walking import splits

ALGORITHMS = ["id3", "c45", "cart"]
LARGEST = sys.float_info.max

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def put_to_use(frame, **options):
    """Returns the model and what it predicts for the training rows."""
    model = dtviz.fit(frame, "y", **{"preset": "textbook", **options})
    deepest = model.tree.path(model.n_nodes - 1)
    for path in {(), deepest[:-1], deepest}:
        why = model.explain(path)
        assert not why.features["gain"].isna().any()
        for feature in frame.drop(columns="y").select_dtypes("number"):
            assert not why.curve(feature)[["threshold", "gain"]].isna().any(axis=None)
    assert "<svg" in model.to_svg()
    assert model.to_dot().count(" -> ") == model.n_nodes - 1
    assert isinstance(model.to_dict(), dict) == (model.n_nodes > 1)
    assert len(model.to_rules().splitlines()) == model.n_leaves
    assert dtviz.load(model.to_json().encode()).n_nodes == model.n_nodes
    return model, list(model.predict(frame))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_tree_thousands_of_levels_deep(algorithm):
    frame = pd.DataFrame({"x": np.arange(2500.0), "y": ["a", "b"] * 1250})
    model, predicted = put_to_use(frame, algorithm=algorithm)
    assert (model.depth, predicted) == (2499, list(frame["y"]))


@pytest.mark.parametrize(
    "pruning", [{"prune": "error"}, {"prune": "cost-complexity"}, {"max_leaves": 5}]
)
def test_pruning_a_very_deep_tree(pruning):
    frame = pd.DataFrame({"x": np.arange(2000.0), "y": ["a", "b"] * 1000})
    model = dtviz.fit(frame, "y", algorithm="id3", **pruning)
    assert model.n_leaves < model.training.grown.n_leaves


def test_pruning_that_would_outgrow_the_limit_is_refused(monkeypatch):
    monkeypatch.setenv("DTVIZ_MAX_TREE_MB", "1")
    frame = pd.DataFrame({"x": np.arange(2000.0), "y": ["a", "b"] * 1000})
    assert dtviz.fit(frame, "y", algorithm="id3").depth == 1999
    with pytest.raises(dtviz.DataError, match="pruning needs too much memory"):
        dtviz.fit(frame, "y", algorithm="id3", prune="error")


def test_two_hundred_thousand_nodes():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(100_001)})
    frame["y"] = frame["x"] + random.random(len(frame)) / 100
    model, predicted = put_to_use(frame)
    assert (model.n_nodes, predicted) == (200_001, list(frame["y"]))


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_two_thousand_categories(algorithm, classes):
    codes = np.arange(6000) % 2000
    frame = pd.DataFrame({"x": codes, "y": codes * 7 % 11 % classes}).astype(str)
    assert put_to_use(frame, algorithm=algorithm)[1] == list(frame["y"])


SMALL = {
    "a column without values": {"x": [1, 2, 3, 4], "none": np.nan, "y": list("aabb")},
    "a text column without values": {"none": [None] * 4, "x": list("ppqq"), "y": list("aabb")},
    "no value at all": {"none": [np.nan] * 4, "y": list("aaaa")},
    "one class": {"x": [1, 2, 3], "y": list("aaa")},
    "one row": {"x": [1], "kind": ["p"], "y": ["a"]},
    "infinities": {"x": [-math.inf, 0, 1, math.inf], "y": list("abab")},
    "only infinities": {"x": [-math.inf, math.inf], "y": list("ab")},
    "the largest floats": {"x": [-LARGEST, -1e308, 1e308, 1.5e308, LARGEST], "y": list("ababa")},
    "the smallest floats": {"x": [-5e-324, 0, 5e-324, 1e-323, 1.5e-323], "y": list("ababa")},
    "adjacent floats": {"x": [1 + step * 2.0**-52 for step in range(6)], "y": list("ababab")},
    "both zeros": {"x": [0.0, -0.0, 0.0, 1.0], "y": list("aaab")},
}


@pytest.mark.parametrize("mode", ["always", "never"])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("name", SMALL)
def test_odd_small_tables_are_learnt_in_full(name, algorithm, mode, monkeypatch):
    monkeypatch.setenv("DTVIZ_COMPILE", mode)
    frame = pd.DataFrame(SMALL[name])
    assert put_to_use(frame, algorithm=algorithm)[1] == list(frame["y"])
    put_to_use(pd.concat([frame] * 20), algorithm=algorithm, preset="practical")


@pytest.mark.parametrize(
    ("base", "step"), [(1e9, 1), (1e15, 1), (0, 1e99), (-9e99, 9e99), (0, 1e-99)]
)
def test_the_scale_of_a_target_does_not_change_its_tree(base, step):
    x = np.arange(200)
    pattern = (x >= 30) ^ (x >= 120) ^ (x == 77)
    frame = pd.DataFrame({"x": x, "kind": (x % 3).astype(str), "y": base + step * pattern * 1.0})
    options = {"task": "regression", "preset": "textbook"}
    model, predicted = put_to_use(frame, **options)
    assert predicted == list(frame["y"])
    assert splits(model) == splits(dtviz.fit(frame.assign(y=pattern * 1.0), "y", **options))
    assert put_to_use(frame, task="regression", preset="practical")[0].n_leaves >= 3


@pytest.mark.parametrize("size", [1e101, -LARGEST, 1e-101])
def test_a_target_whose_squares_no_float_holds_is_refused(size):
    with pytest.raises(dtviz.DataError, match=r"values of y .* Change their unit"):
        dtviz.fit(pd.DataFrame({"x": [1, 2], "y": [0, size]}), "y", task="regression")


def test_a_thousand_classes():
    x = np.arange(6000)
    frame = pd.DataFrame({"x": x, "y": x // 2 % 1000}).astype({"y": "category"})
    model = dtviz.fit(frame, "y", algorithm="id3")
    assert (model.n_leaves, list(model.predict(frame))) == (3000, list(frame["y"]))


def test_values_that_differ_only_in_their_last_digits_are_sorted():
    steps = np.random.default_rng(0).permutation(5000)
    frame = pd.DataFrame({"x": 1 + steps * 2.0**-52, "y": np.where(steps < 1234, "a", "b")})
    assert [child.weight for child in dtviz.fit(frame, "y").root.children] == [1234, 3766]


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("ROWS", 99, "99 rows"),
        ("COLUMNS", 1, "than 1 columns"),
        ("CELLS", 150, "150 cells"),
        ("CLASSES", 2, "3 different values"),
        ("TREE_MB", 0, "0 MB"),
    ],
)
def test_a_host_can_lower_the_limits(limit, value, cause, monkeypatch):
    monkeypatch.setenv(f"DTVIZ_MAX_{limit}", str(value))
    frame = pd.DataFrame({"a": range(102), "b": 0, "y": list("pqr") * 34})
    with pytest.raises(dtviz.DataError, match=cause):
        dtviz.fit(frame, "y")


CAPPED = """
import resource
import numpy as np, pandas as pd, dtviz

random = np.random.default_rng(0)

def table(rows, columns, gaps, categories=0, classes=2):
    frame = pd.DataFrame(random.normal(size=(rows, columns)))
    noisy = frame[0] + frame[1] + random.normal(size=rows)
    if categories:
        frame = (frame.rank() * categories // rows).astype("category")
    return frame.mask(random.random(frame.shape) < gaps).assign(y=pd.qcut(noisy, classes, False))

frame = {table}
# The libraries reserve much that they never use, so the cap is on what the fit adds.
reserved = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (reserved + 1_200_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
try:
    dtviz.fit(frame, "y", algorithm="id3", task="classification", threads=2)
except dtviz.DataError as error:
    print(error.message.code)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are those of Linux")
@pytest.mark.parametrize(
    ("table", "outcome"),
    [
        ("table(100_000, 20, 0.1)", "fit.too_many_fractions"),
        ("table(100_000, 6, 0.3, categories=1800)", "fit.too_many_fractions"),
        ("table(20_000, 6, 0.3, categories=50)", "fit.tree_too_large"),
        ("table(30_000, 3, 0, categories=5000, classes=1000)", "fit.tree_too_large"),
        ("table(5_000, 3, 0, classes=5000)", "table.limit.classes"),
    ],
)
def test_refusals_come_within_a_cap_on_memory_and_time(table, outcome):
    dtviz.fit(pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}), "y")  # compiles outside the cap
    finished = subprocess.run(
        [sys.executable, "-c", CAPPED.format(table=table)],
        cwd=APP_ROOT,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "DTVIZ_MAX_TREE_MB": "300"},
        capture_output=True,
        text=True,
    )
    assert finished.stdout.strip() == outcome, finished.stderr
