"""Exported Python, executed, against ``predict``."""

import ast
import datetime as dt
import inspect
import sys

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.dataset import cells


def run(model):
    module = {}
    exec(model.to_python().encode(), module)
    return module


def check(model, rows):
    module, expected = run(model), model.predict(rows).tolist()
    records = rows.to_dict("records")
    assert [module["predict"](row) for row in records] == expected
    assert module["predict_all"](iter(records)) == expected
    without_gaps = [{k: v for k, v in row.items() if not pd.isna(v)} for row in records]
    assert [module["predict"](row) for row in without_gaps] == expected
    if "decide" in module:  # all that a large tree has
        assert [module["decide"](module["read"](row)) for row in records] == expected


@pytest.mark.parametrize("seed", range(3))
def test_agrees_on_awkward_tables(awkward, seed):
    check(*awkward(seed))


def test_agrees_on_edge_cases(edge_case):
    check(*edge_case)


@pytest.mark.parametrize("algorithm", ["cart", "id3"])
def test_a_tree_thousands_of_levels_deep_runs(shaped, algorithm):
    check(*shaped([2] + [0, 2] * 2999 + [0, 0], algorithm))


def test_200_000_nodes_run(shaped):
    model, rows = shaped([2] * 100_000 + [0] * 100_001, "cart")
    predict = run(model)["predict"]
    assert [predict(row) for row in rows.to_dict("records")] == model.predict(rows).tolist()


def test_imports_only_from_the_standard_library(awkward):
    nodes = list(ast.walk(ast.parse(awkward(1)[0].to_python())))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [node.names[0].name for node in nodes if isinstance(node, ast.Import)]
    assert {module.split(".")[0] for module in modules} <= sys.stdlib_module_names


def answers_for(training, cells):
    """The exported module, and the cells as rows."""
    text = "x;y\n" + "".join(
        f"{cell};{'low' if n < 2 else 'high'}\n" for n, cell in enumerate(training)
    )
    model = dtviz.fit(dtviz.read_table(text.encode()), preset="textbook")
    return run(model), [{"x": cell} for cell in cells]


@pytest.mark.parametrize(
    ("training", "cells"),
    [
        (["01/20/2024", "02/20/2024", "09/20/2024", "10/20/2024"], ["11/02/2024", "25/10/2024"]),
        (["20/01/2024", "20/02/2024", "20/09/2024", "20/10/2024"], ["02/11/2024", "10/25/2024"]),
        (["2024-01-20", "2024-02-20", "2024-09-20", "2024-10-20"], ["11/02/2024", "25/10/2024"]),
        (["1.5", "2.5", "900.5", "950.5"], ["1,250", "920,5"]),
        (["1,5", "2,5", "900,5", "950,5"], ["1.250", "920.5"]),
    ],
)
def test_a_file_in_another_order_or_mark_is_read_whole_or_stops(training, cells):
    """Read as the training table was, the first cell would be high."""
    module, rows = answers_for(training, cells)
    assert module["predict_all"](rows) == ["low", "high"]
    with pytest.raises(ValueError, match=f"{cells[1]}.*predict_all"):
        list(map(module["predict"], rows))


def test_a_column_with_too_many_unusual_cells_to_list_stops_on_another_order_too():
    days = pd.date_range("2024-01-01", periods=360).strftime("%m/%d/%Y 08:00 UTC").tolist()
    text = "x,y\n" + "".join(f"{day},{'low' if day < '07' else 'high'}\n" for day in days * 2)
    module = run(dtviz.fit(dtviz.read_table(text.encode()), preset="textbook"))
    rows = [{"x": "11/02/2024"}, {"x": "25/10/2024"}]
    assert module["predict_all"](rows) == ["low", "high"]
    assert [module["predict"]({"x": day}) for day in (days[0], days[-1])] == ["low", "high"]
    with pytest.raises(ValueError, match="predict_all"):
        list(map(module["predict"], rows))


def test_a_cell_that_the_training_table_had_shows_nothing_about_a_file():
    module, rows = answers_for(["1.5", "2.5", "900.5", "950,5"], ["1,250", "950,5"])
    assert module["predict_all"](rows) == list(map(module["predict"], rows)) == ["high", "high"]


def test_has_no_syntax_newer_than_python_3_11(awkward):
    for source in (awkward(1)[0].to_python(), inspect.getsource(cells)):
        assert ast.parse(source, feature_version=(3, 11)).body


def test_a_small_tree_reads_like_the_textbook():
    code = dtviz.fit(dtviz.load_sample("watermelon-3.0"), algorithm="id3").to_python()
    assert (
        "def predict(row, readers=None):\n"
        "    x = read(row, readers)\n"
        '    if x["纹理"] == "清晰":\n'
        '        if x["密度"] <= 0.3815:\n'
        '            return "否"\n'
    ) in code


def test_finds_categories_by_their_spelling_as_the_model_does():
    words = ["Red", "1", "TRUE", "a", "nan", "other", "other"]
    model = dtviz.fit(pd.DataFrame({"a": words, "y": words}), "y", algorithm="id3")
    for cell in [" RED ", 1, 1.0, True, "true", "A", "NaN", np.nan, pd.NA, pd.NaT, np.int64(1)]:
        check(model, pd.DataFrame({"a": pd.Series([cell], dtype=object)}))


def test_takes_durations_bins_and_numbers_in_text():
    spans, bins = pd.to_timedelta([1, 2, 1, 2], "h"), pd.cut([1, 1, 9, 9], 2)
    frame = pd.DataFrame({"span": spans, "bin": bins, "y": list("pqrs")})
    model = dtviz.fit(frame, "y", algorithm="id3")
    check(model, frame)
    check(model, frame.assign(span=["3600", "", "1e9", "-inf"]))


def test_reads_dates_as_pandas_does():
    frame = pd.DataFrame({"a": pd.to_datetime(["2024-01-01", "2024-01-02"]), "y": ["p", "q"]})
    date = run(dtviz.fit(frame, "y"))["date"]
    ticks = np.random.default_rng(0).integers(-6 * 10**16, 25 * 10**16, 300)
    for moment in [
        *ticks.astype("datetime64[us]"),
        dt.date(2000, 2, 29),
        dt.datetime(1900, 3, 1, 1, 2, 3, 400),
        pd.Timestamp("2024-07-01 00:30", tz="Asia/Kolkata"),
        "2024-12-31T23:59:59.5-03:30",
        "2024-01-01 08:15Z",
    ]:
        assert date(moment) == pd.Timestamp(moment).as_unit("us").asm8.astype(int)
    assert date("03-04-2024") == date("2024-03-04")
