"""The files of other programs: Weka, Orange, SPSS, Stata, SAS, Polars, Arrow and spreadsheets."""

import datetime as dt
import io
import json
import shutil
import subprocess
import tracemalloc
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

import dtviz
from dtviz.errors import DataError
from dtviz.table.reading import read_table

CASES = Path(__file__).parent / "cases"


def rows(table):
    return table.frame.astype(object).where(table.frame.notna(), None).to_numpy().tolist()


def test_arff_with_tabs_and_comments():
    assert (
        rows(read_table(CASES / "tabs_and_comments.arff")) == [["in", "y"]] * 2 + [["out", "n"]] * 2
    )


def test_arff_row_weights_are_kept_and_are_no_feature():
    table = read_table(CASES / "row_weights.arff")
    assert (table.frame["weight"].tolist(), table.features) == ([50, 2, 40, 3], ["tide"])


def test_arff_in_all_its_forms():
    text = """% a remark
@RELATION 'a table'
@ATTRIBUTE "the size" INTEGER [0,9]
@attribute note string
@attribute bag relational
  @attribute inner numeric
@end bag
@attribute seen date "dd/MM/yyyy HH:mm"
@attribute class{'?', 'a b','50%'}
@data
1.5 'it\\'s, 5% {odd}' "1\\n2" '03/04/2024 10:30' '?'
{1 x, 2 '3', 3 '05/04/2024 00:00', 4 'a b'}, {0.5}
?,y,?,?,'50%' % the end
"""
    table = read_table(text.encode())
    assert rows(table) == [
        [1.0, 1.5, "it's, 5% {odd}", "1\n2", pd.Timestamp(2024, 4, 3, 10, 30), "?"],
        [0.5, 0.0, "x", "3", pd.Timestamp(2024, 4, 5), "a b"],
        [1.0, None, "y", None, None, "50%"],
    ]


def test_orange_words():
    table = read_table(CASES / "orange_words.tab")
    assert (len(table.frame), len(table.columns["plan"].categories), table.notices) == (12, 2, [])


def test_orange_declares_kinds_and_roles():
    head = (
        "kind\tcode\tsize\tname\tx\nlow mid\\ way high\td\tc\tstring\tc\nclass\t\t\tmeta\tignore\n"
    )
    table = read_table(
        (head + "high\t1\t2.5\tAnn\t1\nlow\t2\t?\tBo\t5\nlow\t1\t3\tBo\t2\n").encode()
    )
    assert (table.target, table.features) == ("kind", ["code", "size"])
    assert table.columns["kind"].categories == ("low", "mid way", "high")
    assert table.columns["code"].categories == ("1", "2")


def test_stata():
    table = read_table(CASES / "stata_114.dta")
    assert rows(table) == pd.read_stata(CASES / "stata_114.dta").to_numpy().tolist()


SURVEY = pd.DataFrame(
    {
        "age": [31.5, 99.0, None, *range(40, 52)],
        "zone": [2.0, 1.0, None] * 5,
        "town": ["Köln", "Bonn", ""] * 5,
        "day": [dt.date(2024, 3, 4), dt.date(2023, 1, 2), None] * 5,
        "repaid": [1.0, 0.0, 1.0] * 5,
    }
)
LABELS = {"zone": {1: "coast", 2: "hill"}, "repaid": {0: "no", 1: "yes"}, "age": {99: "refused"}}


@pytest.mark.parametrize(("form", "how"), [("sav", {}), ("sav", {"compress": True}), ("dta", {})])
def test_value_labels_name_the_categories_and_new_rows_may_hold_the_codes(form, how, tmp_path):
    getattr(pyreadstat, f"write_{form}")(
        SURVEY, path := tmp_path / "s", variable_value_labels=LABELS, **how
    )
    table = read_table(path)
    assert rows(table)[0] == [31.5, "hill", "Köln", pd.Timestamp(2024, 3, 4), "yes"]
    assert rows(table)[2] == [None, None, None, None, "yes"]
    model = dtviz.fit(table, algorithm="id3", overrides={(): "zone"}, max_depth=1)
    assert model.predict(SURVEY[:2]).tolist() == ["yes", "no"]
    with pytest.raises(DataError, match="SPSS, Stata or SAS"):
        read_table(path.read_bytes()[:300])


@pytest.mark.parametrize("form", ["xport", "por"])
def test_transport_files(form, tmp_path):
    getattr(pyreadstat, f"write_{form}")(SURVEY[["age", "zone", "repaid"]], tmp_path / "s")
    assert rows(read_table(tmp_path / "s", task="regression"))[:2] == [[31.5, 2, 1], [99, 1, 0]]


def test_sas_takes_its_labels_from_a_catalog():
    path = CASES / "loans.sas7bdat"
    catalog = path.with_suffix(".sas7bcat")
    for table in (read_table(path), read_table(path.read_bytes(), labels=catalog)):
        assert rows(table)[:2] == [[32, "coast", 0], [68, "hill", 1]]
    alone = read_table(path.read_bytes())
    assert "SAS catalog" in str(alone.notices[0])


def arrow_table():
    prices = [Decimal("1.10"), None, Decimal("7.25"), Decimal("9.00")] * 3
    days = [dt.date(2024, 1, day) for day in (1, 2, 3)] * 4
    columns = {"price": pa.array(prices, pa.decimal128(5, 2)), "day": days, "word": ["a", None] * 6}
    return pa.table(columns | {"y": ["low", "low", "high", "high"] * 3})


@pytest.mark.parametrize(
    "convert",
    [
        lambda table: table,
        pl.from_arrow,
        lambda table: pl.from_arrow(table).lazy(),
        lambda table: table.to_pandas(),
        lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    ],
)
def test_frames_of_other_libraries_with_decimals_that_have_gaps(convert):
    model = dtviz.fit(frame := convert(arrow_table()), "y", algorithm="id3", max_depth=1)
    assert [column.kind for column in model.tree.schema.features] == [
        "numeric",
        "date",
        "categorical",
    ]
    assert model.root.threshold == pytest.approx(4.175)
    assert model.predict(frame).tolist()[::2] == ["low", "high"] * 3
    assert dtviz.Table.from_frame(frame, "y").frame["price"].isna().sum() == 3


@pytest.mark.parametrize("form", ["csv", "parquet", "json"])
@pytest.mark.parametrize("gap", [None, 5])
def test_whole_numbers_too_long_for_a_float_stay_apart(form, gap):
    cards = [2**53, 2**53 + 1, gap] * 4
    table, file = pa.table({"card": cards, "y": ["a", "b", "a"] * 4}), io.BytesIO()
    pq.write_table(table, file)
    text = "card,y\n" + "".join(f"{row['card'] or ''},{row['y']}\n" for row in table.to_pylist())
    data = {
        "csv": text.encode(),
        "parquet": file.getvalue(),
        "json": json.dumps(table.to_pylist()).encode(),
    }
    read = read_table(data[form])
    assert dtviz.fit(read).predict(read).tolist()[:2] == ["a", "b"]
    assert "9007199254740993" in str(read.notices[0])
    assert "count as the same number" in str(read.notices[0].undo.apply(read).notices[0])
    with pytest.warns(dtviz.DataWarning, match="9007199254740993"):
        dtviz.fit(table, "y")


def sales():
    book = openpyxl.Workbook()
    book.active.append(["Sold", "Amount", "Discount", "Wait", "Opened", "Zip", "Net", "Late"])
    formats = ["dd/mm/yyyy", '"$"#,##0.00', "0.0%", "[h]:mm:ss", "h:mm AM/PM", "00000", "0.00"]
    for n in range(90):
        day, amount = dt.date(2024, 1, 1) + dt.timedelta(n * 7 % 40), n * 3701 % 9000 + 0.25
        times = dt.timedelta(minutes=n * 53 % 2000), dt.time(n * 5 % 24, n % 60)
        late = (amount > 4000) + (n * 11 % 29 > 14) + (day.day > 15) + (n * 53 % 2000 > 900) > 2
        book.active.append(
            [
                day,
                amount,
                n * 11 % 29 * 7 / 1000,
                *times,
                501 if n % 3 else 90210,
                f"=B{n + 2}/5",
                int(late),
            ]
        )
        for cell, pattern in zip(book.active[n + 2], formats, strict=False):
            cell.number_format = pattern
    return book


def test_formulas_without_stored_values_ask_for_the_workbook_to_be_saved(tmp_path):
    sales().save(tmp_path / "sales.xlsx")
    assert "90 formulas with no stored value. Open it" in str(
        read_table(tmp_path / "sales.xlsx").notices[0]
    )
    with pytest.raises(DataError, match="Open it in a spreadsheet program, save it"):
        read_table(tmp_path / "sales.xlsx", target="Net")


def test_a_real_spreadsheet_program_gives_one_tree_as_a_workbook_and_as_csv(tmp_path):
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    sales().save(tmp_path / "sales.xlsx")
    tables = []
    for form in ("csv:Text - txt - csv (StarCalc):44,34,76", "xlsx", "ods", "xls"):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = [
            "soffice",
            profile,
            "--headless",
            "--convert-to",
            form,
            "--outdir",
            "saved",
            "sales.xlsx",
        ]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        tables.append(read_table(tmp_path / "saved" / f"sales.{form.split(':')[0]}", target="Late"))
    assert tables[0].cells.iloc[1].tolist()[:3] == ["08/01/2024", "$3,701.25", "7.7%"]
    trees = [dtviz.fit(table, preset="textbook").to_text() for table in tables]
    assert all(name in trees[0] for name in ("Sold", "Amount", "Discount", "Wait"))
    for table, tree in zip(tables, trees, strict=True):
        pd.testing.assert_frame_equal(table.frame, tables[0].frame)
        assert (tree, [notice.code for notice in table.notices]) == (
            trees[0],
            ["table.notice.zeros"],
        )


@pytest.mark.parametrize(
    "text",
    [
        "[" + "{}," * 600_000 + "{}]",
        '{"a": 1}\n' * 600_000,
        '{"data": {"rows": [' + "[1]," * 600_000 + "[1]]}}",
        "[" + ",".join(f'{{"k{n}": 1}}' for n in range(300_000)) + "]",
    ],
    ids=["records", "lines", "envelope", "names"],
)
def test_json_past_the_limits_is_refused_before_it_is_parsed_whole(text, monkeypatch):
    monkeypatch.setenv("DTVIZ_MAX_ROWS", "500000")
    data = text.encode()
    tracemalloc.start()
    with pytest.raises(DataError, match="more than"):
        read_table(data, encoding="utf-8")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15 * len(data)


@pytest.mark.parametrize(
    ("pattern", "cell"), [("yy-MM-dd", "23-01-02"), ("yyyyMMddHHmm", "202301020000")]
)
def test_arff_dates_follow_their_declared_pattern(pattern, cell):
    text = (
        f"@relation r\n@attribute d date '{pattern}'\n@attribute y {{a,b}}\n@data\n{cell},a\n?,b\n"
    )
    assert rows(read_table(text.encode())) == [[pd.Timestamp(2023, 1, 2), "a"], [None, "b"]]


def test_statas_floats_have_32_bits(tmp_path):
    frame = pd.DataFrame(
        {"f": (pd.Series(range(60)) / 10).astype("float32"), "y": [0] * 24 + [1] * 36}
    )
    frame.to_stata(tmp_path / "f.dta", write_index=False)
    assert dtviz.fit(read_table(tmp_path / "f.dta"), algorithm="c45").root.threshold == 2.3


def test_labels_never_change_what_a_code_means(tmp_path):
    frame = pd.DataFrame({"n": [1.0, 2, 3, 4] * 5, "age": range(70, 90), "y": list("abcd") * 5})
    labels = {"n": {1: "0", 2: "1", 3: "2", 4: "3+"}, "age": {89: "89 or older"}}
    for name, part in (("all", frame), ("few", frame[-2:])):
        pyreadstat.write_sav(part, tmp_path / name, variable_value_labels=labels)
    table = read_table(tmp_path / "all").with_use("age", True)
    assert dtviz.fit(table, algorithm="id3").predict(frame).tolist() == frame["y"].tolist()
    by_age = dtviz.fit(table.with_use("n", False), algorithm="id3")
    assert by_age.predict(tmp_path / "few").tolist() == ["c", "d"]


def test_polars_own_long_numbers_and_arrow_batches():
    frame = pl.read_csv(b"code,y\n" + b"12345678901234567890123,a\n12345678901234567890124,b\n")
    assert dtviz.fit(frame, "y").predict(frame).tolist() == ["a", "b"]
    assert dtviz.fit(arrow_table().to_batches()[0], "y").n_leaves > 1
