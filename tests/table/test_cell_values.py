"""How cells become numbers, dates and categories, and what is said when they could be either."""

import datetime as dt
import math
import random

import pandas as pd
import pytest

from dtviz.dataset.cells import Format, date_readings
from dtviz.table.columns.roles import guess_task
from dtviz.table.reading import read_table


def read(*cells, separator="\t", name="x"):
    rows = [f"{cell}{separator}{'ab'[row % 2]}" for row, cell in enumerate(cells)]
    data = "\n".join([f"{name}{separator}label", *rows]).encode()
    return read_table(data, separator=separator, header=True)


def values(table):
    return [None if pd.isna(value) else value for value in table.frame["x"]]


def notice(table, code):
    (found,) = [notice for notice in table.notices if notice.code.endswith(code)]
    return found


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1 234,5", "1\u202f000"], [1234.5, 1000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["$5", "-$6.50", "$-7", "($8)"], [5, -6.5, -7, -8]),
        (["5,5 €", "12,50- €"], [5.5, -12.5]),
        ([" $ (1,200.00)", " $   5.50 ", " $ -   "], [-1200, 5.5, 0]),
        (["(3,50) €", "-  €", "1,5 €"], [-3.5, 0, 1.5]),
        (["1.1万", "8500", "9200元", "-2亿元", "3 千"], [11000, 8500, 9200, -2e8, 3000]),
        ([f"{n}千克" for n in range(3, 30, 3)], list(range(3, 30, 3))),
        (["7%", "0.5 %"], [7, 0.5]),
        (["１２．５", "−3", "+4", ".5", "1e3"], [12.5, -3, 4, 0.5, 1000]),
        (["inf", "-Infinity", "1.7e308"], [math.inf, -math.inf, 1.7e308]),
        (["9007199254740993", "1"], [2**53 + 1, 1]),
        (["1", "NA", "n/a", "null", "?", "-", "#REF!", "None", "2"], [1, *[None] * 7, 2]),
        ([f"{n} kg" for n in range(3, 30, 3)], list(range(3, 30, 3))),
    ],
)
def test_numbers(cells, numbers):
    assert values(read(*cells)) == numbers


@pytest.mark.parametrize(
    "cells",
    [
        ["$", "$$", "$$$"],
        ["0-10", "10-30", ">60"],
        ["TRUE", "FALSE"],
        ["007", "120"],
        ["1.2.10", "1.3.11"],
        ["None", "Some", "无", "NA"],
        ["+", "-"],
        ["a", "A"],
        ["AA", "Aa", "aa"],
        ["0", "1", "2"] * 10 + ["3+", "3+"],
    ],
)
def test_words_stay_as_written(cells):
    assert values(read(*cells)) == cells


def test_a_number_without_its_columns_unit_is_named():
    table = read(*(f"{n}k" for n in range(3, 60, 3)), "900")
    assert "900" in str(notice(table, "without_unit"))


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-16",
        "2024/3/16",
        "16/03/2024",
        "3/16/24",
        "16.03.2024",
        "16 Mar 2024",
        "16-Mar-24",
        "March 16th, 2024",
        "2024年3月16日",
        "2024-03-16T02:00:00+02:00",
        "2024-03-15T22:30:00-01:30",
        "3/16/2024 12:00 AM",
    ],
)
def test_dates(cell):
    assert values(read(cell, "", cell)) == [
        pd.Timestamp(2024, 3, 16),
        None,
        pd.Timestamp(2024, 3, 16),
    ]


def test_plain_dates_read_as_strptime_reads_them():
    def parsed(text, pattern):
        try:
            return dt.datetime.strptime(text, pattern)
        except ValueError:
            return None

    draw = random.Random(0).randrange
    for _ in range(2000):
        text = f"{draw(33)}/{draw(15):02}/{draw(1999, 2005)} {draw(26)}:{draw(63):02}:{draw(63):02}"
        expected = parsed(text, "%m/%d/%Y %H:%M:%S"), parsed(text, "%d/%m/%Y %H:%M:%S")
        assert date_readings(text, Format()) == expected


@pytest.mark.parametrize("cell", ["20240316", "45367"])
def test_numbers_can_be_called_dates(cell):
    assert values(read(cell).with_kind("x", "date")) == [pd.Timestamp(2024, 3, 16)]


@pytest.mark.parametrize(
    ("cell", "separator", "first", "other"),
    [
        ("1,234", "\t", 1234, 1.234),
        ("1,234", ";", 1.234, 1234),
        ("1.234", ",", 1.234, 1234),
        ("03/04/2024", ",", pd.Timestamp(2024, 3, 4), pd.Timestamp(2024, 4, 3)),
        ("03.04.2024", ",", pd.Timestamp(2024, 4, 3), pd.Timestamp(2024, 3, 4)),
    ],
)
def test_ambiguous_cell_is_named_and_one_click_from_its_other_reading(
    cell, separator, first, other
):
    table = read(cell, cell, separator=separator)
    (said,) = table.notices
    assert cell in str(said)
    assert values(table) == [first] * 2
    assert values(said.undo.apply(table)) == [other] * 2
    assert said.undo.apply(table).notices == []


def test_dollars_have_thousands_even_between_semicolons():
    table = read("$1,234", "$2,000", separator=";")
    assert (values(table), table.notices) == ([1234, 2000], [])


def test_another_column_settles_the_decimal_mark():
    table = read_table(b"x\tz\ty\n1.234\t0,5\ta\n980\t2\tb\n")
    assert values(table) == [1234, 980]
    assert table.columns["x"].format.decimal == ","


@pytest.mark.parametrize(
    ("cells", "code", "named"),
    [
        (["1.5", "2.5", "3,5"], "mixed_marks", "3,5"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "mixed_orders", "01/15/2024"),
        (["$5", "€6"], "units", "€"),
        (["5%", "0.06"], "some_percent", "%"),
        (["1", "2", "five"], "partly_numeric", "five"),
        (["2024-01-01"] * 9 + ["2024-02-30"], "unreadable_date", "2024-02-30"),
        (["007", "120"], "zeros", "007"),
    ],
)
def test_inconsistent_cells_are_named(cells, code, named):
    assert named in str(notice(read(*cells), code))


def test_spellings_merge_into_the_commonest_and_can_be_kept_apart():
    cells = ["yes", "Yes", "Yes", "Ｙｅｓ", "Yes.", "caf\u00e9", "cafe\u0301"]
    table = read(*cells)
    assert values(table) == ["Yes"] * 5 + ["caf\u00e9"] * 2
    assert values(notice(table, "merged").undo.apply(table)) == cells


def test_missing_marks_among_words_can_go_either_way():
    table = read("red", "?", "NA", "red")
    assert values(table) == ["red", None, "NA", "red"]
    assert values(notice(table, "marks").undo.apply(table)) == ["red", "?", "NA", "red"]
    assert values(notice(table, "na_kept").undo.apply(table)) == ["red", None, None, "red"]


def test_whole_number_classes_are_integers():
    table = read_table(b"x,y\n5,1.0\n3,0.0\n9,1\n4,NA\n")
    assert table.frame["y"].tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("name", "cells", "left_out"),
    [
        ("count", range(1, 9), True),
        ("customer_id", [71, 15, 33, 98], True),
        ("学号", [71, 15, 33, 98], True),
        ("", [71, 15, 33, 98], True),
        ("paid", [71, 15, 33, 98, 5, 64, 12], False),
        ("id", [0.71, 0.15, 0.33, 0.98], False),
        ("shop_id", [1, 2, 1, 2, 3, 3], False),
        ("ticket", [f"T{n % 150}" for n in range(200)], True),
        ("town", [f"T{n % 60}" for n in range(200)], False),
        ("same", [7] * 4, True),
    ],
)
def test_identifiers_and_constants_are_left_out(name, cells, left_out):
    rows = [f"{cell},{'uv'[row % 2]},{'ab'[row % 2]}" for row, cell in enumerate(cells)]
    table = read_table("\n".join([f"{name},other,y", *rows]).encode())
    assert bool(table.left_out) == left_out


def test_only_feature_is_never_left_out():
    assert read(*range(1, 11)).features == ["x"]


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("survived,age,class\n1,5,First\n0,7,Third\n", "survived"),
        ("a,b,id\n5,u,1\n3,v,2\n9,u,3\n", "b"),
        ("a,b,when\n5,u,2024-01-01\n3,v,2024-01-01\n9,u,2024-01-02\n", "b"),
        ("a,y\n5,same\n3,same\n", "y"),
    ],
)
def test_target(text, target):
    assert read_table(text.encode()).target == target


@pytest.mark.parametrize(
    ("series", "task"),
    [
        (pd.Series(["a", "b", "c"]), "classification"),
        (pd.Series([True, False]), "classification"),
        (pd.Series([1.5, 2.5, 3.5], dtype="category"), "classification"),
        (pd.Series([0.5, 1.5, 0.5, None]), "classification"),
        (pd.Series([3, 5, 9, None] * 2, dtype="Int64"), "classification"),
        (pd.Series([0, 1, 2, 1]), "classification"),
        (pd.Series([], dtype=float), "classification"),
        (pd.Series([30, 50, 90]), "regression"),
        (pd.Series([0.5, 1.5, 2.5] * 9, dtype=object), "regression"),
        (pd.Series(list(range(11)) * 9), "regression"),
    ],
)
def test_task(series, task):
    assert guess_task(series) == task
