import io

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.analysis.explaining.prediction import trace
from dtviz.analysis.explaining.reasons import verdict, where_missing_went, why_lost
from dtviz.export.scored import scored, to_csv
from dtviz.table.matching import rows_of
from dtviz.ui.widgets.row_numbers import parse_row_numbers
from tests.made_up import mixed


def _why(sample, path=(), **settings):
    return dtviz.fit(dtviz.load_sample(sample), **settings).explain(path)


@pytest.mark.parametrize(
    ("sample", "path", "settings", "words"),
    [
        ("watermelon-2.0", (0,), {}, "ties with 脐部 and 触感 at a gain of 0.458"),
        ("watermelon-2.0", (2,), {}, "of one class"),
        ("watermelon-2.0", (0, 1, 2), {}, "No training row"),
        ("watermelon-2.0", (0,), {"max_depth": 1}, "depth limit of 1"),
        ("watermelon-2.0", (1,), {"min_samples_split": 6}, "needs 6 rows, and this node has 5"),
        ("watermelon-2.0", (), {"min_gain": 0.5}, "below the minimum of 0.5"),
        ("watermelon-2.0", (1,), {"max_leaves": 3}, "within 3 leaves: it replaces a split on 触感"),
        ("watermelon-2.0", (), {"overrides": {(): None}}, "by hand"),
        ("xor", (), {}, "no split gains anything"),
    ],
)
def test_a_node_says_why(sample, path, settings, words):
    assert words in str(verdict(_why(sample, path, algorithm="id3", **settings)))


def test_the_tallest_bar_is_told_why_it_lost():
    why = _why("tennis-numeric", algorithm="c45", average_gain=True)
    # The gains are 0.247, 0.113, 0.102 and 0.048.
    assert "**temperature** scores 0.305, but is ruled out" in str(verdict(why))
    assert "below the average of 0.128" in str(why_lost(why, "temperature"))


def test_missing_rows_go_in_the_books_shares():
    told = str(where_missing_went(_why("watermelon-2.0-alpha", algorithm="id3")))
    assert (
        "(2) went down every branch as fractional rows: 47% to 清晰, 33% to 稍糊, 20% to 模糊"
        in told
    )


def test_a_surrogate_is_named_in_training_and_in_prediction():
    frame = pd.DataFrame(
        {"a": [*range(20), np.nan], "b": [*range(0, -19, -1), 5, -12], "y": ["p"] * 10 + ["q"] * 11}
    )
    model = dtviz.fit(frame, "y", overrides={(): "a"})
    assert "has a value for: b ≥ -9.5 (agrees on 95% of the rows)" in str(
        where_missing_went(model.explain())
    )
    route = trace(model.tree, np.array([np.nan, -15.0]))
    assert route.prediction == "q"
    assert "follows the surrogate split b < -9.5" in str(route.missing_notes[0])


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_a_scored_file_keeps_its_cells_and_agrees_with_predict(algorithm):
    model, rows = dtviz.fit(mixed(0), "y", algorithm=algorithm), mixed(1, 30)
    rows["note"], rows["rule"] = ["=1+1", "-2", "@x", "+44 20", "-", "k;=1"] * 5, "mine"
    frame, _ = scored(model.tree, rows_of(rows.to_csv(index=False).encode(), model.tree.schema))
    back = pd.read_csv(io.BytesIO(to_csv(frame)), dtype={"note": str})
    assert list(back) == [*rows, "prediction", "probability", "rule_"]
    assert back["prediction"].tolist() == model.predict(rows).tolist()
    assert back["probability"].tolist() == pytest.approx(
        model.predict_proba(rows).max(axis=1), abs=1e-4
    )
    assert back["note"][:6].tolist() == ["'=1+1", "-2", "'@x", "+44 20", "-", "k;'=1"]


def test_row_numbers_as_people_type_them():
    assert parse_row_numbers("{４、5，9 - 7; 8}", 10) == (4, 5, 7, 8, 9)
    for typed, cause in (
        ("4, five", "five"),
        ("3-11", "Row 11"),
        ("0", "from 1"),
        (",", "not a row"),
    ):
        with pytest.raises(dtviz.DataError, match=cause):
            parse_row_numbers(typed, 10)


def test_a_formula_behind_any_kind_of_space_stays_text():
    spaces = [chr(code) for code in range(0x3001) if chr(code).isspace()]
    written = to_csv(pd.DataFrame({"note": [f"{space}=1" for space in spaces]})).decode()
    assert [space for space in spaces if f"'{space}=1" not in written] == []
