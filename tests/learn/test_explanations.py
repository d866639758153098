"""Searching a node again must find what the fit found."""

import pytest

import dtviz
from tests.learn.test_growth import RECIPES, about
from tests.random_tables import random_table
from tests.tree.walking import all_nodes


def assert_explained(model, node):
    why = model.explain(node.path)
    scores = why.features
    assert why.rows()[1].sum() == pytest.approx(node.weight, abs=1e-5)
    if node.is_leaf:
        assert not scores["chosen"].any()
        assert "chosen" not in set(scores["reason"])
        return
    assert list(scores.index[scores["reason"] == "chosen"]) == [node.feature]
    assert scores["tied"].sum() == node.n_ties
    assert scores.loc[node.feature, "gain"] == about(node.gain)
    assert why.split_table(node.feature).conditions == node.branches
    if node.threshold is not None:
        assert scores.loc[node.feature, "threshold"] == node.threshold
        best = why.curve(node.feature).query("best").iloc[0]
        assert best["below"] <= node.threshold < best["above"]


@pytest.mark.parametrize(("algorithm", "preset", "task"), RECIPES)
def test_the_winner_is_the_fitted_split_at_every_node(algorithm, preset, task):
    for seed in range(6):
        frame = random_table(seed, rows=25 if preset == "textbook" else 100, task=task)
        model = dtviz.fit(frame, "y", algorithm=algorithm, preset=preset, task=task)
        for node in all_nodes(model):
            assert_explained(model, node)


def test_a_raised_subtree_is_explained_where_it_grew():
    moved = []
    for seed in range(60):
        model = dtviz.fit(random_table(seed, rows=120), "y", algorithm="c45")
        moved += [(model, node) for node in all_nodes(model) if model.explain(node.path).moved]
    assert sum(not node.is_leaf for _, node in moved) > 10
    for model, node in moved:
        assert_explained(model, node)
