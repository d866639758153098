"""Rows to predict are read by the training table's rules and handed back untouched."""

import pandas as pd
import pytest

from dtviz.errors import DataError
from dtviz.table.dataset import encode_column
from dtviz.table.matching import read_like
from dtviz.table.schema import Column

TOWN = Column("home town", "categorical", ("New York", "Average", "NA"))
PRICE = Column("price", "numeric", decimal=",")
DAY = Column("day", "date", day_first=True)
CODE = Column("code", "categorical", ("1", "007"))


def test_cells_follow_the_training_rules():
    data = b"extra;DAY;price;Home_Town;code\n=1+1;03/04/2024;1.234; new york ;1.0\n x;;2;NA;7\n"
    found = read_like(data, [TOWN, PRICE, DAY, CODE])
    assert found.frame.iloc[0].tolist() == ["New York", 1234, pd.Timestamp(2024, 4, 3), "1"]
    assert found.frame.iloc[1].dropna().tolist() == ["NA", 2, "007"]
    assert list(found.cells.columns) == ["extra", "DAY", "price", "Home_Town", "code"]
    assert found.cells.iloc[0].tolist() == ["=1+1", "03/04/2024", "1.234", " new york ", "1.0"]
    assert found.notices == []


def test_unseen_and_unreadable_cells_are_named():
    found = read_like(b"home town,price\nRome,cheap\n?,3\n", [TOWN, PRICE])
    assert found.frame["home town"].iloc[0] == "Rome"
    assert found.frame.isna().to_numpy().tolist() == [[False, True], [True, False]]
    assert "Rome" in str(found.notices[0])
    assert "cheap" in str(found.notices[1])


def test_absent_column_is_named_unless_optional():
    with pytest.raises(DataError, match="needs: day"):
        read_like(b"price,other\n1,2\n", [PRICE, DAY])
    assert list(read_like(b"price,other\n1,2\n", [PRICE, DAY], optional=["day"]).frame) == ["price"]


@pytest.mark.parametrize(
    ("data", "column", "values"),
    [
        (b"home town\nNew York\n", TOWN, ["New York"]),
        (b"price\n1,5\n2,5\n", PRICE, [1.5, 2.5]),
        (b"A title\n\nprice\n3\n", PRICE, [3]),
        (b"home town,n\nNA,1\nAverage,2\n", TOWN, ["NA", "Average"]),
        (b"home town,n,m\nNA,1,2\nNew York,,\n", TOWN, ["NA", "New York"]),
        (pd.DataFrame({"price": [1.234]}).to_parquet(), PRICE, [1.234]),
        (b'{"price": 1.234}', PRICE, [1.234]),
    ],
    ids=range(7),
)
def test_few_rows_and_columns(data, column, values):
    assert read_like(data, [column]).frame[column.name].tolist() == values


@pytest.mark.parametrize("data", [b"a,b\n", b",b\n", b"column_2,column_1\nb,a\n"])
def test_file_without_a_header_is_matched_by_place(data):
    columns = [Column(f"column_{n}", "categorical", ("a", "b")) for n in (1, 2, 3)]
    assert read_like(data, columns, optional=["column_3"]).frame["column_2"].tolist() == ["b"]


def test_iso_dates_keep_their_order_in_a_column_read_with_the_day_first():
    cells = pd.Series(["2024-03-04", "2024-03-05"])
    seconds = encode_column(cells, Column("when", "date", day_first=True))
    assert seconds[1] - seconds[0] == 24 * 3600
