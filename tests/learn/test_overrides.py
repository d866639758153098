"""Splits chosen by hand are obeyed, regrown below and spared by pruning."""

import pandas as pd
import pytest

import dtviz
from tests.learn import slow
from tests.learn.slow import Slow, SlowSplit
from tests.learn.test_growth import RECIPES, about, assert_same
from tests.random_tables import NUMERIC, random_table
from tests.tree.walking import all_nodes, splits


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_a_forced_feature_takes_its_best_split_and_the_rest_regrows(algorithm):
    for seed in range(10):
        frame = random_table(seed, rows=40, gaps=0)
        rival, rows = Slow(frame, algorithm), slow.records(frame)
        best = rival.best_on("x1", rows)
        model = dtviz.fit(frame, "y", algorithm=algorithm, overrides={(): "x1"})
        root = model.root
        assert (root.feature, root.by_hand, root.gain) == ("x1", True, about(best.score))
        assert model.explain().features.loc["x1", "reason"] == "by_hand"
        for child, part in zip(root.children, best.parts(rows), strict=True):
            assert_same(child, rival.grow(part, 1), rival.criterion)


@pytest.mark.parametrize(("algorithm", "preset", "task"), RECIPES)
def test_a_forced_cut_is_kept_as_given_even_against_the_size_limits(algorithm, preset, task):
    frame = random_table(3, rows=80, task=task, gaps=0, kinds=["real"])
    threshold = frame["x0"].nsmallest(2).mean() + 1e-7
    options = {"algorithm": algorithm, "preset": preset, "overrides": {(): ("x0", threshold)}}
    model = dtviz.fit(frame, "y", task=task, **options)
    assert (model.root.threshold, model.root.children[0].weight) == (threshold, 1)
    gain = slow.gain(SlowSplit("x0", threshold), slow.records(frame), model.options.criterion)
    split = model.explain().split_table("x0")
    assert model.root.gain + split.penalty == about(gain)
    assert split.gain + split.penalty == about(gain)


@pytest.mark.parametrize(("algorithm", "preset", "task"), RECIPES)
def test_stopping_by_hand_changes_nothing_else(algorithm, preset, task):
    frame = random_table(5, rows=200, task=task, gaps=0.1, kinds=NUMERIC)
    options = {"algorithm": algorithm, "preset": preset, "task": task, "prune": None}
    full = dtviz.fit(frame, "y", **options)
    path = next(child.path for child in full.root.children if not child.is_leaf)
    stopped = dtviz.fit(frame, "y", overrides={path: None}, **options)
    assert stopped.node(path).stop == "by_hand"
    expected = [split for split in splits(full) if split[0][:1] != path]
    assert [split for split in splits(stopped) if split[0] != path] == expected


@pytest.mark.parametrize(
    ("algorithm", "pruning"),
    [
        ("c45", {"confidence": 0.001}),
        ("cart", {"cp": 0.9}),
        ("cart", {"max_leaves": 1}),
        ("id3", {"prune": "holdout", "validation": 0.3}),
        ("id3", {"prune": "holdout-pre", "validation": 0.3}),
    ],
)
def test_pruning_spares_a_forced_split(algorithm, pruning):
    for seed in range(10):
        frame = random_table(seed, rows=150, gaps=0.1, kinds=NUMERIC)
        frame["noise"] = [row * 37 % 11 for row in range(150)]
        overrides = {(): ("x0", 0.01), (1,): "noise"}
        model = dtviz.fit(frame, "y", algorithm=algorithm, overrides=overrides, **pruning)
        assert model.node((1,)).feature == "noise"
        assert [node.path for node in all_nodes(model) if node.by_hand] == [(), (1,)]


def test_a_forced_feature_takes_its_best_cut_even_if_the_penalty_uses_up_its_gain():
    frame = random_table(0, rows=200, gaps=0, kinds=["real"])
    frame["noise"] = [row * 37 % 101 for row in range(200)]
    model = dtviz.fit(frame, "y", algorithm="c45", overrides={(): "noise"})
    allowed = model.explain().curve("noise").query("allowed")
    assert model.root.gain < 0
    assert model.root.threshold == allowed["below"][allowed["gain"].idxmax()]


def test_a_forced_date():
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=6), "y": list("aabbbb")})
    model = dtviz.fit(frame, "y", overrides={(): ("day", "2024-01-05")})
    assert model.root.threshold == pd.Timestamp("2024-01-05")
    assert [child.weight for child in model.root.children] == [4, 2]


@pytest.mark.parametrize("overrides", [{(7,): "x"}, {(0, 0): None}, {(): "flat"}, {(): ("x", 9)}])
def test_an_override_that_cannot_be_obeyed_is_refused(overrides):
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "flat": 0, "y": list("aabb")})
    with pytest.raises(dtviz.DataError, match="overrides"):
        dtviz.fit(frame, "y", overrides=overrides)
