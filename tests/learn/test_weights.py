"""Counts, weights, costs and ordered categories, each against what it is defined to equal."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.analysis.evaluating.evaluation import cross_validate
from tests.learn import slow
from tests.learn.test_growth import RECIPES, about
from tests.random_tables import NUMERIC, random_table
from tests.tree.walking import all_nodes, splits

TUNED = [("cart", "tuned", "classification"), ("cart", "tuned", "regression")]
FOR_CLASSES = [recipe[:2] for recipe in RECIPES + TUNED if recipe[2] == "classification"]


def assert_alike(one, other, rows):
    assert splits(one) == splits(other)
    for a, b in zip(all_nodes(one), all_nodes(other), strict=True):
        assert (a.weight, a.impurity) == pytest.approx((b.weight, b.impurity), abs=1e-9)
        surrogates = [[s.branches[0].text() for s in node.surrogates] for node in (a, b)]
        assert surrogates[0] == surrogates[1]
    if one.classes:
        assert np.allclose(one.predict_proba(rows), other.predict_proba(rows))
    else:
        assert np.allclose(one.predict(rows), other.predict(rows))


@pytest.mark.parametrize(("algorithm", "preset", "task"), RECIPES + TUNED)
def test_counts_give_the_tree_and_the_score_of_the_repeated_rows(algorithm, preset, task):
    options = {"algorithm": algorithm, "preset": preset, "task": task, "max_depth": 5}
    for seed in range(12):
        frame = random_table(seed, rows=50, task=task)
        counts = np.random.default_rng(seed).integers(0, 6, len(frame))
        if seed % 4 == 3 and preset != "tuned":
            options = options | {"prune": "holdout", "validation": 0.3}
        counted = dtviz.fit(frame.assign(n=counts), "y", count="n", **options)
        repeated = dtviz.fit(frame.loc[frame.index.repeat(counts)], "y", **options)
        assert_alike(counted, repeated, frame)
        if seed % 3 == 0:
            scores = [cross_validate(model.fitted).scores for model in (counted, repeated)]
            assert scores[0] == pytest.approx(scores[1])


def test_the_cases_of_a_frequency_table_are_dealt_into_folds_one_by_one():
    table = dtviz.load_sample("admissions")
    evaluation = cross_validate(dtviz.fit(table).fitted)
    by_fold = np.bincount(evaluation.groups, evaluation.rows.row_counts)
    assert by_fold.sum() == table.frame[table.count].sum()
    assert np.ptp(by_fold) <= 1
    assert evaluation.rows.n_rows > 4 * len(table.frame)


def test_huge_counts_are_not_written_out():
    frame = pd.DataFrame({"x": list("aabb"), "y": list("pqpq"), "n": [9e11, 1e11, 2e11, 8e11]})
    model = dtviz.fit(frame, "y", count="n")
    assert model.predict_proba(frame)["p"].tolist() == pytest.approx([0.9, 0.9, 0.2, 0.2])
    assert cross_validate(model.fitted).scores["accuracy"] == pytest.approx(0.85)


@pytest.mark.parametrize(("algorithm", "preset", "task"), RECIPES + TUNED)
def test_scaling_all_weights_changes_nothing(algorithm, preset, task):
    options = {"algorithm": algorithm, "preset": preset, "task": task, "max_depth": 5}
    for seed in range(6):
        frame = random_table(seed, rows=90, task=task)
        weights = np.random.default_rng(seed).lognormal(size=len(frame))
        one, other, alike = (
            dtviz.fit(frame.assign(w=w), "y", weight="w", **options)
            for w in (weights, weights * 3.7e-9, 12.0)
        )
        assert_alike(one, other, frame)
        assert_alike(alike, dtviz.fit(frame, "y", **options), frame)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "variance"])
def test_weights_that_add_up_to_the_number_of_rows_are_still_weights(criterion):
    task = "regression" if criterion == "variance" else "classification"
    for seed in range(10):
        frame = random_table(seed, rows=60, task=task, classes=2 + seed % 2, gaps=0, kinds=NUMERIC)
        weights = np.tile([0.25, 1.75], 30)
        options = {"preset": "textbook", "criterion": criterion, "max_depth": 1, "task": task}
        model = dtviz.fit(frame.assign(w=weights), "y", weight="w", **options)
        rows = slow.records(frame.assign(w=weights))
        best = slow.Slow(frame, "cart", criterion=criterion).choose(rows)
        assert (model.root.feature, model.root.threshold) == (best.feature, about(best.threshold))
        assert model.root.gain == about(best.score)


@pytest.mark.parametrize(("algorithm", "preset"), FOR_CLASSES)
def test_a_cost_is_a_weight_on_its_class_but_the_counts_stay_real(algorithm, preset):
    options = {"algorithm": algorithm, "preset": preset, "max_depth": 4}
    options |= {"shrinkage": 0} if preset == "tuned" else {}
    for seed in range(8):
        frame = random_table(seed, rows=150, gaps=0.1 * (seed % 2))
        frame = frame[frame.drop(columns="y").notna().any(axis=1)]
        costly = dtviz.fit(frame, "y", costs={"class1": 6}, **options)
        weights = np.where(frame["y"] == "class1", 6, 1)
        weighted = dtviz.fit(frame.assign(w=weights), "y", weight="w", **options)
        assert splits(costly) == splits(weighted)
        assert costly.root.class_weights == about(frame["y"].value_counts().to_dict())
        for ours, theirs in zip(all_nodes(costly), all_nodes(weighted), strict=True):
            assert ours.prediction == theirs.prediction
        expected = costly.predict_proba(frame).mul(pd.Series({"class1": 6}), fill_value=None)
        expected = expected.fillna(costly.predict_proba(frame))[costly.classes].round(9)
        assert list(costly.predict(frame)) == list(expected.idxmax(axis=1))


def test_balanced_costs_even_the_classes_out():
    frame = random_table(3, rows=300, classes=3, gaps=0)
    costs = (1 / frame["y"].value_counts()).to_dict()
    balanced, spelled = (dtviz.fit(frame, "y", costs=given) for given in ("balanced", costs))
    assert_alike(balanced, spelled, frame)
    assert balanced.root.impurity == about(2 / 3)


def test_the_class_of_interest_is_the_rarer_of_two_unless_it_is_named():
    frame = pd.DataFrame({"x": range(9), "y": [1, 0, 0, 0, 0, 0, 0, 1, 0], "n": [9] + [1] * 8})
    named = [{}, {"positive": 0}, {"positive": "0"}, {"count": "n"}]
    schemas = [dtviz.fit(frame, "y", **given).tree.schema for given in named]
    assert [schema.classes[schema.positive] for schema in schemas] == [1, 0, 0, 0]


def test_ordered_categories_are_cut_like_numbers_by_cart_alone():
    levels = ["low", "medium", "high"]
    frame = pd.DataFrame({"x": levels * 20, "y": ["a", "b", "a"] * 20})
    ordered = frame.assign(x=pd.Categorical(frame["x"], levels, ordered=True))
    assert ["low", "high"] in dtviz.fit(frame, "y").root.categories
    model = dtviz.fit(ordered, "y")
    assert model.root.categories == [["low"], ["medium", "high"]]
    assert model.root.branches[1].text() == "x ≥ medium"
    assert list(model.predict(frame)) == list(frame["y"])
    assert dtviz.fit(ordered, "y", algorithm="c45").root.categories == [[one] for one in levels]


FRAME = pd.DataFrame({"x": [1, 2, 3, 4], "y": list("abab")})


@pytest.mark.parametrize(
    ("role", "cells", "message"),
    [
        ("weight", [1, -2, 1, 1], "weight in n cannot be negative, but row 2 has -2"),
        ("weight", [1, 1, None, 1], "weight in n is empty in row 3"),
        ("weight", [1, 1, 1, np.inf], "must be a number, but row 4 has inf"),
        ("weight", [0, 0, 0, 0], "Every weight in n is zero"),
        ("count", [1, 1, 1, 2.5], "whole number, but row 4 has 2.5"),
        ("count", ["1", "many", "1", "1"], "must be a number, but row 2 has many"),
    ],
)
def test_a_bad_count_or_weight_is_refused_by_name_and_row(role, cells, message):
    with pytest.raises(dtviz.DataError, match=message):
        dtviz.fit(FRAME.assign(n=cells), "y", **{role: "n"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"costs": {"c": 2}}, "y has no value c. Its values include a, b"),
        ({"positive": "c"}, "y has no value c"),
        ({"costs": {"a": 0}}, "cost of missing a must be a positive number.*not 0"),
        ({"costs": {"a": np.nan}}, "cost of missing a"),
        ({"costs": "even"}, "balanced"),
        ({"count": "z"}, "no column named z"),
        ({"weight": "y"}, "only one role"),
        ({"algorithm": "id3", "preset": "tuned"}, "Only CART"),
    ],
)
def test_a_bad_class_cost_or_column_is_refused_by_name(options, message):
    with pytest.raises(dtviz.DataError, match=message):
        dtviz.fit(FRAME, "y", **options)
