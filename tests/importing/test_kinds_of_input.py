"""The forms in which people hold their rows and build their pipelines."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import AdaBoostClassifier, ExtraTreesClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler, TargetEncoder
from sklearn.tree import DecisionTreeClassifier

import dtviz

ALL = pd.read_csv(dtviz.paths.APP_ROOT / "data" / "penguins.csv")[::3]
Y, WORDS = ALL.pop("species"), ["island", "sex"]
NUMBERS, FULL = ALL.drop(columns=WORDS), ALL.fillna({"sex": "male"}).fillna(0)


def tree(**settings):
    return DecisionTreeClassifier(random_state=0, **settings)


def encoding(encoder, columns=WORDS, **settings):
    return make_column_transformer((encoder, columns), remainder="passthrough", **settings)


CASES = {
    "category dtype": (
        [encoding(OneHotEncoder(), make_column_selector(dtype_include="category"))],
        ALL.astype(dict.fromkeys(WORDS, "category")),
    ),
    "None for gaps": ([OneHotEncoder()], ALL[WORDS].astype(object).where(ALL.notna(), None)),
    "nullable numbers": ([SimpleImputer(), StandardScaler()], NUMBERS.convert_dtypes()),
    "pandas between steps": (
        [
            encoding(OrdinalEncoder(), verbose_feature_names_out=False).set_output(
                transform="pandas"
            ),
            encoding(StandardScaler(), ["year", "sex"]),
        ],
        ALL,
    ),
    "every column encoded": ([OneHotEncoder(min_frequency=3)], FULL),
    "array of objects": ([encoding(OneHotEncoder(), [0, 5])], ALL.to_numpy()),
    "array of text": ([OrdinalEncoder()], FULL[WORDS].to_numpy(str)),
    "lists": ([], NUMBERS.to_numpy().tolist()),
    "sparse": ([], sparse.csr_matrix(NUMBERS.fillna(0))),
    "dummies": ([], pd.get_dummies(ALL)),
    "numbered columns": ([StandardScaler()], NUMBERS.set_axis(range(5), axis="columns")),
    "Polars": ([encoding(OneHotEncoder())], pl.from_pandas(FULL)),
}


@pytest.mark.parametrize("case", CASES)
def test_predictions_are_the_pipelines(case):
    steps, rows = CASES[case]
    pipeline = make_pipeline(*steps, tree(max_depth=5, max_features=2)).fit(rows, Y)
    model = dtviz.from_sklearn(pipeline, rows, Y)
    assert np.allclose(model.predict_proba(rows), pipeline.predict_proba(rows))
    assert model.n_leaves == pipeline[-1].get_n_leaves()


@pytest.mark.parametrize("seed", range(12))
def test_a_target_encoders_splits_between_its_folds_divide_no_new_rows(seed):
    encoder = TargetEncoder(cv=KFold(5, shuffle=True, random_state=seed))
    rows = ALL if seed % 2 else ALL[WORDS]
    pipeline = make_pipeline(encoding(encoder), tree(max_depth=5, max_features=2)).fit(rows, Y)
    model = dtviz.from_sklearn(pipeline, rows, Y)
    new = pd.concat([rows, rows.assign(sex=np.nan), rows.assign(island="Ross")])
    for one in (model, dtviz.load(model.to_json().encode())):
        assert np.allclose(one.predict_proba(new), pipeline.predict_proba(new))
    assert model.segments()["rows"].sum() == len(rows)


def test_trees_out_of_other_estimators():
    rows, y = NUMBERS.fillna(0), Y == "Adelie"
    trees = [
        GridSearchCV(tree(), {"max_depth": [2]}, cv=2).fit(rows, y).best_estimator_,
        AdaBoostClassifier(n_estimators=3).fit(rows, y).estimators_[-1],
        ExtraTreesClassifier(1, random_state=0).fit(rows, y).estimators_[0],
        tree(monotonic_cst=[1, 0, 0, 0, 0]).fit(rows, y),
    ]
    for fitted in trees:
        model = dtviz.from_sklearn(fitted, rows, y)
        given = rows if hasattr(fitted, "feature_names_in_") else rows.to_numpy()
        assert np.allclose(model.predict_proba(rows), fitted.predict_proba(given))
        assert model.classes == [False, True]
        assert model.root.weight == pytest.approx(len(rows))


def test_segments_are_counted_on_the_given_rows():
    fitted, rows, y = tree(max_depth=3).fit(NUMBERS, Y), NUMBERS[::9], Y[::9]
    model = dtviz.from_sklearn(fitted, rows, y, positive="Gentoo")
    segments = model.segments().query("rows > 0")
    expected = (y == "Gentoo").groupby(model.apply(rows)).agg(["size", "mean"]).loc[segments.index]
    assert np.allclose(segments[["rows", "rate"]], expected)


@pytest.mark.filterwarnings("error::dtviz.DataWarning")
def test_a_column_of_mostly_unseen_categories_is_named_when_they_count_as_other():
    rows = pd.DataFrame({"sex": ["female"] * 20 + ["male", "diverse"] * 5 + [np.nan] * 2})
    answers = rows["sex"].fillna("female") == "female"
    pipeline = make_pipeline(
        SimpleImputer(strategy="most_frequent"),
        OneHotEncoder(handle_unknown="ignore"),
        DecisionTreeClassifier(random_state=0),
    ).fit(rows, answers)
    model = dtviz.from_sklearn(pipeline, rows, answers)

    for cells in (["F", "M", "male", "female", np.nan], ["(other)"] * 3):
        new = pd.DataFrame({"sex": cells})
        assert model.predict(new).tolist() == pipeline.predict(new).tolist()
    new = pd.DataFrame({"sex": ["F", "M", "F", "male", "female", np.nan]})
    with pytest.warns(dtviz.DataWarning, match=r"“sex”, most cells .*: F, M\. .* as \(other\)"):
        assert model.predict(new).tolist() == pipeline.predict(new).tolist()
