"""What the Data page says about the columns."""

import numpy as np
import pandas as pd
import pytest

from dtviz.table.reading import read_table
from dtviz.table.remarks import remarks
from dtviz.table.samples import load_sample
from dtviz.table.summary import summarise
from dtviz.table.table import Table

Y = ["a"] * 20 + ["b"] * 20


def table_of(x, y=Y):
    return Table.from_frame(pd.DataFrame({"x": x, "y": y}), "y")


def test_summary_of_a_small_table():
    summary = summarise(load_sample("watermelon-2.0-alpha").with_use("触感", False))
    assert summary.loc["色泽"].tolist() == [
        "categorical",
        "feature",
        pytest.approx(3 / 17),
        3,
        [6, 4, 4],
    ]
    assert summary["role"].tolist()[-2:] == ["left_out", "target"]


@pytest.mark.parametrize(
    "x",
    [
        np.arange(40.0),
        [-1.7e308, 1.7e308, np.inf, -np.inf, *range(36)],
        [str(n) for n in range(40)],
        pd.date_range("2024-01-01", periods=40),
        np.full(40, np.nan),
    ],
)
def test_distribution_counts_every_known_value_in_a_few_bars(x):
    bars = summarise(table_of(x)).loc["x", "distribution"]
    assert len(bars) <= 12
    assert sum(bars) == pd.Series(x).count()


@pytest.mark.parametrize(
    ("x", "y", "perfect"),
    [
        (np.arange(40.0), Y, True),
        (["p", "q"] * 10 + ["r"] * 20, Y, True),
        (np.arange(40.0), np.arange(40.0) * 3, True),
        (np.arange(40.0) * 7 % 40, Y, False),
        (["p"] * 21 + ["r"] * 19, Y, False),
    ],
)
def test_column_that_gives_the_target_away(x, y, perfect):
    assert [n.code for n in remarks(table_of(x, y))] == ["table.remark.perfect"] * perfect


def test_rare_class():
    (notice,) = remarks(table_of([1, 2] * 20, [*Y[1:], "c"]))
    assert "c (1)" in str(notice)


def test_an_id_that_recurs_is_left_out_and_other_wide_categories_are_pointed_out():
    rows = (f"p{row % 100},t{row % 60},{row % 7 / 2},{'ab'[row % 3 == 0]}" for row in range(300))
    table = read_table("\n".join(["Patient ID,town,dose,result", *rows]).encode())
    assert table.left_out == ["Patient ID"]
    assert "“town” has 60 categories" in " ".join(map(str, remarks(table)))
