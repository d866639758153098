"""What an imported tree says of itself, and what is refused."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtviz
from dtviz import charts
from dtviz.analysis.evaluating.evaluation import cross_validate

IRIS = pd.read_csv(dtviz.paths.APP_ROOT / "data" / "iris.csv")
X, Y = IRIS.iloc[:, :4], IRIS.iloc[:, 4]


def tree(**settings):
    return DecisionTreeClassifier(random_state=0, **settings)


def every_why(model):
    return [model.explain(model.tree.path(node)) for node in model.tree.preorder()]


def test_it_speaks_of_the_original_categories_and_units():
    rows = pd.DataFrame({"sex": ["female"] * 4 + ["male"] * 4, "age": [10, 20, 30, 40] * 2})
    y = ["yes"] * 5 + ["no"] * 3
    words = make_pipeline(
        SimpleImputer(strategy="most_frequent"),
        OneHotEncoder(drop="first", handle_unknown="ignore"),
    )
    columns = make_column_transformer((words, ["sex"]), (StandardScaler(), ["age"]))
    model = dtviz.from_sklearn(make_pipeline(columns, tree()).fit(rows, y), rows, y)
    assert [one.text() for one in model.root.branches] == ["sex = female", "sex = male"]
    assert [one.text() for one in model.node((1,)).branches] == ["age ≤ 15", "age > 15"]
    assert model.root.categories == [["female"], ["male"]]


def test_an_ordinal_encoder_that_was_given_an_order_makes_a_scale():
    rows, y = pd.DataFrame({"size": ["S", "M", "L", "XL"]}), [0, 0, 1, 1]
    pipeline = make_pipeline(OrdinalEncoder(categories=[["S", "M", "L", "XL"]]), tree())
    model = dtviz.from_sklearn(pipeline.fit(rows, y), rows, y)
    assert [one.text() for one in model.root.branches] == ["size ≤ M", "size ≥ L"]


@pytest.mark.parametrize("settings", [{}, {"criterion": "entropy", "min_samples_leaf": 5}])
@pytest.mark.parametrize("class_weight", [None, {"setosa": 1, "versicolor": 4, "virginica": 2}])
def test_on_its_own_rows_each_split_is_the_best_and_gains_what_it_did(settings, class_weight):
    weights = np.random.default_rng(0).random(len(X)) + 0.5
    fitted = tree(class_weight=class_weight, **settings).fit(X, Y, sample_weight=weights)
    model, own = dtviz.from_sklearn(fitted, X, Y, sample_weight=weights), fitted.tree_
    total = own.impurity * own.weighted_n_node_samples
    gains = (
        total - total[own.children_left] - total[own.children_right]
    ) / own.weighted_n_node_samples
    for why, gain in zip(every_why(model), gains, strict=True):
        if not why.node.is_leaf:
            chosen = why.features.loc[why.node.feature]
            assert (chosen["reason"], chosen["gain"]) == ("chosen", pytest.approx(gain))
    assert np.allclose(model.importance, fitted.feature_importances_)


@pytest.mark.parametrize(
    ("fitted", "cause"),
    [
        (tree(max_features=1).fit(X, Y), "max_features"),
        (tree(splitter="random").fit(X, Y), "random splitter"),
        (tree().fit(X[::7], Y[::7]), "other rows"),
    ],
)
def test_a_split_that_is_not_the_best_has_its_likely_cause(fitted, cause):
    texts = [why.text() for why in every_why(dtviz.from_sklearn(fitted, X, Y))]
    worse = [text for text in texts if "not the best" in text]
    assert worse
    assert all(cause in text and "cause:" in text for text in worse)


def test_balanced_class_weights_are_those_of_the_training_rows():
    fitted = tree(class_weight="balanced", max_depth=3).fit(X[30:120], Y[30:120])
    model = dtviz.from_sklearn(fitted, X, Y)
    assert model.root.class_weights == {"setosa": 20, "versicolor": 50, "virginica": 20}


def test_one_hot_columns_cannot_make_two_groups():
    rows, y = pd.DataFrame({"town": list("abcd") * 5}), [0, 0, 1, 1] * 5
    model = dtviz.from_sklearn(make_pipeline(OneHotEncoder(), tree()).fit(rows, y), rows, y)
    # One town against three leaves a Gini of 3/4 × 4/9, and two against two leave none.
    assert model.explain().features.loc["town", "gain"] == pytest.approx(1 / 2 - 1 / 3)
    assert "would reach 0.500" in (text := model.explain().text())
    assert "one-hot" in text


def test_everything_works_on_a_few_other_rows():
    fitted = DecisionTreeRegressor(max_depth=4, random_state=0).fit(X.iloc[:, 1:], X.iloc[:, 0])
    model = dtviz.from_sklearn(fitted, X.iloc[:9, 1:], X.iloc[:9, 0])
    assert model.root.weight == 150
    assert any("None of the given rows" in why.text() for why in every_why(model))
    assert model.explain().values(model.root.feature)[0].size == 9
    assert charts.gain_bars(model).data
    assert charts.gain_curve(model, model.root.feature).data
    assert model.to_svg(detailed=True).startswith("<svg")
    assert "cannot fit it again" in (report := model.to_html())
    assert "150 rows" in report  # its picture is the fitted tree's


def test_what_needs_a_refit_says_that_it_cannot():
    model = dtviz.from_sklearn(tree().fit(X, Y), X, Y)
    for action in (lambda: cross_validate(model.fitted), lambda: charts.error_curve(model)):
        with pytest.raises(dtviz.DataError, match="cannot fit it again"):
            action()
    with pytest.raises(dtviz.DataError, match="by hand"):
        model.questions()


@pytest.mark.parametrize(
    ("estimator", "rows", "y", "words"),
    [
        (tree(), X, Y, "not fitted"),
        (make_pipeline(StandardScaler(), tree()), X, Y, "not fitted"),
        (LogisticRegression(), X, Y, "not LogisticRegression"),
        (RandomForestClassifier(), X, Y, "estimators_"),
        (tree().fit(X, np.column_stack([Y, Y])), X, Y, "2 outputs"),
        (make_pipeline(PCA(2), tree()).fit(X, Y), X, Y, "PCA"),
        (make_pipeline(SimpleImputer(missing_values=0), tree()).fit(X, Y), X, Y, "takes 0"),
        (tree().fit(X, Y), X.iloc[:, 1:], Y, "absent"),
        (tree().fit(X.to_numpy(), Y), X.iloc[:, 1:], Y, "4 columns, but these rows have 3"),
        (tree().fit(X, Y), X.assign(**{X.columns[2]: "long"}), Y, "numbers, not long"),
        (tree().fit(X, Y), X, Y[1:], "149 values"),
        (tree().fit(X, Y), X, Y.replace("setosa", "rose")[:100].tolist() + ["rose"] * 50, "rose"),
        (tree().fit(X, Y), X[:0], Y[:0], "no rows"),
    ],
)
def test_refusals_name_their_cause(estimator, rows, y, words):
    with pytest.raises(dtviz.DataError, match=words):
        dtviz.from_sklearn(estimator, rows, y)
