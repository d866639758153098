"""Random scikit-learn trees and pipelines, imported, against the estimator itself."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sklearn import preprocessing as pre
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtviz

pytestmark = pytest.mark.filterwarnings("ignore:Found unknown categories")

NUMBERS, WORDS = ["age", "tiny", "count", "single"], ["town", "grade", "code"]
GRADES = ["low", "middle", "high"]


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def random_rows(rng, size, gaps):
    frame = pd.DataFrame(
        {
            "age": rng.normal(40, 15, size).round(1),
            "tiny": rng.normal(0, 1e-3, size),
            "count": rng.integers(-3, 4, size),
            "single": rng.normal(5, 1, size).astype(np.float32),
            "flag": rng.random(size) < 0.5,
            "town": rng.choice(["Oslo", "Lima", "O'Hare", "NA", "北京"], size),
            "grade": rng.choice(GRADES, size),
            "code": rng.choice([7, 11, 30], size),
        }
    )
    for name in ("age", "single", "town"):
        frame[name] = frame[name].mask(rng.random(size) < gaps)
    return frame


def random_steps(rng):
    scalers = pre.StandardScaler(), pre.MinMaxScaler(clip=True), pre.RobustScaler()
    numbers = make_pipeline(
        pick(rng, "passthrough", SimpleImputer(), SimpleImputer(add_indicator=True)),
        pick(rng, "passthrough", pre.MaxAbsScaler(), *scalers),
    )
    one_hot = pre.OneHotEncoder(
        handle_unknown=pick(rng, "ignore", "infrequent_if_exist"),
        drop=pick(rng, None, "first"),
        max_categories=pick(rng, None, 3),
        sparse_output=False,
    )
    ordinal = pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    imputers = (SimpleImputer(strategy=strategy) for strategy in ("most_frequent", "constant"))
    words = make_pipeline(pick(rng, "passthrough", *imputers), pick(rng, one_hot, one_hot, ordinal))
    columns = [("words", words, WORDS), ("numbers", numbers, NUMBERS)]
    steps = [("columns", ColumnTransformer(columns, remainder=pick(rng, "drop", "passthrough")))]
    return steps + [("select", VarianceThreshold())] * pick(rng, 0, 0, 1)


def random_estimator(rng):
    """A fitted estimator, its rows, their target and their weights."""
    rows = random_rows(rng, 90, pick(rng, 0, 0.15))
    y = rng.normal(size=len(rows)) + rows["town"].isin(["Oslo", "NA"]) + rows["age"].isna()
    settings = {
        "max_depth": pick(rng, 3, 6, None),
        "splitter": pick(rng, "best", "best", "random"),
        "max_features": pick(rng, None, 2),
        "random_state": 0,
    }
    if rng.random() < 0.3:
        criterion = pick(rng, "squared_error", "absolute_error")
        tree = DecisionTreeRegressor(criterion=criterion, **settings)
    else:
        y = pd.Series(np.array(["a", "b", "c"])[np.digitize(y, pick(rng, [0.5], [0, 1]))])
        class_weight = pick(rng, None, "balanced", {"a": 0.1, "b": 3}, {"a": 1, "b": 0})
        if isinstance(class_weight, dict) and "c" in set(y):
            class_weight["c"] = 1
        criterion = pick(rng, "gini", "entropy")
        tree = DecisionTreeClassifier(criterion=criterion, class_weight=class_weight, **settings)
    weights = pick(rng, None, rng.random(len(rows)), rng.integers(0, 3, len(rows)))
    if rng.random() < 0.25:
        rows = rows[[*NUMBERS, "flag"]]
        return tree.fit(rows, y, sample_weight=weights), rows, y, weights
    pipeline = Pipeline([*random_steps(rng), ("tree", tree)])
    return pipeline.fit(rows, y, tree__sample_weight=weights), rows, y, weights


def hard_rows(rng, model, estimator, training):
    """Rows on each threshold and on the floats next to it, with gaps and unseen categories."""
    parts = [training, random_rows(rng, 60, 0.3)[training.columns]]
    if "town" in training:
        parts.append(training[:30].assign(town="Quito"))
        parts.append(training[30:60].assign(code=12, grade="top"))
        parts.append(training[60:].assign(town=["oslo", "Lima ", "Ｌima"] * 10, grade="High"))
    leaves = pd.Series(model.apply(training))
    for index in np.flatnonzero(~model.tree.is_leaf):
        node = dtviz.tree.node.Node(model.tree, int(index))
        if node.threshold is None:
            continue
        cuts = [node.threshold, float(f"{node.threshold:.6g}")]
        if not isinstance(estimator, Pipeline):
            own = estimator.tree_.threshold
            cuts.append(own[np.abs(own - node.threshold).argmin()])
        values = np.array(cuts, np.float32 if node.feature == "single" else float)
        values = np.concatenate([values, *(np.nextafter(values, end) for end in (-1e9, 1e9))])
        inside = np.flatnonzero(leaves.str.startswith(".".join(map(str, node.path))))
        parts.append(training.iloc[inside[:1].repeat(len(values))].assign(**{node.feature: values}))
    return pd.concat(parts, ignore_index=True)


def by_sql(model, rows):
    with closing(sqlite3.connect(":memory:")) as connection:
        rows.to_sql("rows", connection, index=False)
        return [answer for (answer,) in connection.execute(f"SELECT {model.to_sql()} FROM rows")]


def by_python(model, rows):
    exec(model.to_python(), module := {})
    return [module["predict"](row) for row in rows.to_dict("records")]


@pytest.mark.parametrize("seed", range(30))
def test_every_route_predicts_what_the_estimator_does(seed):
    rng = np.random.default_rng(seed)
    estimator, training, y, weights = random_estimator(rng)
    model = dtviz.from_sklearn(estimator, training, y, sample_weight=weights)
    rows = hard_rows(rng, model, estimator, training)
    expected, saved = estimator.predict(rows).tolist(), dtviz.load(model.to_json().encode())
    assert model.predict(rows).tolist() == expected
    assert saved.predict(rows).tolist() == expected
    assert by_sql(model, rows) == expected
    assert by_python(model, rows) == expected
    assert saved.to_rules() == model.to_rules()
    if model.classes:
        for one in (model, saved):
            assert np.allclose(one.predict_proba(rows), estimator.predict_proba(rows), 0, 1e-8)
    assert "other_rows" not in model.fitted.origin.causes
    for index in list(model.tree.preorder())[:4]:
        assert model.explain(model.tree.path(index)).text()


@pytest.mark.parametrize("seed", range(30, 34))
def test_each_database_predicts_what_the_estimator_does(seed, database):
    rng = np.random.default_rng(seed)
    estimator, training, y, weights = random_estimator(rng)
    model = dtviz.from_sklearn(estimator, training, y, sample_weight=weights)
    rows = hard_rows(rng, model, estimator, training)
    rows = rows.astype({"single": float})
    found = database.evaluate(model.to_sql(database.dialect), rows)
    assert found == estimator.predict(rows.astype({"single": np.float32})).tolist()


def test_words_that_a_loader_makes_truth_values_are_still_known(database, tmp_path):
    rows, y = pd.DataFrame({"member": ["yes", "no", "no"] * 4}), ["a", "b", "b"] * 4
    encoder = pre.OneHotEncoder(handle_unknown="ignore")
    model = dtviz.from_sklearn(
        make_pipeline(encoder, DecisionTreeClassifier()).fit(rows, y), rows, y
    )
    rows.to_csv(path := tmp_path / "rows.csv", index=False)
    for answers in database.on_file(model.to_sql(database.dialect), path).values():
        assert answers == y


def test_another_spelling_is_the_known_category_where_the_pipeline_has_no_answer():
    rows, y = pd.DataFrame({"sex": ["female", "male", "male"] * 4}), ["a", "b", "b"] * 4
    pipeline = make_pipeline(pre.OneHotEncoder(), DecisionTreeClassifier()).fit(rows, y)
    new = pd.DataFrame({"sex": ["Female", "MALE"]})
    with pytest.raises(ValueError, match="unknown categories"):
        pipeline.predict(new)
    assert dtviz.from_sklearn(pipeline, rows, y).predict(new).tolist() == ["a", "b"]


def test_a_tree_of_a_forest_has_the_names_of_the_classes():
    rng = np.random.default_rng(0)
    rows = random_rows(rng, 80, 0.1)[NUMBERS]
    y = rng.choice(["no", "maybe", "yes"], len(rows))
    forest = RandomForestClassifier(3, class_weight="balanced", random_state=0).fit(rows, y)
    for tree in forest.estimators_:
        model = dtviz.from_sklearn(tree, rows, y)
        expected = forest.classes_[tree.predict(rows.to_numpy()).astype(int)]
        assert model.predict(rows).tolist() == expected.tolist()


def test_an_array_goes_by_the_order_of_its_columns():
    rng = np.random.default_rng(1)
    cells, y = rng.normal(size=(60, 3)), rng.integers(0, 2, 60)
    columns = ColumnTransformer([("scale", pre.StandardScaler(), [2, 0])])
    for steps in ([], [pre.StandardScaler()], [columns]):
        estimator = make_pipeline(*steps, DecisionTreeClassifier(random_state=0)).fit(cells, y)
        new = rng.normal(size=(200, 3))
        model = dtviz.from_sklearn(estimator, cells, y)
        assert model.predict(new).tolist() == estimator.predict(new).tolist()
