"""Counts, weights and ordered categories: how they are found, chosen and kept."""

import io
from itertools import product
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

from dtviz import DataError, load_sample, read_table
from dtviz.export import link, project
from dtviz.export.project import Project
from dtviz.export.saved import migration
from dtviz.export.saved.forms import TableForm
from dtviz.export.saved.saved_table import unpack_table
from dtviz.table.remarks import remarks
from dtviz.table.summary import summarise
from dtviz.table.table import Table

CASES = Path(__file__).parent / "cases"
SIZES = ["M", "L", "S"]


def frequencies(name="Freq"):
    rows = product(SIZES, ["f", "m"], ["no", "yes"])
    frame = pd.DataFrame(rows, columns=["size", "sex", "bought"])
    return frame.assign(**{name: [3, 0, 8, 1, 40, 7, 2, 2, 19, 5, 6, 30]})


def read(frame, **options):
    return read_table(frame.to_csv(index=False).encode(), **options)


def notice(table, code):
    return next((n for n in table.notices if n.code == f"table.notice.{code}"), None)


def with_words(words, rows=30):
    cells = (list(words) * rows)[:rows]
    return read(pd.DataFrame({"x": cells, "y": (["a", "b"] * rows)[:rows]}))


@pytest.mark.parametrize("name", ["Freq", "count", "n", "人数"])
def test_frequency_table_is_recognised_and_can_be_undone(name):
    table = read(frequencies(name))
    assert (table.count, table.target, table.features) == (name, "bought", ["size", "sex"])
    assert (table.cases.sum(), table.left_out) == (123, [])
    undone = notice(table, "count").undo.apply(table)
    assert (undone.count, undone.target, undone.features[-1]) == (None, "bought", name)


def test_other_choices_leave_a_recognised_count_alone():
    table = read(frequencies().rename_axis("id").reset_index())
    assert (table.count, table.left_out) == ("Freq", ["id"])
    assert notice(table.with_target("sex"), "count")
    assert table.with_use("id", True).with_use("sex", False).count == "Freq"
    assert table.with_weight("id").count == "Freq"


def test_counts_that_were_measured_are_not_cases():
    twice = pd.concat([frequencies("count")] * 2)
    assert read(twice).count is None
    assert read(frequencies(), target="Freq").count is None
    assert read(frequencies(), task="regression").target == "Freq"
    offered = read(twice, target="bought")
    assert notice(offered, "perhaps_count").undo.apply(offered).count == "count"


def test_a_column_called_weight_is_only_offered():
    table = read(frequencies("weight"), target="bought")
    assert (table.weight, table.count, table.features[-1]) == (None, None, "weight")
    taken = notice(table, "perhaps_weight").undo.apply(table)
    assert (taken.weight, taken.features) == ("weight", ["size", "sex"])


def test_arff_weights_have_the_role():
    table = read_table(CASES / "row_weights.arff")
    assert 50 in table.frame[table.weight].tolist()
    undone = notice(table, "weight").undo.apply(table)
    assert (undone.weight, undone.features) == (None, table.features)


def test_a_column_has_one_role():
    table = read(frequencies("w"), weight="w")
    assert (table.weight, table.target) == ("w", "bought")
    assert (table.with_count("w").count, table.with_count("w").weight) == ("w", None)
    assert table.with_target("w").weight is None
    assert table.with_use("w", True).features == ["size", "sex", "w"]
    assert table.with_use("w", False).left_out == ["w"]
    for column in ("bought", "sex", "absent"):
        with pytest.raises(DataError, match=column):
            table.with_count(column)


def test_summary_counts_cases():
    frame = frequencies()
    frame.loc[4, "sex"] = None
    table = read(frame, count="Freq")
    repeated = read(frame.loc[frame.index.repeat(frame.pop("Freq"))])
    shown = ["missing", "distribution"]
    pd.testing.assert_frame_equal(summarise(table)[shown][:3], summarise(repeated)[shown])
    assert (summarise(table)["role"]["Freq"], remarks(table)) == ("count", [])


@pytest.mark.parametrize(
    "scale",
    [
        ["low", "Medium", "HIGH", "very_high"],
        ["Strongly disagree", "Disagree", "Neutral", "Agree"],
        ["S", "M", "L", "XL"],
        ["低", "中", "高"],
        ["不同意", "一般", "同意", "非常同意"],
        ["小", "中", "大"],
    ],
)
def test_scale_is_recognised_and_can_be_undone(scale):
    mixed = [*scale[1:], scale[0]]
    table = with_words(mixed)
    assert (table.columns["x"].ordered, list(table.columns["x"].categories)) == (True, scale)
    assert table.frame["x"].tolist()[: len(mixed)] == mixed
    undone = notice(table, "scale").undo.apply(table).columns["x"]
    assert (undone.ordered, list(undone.categories)) == (False, mixed)


@pytest.mark.parametrize(
    ("words", "rows"),
    [(["low", "high"], 30), (["low", "high", "unknown"], 30), (["low", "high", "medium"], 14)],
)
def test_no_order_is_guessed_for_other_words_or_for_homework(words, rows):
    assert not with_words(words, rows).columns["x"].ordered


def test_order_must_list_every_category_once():
    table = with_words("cab")
    assert table.with_order("x", "abcd").columns["x"].categories == tuple("abcd")
    for order in ("ac", "abbc"):
        with pytest.raises(DataError, match="Check b"):
            table.with_order("x", order)
    numbers = with_words([3, 1, 2]).with_order("x", [1, 2, 3]).columns["x"]
    assert (numbers.categories, numbers.ordered) == (("1", "2", "3"), True)


def test_declared_orders(tmp_path):
    steps = pd.Categorical(list("bcab"), list("cba"), ordered=True)
    frame = pd.DataFrame({"x": steps, "y": list("uvuv")})
    pyreadstat.write_sav(
        frame.assign(x=steps.codes),
        tmp_path / "a.sav",
        variable_value_labels={"x": dict(enumerate("cba"))},
        variable_measure={"x": "ordinal"},
    )
    sources = io.BytesIO(frame.to_parquet()), tmp_path / "a.sav"
    for table in (Table.from_frame(frame, "y"), *map(read_table, sources)):
        assert (table.columns["x"].categories, table.columns["x"].ordered) == (tuple("cba"), True)
        assert table.with_cells(table.cells[:3]).columns["x"].ordered
        assert not table.with_order("x", None).columns["x"].ordered


def roles(table):
    orders = [column.categories for column in table.columns.values() if column.ordered]
    return table.count, table.weight, table.features, orders


def test_roles_follow_renaming_and_editing():
    table = read(frequencies()).with_order("sex", ["m", "f"])
    cells = table.cells.rename(columns={"Freq": "people", "sex": "g"})
    cells.loc[0, ["g", "people"]] = ["x", "9"]
    edited = table.with_cells(cells)
    assert roles(edited) == ("people", None, ["size", "g"], [("S", "M", "L"), ("m", "f", "x")])
    assert notice(edited, "not_in_order")
    assert edited.with_cells(cells.drop(columns="people")).count is None


def test_roles_follow_a_change_of_sheet():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        frequencies("w").to_excel(writer, sheet_name="a", index=False)
        frequencies("w")[::-1].to_excel(writer, sheet_name="b", index=False)
    table = read_table(book, sheet="a", weight="w").with_order("size", "LMS")
    assert roles(table.with_options(sheet="b")) == roles(table)


@pytest.mark.parametrize(
    "make",
    [
        lambda: read(frequencies()),
        lambda: read(frequencies()).with_count(None).with_order("size", None),
        lambda: read(frequencies()).with_weight("Freq").with_order("sex", "mf"),
        lambda: load_sample("admissions"),
        lambda: load_sample("admissions").with_weight("Applicants"),
        lambda: load_sample("admissions").with_count(None).with_order("School grades", None),
        lambda: load_sample("tennis").with_order("temperature", ["cool", "mild", "hot"]),
    ],
)
def test_roles_are_saved(make):
    saved = Project(make())
    for opened in (
        project.from_json(project.to_gzip(saved)),
        link.from_query(link.to_query(saved)),
    ):
        assert roles(opened.table) == roles(saved.table)
        assert opened.table.sample == saved.table.sample


def test_version_1_gets_no_guesses():
    frame = frequencies()
    columns = [
        {"name": name, "kind": "categorical", "categories": list(cells.unique()), "ordered": True}
        | {"cells": cells.factorize()[0].tolist()}
        for name, cells in frame.iloc[:, :3].items()
    ]
    columns.append({"name": "Freq", "kind": "numeric", "dtype": "int64", "cells": list(frame.Freq)})
    for copies in (1, 3):
        old = {"name": "t", "target": "bought", "task": "classification", "left_out": []}
        old["columns"] = [column | {"cells": column["cells"] * copies} for column in columns]
        table = unpack_table(TableForm.model_validate(migration.table_of_version_1(old)))
        assert (roles(table), table.notices) == ((None, None, ["size", "sex", "Freq"], []), [])
