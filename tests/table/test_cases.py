"""The small inputs in cases/, each of which stands for a kind of trouble met in real tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz import charts
from dtviz.cli import main
from dtviz.errors import DataError
from dtviz.table.reading import read_table

CASES = Path(__file__).parent / "cases"


def said(table, code):
    (notice,) = [notice for notice in table.notices if notice.code.endswith(code)]
    return notice


def test_a_late_leading_zero_makes_categories_wherever_it_stands():
    header, *rows = (CASES / "late_leading_zero.csv").read_bytes().splitlines()
    rows.sort()
    for place in (0, 1, 333, 999):
        ordered = [*rows[1 : place + 1], rows[0], *rows[place + 1 :]]
        assert "02134" in read_table(b"\n".join([header, *ordered])).columns["zip"].categories


def test_two_digit_years_stay_together_in_the_past_with_the_other_century_on_offer():
    table = read_table(CASES / "two_digit_years.csv")
    assert table.frame["born"].dt.year.tolist() == list(range(1950, 1998))
    assert said(table, "century").undo.apply(table).frame["born"].dt.year.min() == 2050


def test_seasons_are_categories_and_months_are_dates():
    table = read_table(CASES / "seasons.csv")
    assert table.columns["season"].categories == ("2009-10", "2010-11", "2011-12")
    assert said(table, "seasons").undo.apply(table).frame["season"][0] == pd.Timestamp(2009, 10, 1)
    assert read_table(b"m,y\n2009-10,a\n2009-11,b\n").columns["m"].kind == "date"


def test_compact_dates():
    assert read_table(CASES / "compact_iso_dates.csv").frame["sold"][0] == pd.Timestamp(2022, 5, 30)


def test_a_bare_na_among_quoted_words_is_missing_in_one_notice():
    table, expected = read_table(CASES / "r_bare_na.csv"), pd.read_csv(CASES / "r_bare_na.csv")
    assert table.frame.isna().equals(expected.isna())
    assert [str(notice) for notice in table.notices] == [
        "Cells that hold only NA count as missing in “vote”."
    ]
    mixed = read_table(b'"where","y"\n"NA","a"\nNA,"b"\n"EU","a"\n').frame["where"]
    assert mixed.isna().tolist() == [False, True, False]


def test_like_notices_are_one_notice_with_one_undo():
    table = read_table(b"a,b,label\n03/04/2024,05/06/2024,u\n03/04/2024,05/07/2024,v\n")
    notice = said(table, "month_first")
    assert "“a”, “b”" in str(notice)
    assert notice.undo.apply(table).frame.iloc[0, :2].tolist() == [
        pd.Timestamp(2024, 4, 3),
        pd.Timestamp(2024, 6, 5),
    ]


def test_durations_are_seconds_from_every_source(tmp_path):
    frame = pd.read_parquet(CASES / "durations.parquet")
    frame.to_csv(tmp_path / "t.csv", index=False)
    seconds = frame["wait"].dt.total_seconds().tolist()
    for path in (CASES / "durations.parquet", tmp_path / "t.csv"):
        table = read_table(path)
        assert table.frame["wait"].tolist() == seconds
        assert dtviz.fit(table).to_text() == dtviz.fit(frame, "class").to_text()
    assert ":" in dtviz.fit(table).root.branches[0].answer()


def test_a_sheet_without_a_usable_table_gives_way_to_the_next():
    table = read_table(CASES / "second_sheet.xlsx")
    assert (table.reading.sheet, table.target, len(table.frame)) == ("Data", "play", 14)
    assert "“Calendar”" in str(said(table, "other_sheet"))
    with pytest.raises(DataError, match="Dates cannot be predicted"):
        read_table(CASES / "second_sheet.xlsx", sheet="Calendar")


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    table = read_table(CASES / "orders.xlsx", sheet="Orders 2024", target="Paid late")
    table = table.with_use("Reminder sent", False).with_use("Invoice date", True)
    model = dtviz.fit(table, preset="textbook", overrides={(): ("Invoice date", "2024-04-01")})
    model.save(path := tmp_path_factory.mktemp("orders") / "model.json")
    return path


def scored(model, name, tmp_path, *options):
    assert (
        main(["predict", str(model), str(CASES / name), "-o", str(tmp_path / "o.csv"), *options])
        == 0
    )
    return pd.read_csv(tmp_path / "o.csv")


def test_dates_that_read_two_ways_are_named_with_the_other_on_offer(orders, tmp_path, capfd):
    rules = scored(orders, name := "orders_two_way_dates.test.csv", tmp_path)["rule"]
    assert "05/02/2024 were read with the month first" in capfd.readouterr().err
    assert not rules.equals(scored(orders, name, tmp_path, "--day-first")["rule"])
    assert "month first" not in capfd.readouterr().err
    with pytest.warns(dtviz.DataWarning, match="month first"):
        dtviz.load(orders).predict(pd.read_csv(CASES / name))


def test_every_row_of_a_file_to_score_comes_back(orders, tmp_path):
    assert (
        scored(orders, name := "orders_last_row.test.csv", tmp_path)["Customer"].iloc[-1]
        == "Golf Ltd"
    )
    assert len(dtviz.load(orders).predict(read_table(CASES / name))) == 7


def test_the_sheet_to_score_can_be_chosen(orders, tmp_path):
    assert len(scored(orders, "orders_two_sheets.test.xlsx", tmp_path)) == 30
    assert len(scored(orders, "orders_two_sheets.test.xlsx", tmp_path, "--sheet", "To score")) == 5


def test_an_unseen_class_is_wrong_in_every_score_and_a_row_without_one_is_left_out():
    table, path = read_table(CASES / "churn.csv"), CASES / "churn_odd_classes.test.csv"
    rows = pd.read_csv(path).dropna(subset="churn")
    right = (dtviz.fit(table).predict(rows) == rows["churn"]).sum()
    comparison = dtviz.compare(table, test=read_table(path))
    assert comparison.scores["accuracy"]["cart"] == right / 100
    counts = np.array(charts.mistakes(comparison, "cart").data[0].text, int)
    assert (counts.sum(), counts.trace(), counts[2].sum()) == (100, right, 10)
    text = " ".join(map(str, comparison.notices))
    assert "10 rows have a class that was not in the training rows: maybe" in text
    assert "Left out of every score: 20 rows" in text


def test_an_unsure_target_names_the_likely_others():
    table = read_table(CASES / "target_first_named_type.csv")
    assert "It could also be “type”" in str(notice := said(table, "notice.target"))
    assert notice.undo.apply(table).target == "type"
    assert "(a guess)" in repr(table)


def test_the_command_says_even_a_sure_guess(capfd):
    main(["fit", str(CASES / "churn.csv")])
    assert "“churn” was taken as the target" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("name", "header", "target"),
    [
        ("t.csv", "Attrition,size,rooms,garden", "Attrition"),
        ("t.csv", "default,size,rooms,garden", "default"),
        ("t.csv", "default,size,rooms,y", "y"),
        ("t.csv", "town,price,rooms,buys", "buys"),
        ("Size.csv", "town,size,rooms,garden", "size"),
    ],
)
def test_a_telling_name_wins_the_target(name, header, target):
    rows = [f"{'uv'[n % 2]},{n * 37 % 101}.5,{n % 3 + 1},{'pq'[n % 5 > 2]}" for n in range(40)]
    assert read_table("\n".join([header, *rows]).encode(), name=name).target == target


def test_a_price_is_the_target_of_a_table_of_houses():
    rows = [f"{n * 37 % 101}.5,{n % 3 + 1},{'pq'[n % 5 > 2]}" for n in range(40)]
    assert read_table("\n".join(["price,rooms,garden", *rows]).encode()).target == "price"


def test_a_last_column_with_many_gaps_loses_to_a_first_of_classes():
    table = read_table(CASES / "target_first_last_has_gaps.data")
    assert (table.target, len(table.frame)) == ("column_1", 60)


def test_many_whole_numbers_called_class_are_classes():
    assert read_table(CASES / "twelve_integer_classes.csv").task == "classification"


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("id_number_with_gaps.csv", "StaffNumber"),
        ("id_one_repeat_no_header.data", "column_1"),
        ("invoice_numbers.xlsx", "Invoice #"),
    ],
)
def test_identifiers_are_left_out(name, column):
    assert column in read_table(CASES / name).left_out


RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "values", "left_out"),
    [
        *(
            (n, RANDOM.choice(10**6, 200, False), True)
            for n in ("customerid", "InvoiceNo", "Order #", "SKU", "发票号")
        ),
        ("ticket", RANDOM.permutation(200) + 1000, True),
        ("voucher", np.cumsum(RANDOM.integers(1, 9, 200)), True),
        ("account", RANDOM.integers(10**9, 10**10, 200), True),
        ("income", RANDOM.integers(20_000, 200_000, 200), False),
        ("revenue", np.sort(RANDOM.integers(10**6, 10**8, 200)), False),
        ("amount paid", RANDOM.integers(100, 9000, 200), False),
        ("age", np.sort(RANDOM.integers(18, 90, 200)), False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_identifiers_are_known_by_their_values_or_names(name, values, left_out):
    frame = pd.DataFrame({name: values, "other": ["u", "v"] * 100, "y": ["a", "b", "b", "a"] * 50})
    assert read_table(frame.to_csv(index=False).encode()).left_out == [name] * left_out
