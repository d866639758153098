"""The grower against the slow, obvious one, and what must not change its trees."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from tests.learn import slow
from tests.learn.slow import Slow, SlowSplit
from tests.random_tables import random_table
from tests.tree.walking import all_nodes, splits

TEXTBOOK = [
    ("id3", "classification", {}),
    ("id3", "classification", {"min_gain": 0.1, "min_samples_leaf": 2}),
    ("id3", "classification", {"min_gain": 0, "max_depth": 4}),
    ("c45", "classification", {}),
    ("c45", "classification", {"average_gain": True, "min_samples_split": 5}),
    ("cart", "classification", {}),
    ("cart", "classification", {"criterion": "entropy", "max_surrogates": 1}),
    ("cart", "classification", {"min_samples_leaf": 3, "max_surrogates": 0}),
    ("cart", "regression", {}),
    ("cart", "regression", {"min_samples_split": 9, "min_samples_leaf": 3, "min_gain": 0.05}),
]
RECIPES = [
    ("id3", "textbook", "classification"),
    ("c45", "textbook", "classification"),
    ("c45", "practical", "classification"),
    ("cart", "textbook", "classification"),
    ("cart", "practical", "classification"),
    ("cart", "textbook", "regression"),
    ("cart", "practical", "regression"),
]


def about(value):
    return pytest.approx(value, abs=1e-9)


def assert_same(node, expected, criterion):
    assert node.weight == about(slow.weight(expected.rows))
    assert node.impurity == about(slow.impurity(expected.rows, criterion))
    for name, weight in node.class_weights.items():
        assert weight == about(slow.class_weights(expected.rows)[name])
    split = expected.split
    assert node.feature == (split and split.feature)
    if split is None:
        return
    assert (node.threshold, node.categories) == (about(split.threshold), split.groups)
    assert node.gain == about(split.score)
    found = [(surrogate.feature, surrogate.agreement) for surrogate in node.surrogates]
    assert found == [(other.feature, about(other.score)) for other in expected.surrogates]
    for child, expected_child in zip(node.children, expected.children, strict=True):
        assert_same(child, expected_child, criterion)


@pytest.mark.parametrize(("algorithm", "task", "options"), TEXTBOOK)
def test_whole_trees_equal_the_slow_ones(algorithm, task, options):
    for seed in range(0, 40, 2):
        frame = random_table(seed, rows=10 + seed, task=task)
        model = dtviz.fit(frame, "y", algorithm=algorithm, preset="textbook", task=task, **options)
        rival = Slow(frame, algorithm, **options)
        assert_same(model.root, rival.tree(), rival.criterion)


@pytest.mark.parametrize(("algorithm", "task", "options"), TEXTBOOK)
def test_every_features_score_and_curve_equal_the_slow_ones(algorithm, task, options):
    for seed in range(100, 108):
        frame = random_table(seed, rows=40, task=task)
        model = dtviz.fit(frame, "y", algorithm=algorithm, preset="textbook", task=task, **options)
        rival = Slow(frame, algorithm, **options)
        root = rival.tree()
        for node, expected in [
            (model.root, root),
            *zip(model.root.children, root.children, strict=True),
        ]:
            if not node.is_leaf:
                assert_same_scores(model.explain(node.path), rival, expected.rows)


def assert_same_scores(why, rival, rows):
    for feature, found in why.features.iterrows():
        if best := rival.best_on(feature, rows):
            assert found["gain"] == about(best.score)
            assert found["split_info"] == about(slow.split_info(best, rows))
        else:
            assert found["reason"] in ("constant", "too_few_rows")
        if feature not in rival.categories:
            cuts, curve = rival.splits(feature, rows), why.curve(feature)
            assert list(curve["threshold"]) == about([cut.threshold for cut in cuts])
            assert list(curve["gain"]) == about([slow.gain(c, rows, rival.criterion) for c in cuts])
            sides = [min(map(slow.weight, cut.parts(rows))) for cut in cuts]
            assert list(curve["allowed"]) == [side >= rival.min_leaf - 1e-9 for side in sides]


@pytest.mark.parametrize(("task", "classes"), [("regression", None), ("classification", 2)])
def test_ordering_categories_finds_the_best_of_all_groupings(task, classes):
    for seed in range(15):
        frame = random_table(
            seed, columns=1, task=task, classes=classes, gaps=0, kinds=["category"]
        )
        model = dtviz.fit(frame, "y", preset="textbook", task=task)
        best = slow.best_grouping_gain("x0", slow.records(frame), model.options.criterion)
        assert model.root.gain == about(best)


def test_many_categories_are_cut_along_their_first_principal_component():
    random = np.random.default_rng(0)
    shares, codes = random.dirichlet(np.ones(4), 20), random.integers(20, size=600)
    labels = [random.choice(4, p=shares[code]) for code in codes]
    frame = pd.DataFrame({"x": codes, "y": labels}).astype("category")

    counts = pd.crosstab(frame["x"], frame["y"]).to_numpy()
    sizes = counts.sum(axis=1)
    found = counts / sizes[:, None]
    axis = np.linalg.eigh(np.cov(found.T, fweights=sizes))[1][:, -1]
    order = np.argsort(found @ axis).tolist()
    splits = [SlowSplit("x", groups=[order[:cut], order[cut:]]) for cut in range(1, 20)]
    best = max(slow.gain(split, slow.records(frame), "gini") for split in splits)
    assert dtviz.fit(frame, "y", preset="textbook").root.gain == about(best)


@pytest.mark.parametrize(("algorithm", "preset", "task"), RECIPES)
def test_shuffling_the_rows_changes_no_split(algorithm, preset, task):
    for seed in range(40):
        frame = random_table(seed, task=task)
        if task == "regression" and seed % 2:  # so that means tie, but for rounding
            frame["y"] = frame["y"].round() / 10
        one, other = (
            dtviz.fit(rows, "y", algorithm=algorithm, preset=preset, task=task)
            for rows in (frame, frame.sample(frac=1, random_state=seed))
        )
        assert splits(one) == splits(other)


def assert_identical(one, other):
    for name in ("feature", "threshold", "n_children", "stop", "ties", "share", "weight", "gain"):
        np.testing.assert_allclose(one.tree.nodes[name], other.tree.nodes[name], 1e-12, 1e-12)
    np.testing.assert_allclose(one.tree.values, other.tree.values, 1e-12, 1e-12)


@pytest.mark.parametrize(("algorithm", "preset", "task"), RECIPES)
def test_compiled_equals_interpreted(algorithm, preset, task, monkeypatch):
    for seed in range(8):
        frame = random_table(seed, rows=70, task=task)
        rows = frame.mask(np.random.default_rng(seed).random(frame.shape) < 0.2)
        held_out = {"prune": "holdout", "validation": 0.3} if seed == 7 else {}
        models, predictions = [], []
        for mode in ("always", "never"):
            monkeypatch.setenv("DTVIZ_COMPILE", mode)
            options = {"algorithm": algorithm, "preset": preset, "task": task, **held_out}
            models.append(dtviz.fit(frame, "y", **options))
            predictions.append(list(models[-1].predict(rows)))
        assert_identical(*models)
        assert predictions[0] == pytest.approx(predictions[1])


@pytest.mark.parametrize(("algorithm", "preset", "task"), RECIPES)
def test_threads_give_the_identical_tree(algorithm, preset, task, monkeypatch):
    for module in ("threads", "training_rows"):
        monkeypatch.setattr(f"dtviz.learn.engine.{module}.WORTH_A_THREAD", 200)
    for seed in range(5):
        frame = random_table(seed, rows=600, task=task, gaps=0.05 * (seed % 2))
        rows = frame.mask(np.random.default_rng(seed).random(frame.shape) < 0.1)
        one, *others = (
            dtviz.fit(frame, "y", algorithm=algorithm, preset=preset, task=task, threads=threads)
            for threads in (1, 2, 3)
        )
        for other in others:
            assert_identical(one, other)
            assert list(one.predict(rows)) == list(other.predict(rows))


@pytest.mark.parametrize(("algorithm", "preset", "task"), RECIPES)
def test_depth_and_size_limits_hold(algorithm, preset, task):
    limits = {"max_depth": 3, "min_samples_split": 12, "min_samples_leaf": 4, "prune": None}
    for seed in range(20):
        frame = random_table(seed, rows=150, task=task)
        model = dtviz.fit(frame, "y", algorithm=algorithm, preset=preset, task=task, **limits)
        assert model.depth <= 3
        for node in all_nodes(model):
            sizes = sorted(child.weight for child in node.children if child.weight)
            if sizes:
                assert node.weight == about(sum(sizes))
                assert node.weight > 12 - 1e-6
                # J48 asks it of two branches only.
                assert sizes[-2 if (algorithm, preset) == ("c45", "practical") else 0] > 4 - 1e-6


@pytest.mark.parametrize(
    ("x", "y", "options", "stop"),
    [
        ([1, 2], "aa", {}, "pure"),
        ([1, 2], "ab", {"max_depth": 0}, "max_depth"),
        ([1, 2], "ab", {"min_samples_split": 3}, "too_few_rows"),
        ([1, 1], "ab", {}, "inseparable"),
        ([1, 1, 1, 2], "aaab", {"min_samples_leaf": 2}, "no_valid_split"),
        ([1, 1, 2, 2], "abab", {}, "no_gain"),
        ([1, 1, 2, 2], "abbb", {"min_gain": 0.9}, "low_gain"),
    ],
)
@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_a_leaf_says_why_growth_stopped(algorithm, x, y, options, stop):
    frame = pd.DataFrame({"x": x, "y": list(y)})
    assert dtviz.fit(frame, "y", algorithm=algorithm, **options).root.stop == stop
