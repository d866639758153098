"""A random table saved in each format and dialect reads back equal, and gives the same tree."""

import csv
import datetime as dt
import io
import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

import dtviz
from dtviz.table.reading import read_table

WORDS = ["red", "None", "dark blue", "a,b", "x;y", 'say "hi"', "it's", "青绿", "été", "p|q", "0-10"]
LINES = {"lf": "\n", "crlf": "\r\n", "cr": "\r"}


@st.composite
def frames(draw):
    """Columns of each kind with gaps, and a target. Values repeat, so none is an identifier."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.integers(12, 30))
    columns = {}
    kinds = st.lists(st.sampled_from(["word", "whole", "decimal", "date"]), min_size=1, max_size=5)
    for position, kind in enumerate(draw(kinds)):
        if kind == "word":
            pool = draw(st.lists(st.sampled_from(WORDS), min_size=2, max_size=4, unique=True))
        elif kind == "whole":
            pool = random.choice(np.arange(-50, 5000), 6, replace=False).tolist()
        elif kind == "decimal":
            pool = (random.choice(np.arange(-9000, 9000), 6, replace=False) + 0.25).tolist()
        else:
            pool = [dt.datetime(2024, month, 13 + month) for month in (1, 4, 9)]
        values = [pool[i % len(pool)] for i in random.permutation(rows)]
        for row in random.choice(rows, draw(st.integers(0, 2))):
            values[row] = None
        columns[f"{kind} {'abcde'[position]}"] = values
    columns["answer"] = [("yes", "no", "maybe")[i % 3] for i in random.permutation(rows)]
    return pd.DataFrame(columns, dtype=object)


def typed(frame):
    columns = {}
    for name, cells in frame.items():
        if name.startswith(("whole", "decimal")):
            columns[name] = pd.to_numeric(cells)
        elif name.startswith("date"):
            columns[name] = pd.to_datetime(cells).dt.as_unit("us")
        else:
            columns[name] = pd.Categorical(cells, list(cells.dropna().unique()))
    return pd.DataFrame(columns)


def written(frame, missing="", number=str, date="%Y-%m-%d"):
    def cell(value):
        if value is None:
            return missing
        if isinstance(value, dt.datetime):
            return value.strftime(date)
        return value if isinstance(value, str) else number(value)

    return [list(frame.columns), *([cell(value) for value in row] for row in frame.to_numpy())]


def text(frame, sep=",", end="\n", encoding="utf-8", above="", below="", quoting=0, **style):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=sep, lineterminator=end, quoting=quoting)
    writer.writerows(written(frame, **style))
    return (above + file.getvalue() + below).encode(encoding)


def markdown(frame):
    head, *body = [[cell.replace("|", "\\|") for cell in row] for row in written(frame)]
    rows = [head, ["---"] * len(head), *body]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows).encode()


def workbook(frame, engine="openpyxl", **options):
    file = io.BytesIO()
    frame.to_excel(file, engine=engine, index=False, **options)
    return file.getvalue()


def xls(frame):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet, date = book.add_sheet("data"), xlwt.easyxf(num_format_str="YYYY-MM-DD")
    for r, row in enumerate([frame.columns, *frame.to_numpy()]):
        for c, value in enumerate(row):
            sheet.write(r, c, value, *[date] * isinstance(value, dt.datetime))
    book.save(file)
    return file.getvalue()


def arff(frame):
    def quote(cell):
        return cell if cell == "?" else "'" + cell.replace("'", "\\'") + "'"

    lines = ["@relation random"]
    for name, values in typed(frame).items():
        if values.dtype == "category":
            kind = "{" + ",".join(map(quote, values.cat.categories)) + "}"
        else:
            kind = 'date "yyyy-MM-dd"' if values.dtype.kind == "M" else "numeric"
        lines.append(f"@attribute\t{quote(name)}\t{kind}")
    rows = [",".join(map(quote, row)) for row in written(frame, "?")[1:]]
    return "\n".join([*lines, "@data", *rows]).encode()


def records(frame, lines=False):
    rows = [json.dumps(row, default=str) for row in frame.to_dict("records")]
    return ("\n".join(rows) if lines else f"[{','.join(rows)}]").encode()


def german(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


WRITERS = {
    **{f"csv {name}": partial(text, end=end) for name, end in LINES.items()},
    **{f"separator {ord(sep)}": partial(text, sep=sep) for sep in ";\t|，"},
    "spaces": partial(text, sep=" ", missing="?"),
    "utf-8 mark": partial(text, encoding="utf-8-sig", quoting=csv.QUOTE_ALL),
    "utf-16": partial(text, sep="\t", end="\r\n", encoding="utf-16"),
    "sep line": partial(text, sep=";", above="sep=;\n"),
    "title and total": partial(text, above="Our survey\n# by post\n\n", below="Total\n"),
    "german": partial(text, sep=";", number=german, date="%d.%m.%Y"),
    "american": partial(text, number="${:,.2f}".format, date="%m/%d/%Y", missing="#N/A"),
    "chinese dates": partial(text, date="%Y年%m月%d日"),
    "markdown": markdown,
    "xlsx": workbook,
    "xlsx offset": partial(workbook, startrow=3, startcol=2),
    "ods": partial(workbook, engine="odf"),
    "xls": xls,
    "arff": arff,
    "parquet": lambda frame: typed(frame).to_parquet(),
    "json": records,
    "json lines": partial(records, lines=True),
}


@pytest.mark.parametrize("form", WRITERS)
@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(frame=frames())
def test_saved_table_reads_back_equal_and_gives_the_same_tree(form, frame):
    table, expected = read_table(WRITERS[form](frame)), typed(frame)
    pd.testing.assert_frame_equal(table.frame, expected)
    assert (table.target, table.left_out) == ("answer", [])
    tree = dtviz.fit(table, algorithm="id3").to_dict()
    assert tree == dtviz.fit(expected, "answer", algorithm="id3").to_dict()


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("remark", ["plain", "with, comma", "two\nlines"])
def test_large_file_reads_like_a_small_one(end, remark):
    """Past a size, Arrow splits the middle of the file and converts its numbers."""
    rows = 6_000
    frame = pd.DataFrame(
        {
            "whole": [None if row == 3000 else row % 97 for row in range(rows)],
            "decimal": [0.5 if row == 4321 else row % 13 for row in range(rows)],
            "word": [remark if row % 1000 == 999 else "abc"[row % 3] for row in range(rows)],
            "answer": ["yes", "no"] * (rows // 2),
        },
        dtype=object,
    )
    table = read_table(text(frame, end=end, above=f"A title{end}", below=f"Total,1,2{end}"))
    pd.testing.assert_frame_equal(table.frame, typed(frame))
    assert f"at row {rows + 3 + 6 * remark.count(chr(10))}" in str(table.notices[1])


@pytest.mark.parametrize("repeat", [False, True])
def test_long_column_of_names_keeps_every_name(repeat):
    names = [f"{row}" + "x" * (row % 11 + 1) for row in range(60_000)]
    names[-1] = names[5] if repeat else names[-1]
    table = read_table(("who,x,y\n" + "".join(f"{name},1,a\n" for name in names)).encode())
    assert table.frame["who"].tolist() == names
    assert len(table.columns["who"].categories) == len(set(names))
