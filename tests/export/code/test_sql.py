"""Exported SQL, run in each database, against ``predict``."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.export import project
from dtviz.export.code.sql_dialects import DIALECTS


def check(database, model, rows):
    answers = database.evaluate(model.to_sql(database.dialect), rows)
    assert answers == model.predict(rows).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_agrees_on_awkward_tables(database, awkward, seed):
    check(database, *awkward(seed))


def test_agrees_on_edge_cases(database, edge_case):
    check(database, *edge_case)


@pytest.mark.parametrize(("algorithm", "depth"), [("cart", 3000), ("id3", 200)])
def test_a_deep_tree_runs(database, shaped, algorithm, depth):
    check(database, *shaped([2] + [0, 2] * (depth - 1) + [0, 0], algorithm))


def test_the_most_nested_tree_allowed_runs_in_sqlite_inside_a_subquery(shaped):
    model, _ = shaped([2] * 8191 + [0] * 8192, "cart")
    with closing(sqlite3.connect(":memory:")) as connection:
        query = f"SELECT * FROM (SELECT {model.to_sql()} FROM (SELECT 7 x0, 7 x1, 7 x2))"
        (answer,) = connection.execute(query).fetchone()
    assert answer == model.predict(pd.DataFrame(7, [0], model.features))[0]
    with pytest.raises(dtviz.DataError, match="too large"):
        shaped([2] * 16383 + [0] * 16384, "cart")[0].to_sql()


@pytest.mark.parametrize("algorithm", ["cart", "id3"])
def test_200_000_nodes_are_refused(shaped, algorithm):
    model, _ = shaped([2] * 100_000 + [0] * 100_001, algorithm)
    for name, dialect in DIALECTS.items():
        with pytest.raises(dtviz.DataError, match=f"too large.*{dialect.title}.*Python"):
            model.to_sql(name)


def test_numbers_arrive_to_the_last_bit(database):
    rng = np.random.default_rng(0)
    values = rng.normal(size=1500) * 10.0 ** rng.integers(-320, 308, 1500)
    values = [*values.tolist(), *rng.random(1500).round(13).tolist(), 5e-324, -np.inf]
    with closing(DIALECTS[database.dialect]()) as dialect:
        cases = " ".join(f"WHEN {n} THEN {dialect.real(v)}" for n, v in enumerate(values))
    assert database.evaluate(f"CASE place {cases} END", pd.DataFrame({"v": values})) == values


def test_a_small_tree_reads_like_the_textbook():
    sql = dtviz.fit(dtviz.load_sample("watermelon-3.0"), algorithm="id3").to_sql()
    assert [line[2:] for line in sql.splitlines()[2:9]] == [
        "  CASE",
        "    WHEN `纹理` = '清晰' THEN",
        "      CASE",
        "        WHEN `密度` <= 0.3815 THEN '否'",
        "        WHEN `密度` > 0.3815 THEN '是'",
        "      END",
        "    WHEN `纹理` = '稍糊' THEN",
    ]


def test_an_absent_column_is_an_error_in_sqlite():
    sql = dtviz.fit(dtviz.load_sample("iris")).to_sql()
    with closing(sqlite3.connect(":memory:")) as db, pytest.raises(sqlite3.Error, match="column"):
        db.execute(f"SELECT {sql}")


@pytest.mark.parametrize(
    ("columns", "dialect", "message"),
    [
        ({"a": [0, 0, 1, 1], "A": [0, 1, 0, 1]}, "duckdb", "the same one: a, A"),
        ({"名" * 21 + "a": [0, 0, 1, 1], "名" * 22: [0, 1, 0, 1]}, "postgresql", "the same one"),
        ({"a\0": [0, 1, 2, 3]}, "sqlite", "cannot hold"),
        ({"a": ["\0", "b", "c", "d"]}, "postgresql", "cannot hold"),
        ({"a": [1, "1", "c", "d"]}, "sqlite", "same text"),
        ({"a": [0, 1, 2, 3]}, "oracle", "dialect must be 'sqlite'"),
    ],
)
def test_what_a_dialect_cannot_say_is_refused(columns, dialect, message):
    model = dtviz.fit(pd.DataFrame({**columns, "y": list("pqrs")}), "y", algorithm="id3")
    with pytest.raises(dtviz.DataError, match=message):
        model.to_sql(dialect)


@pytest.mark.parametrize("algorithm", ["id3", "cart"])
def test_the_spellings_merged_on_reading_are_all_matched(database, algorithm):
    rows = pd.DataFrame({"plan": ["Basic", "Basic", "basic", "Basic ", *["Pro"] * 5, "PRO"]})
    answers = list("aaaabbbbbb")
    table = dtviz.read_table(rows.assign(y=answers).to_csv(index=False).encode())
    reopened = project.from_json(project.to_json(project.Project(table)).encode()).table
    for source in (table, reopened):
        model = dtviz.load(dtviz.fit(source, algorithm=algorithm).to_json().encode())
        assert database.evaluate(model.to_sql(database.dialect), rows) == answers
