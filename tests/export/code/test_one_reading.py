"""A cell is read in one way, so every route to a prediction gives the same answer."""

import csv
import io
import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest

import dtviz
from dtviz.cli import main
from dtviz.dataset.cells import label
from dtviz.export import project
from dtviz.export.code.sql import sql_cautions, to_sql
from dtviz.export.scored import cleaned_csv
from tests.local_forms import as_csv, random_table

CASES = Path(__file__).parents[2] / "table" / "cases"
SEEDS = range(int(os.environ.get("DTVIZ_SEEDS", 40)))
pytestmark = pytest.mark.filterwarnings("ignore::dtviz.DataWarning")


def exported(model, name="predict"):
    module = {}
    exec(model.to_python(), module)
    return module[name]


def by_every_route(model, path, separator=","):
    """But for SQL."""
    text = pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)
    loaded, predict = dtviz.load(model.to_json().encode()), exported(model)
    with path.open(encoding="utf-8", newline="") as file:
        records = list(csv.DictReader(file, delimiter=separator))
    return {
        "table": model.predict(dtviz.read_table(path)).tolist(),
        "file": model.predict(path).tolist(),
        "text frame": model.predict(text).tolist(),
        "objects": model.predict(text.astype(object)).tolist(),
        "polars": model.predict(pl.from_pandas(text)).tolist(),
        "row by row": [model.predict(text[row : row + 1])[0] for row in range(len(text))],
        "saved model": loaded.predict(text).tolist(),
        "python": list(map(predict, records)),
        "python, all rows": exported(model, "predict_all")(records),
        "python of the saved model": list(map(exported(loaded), records)),
    }


def fitted(seed, tmp_path):
    """A model, its file, and the answers of a model that only ever saw the true values."""
    truth, rows = random_table(seed)
    separator, algorithm = ",;\t"[seed % 3], ("cart", "c45", "id3")[seed // 3 % 3]
    (path := tmp_path / "table.csv").write_bytes(as_csv(rows, separator))
    table = dtviz.read_table(path)
    settings = {"algorithm": algorithm, "preset": "textbook", "max_depth": 4}
    settings |= {"snap_thresholds": True} if algorithm == "c45" else {}  # puts rows on the cuts
    expected = dtviz.fit(truth, "label", **settings).predict(truth).tolist()
    return table, dtviz.fit(table, **settings), path, separator, expected


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_table_in_local_forms_by_every_route(seed, tmp_path):
    table, model, path, separator, expected = fitted(seed, tmp_path)
    reopened = project.from_json(project.to_json(project.Project(table)).encode()).table
    assert reopened.columns == table.columns
    answers = by_every_route(model, path, separator)
    answers["typed frame"] = model.predict(table.frame).tolist()
    answers["project"] = model.predict(reopened).tolist()
    assert answers == dict.fromkeys(answers, expected)
    assert {type(answer) for answer in answers["table"]} == {type(expected[0])}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_table_in_local_forms_in_sql(database, seed, tmp_path):
    table, model, path, separator, expected = fitted(seed, tmp_path)
    sql = to_sql(model.tree, database.dialect)
    cautions = {notice.code.split(".")[-1] for notice in sql_cautions(model.tree, database.dialect)}
    answers = database.on_file(sql, path, separator)
    assert database.evaluate(to_sql(model.tree, database.dialect, True), table.frame) == expected
    answers["typed"] = database.evaluate(sql, table.frame)
    for way, found in answers.items():
        if way == "pandas" and table.frame.isin(["None"]).any(axis=None) and not cautions:
            continue  # pandas has made one NULL of the category None and of the gaps
        may_decline = "unconverted" in cautions or (cautions and way != "text")
        assert [
            e if f is None and may_decline else f for f, e in zip(found, expected, strict=True)
        ] == expected, way
    path.write_bytes(cleaned_csv(table))
    assert database.on_file(to_sql(model.tree, database.dialect, True), path)["text"] == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_the_rows_changes_no_kind_or_format(seed):
    _, (header, *rows) = random_table(seed, rows=400)
    rng = random.Random(seed)
    rows[0] = (rng.choice(["007", "1,5", "01/02/2024", "oops", "7%", "1.234"]), *rows[0][1:])
    readings = []
    for ordered in (rows, rows[::-1], sorted(rows), rng.sample(rows, len(rows))):
        columns = dtviz.read_table(as_csv([header, *ordered]), header=1).columns.values()
        readings.append([(c.kind, c.format, set(c.categories)) for c in columns])
    assert readings[1:] == readings[:-1]


ODD_CELLS = [
    *("1,234", "1.234", "1,5", "1.5", "12,34", "1,2,3", "1 234", "0,125", "5.", "5,", ",5", "1e3"),
    *(
        "$5",
        "€5",
        "5 kg",
        "5%",
        "(5)",
        "-$5",
        "$-5",
        "--5",
        "5-",
        "１２",
        "inf",
        "-Infinity",
        "nan",
    ),
    *("$ -", "$(5)", "3.5万", "35k", "1e2万"),
    *("about 80", "8:30", "0x10", "1_000", "1,234e2", "12,34,567", "1,234.5,6", "", " ", "?", "XL"),
    *("03/04/2021", "3/25/2021", "25/3/2021", "31/02/2021", "2021-02-30", "2021-03-04 10:00+02:00"),
    *(
        "4 Mar 2022",
        "4-Xyz-22",
        "20220304",
        "NEW  YORK",
        "new york.",
        "Ｎｅｗ York",
        "ОМСК",
        "TRUE",
    ),
    *("true", "1", "1.0", "2134", "A", "a.", "Yes", "'+ve", "北京。", "sa\u0303o paulo", "none"),
]


@pytest.mark.parametrize("seed", SEEDS)
def test_sql_may_decline_a_strange_cell_but_never_gives_another_class(database, seed, tmp_path):
    table, model, *_ = fitted(seed, tmp_path)
    cells = table.cells.sample(len(ODD_CELLS), replace=True, random_state=seed)
    cells[model.root.feature or table.features[0]] = ODD_CELLS
    predict_all = exported(model, "predict_all")
    expected = [predict_all([row])[0] for row in cells.to_dict("records")]
    found = database.evaluate(to_sql(model.tree, database.dialect), cells)
    assert [
        c for c, f, e in zip(ODD_CELLS, found, expected, strict=True) if f not in (None, e)
    ] == []
    assert found[ODD_CELLS.index("XL")] is not None or sql_cautions(model.tree, database.dialect)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("day_first.csv", ["H2", "H2", "H2", "H1"]), ("percent.xlsx", ["No", "No", "Yes"])],
)
def test_new_rows_are_read_as_the_training_rows_were(database, name, expected):
    model, path = dtviz.fit(dtviz.read_table(CASES / name)), (CASES / name).with_suffix(".test.csv")
    answers = by_every_route(model, path)
    answers["sql"] = database.on_file(model.to_sql(database.dialect), path)["text"]
    assert answers == dict.fromkeys(answers, expected)


@pytest.mark.parametrize("algorithm", ["cart", "c45"])
@pytest.mark.parametrize("name", ["churn.csv", "returns.csv", "spellings.csv", "r_bare_na.csv"])
def test_the_very_file_that_was_uploaded(database, name, algorithm):
    model = dtviz.fit(
        dtviz.read_table(path := CASES / name), algorithm=algorithm, preset="textbook", max_depth=5
    )
    answers = database.on_file(model.to_sql(database.dialect), path)
    answers["pandas frame"] = model.predict(pd.read_csv(path)).tolist()
    assert answers == dict.fromkeys(answers, model.predict(path).tolist())
    assert len(answers["text"]) == len(pd.read_csv(path))


def test_the_sqlite_shell_imports_the_file_and_runs_the_sql():
    if not shutil.which("sqlite3"):
        pytest.skip("needs the sqlite3 command")
    model = dtviz.fit(
        dtviz.read_table(path := CASES / "returns.csv"), preset="textbook", max_depth=4
    )
    script = f".import --csv '{path}' t\nSELECT {model.to_sql()} FROM t;\n"
    printed = subprocess.run(["sqlite3"], input=script, capture_output=True, text=True, check=True)
    assert printed.stdout.split() == model.predict(path).tolist()


def test_a_workbooks_percentages_are_known_in_every_form(database):
    model = dtviz.fit(table := dtviz.read_table(CASES / "percent.xlsx"))
    shares, expected = (
        pd.read_excel(CASES / "percent.xlsx", engine="openpyxl"),
        table.frame["Loss"].tolist(),
    )
    signed = shares.assign(Discount=shares["Discount"].map("{:.0%}".format))
    from_text = dtviz.fit(dtviz.read_table(signed.to_csv(index=False).encode()))
    assert from_text.to_dict() == model.to_dict() == {"Discount": {"<12.5": "No", ">=12.5": "Yes"}}
    for rows in (shares, signed, table.frame):
        assert model.predict(rows).tolist() == from_text.predict(rows).tolist() == expected
        assert list(map(exported(model), rows.to_dict("records"))) == expected
        assert database.evaluate(model.to_sql(database.dialect), rows) == expected
    assert dtviz.fit(shares, "Loss").predict(signed).tolist() == expected


@pytest.mark.parametrize("algorithm", ["c45", "cart"])
def test_numbers_of_32_bits_stay_on_their_side_of_a_cut(database, algorithm):
    table, frame = dtviz.read_table(path := CASES / "float32.parquet"), pd.read_parquet(path)
    iris = dtviz.load_sample("iris").frame.set_axis(frame.columns, axis="columns")
    expected = dtviz.fit(iris, "species", algorithm=algorithm).predict(iris).tolist()
    for model in (dtviz.fit(source, "species", algorithm=algorithm) for source in (table, frame)):
        for rows in (frame, iris, frame.astype(dict.fromkeys(table.features, float))):
            assert model.predict(rows).tolist() == expected
            assert list(map(exported(model), rows.to_dict("records"))) == expected
            assert database.evaluate(model.to_sql(database.dialect), rows) == expected


def test_a_column_that_sql_cannot_convert_is_named_and_the_cleaned_table_serves(database, tmp_path):
    days = pd.date_range("2020-01-01", periods=150).repeat(2)
    cells = pd.DataFrame({"due": [f"{day.day}th {day:%B %Y}" for day in days], "y": days.month > 2})
    cells.to_csv(path := tmp_path / "due.csv", index=False)
    model = dtviz.fit(table := dtviz.read_table(path))
    with pytest.warns(dtviz.DataWarning, match="“due”.*cleaned table"):
        sql = model.to_sql(database.dialect)
    assert "“due”" in sql.splitlines()[0]
    assert set(database.on_file(sql, path)["text"]) == {None}
    cleaned = tmp_path / "cleaned.csv"
    assert main(["clean", str(path), "-o", str(cleaned)]) == 0
    answers = database.on_file(model.to_sql(database.dialect, cleaned=True), cleaned)
    assert answers == dict.fromkeys(answers, table.frame["y"].tolist())


def test_thousands_that_a_loader_takes_for_decimals_get_no_wrong_class(database, tmp_path):
    rows = [
        ["sum", "rate", "y"],
        *([f"{n:,}".replace(",", "."), "0,5", n > 1500] for n in range(250, 4000, 250)),
    ]
    (path := tmp_path / "sums.csv").write_bytes(as_csv(rows, ";"))
    model = dtviz.fit(dtviz.read_table(path))
    answers = database.on_file(model.to_sql(database.dialect), path, ";")
    assert answers.pop("text") == [row[2] for row in rows[1:]]
    assert all(set(found) == {None} for found in answers.values())


@pytest.mark.parametrize(
    "pattern",
    ["%m/%d/%Y", "%d/%m/%Y", "%m-%d-%Y %H:%M:%S", "%d/%m/%Y %I:%M:%S %p", "%m/%d/%Y %I:%M:%S %p"],
)
def test_a_loader_that_guesses_the_day_order_gets_no_wrong_class(database, pattern, tmp_path):
    def saved(days):
        rows = [[day.strftime(pattern), "late" if day.month > 6 else "early"] for day in days]
        (path := tmp_path / "days.csv").write_bytes(as_csv([["day", "y"], *rows]))
        return path, [row[1] for row in rows]

    path, expected = saved(pd.date_range("2024-01-01 10:30", periods=120, freq="3D"))
    sql = dtviz.fit(dtviz.read_table(path)).to_sql(database.dialect)
    assert all(found == expected for found in database.on_file(sql, path).values())
    path, expected = saved(pd.to_datetime(["2024-03-11", "2024-09-02", "2024-08-08"]))
    answers = database.on_file(sql, path)
    assert answers["text"] == expected
    for found in answers.values():
        assert found in (expected, [None, None, "late"])


def test_a_test_file_gets_one_score_by_every_route(capfd):
    table, path = (
        dtviz.read_table(CASES / "test_labels_dotted.csv"),
        CASES / "test_labels_dotted.test.csv",
    )
    rows = pd.read_csv(path)
    right = np.mean(dtviz.fit(table).predict(rows) == rows["band"].str.strip(" ."))
    assert right > 0.8
    for test in (dtviz.read_table(path), rows, path):
        assert dtviz.compare(table, test=test).scores["accuracy"]["cart"] == pytest.approx(right)
    main(["compare", str(CASES / "test_labels_dotted.csv"), "--test", str(path)])
    assert f"CART             {right:.1%}" in capfd.readouterr().out


def test_a_header_over_rows_for_a_tree_that_had_none(tmp_path):
    model = dtviz.fit(dtviz.read_table(CASES / "no_header_then_header.data"))
    answers = by_every_route(model, path := CASES / "no_header_then_header.test.csv")
    model.save(tmp_path / "model.json")
    main(["predict", str(tmp_path / "model.json"), str(path), "-o", str(tmp_path / "out.csv")])
    answers["command"] = pd.read_csv(tmp_path / "out.csv")["prediction"].tolist()
    answers["without it"] = model.predict(pd.read_csv(path, skiprows=1, header=None)).tolist()
    assert set(map(tuple, answers.values())) == {("lo", "hi", "lo", "lo", "hi")}


def test_classes_have_the_type_that_pandas_reads():
    model = dtviz.fit(table := dtviz.read_table(path := CASES / "integer_labels_01.csv"))
    assert model.predict(table).dtype == np.int64
    assert (model.predict(table) == pd.read_csv(path)["label"]).all()
    assert sorted(map(label, model.classes)) == ["0", "1"]


def percent_workbook(values, path):
    book = openpyxl.Workbook()
    book.active.append(["x", "label"])
    for place, value in enumerate(values):
        book.active.append([value, "lo" if place < len(values) / 2 else "hi"])
        book.active.cell(place + 2, 1).number_format = "0.00%"
    book.save(path)
    return pd.read_excel(path, engine="openpyxl")


@pytest.mark.parametrize(("first", "step"), [(0.001, 0.0002), (0.002, 0.01), (0.9, 0.01)])
def test_a_workbook_and_its_frame_agree_whatever_the_size_of_the_percentages(first, step, tmp_path):
    frame = percent_workbook([first + step * n for n in range(60)], path := tmp_path / "p.xlsx")
    table, expected = dtviz.read_table(path), frame["label"].tolist()
    for model in (dtviz.fit(table), dtviz.fit(frame, "label")):
        assert model.predict(frame).tolist() == model.predict(path).tolist() == expected
    model = dtviz.fit(table)
    assert model.predict(table.frame[:3]).tolist() == expected[:3]
    if table.columns["x"].format.fragile:
        with pytest.raises(ValueError, match="write it with %"):
            exported(model)({"x": 0.5})
    else:
        assert list(map(exported(model), frame.to_dict("records"))) == expected


def test_a_frame_that_pandas_has_changed_is_refused_or_named():
    text = "x;z;y\n" + "".join(
        f"{n // 1000}.{n % 1000:03};2,5;{n > 3000}\n" for n in range(1100, 5000, 370)
    )
    with pytest.raises(dtviz.DataError, match=r"1\.1 has been read as a decimal"):
        dtviz.fit(dtviz.read_table(text.encode())).predict(pd.read_csv(io.StringIO(text), sep=";"))
    text = "region,y\n" + "NA,a\nEU,b\n" * 3
    with pytest.warns(dtviz.DataWarning, match="keep_default_na"):
        dtviz.fit(dtviz.read_table(text.encode())).predict(pd.read_csv(io.StringIO(text)))


@pytest.mark.parametrize("ending", ["+02", ",123"])
def test_times_as_databases_and_logs_write_them(database, ending, tmp_path):
    rows = [
        ["at", "y"],
        *([f"2024-06-27 {n % 12 + 10}:53:00{ending}", n % 12 > 5] for n in range(24)),
    ]
    (path := tmp_path / "t.csv").write_bytes(as_csv(rows))
    answers = database.on_file(dtviz.fit(dtviz.read_table(path)).to_sql(database.dialect), path)
    assert answers["text"] == [row[1] for row in rows[1:]]


def test_a_category_that_pandas_makes_a_gap_beside_real_gaps_gets_no_wrong_class():
    text = "region,y\n" + "NA,a\n" * 4 + "EU,b\n" * 9 + ",b\n" * 3
    model = dtviz.fit(dtviz.read_table(text.encode()))
    with pytest.warns(dtviz.DataWarning, match="Load “region” as text"):
        expression = model.to_sql("sqlite")
    for keeps_text, of_na in ((False, None), (True, "a")):
        with closing(sqlite3.connect(":memory:")) as connection:
            pd.read_csv(io.StringIO(text), keep_default_na=not keeps_text).to_sql("t", connection)
            answers = [row[0] for row in connection.execute(f"SELECT {expression} FROM t")]
        assert answers[:13] == [of_na] * 4 + ["b"] * 9


def answers_to(model, text, database, tmp_path, separator=","):
    (path := tmp_path / "new.csv").write_text(text, "utf-8")
    answers = by_every_route(model, path, separator)
    answers["sql"] = database.on_file(model.to_sql(database.dialect), path, separator)["text"]
    return set(map(tuple, answers.values()))


def test_the_codes_that_spss_declares_missing_are_missing_in_new_rows(database, tmp_path):
    frame = pd.DataFrame({"age": [20.0, 21, 22, 23, 70, 71, 999, -8], "class": list("aaaabbaa")})
    codes = {"age": [999, {"lo": float("-inf"), "hi": -1}]}
    pyreadstat.write_sav(frame, path := tmp_path / "s.sav", missing_ranges=codes)
    split = {(): ("age", 50)}
    model = dtviz.fit(dtviz.read_table(path), overrides=split)
    text = "age,k\n999,1\n998,2\n,3\n"
    assert answers_to(model, text, database, tmp_path) == {("a", "b", "a")}
    assert model.predict(frame).tolist() == frame["class"].tolist()
    assert database.evaluate(model.to_sql(database.dialect), frame) == frame["class"].tolist()
    young = pd.DataFrame({"age": [20.0, 70, 71, 72, -8], "class": list("abbbb")})
    pyreadstat.write_sav(young, path, missing_ranges=codes)
    model = dtviz.fit(dtviz.read_table(path), overrides=split)
    assert answers_to(model, "age,k\n-9,1\n0,2\n", database, tmp_path) == {("b", "a")}


def test_an_accountants_zero_and_a_chinese_scale_are_numbers(database, tmp_path):
    sums = ["$ (5.00)", "$ -", "$ 7.00", "$ 9.00", "$ 0.8万", "$ 3.5万"]
    rows = [["sum", "y"], *zip(sums, "abccde", strict=True)]
    model = dtviz.fit(dtviz.read_table(as_csv(rows), target="y"))
    text = "sum,k\n $-   ,1\n$ 8000,2\n$ 4万,3\n$ (6.00),4\n"
    assert answers_to(model, text, database, tmp_path) == {("b", "d", "e", "a")}


def test_new_rows_get_no_unit_of_their_own():
    model = dtviz.fit(pd.DataFrame({"x": [5e3, 3e4, 4e4], "y": ["low", "high", "high"]}), "y")
    with pytest.warns(dtviz.DataWarning, match="could not be read.*35k") as warned:
        assert model.predict(b"x\n35k\n").tolist() == [exported(model)({"x": "35k"})] == ["high"]
    assert warned[0].filename == __file__


def test_a_few_rows_whose_thousands_a_loader_took_for_decimals_get_no_wrong_class(database):
    model = dtviz.fit(dtviz.read_table(b"x;y\n950;a\n2.400;b\n1.250.000;b\n", target="y"))
    typed = pd.DataFrame({"x": [950, 2.4]})
    assert database.evaluate(model.to_sql(database.dialect), typed) == ["a", None]
    with pytest.raises(dtviz.DataError, match="read as a decimal"):
        model.predict(typed)
