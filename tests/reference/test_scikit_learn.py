"""Growth and the ``ccp_alpha`` path against scikit-learn, on complete numeric tables."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import dtviz
from dtviz.learn.fitting import pruning_path
from tests.learn.slow import SlowSplit
from tests.random_tables import NUMERIC, random_table
from tests.reference.following import TheirNode, count_ties

trees = pytest.importorskip("sklearn.tree", reason="needs scikit-learn")

SIZES = {"min_samples_split": 20, "min_samples_leaf": 7}
CASES = {
    "gini": ("classification", {"criterion": "gini", **SIZES}, {"max_surrogates": 0, **SIZES}),
    "entropy": ("classification", {"criterion": "entropy"}, {"algorithm": "id3"}),
    "variance": ("regression", SIZES, {"max_surrogates": 0, **SIZES}),
}


def read_tree(fitted, x):
    arrays, reached = fitted.tree_, fitted.decision_path(x).toarray()
    nodes = [TheirNode(np.flatnonzero(rows).tolist()) for rows in reached.T]
    for number, node in enumerate(nodes):
        if (left := arrays.children_left[number]) >= 0:
            node.split = SlowSplit(x.columns[arrays.feature[number]], arrays.threshold[number])
            node.children = [nodes[left], nodes[arrays.children_right[number]]]
    return nodes[0]


def assert_same_path(model, theirs, n_rows):
    steps = pruning_path(model.tree, replace(model.options, cost="impurity")).steps[::-1]
    # It lists every node that goes, so an α that takes several at once comes several times.
    last = np.diff(theirs.ccp_alphas, append=np.inf) > 1e-12
    assert list(steps["alpha"] / n_rows) == pytest.approx(theirs.ccp_alphas[last], abs=1e-9)
    assert list(steps["cost"] / n_rows) == pytest.approx(theirs.impurities[last], abs=1e-9)


@pytest.mark.parametrize("case", CASES)
def test_growth_and_the_pruning_path(case):
    task, their_options, options = CASES[case]
    options = {"preset": "textbook", "task": task, "min_gain": 0, "max_depth": 999, **options}
    kind = trees.DecisionTreeRegressor if task == "regression" else trees.DecisionTreeClassifier
    tally = Counter()
    for seed in range(30):
        rows = 25 + seed if case == "entropy" else 200
        frame = random_table(seed, rows=rows, task=task, gaps=0, kinds=NUMERIC)
        x = frame.drop(columns="y").astype("float32").astype(float)
        frame, fitted = x.assign(y=frame["y"]), kind(random_state=0, **their_options)
        if count_ties(frame, read_tree(fitted.fit(x, frame["y"]), x), **options):
            tally["same up to ties"] += 1
            continue
        tally["identical"] += 1
        path = fitted.cost_complexity_pruning_path(x, frame["y"])
        assert_same_path(dtviz.fit(frame, "y", **options), path, rows)
    print(f"scikit-learn, {case}: {dict(tally)}")
    assert tally["identical"]
