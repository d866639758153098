"""Finding the table in a file: sources, encodings, separators, headers, margins and formats."""

import gzip
import io
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from dtviz.errors import DataError
from dtviz.table.reading import read_table

PATH = Path(__file__).parent / "files" / "clean.csv"
CLEAN = PATH.read_text("utf-8")
HEAD, BODY = CLEAN.split("\n", 1)
PLAIN = pd.read_csv(PATH)


def assert_clean(table):
    assert table.frame.to_dict("list") == PLAIN.to_dict("list")
    assert len(table.cells) == len(PLAIN)


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_every_kind_of_source():
    used = io.BytesIO(CLEAN.encode())
    used.read()
    with PATH.open("rb") as binary, PATH.open(encoding="utf-8") as text:
        for source in (PATH, str(PATH), CLEAN.encode(), used, io.StringIO(CLEAN), binary, text):
            assert_clean(read_table(source))
    assert read_table(PATH).name == "clean.csv"


FORMS = {
    "metadata": "Report:,Weather\nDate:,2024-01-01\nAuthor,Bob\n\n" + CLEAN,
    "title with commas": "Weather, wind, and play, a log\n" + CLEAN,
    "group heading": ",Weather,Weather,,\n" + CLEAN,
    "two-row heading": "Outlook,Weather,,Wind,Play\n,Temperature,Humidity,,\n" + BODY,
    "units": f"{HEAD}\n,°F,percent,,\n{BODY}",
    "numpy header": "# " + CLEAN,
    "comment inside": CLEAN.replace("Rain,70", "# wet days, mostly\nRain,70"),
    "header again": CLEAN.replace("Rain,70", HEAD + "\nRain,70"),
    "blank rows": CLEAN.replace("\n", "\n,,,,\n \n"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "offset": ",,,,,,\n" + "".join(f",,{line}\n" for line in CLEAN.splitlines()),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing in the body": f"{HEAD}\n" + BODY.replace("\n", ",\n"),
    "trailing in the header": f"{HEAD},\n{BODY}",
    "footnotes": CLEAN + "\nSource: club log, 2024\nn = 14\n",
    "total in Chinese": CLEAN + "合计,1030,1143,-,-\n",
    "total without a label": CLEAN + ",1030,1143,,\n",
    "second table": CLEAN + "\nkind,mean,most\nhot,2,3\n",
    "fence": f"```csv\n{CLEAN}```\n",
    "padded quotes": CLEAN.replace(",Weak", ', "Weak"'),
    "single quotes": CLEAN.replace("Weak", "'Weak'"),
    "both commas": CLEAN.replace(",W", "，W"),
    "aligned": PLAIN.to_string(index=False),
    "runs of tabs": CLEAN.replace("Rain,", "Rain,,").replace(",", "\t"),
    "database shell": f"{HEAD}\n--+--+--+--+--\n{BODY}(14 rows)\n".replace(",", " | "),
    "end-of-file mark": CLEAN + "\x1a",
    "json envelope": json.dumps({"count": 14, "rows": PLAIN.to_dict("records")}),
    "json lists": json.dumps(PLAIN.to_dict("list")),
    **{f"json {way}": PLAIN.to_json(orient=way) for way in ("columns", "index", "split")},
}


@pytest.mark.parametrize("form", FORMS)
def test_same_table_in_another_form(form):
    assert_clean(read_table(FORMS[form].encode()))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("shift_jis", "天気,風,遊ぶ\n晴れ,弱い,はい\n曇り,強い,いいえ\nあめ,弱い,はい\n"),
        ("cp1251", "Погода,Ветер,Играть\nсолнце,слабый,да\nдождь,сильный,нет\n"),
        ("utf-16-le", CLEAN),
        ("utf-32", CLEAN),
        ("utf-8", CLEAN + BODY * 4000 + "晴,1,2,弱,是\n"),
        ("utf-8", "天气,打球\n" + "晴朗,是\n下雨,否\n" * 60_000),
        ("gbk", "天气,打球\n" + "晴朗,是\n下雨,否\n" * 70_000),
    ],
    ids=lambda value: value[:9],
)
def test_encodings(encoding, text):
    header, first = text.splitlines()[:2]
    cells = read_table(text.encode(encoding)).cells
    assert (",".join(cells.columns), ",".join(cells.iloc[0])) == (header, first)


@pytest.mark.parametrize(
    ("text", "names", "first"),
    [
        ("0,1,2\n5.1,3.5,0\n4.9,3,1\n", ["0", "1", "2"], ["5.1", "3.5", "0"]),
        ("land,2019,2020\nfr,5,6\nde,7,9\n", ["land", "2019", "2020"], ["fr", "5", "6"]),
        ("A,B,Class\nA,B,yes\nB,A,no\nA,A,yes\n", ["A", "B", "Class"], ["A", "B", "yes"]),
        ("#,a,y\n1,2,u\n2,5,v\n", ["#", "a", "y"], ["1", "2", "u"]),
        (",a,y\n0,2,u\n1,5,v\n", ["column_1", "a", "y"], ["0", "2", "u"]),
        ('"a" "y"\n"1" 2 "u u"\n"2" 5 "v"\n', ["column_1", "a", "y"], ["1", "2", "u u"]),
        ("1,5;2\n2,5;3\n", ["column_1", "column_2"], ["1,5", "2"]),
        ("town      y\nNew York  u\nRome      v\n", ["town", "y"], ["New York", "u"]),
        ('a,y\n"say \\"hi\\" now",u\nb,v\n', ["a", "y"], ['say "hi" now', "u"]),
        ('[{"a": {"b": 1}, "y": true}, {"y": false}]', ["a.b", "y"], ["1", "TRUE"]),
    ],
)
def test_header_and_first_row(text, names, first):
    cells = read_table(text.encode()).cells
    assert (list(cells.columns), cells.iloc[0].tolist()) == (names, first)


def test_first_row_with_gaps_is_not_a_title():
    assert len(read_table((",,85,,No\n" + BODY).encode()).frame) == 15


def test_options_overrule_guesses():
    assert len(read_table(PATH, header=False).frame) == 15
    assert list(read_table(PATH, header=3).columns) == CLEAN.splitlines()[2].split(",")
    assert_clean(read_table(CLEAN.replace(",", "~").encode(), separator="~"))
    table = read_table(PATH, target="Humidity", task="classification", name="mine")
    assert (table.target, table.task, table.name) == ("Humidity", "classification", "mine")


@pytest.mark.parametrize("form", FORMS)
def test_reported_reading_can_be_given_back(form):
    data = FORMS[form].encode()
    used = read_table(data).reading
    assert_clean(
        read_table(data, encoding=used.encoding, separator=used.separator, header=used.header)
    )


def test_short_row_is_named():
    table = read_table(CLEAN.replace("Rain,70,96", "Rain,96").encode())
    assert "too few values, at line 5" in str(table.notices[0])


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (CLEAN.replace("Rain,70", '"Rain,70').encode(), {}, "opens on line 5"),
        (CLEAN.replace("Rain,7", '"Rain,7').encode(), {}, "opens on line 5"),
        ((CLEAN + BODY * 200 + "a,b,1,2,c,d\n" + BODY * 20).encode(), {}, "Line 2816 has 6"),
        ((CLEAN + BODY * 200 + 'a,1,2,c,"d\n' + BODY * 20).encode(), {}, "opens on line 2816"),
        (b" \n\n,,\n", {}, "empty"),
        (b"a,b\n\xff,1\n", {"encoding": "utf-8"}, "Line 2 cannot be read as utf-8"),
        (PATH, {"encoding": "rot13"}, "not an encoding"),
        (PATH, {"header": 99}, "Row 99"),
        (PATH, {"separator": "ab"}, "cannot be the separator"),
        (PATH, {"target": "Rain"}, "no column called “Rain”"),
        (PATH, {"task": "regression"}, "“Play” cannot be read as numbers"),
        (PATH.parent, {}, "cannot be opened"),
        ("no such file.csv", {}, "no file at no such file.csv"),
        (gzip.compress(CLEAN.encode()), {}, "Unpack it"),
        (b"<!DOCTYPE html>\n<p>a,b\n1,2", {}, "not a table"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", {}, "not a table"),
        (CLEAN.replace("Rain,70", "Ra\0in,70").encode(), {}, "Line 5 holds a NUL"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        (b"PAR1\0 cut short", {}, "damaged"),
        (b'[{"a": 1},\n {"a": }]', {}, "line 2"),
        (b"@relation r\n@attribute a {x}\n@attribute b real\n@data\nx,1\nz,2\n", {}, "Line 6"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_input_names_the_cause(source, options, message):
    with pytest.raises(DataError, match=message):
        read_table(source, **options)


def test_sheets():
    book = openpyxl.Workbook()
    for name, rows in {"Few": 3, "All": 14, "Hidden": 14}.items():
        sheet = book.create_sheet(name)
        for row in [list(PLAIN.columns), *PLAIN.head(rows).to_numpy().tolist()]:
            sheet.append(row * (2 if name == "Hidden" else 1))
    book["Hidden"].sheet_state = "hidden"
    book["All"].merge_cells("A2:A3")  # both are Sunny
    table = read_table(saved(book))
    assert_clean(table)
    assert table.reading.sheets == ("Sheet", "Few", "All", "Hidden")
    assert table.notices[0].undo.apply(table).reading.sheet == "Few"
    assert len(read_table(saved(book), sheet="Few").frame) == 3
    with pytest.raises(DataError, match="Few, All"):
        read_table(saved(book), sheet="None")


def test_number_stored_in_a_workbook_is_never_ambiguous():
    book = openpyxl.Workbook()
    for row in (["x", "z", "y"], [1.234, "0,5", "a"], [5.678, "1,5", "b"]):
        book.active.append(row)
    table = read_table(saved(book))
    assert (table.frame["x"].tolist(), table.notices) == ([1.234, 5.678], [])


def test_declared_types_win():
    frame = pd.DataFrame(
        {
            "code": ["1", "2", "1"],
            "small": pd.array([0.1, None, 0.3], "float32[pyarrow]"),
            "when": pd.to_datetime(["2024-01-01 01:00+01:00"] * 3),
            "y": pd.Categorical(["b", "B", "b"], ["unused", "B", "b"]),
        },
        index=[7, 3, 5],
    )
    table = read_table(frame.to_parquet())
    assert table.columns["code"].categories == ("1", "2")
    assert table.columns["y"].categories == ("unused", "B", "b")
    assert table.frame["small"].dropna().tolist() == [0.1, 0.3]
    assert table.cells["when"].tolist() == ["2024-01-01"] * 3
    assert (table.target, table.features) == ("y", ["code", "small"])


@pytest.mark.parametrize("way", ["columns", "index"])
@pytest.mark.parametrize("x", [[1.5, 2.5, 3.5, 4.5], list("pqpq")])
def test_json_with_named_rows_keeps_its_way_up(way, x):
    frame = pd.DataFrame({"x": x, "y": list("aabb")}, ["ann", "bob", "cy", "di"])
    table = read_table(frame.to_json(orient=way).encode())
    assert table.frame.to_dict("list") == frame.to_dict("list")


def test_an_address_on_two_lines_is_one_cell_but_two_stray_quotes_are_refused():
    table = read_table(b'address,buy\nA St,yes\n"12 Main St, Apt 4\nBoston",no\nB St,no\n')
    assert table.cells["address"][1] == "12 Main St, Apt 4\nBoston"
    with pytest.raises(DataError, match="line 3"):
        read_table(b'a,b,c\np,q,yes\np,",no\nr,",no\nr,s,yes\n')
    with pytest.raises(DataError, match="line 3"):
        read_table(b'a, b, c\np, q, yes\np, ", no\nr, ", no\nr, s, yes\n')


def test_an_identifier_too_long_for_a_float_to_hold_exactly_is_left_out():
    frame = pd.DataFrame({"id": [3e17 + 1e13 * n for n in range(14)]}).join(PLAIN)
    assert read_table(frame.to_parquet()).left_out == ["id"]


def test_an_arff_date_of_digits_alone_is_a_date():
    text = '@relation r\n@attribute d date "yyyyMMdd"\n@attribute y {a,b}\n@data\n'
    table = read_table((text + "20240131,a\n20240201,b\n").encode())
    assert table.frame["d"].tolist() == [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")]


def test_a_row_of_words_after_a_blank_line_starts_no_second_table_if_they_recur_below():
    text = "name,x,z,class\n" + "Al,1.5,2,a\nBo,7.5,3,a\n" * 5 + "\nDi,,pending,b\n"
    assert len(read_table((text + "Cy,2.5,4,b\n" * 20).encode()).cleaned) == 31


def test_spaces_after_commas_are_no_separator_even_if_a_title_has_as_many():
    table = read_table(b"Adult test rows\n" + b"39, State-gov, <=50K\n50, Private, >50K\n" * 5)
    assert table.frame.iloc[0].tolist() == [39, "State-gov", "<=50K"]


def test_a_header_of_census_years():
    names = ["1850", "1860", "1870", "1880", "1900", "1910"]
    text = ",".join(names) + "\n41,38,33,30,22,20\n2,3,5,8,9,12\n1,2,4,4,3,2\n"
    assert list(read_table(text.encode()).columns) == names
