"""Contributions, against a recursion over the nodes."""

import numpy as np
import pandas as pd
import pytest

import dtviz

PENGUINS = dtviz.load_sample("penguins").frame.dropna(subset=["sex", "body_mass_g"])


def with_gaps(frame):
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.2)


def test_a_worked_example_with_a_fractional_row():
    model = dtviz.fit(dtviz.load_sample("tennis"), algorithm="id3")
    outlook, humidity = model.root.feature, model.node((0,)).feature
    row = dtviz.load_sample("tennis").frame[:1]  # sunny and humid
    parts = model.contributions(row, positive=row[model.target].iloc[0]).iloc[0]
    assert parts[["base", outlook, humidity]].tolist() == pytest.approx(
        [5 / 14, 3 / 5 - 5 / 14, 0.4]
    )
    # Without an outlook, only the 5/14 of the row that are sunny are asked about humidity.
    unknown = row.assign(**{outlook: None})
    parts = model.contributions(unknown, positive=row[model.target].iloc[0]).iloc[0]
    assert parts[[outlook, humidity]].tolist() == pytest.approx([0, 5 / 14 * 0.4])
    assert model.apply(row).tolist() == ["0.0"]


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("sex", {"algorithm": "c45"}),
        ("sex", {"shrinkage": 20, "costs": {"male": 3}}),
        ("species", {"preset": "practical"}),
        ("species", {"algorithm": "c45"}),
        ("body_mass_g", {"task": "regression"}),
        ("sex", {"max_depth": 0}),
    ],
)
def test_a_row_adds_up_to_its_prediction(target, options):
    frame = PENGUINS[::3]
    model, rows = dtviz.fit(frame, target, **options), with_gaps(frame)
    parts, expected = model.contributions(rows), model.predict(rows)
    if model.classes:
        shares, positive = model.predict_proba(rows), model.tree.schema.positive
        columns = shares.columns.get_indexer(expected) if positive is None else positive
        expected = shares.to_numpy()[np.arange(len(rows)), columns]
    assert list(parts) == [*model.features, "base"]
    assert parts.index.equals(rows.index)
    assert np.allclose(parts.sum(axis=1), expected)
    assert not parts[model.importance.index[model.importance == 0]].any(axis=None)


def test_each_step_is_put_down_to_its_feature():
    rows = PENGUINS[::4]
    model = dtviz.fit(rows, "body_mass_g", task="regression", preset="textbook", max_depth=4)
    for path, (_, parts) in zip(
        model.apply(rows), model.contributions(rows).iterrows(), strict=True
    ):
        node = model.node([int(step) for step in path.split(".")])
        expected = pd.Series(0.0, parts.index)
        while node.parent:
            expected[node.parent.feature] += node.prediction - node.parent.prediction
            node = node.parent
        expected["base"] = rows["body_mass_g"].mean()
        assert np.allclose(parts, expected)
    assert model.importance.sum() == pytest.approx(1)


def test_a_feature_may_be_called_base():
    frame = pd.DataFrame({"base": [0, 1], "y": [2.5, 4.5]})
    parts = dtviz.fit(frame, "y", task="regression").contributions(frame)
    assert parts.to_dict("list") == {"base": [-1, 1], "base_": [3.5, 3.5]}
