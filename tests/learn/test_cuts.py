"""The scans leap over cuts that cannot win. Here every cut is tried, on long enough tables."""

import numpy as np
import pandas as pd
import pytest

import dtviz


def impurity(counts, criterion):
    """Times the weight, for each row of class weights."""
    weight = counts.sum(axis=-1)
    shares = counts / weight[..., None]
    if criterion == "gini":
        return weight * (1 - (shares**2).sum(axis=-1))
    return -(counts * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)


def best_gain(frame, weights, criterion):
    best = 0.0
    for name in frame.columns[:-1]:
        rows = frame.assign(weight=weights).dropna(subset=name).sort_values(name)
        lefts = (np.eye(frame["y"].max() + 1)[rows["y"]] * rows[["weight"]].to_numpy()).cumsum(0)
        whole, lefts = lefts[-1], lefts[:-1][np.diff(rows[name]) > 0]
        after = impurity(lefts, criterion) + impurity(whole - lefts, criterion)
        best = max(best, (impurity(whole, criterion) - after).max(initial=0))
    return best / weights.sum()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("classes", [2, 3, 9])
@pytest.mark.parametrize(
    ("algorithm", "criterion", "gaps"),
    [("id3", "entropy", 0), ("id3", "entropy", 0.15), ("cart", "gini", 0), ("cart", "entropy", 0)],
)
def test_no_cut_gains_more_than_the_one_taken(algorithm, criterion, gaps, classes, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(2000, 3)).round(seed % 3 + 1), columns=list("abc"))
    signal = seed / 5 * np.sin(3 * frame["b"]) + rng.normal(size=len(frame))  # from none at all
    shares = np.linspace(0, 1, classes + 1) ** (1 + seed % 2 * 3 / classes)
    frame = frame.mask(rng.random(frame.shape) < gaps).assign(y=pd.qcut(signal, shares, False))
    options = {"preset": "textbook", "criterion": criterion, "max_depth": 3}
    model = dtviz.fit(frame, "y", algorithm=algorithm, task="classification", **options)
    for node in (model.node(model.tree.path(index)) for index in range(model.n_nodes)):
        if not node.is_leaf:
            rows, weights = model.explain(node.path).rows()
            assert node.gain == pytest.approx(best_gain(rows, weights, criterion), abs=2e-9)
