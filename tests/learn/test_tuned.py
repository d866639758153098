"""The tuned preset: its penalty and its choice of size against slow ones, and the hard cases."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.analysis.evaluating.evaluation import cross_validate
from dtviz.analysis.evaluating.pruning_curve import curve_of
from dtviz.learn.folds import deal
from tests.learn import slow
from tests.learn.test_growth import about
from tests.random_tables import random_table
from tests.tree.walking import all_nodes, holds, splits

CASES = Path(__file__).parents[1] / "table" / "cases"
TASKS = ["classification", "regression"]


def slow_score(feature, rows, criterion, is_number):
    """The best gain over every split and every side for gaps, and the penalty."""
    values = sorted({row[feature] for row in rows} - {None})
    gaps = [None] if any(row[feature] is None for row in rows) else []
    if is_number:
        lower = [set(values[:count]) for count in range(1, len(values) + 1)]
        groups = lower + [group | {None} for group in lower if gaps]
    else:
        groups = lower = list(slow.subsets(values + gaps))

    def parts(group):
        return [[row for row in rows if (row[feature] in group) == side] for side in (True, False)]

    def gain(group):
        after = sum(len(part) * slow.impurity(part, criterion) for part in parts(group))
        return slow.impurity(rows, criterion) - after / len(rows)

    groups, lower = ([g for g in some if all(parts(g))] for some in (groups, lower))
    chance = 1 + 0.6 * math.log(len(lower)) if is_number else 1 + 0.64 * (len(values + gaps) - 2)
    return max(map(gain, groups)), 2 * chance * slow.impurity(rows, criterion) / len(rows)


@pytest.mark.parametrize("task", TASKS)
def test_each_gain_and_penalty_equals_the_slow_one(task):
    for seed in range(10):
        frame = random_table(seed, rows=60, task=task, gaps=0.15 * (seed % 3))
        model = dtviz.fit(frame, "y", task=task, min_samples_leaf=1)
        why, rows = model.explain(), slow.records(frame)
        for name, found in why.features[why.features["reason"] != "constant"].iterrows():
            is_number = frame[name].dtype == float
            gain, penalty = slow_score(name, rows, model.options.criterion, is_number)
            assert (found["gain"] + found["penalty"], found["penalty"]) == about((gain, penalty))
        if not model.root.is_leaf:
            assert model.root.gain == about(why.features["gain"].max())


@pytest.mark.parametrize("task", TASKS)
def test_a_leafs_rule_selects_exactly_its_rows(task):
    for seed in range(10):
        frame = random_table(seed, rows=400, task=task, gaps=0.2)
        frame["x0"] = frame["x0"].mask(frame["y"].rank(pct=True, method="first") > 0.8)
        model, rows = dtviz.fit(frame, "y", task=task), slow.records(frame)
        assert 1 < model.n_leaves <= 24
        for node in all_nodes(model):
            selected = sum(all(holds(part, row) for part in node.rule) for row in rows)
            assert selected == node.weight >= 5


@pytest.mark.parametrize("task", TASKS)
def test_the_curve_equals_fitting_each_size_without_each_fold(task):
    frame = random_table(4, rows=300, task=task, gaps=0.1)
    model = dtviz.fit(frame, "y", task=task)
    curve, folds = curve_of(model.fitted, "cross-validation"), deal(model.fitted.source, 5).numbers

    def errors(tree, rows):
        if not tree.classes:
            return (tree.predict(rows) - rows["y"]) ** 2
        return ((tree.predict_proba(rows) - pd.get_dummies(rows["y"])) ** 2).sum(axis=1)

    assert curve.steps["leaves"][curve.choice] == model.n_leaves > 2
    for step in curve.steps.to_dict("records"):
        fixed = {"task": task, "leaves": step["leaves"], "shrinkage": model.tree.shrinkage}
        trees = [dtviz.fit(frame[folds != fold], "y", **fixed) for fold in range(5)]
        each = pd.concat(errors(tree, frame[folds == fold]) for fold, tree in enumerate(trees))
        assert step["held_out"] == pytest.approx(each.mean())
        assert step["standard_error"] == pytest.approx(each.std(ddof=0) / len(each) ** 0.5)
        assert step["training"] == pytest.approx(
            errors(dtviz.fit(frame, "y", **fixed), frame).mean()
        )


def test_an_estimate_moves_from_its_parents_by_part_of_the_difference():
    frame = random_table(2, rows=200, task="regression", gaps=0)
    model, rows = dtviz.fit(frame, "y", shrinkage=10, leaves=6), slow.records(frame)

    def mean(node):
        return np.mean([row["y"] for row in rows if all(holds(part, row) for part in node.rule)])

    assert model.root.prediction == about(frame["y"].mean())
    for node in all_nodes(model)[1:]:
        step = (mean(node) - mean(node.parent)) / (1 + 10 / node.weight)
        assert node.prediction == about(node.parent.prediction + step)


def test_a_table_without_noise_is_predicted_exactly():
    frame = pd.DataFrame({"x": np.arange(90.0)}).assign(y=lambda rows: 10.0 * (rows["x"] // 30))
    assert dtviz.fit(frame, "y", task="regression").predict(frame).tolist() == frame["y"].tolist()


def test_the_limit_of_24_leaves_yields_to_max_leaves():
    frame = pd.DataFrame({"x": np.arange(1200.0)}).assign(y=lambda rows: rows["x"] // 30 + 0.5)
    sizes = [dtviz.fit(frame, "y", **given).n_leaves for given in ({}, {"max_leaves": 7})]
    assert 20 <= sizes[0] <= 24
    assert 4 <= sizes[1] <= 7
    assert dtviz.fit(frame, "y", max_leaves=60).n_leaves > 30


def test_shuffled_targets_give_a_single_leaf():
    leaves = []
    for seed in range(30):
        frame = random_table(seed, rows=300, task=TASKS[seed % 2], columns=8)
        shuffled = frame.assign(y=frame["y"].sample(frac=1, random_state=seed).array)
        leaves.append(dtviz.fit(shuffled, "y").n_leaves)
    assert leaves.count(1) >= 24


def test_threads_do_not_change_the_tuning(monkeypatch):
    monkeypatch.setattr("dtviz.learn.engine.training_rows.WORTH_A_THREAD", 200)
    frame = random_table(1, rows=900)
    one, two = (dtviz.fit(frame, "y", threads=threads) for threads in (1, 2))
    assert (splits(one), one.tree.shrinkage) == (splits(two), two.tree.shrinkage)


@pytest.mark.parametrize(
    ("options", "preset"),
    [
        ({"max_depth": 3, "costs": "balanced"}, "tuned"),
        ({"cp": 0.02}, "practical"),
        ({"prune": None}, "practical"),
        ({"max_surrogates": 2}, "practical"),
        ({"algorithm": "c45"}, "practical"),
    ],
)
def test_auto_is_practical_for_an_option_of_rparts(options, preset):
    assert dtviz.fit(dtviz.load_sample("iris"), **options).preset == preset


def case(name, **options):
    return dtviz.fit(dtviz.read_table(next(CASES.glob(f"{name}.*"))), **options)


def test_a_rare_class_is_found():
    assert case("rare_class").root.threshold == pytest.approx(70, abs=3)


def test_a_column_of_many_categories_does_not_take_the_root():
    assert case("many_categories").root.feature == "deck"


def test_gaps_are_split_on():
    model = case("gap_is_the_signal")
    assert [side.text() for side in model.root.branches] == [
        "debt_ratio is not empty",
        "debt_ratio is empty",
    ]
    assert cross_validate(model.fitted).scores["accuracy"] == 1


def test_only_neighbouring_levels_are_grouped():
    model = case("ordered_levels")
    assert model.n_leaves > 2
    for node in all_nodes(model)[1:]:
        assert not node.condition.codes or np.ptp(node.condition.codes) < len(node.condition.codes)


@pytest.mark.parametrize("preset", ["textbook", "tuned"])
def test_copies_cannot_raise_a_held_out_score(preset):
    scores = cross_validate(case("repeated_rows", preset=preset).fitted).scores
    assert 0.35 < scores["accuracy"] < 0.65


def test_a_column_of_counts_counts_the_rows():
    assert case("count_column").root.feature == "group"


def test_practical_c45_cuts_tiny_values_as_if_they_were_scaled_up():
    model = case("tiny_values", algorithm="c45")
    assert [node.stop for node in all_nodes(model)] == [None, "pure", "pure"]
