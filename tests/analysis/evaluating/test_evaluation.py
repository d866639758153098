import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.analysis.evaluating import metrics
from dtviz.analysis.evaluating.evaluation import cross_validate
from tests.made_up import mixed

reference = pytest.importorskip("sklearn.metrics")


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("seed", range(20))
def test_metrics_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    actual, predicted = rng.integers(-1, 5, 15), rng.integers(0, 6, 15)
    w = rng.uniform(0.1, 3, 15) if seed % 2 else np.ones(15)
    found = metrics.measure(actual * 1.0, predicted * 1.0, "classification", w)
    assert list(found.values()) == pytest.approx(
        [
            reference.accuracy_score(actual, predicted, sample_weight=w),
            reference.balanced_accuracy_score(actual, predicted, sample_weight=w),
            reference.f1_score(actual, predicted, average="macro", sample_weight=w),
        ]
    )
    labels = [*range(6), -1]
    expected = reference.confusion_matrix(actual, predicted, labels=labels, sample_weight=w)[:, :6]
    counts = metrics.confusion(actual * 1.0, predicted * 1.0, 6, w)
    assert counts == pytest.approx(expected[: 6 + (-1 in actual)])
    actual, predicted = rng.normal(size=(2, 15))
    scores = reference.root_mean_squared_error, reference.mean_absolute_error, reference.r2_score
    assert list(metrics.measure(actual, predicted, "regression", w).values()) == pytest.approx(
        [score(actual, predicted, sample_weight=w) for score in scores]
    )


def test_the_spread_of_an_accuracy_is_its_usual_standard_error():
    right = np.array([1, 1, 0, 1, 0, 1, 1, 1.0])
    spread = metrics.standard_errors(np.ones(8), right, "classification", np.ones(8), np.arange(8))
    assert spread["accuracy"] == pytest.approx(right.std(ddof=1) / 8**0.5)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_each_row_is_predicted_by_a_tree_fitted_and_pruned_without_it(algorithm):
    frame = mixed(1, 55).astype({"colour": "category", "place": "category", "y": "category"})
    model = dtviz.fit(frame, "y", algorithm=algorithm)
    evaluation = cross_validate(model.fitted)
    for fold in range(5):
        out = evaluation.groups == fold
        assert np.ptp(np.bincount(evaluation.groups[frame["y"] == "class 0"])) <= 1
        # A fold has fewer than 50 rows, yet keeps the whole table's preset.
        alone = dtviz.fit(frame[~out], "y", algorithm=algorithm, preset=model.preset)
        assert alone.predict(frame[out]).tolist() == [
            model.classes[int(c)] for c in evaluation.predicted[out]
        ]


def test_random_labels_score_at_chance_and_name_no_winner():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(800, 3))).assign(y=rng.choice(["a", "b"], 800))
    comparison = dtviz.compare(frame, "y", preset="textbook")
    assert comparison.scores["training_accuracy"].tolist() == [1, 1, 1]
    assert comparison.scores["accuracy"].between(0.44, 0.56).all()
    assert comparison.scores["baseline"].iloc[0] == frame["y"].value_counts(normalize=True).max()
    assert comparison.winner is None


def test_scores_are_the_same_on_every_run():
    first, second = (dtviz.compare(mixed(2), "y").scores.drop(columns="seconds") for _ in range(2))
    assert first.equals(second)
    assert first.index.tolist() == ["id3", "c45", "cart"]


def test_a_clear_lead_is_named():
    contenders = {"stump": {"max_depth": 1}, "whole": {}}
    assert dtviz.compare(dtviz.load_sample("iris"), contenders=contenders).winner == "whole"


def test_a_tiny_table_leaves_one_out_and_says_how_little_that_proves():
    comparison = dtviz.compare(dtviz.load_sample("tennis"))
    assert comparison.contenders["id3"].evaluation.n_groups == 14
    assert "14 rows these scores prove little" in str(comparison.verdict)


def test_a_test_file_and_the_rows_in_dispute():
    training, test = mixed(3), mixed(4, 40)
    comparison = dtviz.compare(training, "y", test=test)
    predicted = pd.DataFrame(
        {a: dtviz.fit(training, "y", algorithm=a).predict(test) for a in comparison.contenders}
    )
    assert comparison.scores["accuracy"].tolist() == predicted.eq(test["y"], axis=0).mean().tolist()
    disputed = predicted[predicted.nunique(axis=1) > 1]
    assert comparison.disagreements.index.tolist() == (disputed.index + 1).tolist()
    assert comparison.disagreements.to_numpy().tolist() == disputed.to_numpy().tolist()


def test_a_numeric_target_compares_settings_of_cart():
    scores = dtviz.compare(dtviz.load_sample("fuel-economy")).scores
    assert scores.index.tolist() == ["cart", "cart-depth-2", "cart-unpruned"]
    assert (scores["rmse"] < scores["baseline"]).all()


def test_importance_equals_scikit_learns():
    from sklearn.tree import DecisionTreeRegressor

    frame = mixed(5, 200, 0, gaps=0)[["size", "count", "y"]]
    peer = DecisionTreeRegressor(max_depth=3).fit(frame[["size", "count"]].to_numpy(), frame["y"])
    comparison = dtviz.compare(frame, "y", preset="textbook", max_depth=3)
    assert comparison.importance["cart"].tolist() == pytest.approx(peer.feature_importances_)


def test_a_contender_takes_what_fit_takes_and_is_titled_by_what_it_is():
    table = dtviz.load_sample("tennis")
    held_out = {"prune": "holdout", "validation": table}
    contenders = {"id3": {}, "c45": {"algorithm": "cart"}, "held out": held_out}
    found = dtviz.compare(table, contenders=contenders).contenders.values()
    assert [(one.title, one.fit.options.algorithm) for one in found] == [
        ("ID3", "id3"),
        ("c45", "cart"),
        ("held out", "cart"),
    ]


def test_a_single_leaf_ranks_no_better_and_no_worse_than_a_coin():
    model = dtviz.fit(pd.DataFrame({"x": range(103), "y": [1] * 12 + [0] * 91}), "y", max_depth=0)
    assert cross_validate(model.fitted).scores["auc"] == pytest.approx(0.5)
