"""The worked examples of Zhou, Li Hang and Quinlan, whose answers are in ``expected.json``."""

import json
from pathlib import Path

import pandas as pd
import pytest

import dtviz
from dtviz.paths import APP_ROOT

EXPECTED = json.loads(Path(__file__).with_name("expected.json").read_text("utf-8"))
TABLES, PRUNING = EXPECTED["tables"], EXPECTED["pruning_example"]
WITH_CLASSES = [name for name, table in TABLES.items() if "features" in table]
FEATURES = [(name, feature) for name in WITH_CLASSES for feature in TABLES[name]["features"]]


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    monkeypatch.setenv("DTVIZ_COMPILE", "never")


def sample(name):
    return dtviz.load_sample(name.replace("_nominal", "").replace("_", "-"))


def about(expected):
    value = expected["value"] if isinstance(expected, dict) else expected
    return pytest.approx(value, abs=1e-9)


def assert_same_tree(found, expected):
    if isinstance(expected, dict):
        assert list(found) == list(expected)
        for key in expected:
            assert_same_tree(found[key], expected[key])
    elif isinstance(expected, float):
        assert found == about(expected)
    else:
        assert str(found) == expected


def ties_in(model):
    """In the form of ``expected.json``, where a node is named like ``纹理=清晰/根蒂=稍蜷``."""
    ties, todo = [], [(model.root, [])]
    while todo:
        node, steps = todo.pop()
        if node.is_leaf:
            continue
        name, weights = "/".join(steps) or "root", sorted(node.class_weights.values())
        if weights[-1] - weights[-2] < 1e-9:
            ties.append({"node": name, "class_tie": True})
        scores = model.explain(node.path).features
        tied = list(scores.index[scores["chosen"] | scores["tied"]])
        assert node.n_ties == len(tied) - 1
        if node.n_ties:
            ties.append(
                {"node": name, "tied": tied, "gain": about(node.gain), "taken": node.feature}
            )
        for child in reversed(node.children):
            answer = child.condition.answer().replace("≤", "<=").replace(" ", "")
            todo.append((child, [*steps, f"{node.feature}={answer}"]))
    return ties


@pytest.mark.parametrize("name", WITH_CLASSES)
def test_the_roots_impurity(name):
    table, expected = sample(name), TABLES[name]
    root = dtviz.fit(table, algorithm="id3").root
    assert (root.weight, root.impurity) == (expected["rows"], about(expected["root_entropy"]))
    assert dtviz.fit(table, algorithm="cart").root.impurity == about(expected["root_gini"])


@pytest.mark.parametrize("algorithm", ["id3", "c45"])
@pytest.mark.parametrize(("name", "feature"), FEATURES)
def test_gain_split_information_and_ratio(name, feature, algorithm):
    found = dtviz.fit(sample(name), algorithm=algorithm).explain().features.loc[feature]
    for score, expected in TABLES[name]["features"][feature].items():
        if not score.startswith("gini"):
            assert found[score] == about(expected)


@pytest.mark.parametrize(("name", "feature"), FEATURES)
def test_gini(name, feature):
    expected, why = TABLES[name]["features"][feature], dtviz.fit(sample(name)).explain()
    if best := expected.get("gini_best_cut"):
        assert why.features.loc[feature, "impurity_after"] == about(best)
        assert why.features.loc[feature, "threshold"] == about(best["threshold"])
        return
    split = why.split_table(feature, subsets=False)
    assert split.impurity_after == about(expected["gini_multiway"])
    pairs = zip(split.conditions, split.against_the_rest(), strict=True)
    singled_out = {key: about(value) for key, value in expected["gini_one_vs_rest"].items()}
    assert {condition.labels[0]: after for condition, (*_, after) in pairs} == singled_out
    # Of up to three categories, every grouping is one against the rest.
    lowest = min(entry["value"] for entry in expected["gini_one_vs_rest"].values())
    assert why.features.loc[feature, "impurity_after"] == about(lowest)


@pytest.mark.parametrize("name", WITH_CLASSES)
def test_id3_trees_and_their_ties(name):
    model = dtviz.fit(sample(name), algorithm="id3")
    assert_same_tree(model.to_dict(), TABLES[name]["id3_tree"])
    assert ties_in(model) == TABLES[name]["id3_ties"]


@pytest.mark.parametrize("name", WITH_CLASSES)
def test_j48_trees(name):
    pruned = dtviz.fit(sample(name), algorithm="c45", preset="practical")
    unpruned = dtviz.fit(sample(name), algorithm="c45", preset="practical", prune=None)
    assert_same_tree(pruned.to_dict(), TABLES[name]["j48_pruned_tree"])
    assert_same_tree(unpruned.to_dict(), TABLES[name]["j48_unpruned_tree"])


@pytest.mark.parametrize("figure", EXPECTED["book_trees"])
def test_the_books_figures(figure):
    expected = EXPECTED["book_trees"][figure]
    model = dtviz.fit(sample(expected["table"]), algorithm="id3")
    assert_same_tree(model.to_dict(), expected["tree"])


def test_gains_below_the_root():
    gains = dtviz.fit(sample("watermelon_2.0"), algorithm="id3").explain((0,)).features["gain"]
    expected = TABLES["watermelon_2.0"]["gains_below_纹理=清晰"]
    assert gains.to_dict() == {feature: about(gain) for feature, gain in expected.items()}


def test_rows_with_a_gap_are_shared_among_the_branches():
    root = dtviz.fit(sample("watermelon_2.0_alpha"), algorithm="id3").root
    expected = TABLES["watermelon_2.0_alpha"]["root_branch_shares"]
    shares = {child.condition.answer(): child.weight / 17 for child in root.children}
    assert shares == {answer: about(share) for answer, share in expected.items()}


def test_gain_ratio_and_j48_part_ways_on_watermelon():
    table = sample("watermelon_3.0")
    assert dtviz.fit(table, algorithm="c45").root.feature == "含糖率"
    assert dtviz.fit(table, algorithm="c45", preset="practical").root.feature == "纹理"


def test_the_gain_curve():
    curve = dtviz.fit(sample("watermelon_scores"), algorithm="id3").explain().curve("x2")
    expected = TABLES["watermelon_scores"]["x2_curve"]
    for column, key in ("threshold", "threshold"), ("gain", "gain"), ("left_weight", "left_rows"):
        assert list(curve[column]) == [about(cut[key]) for cut in expected]
    assert list(curve["threshold"][curve["best"]]) == [about(0.3815)]


def test_the_variance_curve():
    model = dtviz.fit(sample("watermelon_scores").frame[["x2", "score"]], "score")
    why, expected = model.explain(), TABLES["watermelon_scores"]
    assert model.root.impurity == about(expected["score_variance"])
    gains = why.curve("x2")["gain"]
    assert list(gains) == [about(cut["variance_reduction"]) for cut in expected["x2_curve"]]
    assert round(gains.max(), 2) == 289.55
    for cut in expected["x2_curve"]:
        left, right = why.split_table("x2", cut["threshold"]).branches
        assert left.impurity == about(cut["variance_left"])
        assert right.impurity == about(cut["variance_right"])


def test_the_regression_exercise():
    table, expected = sample("regression_5.2"), TABLES["regression_5.2"]
    for depth, key in (1, "cart_depth_1"), (2, "cart_depth_2"), (None, "cart_full"):
        model = dtviz.fit(table, max_depth=depth)
        assert_same_tree(model.to_dict(), expected[key])
    assert model.root.prediction == about(expected["root_mean"])
    assert model.root.impurity * 10 == about(expected["root_sse"])
    curve = model.explain().curve("x")
    assert list(curve["threshold"]) == [cut["threshold"] for cut in expected["sse_by_cut"]]
    left_over = expected["root_sse"] - 10 * curve["gain"]
    assert list(left_over) == [about(cut["sse"]) for cut in expected["sse_by_cut"]]


STAGES = {
    "root_only": {"max_depth": 0},
    "unpruned": {},
    "pre_pruned": {"prune": "holdout-pre"},
    "post_pruned": {"prune": "holdout"},
}


def zhou(stage, order=None, by_number=False, **options):
    """The model at one stage of Zhou's example, and how many validation rows it gets right."""
    frame = sample("watermelon_2.0").frame
    frame = frame[[*(order or sample("watermelon_2.0").features), "好瓜"]]
    training = frame.iloc[[row - 1 for row in PRUNING["train_rows"]]]
    held_out = frame.iloc[[row - 1 for row in PRUNING["validation_rows"]]]
    options |= STAGES[stage]
    if "prune" in options:
        options["validation"] = PRUNING["validation_rows"] if by_number else held_out
        training = frame if by_number else training
    model = dtviz.fit(training, "好瓜", algorithm="id3", **options)
    return model, (model.predict(held_out) == held_out["好瓜"]).sum()


@pytest.mark.parametrize("by_number", [False, True])
@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("order", ["first_column_rule", "umbilicus_first"])
def test_zhous_pruning_example(order, stage, by_number):
    expected = PRUNING[order]
    model, right = zhou(stage, expected.get("column_order"), by_number)
    assert_same_tree(model.to_dict(), expected[stage]["tree"])
    assert right == expected[stage]["correct_of_7"]
    if stage == "unpruned":
        assert ties_in(model) == expected["ties"]


@pytest.mark.parametrize("stage", ["unpruned", "pre_pruned", "post_pruned"])
def test_zhous_pruning_example_with_his_root_forced(stage):
    model, right = zhou(stage, overrides={(): "脐部"})
    assert_same_tree(model.to_dict(), PRUNING["umbilicus_first"][stage]["tree"])
    assert f"{right / 7:.1%}" == PRUNING["published_accuracy"][stage]


def test_labels_saved_with_a_trailing_space():
    lines = (APP_ROOT / "data" / "watermelon-2.0.csv").read_text("utf-8").splitlines()
    for padded in (range(1, 18), range(1, 18, 2)):
        saved = "\n".join(line + " " * (row in padded) for row, line in enumerate(lines))
        model = dtviz.fit(dtviz.read_table(saved.encode()), algorithm="id3")
        assert model.to_dict() == TABLES["watermelon_2.0"]["id3_tree"]


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_the_loan_tree_with_its_columns_reordered(algorithm):
    frame = pd.read_csv(APP_ROOT / "data" / "loan.csv")
    backwards = frame[frame.columns[::-1]]
    for training, rows in (frame, backwards), (backwards, frame):
        model = dtviz.fit(training, "类别", algorithm=algorithm)
        assert model.root.feature == "有自己的房子"
        assert list(model.predict(rows)) == list(frame["类别"])


def test_xor_is_learnt_only_by_taking_a_split_without_gain():
    table = dtviz.load_sample("xor")
    assert dtviz.fit(table, algorithm="id3").root.stop == "no_gain"
    model = dtviz.fit(table, algorithm="id3", min_gain=0)
    assert list(model.predict(table)) == list(table.frame[table.target])
