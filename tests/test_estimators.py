"""The scikit-learn estimators keep its conventions and give dtviz's own trees."""

import importlib
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import dtviz
from dtviz.estimators import C45Classifier, CARTClassifier, CARTRegressor, ID3Classifier
from dtviz.learn.options import OPTION_NAMES, applies
from dtviz.learn.recipes import RECIPES

ALGORITHMS = {
    ID3Classifier: "id3",
    C45Classifier: "c45",
    CARTClassifier: "cart",
    CARTRegressor: "cart",
}
each_estimator = pytest.mark.parametrize("kind", ALGORITHMS)


def penguins(kind):
    """Text, gaps, and an index that is not the rows' positions."""
    target = "body_mass_g" if kind is CARTRegressor else "species"
    frame = pd.read_csv(dtviz.paths.APP_ROOT / "data" / "penguins.csv")
    frame = (
        frame.dropna(subset=target)
        .sort_values(target)
        .set_axis(range(999, 0, -1)[: frame[target].count()])
    )
    assert frame.isna().any(axis=None)
    return frame.drop(columns=target), frame[target]


@each_estimator
def test_passes_the_checks_of_scikit_learn(kind):
    check_estimator(kind(), on_skip=None)
    check_dataframe_column_names_consistency(kind.__name__, kind())


@each_estimator
def test_gives_the_tree_of_fit(kind):
    x, y = penguins(kind)
    estimator = kind(max_depth=3, prune=None).fit(x, y)
    frame = pd.concat([x, y], axis=1)
    model = dtviz.fit(frame, y.name, algorithm=ALGORITHMS[kind], max_depth=3, prune=None)
    assert estimator.model_.to_rules() == model.to_rules()
    assert estimator.predict(x).tolist() == model.predict(x).tolist()
    assert list(estimator.feature_names_in_) == list(x.columns)
    assert y.name not in x.columns


@each_estimator
def test_has_every_option_of_its_algorithm(kind):
    recipe = RECIPES[ALGORITHMS[kind]]
    options = {name for name in OPTION_NAMES if applies(name, recipe)}
    if len(recipe.criteria) == 1:
        options.remove("criterion")
    options |= set() if kind is CARTRegressor else {"class_weight"}
    options |= set() if recipe.regression else {"min_weight_fraction_leaf"}
    assert set(kind().get_params()) == {"preset", *options}


@each_estimator
def test_survives_pickling_with_its_surrogates(kind):
    x, y = penguins(kind)
    complete = x.notna().all(axis=1)
    estimator = kind().fit(x[complete], y[complete])
    copy = pickle.loads(pickle.dumps(estimator))
    gaps = x.mask(np.random.default_rng(0).random(x.shape) < 0.3)
    assert copy.predict(gaps).tolist() == estimator.predict(gaps).tolist()


@each_estimator
def test_works_in_a_pipeline_under_a_grid_search(kind):
    x, y = penguins(kind)
    x, y = x.sample(frac=1, random_state=0), y.sample(frac=1, random_state=0)
    columns = make_column_transformer(("drop", ["year"]), remainder="passthrough")
    pipeline = Pipeline([("columns", columns.set_output(transform="pandas")), ("tree", kind())])
    search = GridSearchCV(pipeline, {"tree__max_depth": [0, 4]}, cv=3, error_score="raise")
    assert search.fit(x, y).best_params_ == {"tree__max_depth": 4}
    assert search.best_score_ > 0.7


def test_a_pickle_holds_no_rows():
    x = pd.DataFrame({"size": np.arange(3000.0), "note": "Ms Secret"})
    estimator = CARTClassifier(preset="textbook").fit(x, x["size"].to_numpy() > 1500)
    packed = pickle.dumps(estimator)
    assert len(packed) < 5000
    assert b"Secret" not in packed
    assert estimator.model_.explain().node.feature == "size"


def test_weights_and_sizes_are_those_of_scikit_learn():
    x, y = make_classification(120, 5, n_informative=3, n_redundant=0, random_state=0)
    weights, settings = np.linspace(0.2, 3, 120), {"max_depth": 2, "class_weight": {0: 1, 1: 3}}
    ours = CARTClassifier(preset="textbook", **settings).fit(x, y, sample_weight=weights)
    theirs = DecisionTreeClassifier(**settings).fit(x, y, sample_weight=weights)
    assert np.allclose(ours.predict_proba(x), theirs.predict_proba(x))
    assert np.allclose(ours.feature_importances_, theirs.feature_importances_)
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())
    assert pd.factorize(ours.apply(x))[0].tolist() == pd.factorize(theirs.apply(x))[0].tolist()


def test_selects_features_and_is_boosted():
    x = np.random.default_rng(0).normal(size=(200, 3))
    y = x[:, 0] + x[:, 2] > 0
    assert SelectFromModel(CARTClassifier()).fit(x, y).get_support().tolist() == [True, False, True]
    y = (x**2).sum(axis=1) > 2.4  # no one split helps much
    ours, theirs = (
        AdaBoostClassifier(kind(max_depth=1), n_estimators=15).fit(x, y).score(x, y)
        for kind in (CARTClassifier, DecisionTreeClassifier)
    )
    assert ours == theirs


def test_fit_takes_x_and_y():
    x, y = penguins(CARTClassifier)
    x, y = x[::8], y[::8]
    assert dtviz.fit(x, y).to_rules() == dtviz.fit(pd.concat([x, y], axis=1), y.name).to_rules()
    cells = np.array([[0.0, 1], [1, 1], [2, 1]])
    model = dtviz.fit(cells, ["no", "yes", "yes"], weight=[2, 1, 1])
    assert (model.features, model.target) == (["x0", "x1"], "y")
    assert model.root.class_weights == {"no": 1.5, "yes": 1.5}
    assert model.predict(cells).tolist() == ["no", "yes", "yes"]
    with pytest.raises(dtviz.DataError, match="2 values, but there are 3 rows"):
        dtviz.fit(cells, ["no", "yes"])
    with pytest.raises(dtviz.DataError, match="among the features"):
        dtviz.fit(x, x["sex"])


def test_probabilities_follow_the_sorted_classes():
    rows = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["blue", 9.0]]
    estimator = ID3Classifier().fit(rows, ["z", "z", "m", "a"])
    assert estimator.classes_.tolist() == ["a", "m", "z"]
    assert estimator.predict_proba([["red", 5.0], ["blue", 8.0]]).tolist() == [[0, 0, 1], [1, 0, 0]]


def test_a_feature_may_have_the_name_of_the_target():
    x = pd.DataFrame({"y": [0, 0, 1, 1]})
    assert CARTClassifier().fit(x, [5, 5, 7, 7]).predict(x).tolist() == [5, 5, 7, 7]


def test_a_bad_parameter_is_refused_on_fitting():
    with pytest.raises(dtviz.DataError, match="max_depth"):
        CARTRegressor(max_depth=-1).fit([[0], [1]], [0.5, 1.5])


def test_says_what_to_install(monkeypatch):
    monkeypatch.delitem(sys.modules, "dtviz.estimators")
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    with pytest.raises(ImportError, match="pip install scikit-learn"):
        importlib.import_module("dtviz.estimators")
