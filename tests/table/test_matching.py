"""Rows to predict are read by the training table's formats and handed back untouched."""

import math
import warnings

import pandas as pd
import pyreadstat
import pytest

import dtviz
from dtviz.dataset.cells import Format
from dtviz.dataset.encoding import decode_date, encode_rows
from dtviz.dataset.schema import Column, Schema
from dtviz.errors import DataError
from dtviz.table.matching import rows_of

TOWN = Column("home town", "categorical", ("New York", "Average", "NA"))
PRICE = Column("price", "numeric", format=Format(","))
DAY = Column("day", "date", format=Format(day_first=True))
CODE = Column("code", "categorical", ("1", "007"))


def read(data, columns, optional=(), target="y"):
    """Each column's values, with None for a gap, and the notices."""
    schema = Schema(tuple(columns), Column(target, "numeric"))
    asked = [place for place, column in enumerate(columns) if column.name not in optional]
    x, notices = encode_rows(rows_of(data, schema), schema, asked, range(len(columns)))

    def value(column, number):
        if column.kind == "categorical":
            return column.categories[int(number)]
        return decode_date(number) if column.kind == "date" else number

    pairs = zip(columns, x.tolist(), strict=True)
    return [
        [None if math.isnan(n) else value(c, n) for n in numbers] for c, numbers in pairs
    ], notices


def test_cells_follow_the_training_formats():
    data = b"extra;DAY;price;Home_Town;code\n=1+1;03/04/2024;1.234; new york ;1.0\n x;;2;NA;7\n"
    values, notices = read(data, columns := [TOWN, PRICE, DAY, CODE])
    assert values == [["New York", "NA"], [1234, 2], [pd.Timestamp(2024, 4, 3), None], ["1", "007"]]
    assert notices == []
    cells = rows_of(data, Schema(tuple(columns), Column("y", "numeric"))).cells
    assert list(cells.columns) == ["extra", "DAY", "price", "Home_Town", "code"]
    assert cells.iloc[0].tolist() == ["=1+1", "03/04/2024", "1.234", " new york ", "1.0"]


def test_unseen_and_unreadable_cells_are_named():
    values, notices = read(b"home town,price\nRome,cheap\n?,3\n", [TOWN, PRICE])
    assert values == [[None, None], [None, 3]]
    assert "Rome" in str(notices[0])
    assert "cheap" in str(notices[1])


def test_predict_warns_of_categories_written_another_way_but_not_of_a_few_new_ones():
    model = dtviz.fit(pd.DataFrame({"sex": ["male", "female"] * 20, "y": ["a", "b"] * 20}), "y")
    with pytest.warns(dtviz.DataWarning, match="“sex”, most cells .* M, F"):
        model.predict(pd.DataFrame({"sex": ["M", "F", "", ""] * 3}))
    with warnings.catch_warnings(action="error"):
        model.predict(pd.DataFrame({"sex": ["male", "female", "other"] * 10}))
        model.predict(pd.DataFrame({"sex": ["other"]}))


def test_a_row_of_gaps_gets_its_answer_wherever_it_stands():
    assert read(b'price\n""\n1\n""\n40\n""\n', [PRICE])[0] == [[None, 1, None, 40, None]]
    assert read(b"k,price\n,\n1,10\n", [PRICE])[0] == [[None, 10]]


def test_absent_column_is_named_unless_optional():
    with pytest.raises(DataError, match="absent: day"):
        read(b"price,other\n1,2\n", [PRICE, DAY])
    assert read(b"price,other\n1,2\n", [PRICE, DAY], optional=["day"])[0] == [[1], [None]]


@pytest.mark.parametrize(
    ("data", "column", "values"),
    [
        (b"home town\nNew York\n", TOWN, ["New York"]),
        (b"price\n1,5\n2,5\n", PRICE, [1.5, 2.5]),
        (b"A title\n\nprice\n3\n", PRICE, [3]),
        (b"home town,n\nNA,1\nAverage,2\n", TOWN, ["NA", "Average"]),
        (b"home town,n,m\nNA,1,2\nNew York,,\n", TOWN, ["NA", "New York"]),
        (b"who,price,n\nAnn,1,2\nBob,3,4\n\nGolf Ltd,,\n", PRICE, [1, 3, None]),
        (b"who,price,n\nAnn,1,2\nBob,3,4\n\nSource: our books,,\n", PRICE, [1, 3]),
        (pd.DataFrame({"price": [1.234]}).to_parquet(), PRICE, [1.234]),
        (b'{"price": 1.234}', PRICE, [1.234]),
        (b"k,price\n1,10\n,\n\n1,70\n,\n", PRICE, [10, None, 70]),
        (b"k,price\n1,10\n0,20\n1,15\n0,25\n,70\n", PRICE, [10, 20, 15, 25, 70]),
        (b"k,price\nunknown,unknown\n" + b"1,10\n" * 5, PRICE, [None, *[10] * 5]),
    ],
    ids=range(12),
)
def test_few_rows_and_columns(data, column, values):
    assert read(data, [column])[0] == [values]


@pytest.mark.parametrize("data", [b"a,b\n", b",b\n", b"column_2,column_1\nb,a\n", b"p,q\na,b\n"])
def test_file_without_a_header_is_matched_by_place(data):
    columns = [Column(f"column_{n}", "categorical", ("a", "b")) for n in (1, 2, 3)]
    assert read(data, columns, ["column_3"], "column_4")[0][1] == ["b"]


@pytest.mark.parametrize("data", [b"yes,a,b\n", b"a,b\n"])
def test_a_target_in_the_first_place_may_be_taken_out(data):
    columns = [Column(f"column_{n}", "categorical", ("a", "b")) for n in (2, 3)]
    assert read(data, columns, target="column_1")[0] == [["a"], ["b"]]


@pytest.mark.parametrize(
    ("cells", "days", "said"),
    [
        (["2024-03-04", "2024-03-05"], [4, 5], ""),
        (["03/04/2024", "05/04/2024"], [3, 5], ""),
        (["03/04/2024", "04/25/2024"], [4, 25], "another order"),
        (["03/04/2024", "04/25/2024", "26/04/2024"], [3, 25, 26], "more than one order"),
    ],
)
def test_only_unmistakable_evidence_overrules_the_day_order(cells, days, said):
    (values,), notices = read(pd.DataFrame({"day": cells}), [DAY])
    assert [value.day for value in values] == days
    assert [said in str(notice) for notice in notices] == [True] * bool(said)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("gbk", ("男", "女")), ("cp1252", ("mâle", "femelle")), ("big5", ("是", "否"))],
)
def test_the_models_own_words_show_a_files_encoding(encoding, words):
    data = f"sex,n\n{words[0]},1\n{words[1]},2\n".encode(encoding)
    assert read(data, [Column("sex", "categorical", words)]) == ([list(words)], [])


@pytest.mark.parametrize("known", [("1", "2"), ("Male", "Female")])
def test_codes_stand_in_for_labels_that_the_training_table_did_not_have(known, tmp_path):
    labels = {"sex": {1: "Man", 2: "Woman"}}
    pyreadstat.write_sav(
        pd.DataFrame({"sex": [2.0, 1]}), tmp_path / "s", variable_value_labels=labels
    )
    column = Column(
        "sex", "categorical", known, Format(spellings=tuple(zip("12", known, strict=True)))
    )
    assert read(tmp_path / "s", [column]) == ([[known[1], known[0]]], [])
