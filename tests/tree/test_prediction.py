"""Prediction against a readable walk down the tree."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from tests.learn.slow import records
from tests.learn.test_growth import RECIPES
from tests.random_tables import random_table
from tests.tree.walking import all_nodes, first_largest, walk


def with_gaps_and_strangers(frame, seed):
    random = np.random.default_rng(seed)
    rows = frame.drop(columns="y")
    for name in rows.select_dtypes("category"):
        rows[name] = rows[name].astype(object).mask(random.random(len(rows)) < 0.1, "unseen")
    return rows.mask(random.random(rows.shape) < 0.25)


@pytest.mark.parametrize("gaps", [0, 0.02, 0.2])  # with few, most surrogates are sought late
@pytest.mark.parametrize(("algorithm", "preset", "task"), RECIPES)
def test_prediction_equals_the_walk(algorithm, preset, task, gaps):
    for seed in range(5):
        frame = random_table(seed, rows=110, task=task, gaps=gaps)
        depth = {"max_depth": 5} if preset == "textbook" else {}
        model = dtviz.fit(frame[:90], "y", algorithm=algorithm, preset=preset, task=task, **depth)
        rows = with_gaps_and_strangers(frame[80:], seed)
        predicted = list(model.predict(rows))
        expected = np.array([walk(model.root, row, algorithm != "cart") for row in records(rows)])
        if task == "regression":
            assert predicted == pytest.approx(expected[:, 0])
            continue
        assert predicted == [model.classes[first_largest(shares)] for shares in expected]
        shares = model.predict_proba(rows)
        assert (list(shares.index), list(shares)) == (list(rows.index), model.classes)
        np.testing.assert_allclose(shares, expected, atol=1e-9)


@pytest.mark.parametrize("algorithm", ["id3", "cart"])
def test_many_rows_at_once_equal_a_few_at_a_time(algorithm):
    frame = random_table(2, rows=300, gaps=0.1)
    model = dtviz.fit(frame, "y", algorithm=algorithm, preset="textbook")
    rows = with_gaps_and_strangers(frame, 0)
    many = pd.concat([rows] * 250)
    assert (model.predict(many) == np.tile(model.predict(rows), 250)).all()
    np.testing.assert_allclose(
        model.predict_proba(many), np.tile(model.predict_proba(rows), (250, 1))
    )


@pytest.mark.parametrize(("algorithm", "to_the_left"), [("id3", "a"), ("cart", "b")])
def test_a_value_on_the_threshold(algorithm, to_the_left):
    model = dtviz.fit(pd.DataFrame({"x": [1, 3], "y": ["a", "b"]}), "y", algorithm=algorithm)
    assert list(model.predict(pd.DataFrame({"x": [2]}))) == [to_the_left]


def test_columns_are_matched_by_name_whatever_their_type_or_layout():
    frame = random_table(0, rows=200, columns=4, gaps=0, kinds=["whole"])
    model, rows = dtviz.fit(frame, "y", preset="textbook"), frame.drop(columns="y")
    expected = [model.classes[first_largest(walk(model.root, row, False))] for row in records(rows)]
    by_row = pd.DataFrame(np.ascontiguousarray(rows), columns=rows.columns, copy=False)
    types = [rows.astype(kind) for kind in ("float32", "int64", "Int64", "str")]
    for form in (rows, by_row, frame, rows.iloc[:, ::-1], *types):
        assert list(model.predict(form)) == expected
    assert list(model.predict(rows[::2])) == expected[::2]
    assert len(model.predict(rows[:0])) == len(model.predict_proba(rows[:0])) == 0
    with pytest.raises(dtviz.DataError, match="x2"):
        model.predict(rows.drop(columns="x2"))


def test_changing_the_frame_afterwards_does_not_change_the_model():
    frame = random_table(0, rows=60, gaps=0, kinds=["real"])
    model = dtviz.fit(frame, "y", preset="textbook")
    frame.iloc[:, :-1] = 0.0
    for node in all_nodes(model)[:5]:
        assert model.explain(node.path).features["gain"].max() == pytest.approx(node.gain or 0)


def test_a_table_of_new_rows_gets_a_prediction_for_each_of_them():
    training = dtviz.load_sample("tennis")
    model = dtviz.fit(training, algorithm="id3")
    rows = training.frame[training.features].astype(object)
    rows.iloc[2, -1] = None  # in the column that reading takes for the target
    new = dtviz.read_table(rows.to_csv(index=False).encode())
    assert len(new.frame) == 13
    assert list(model.predict(new)) == list(training.frame[training.target])
    assert len(model.predict_proba(new)) == 14
