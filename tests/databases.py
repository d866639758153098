"""The databases that run exported SQL."""

import csv
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


class Database:
    """Loads a frame into a table, and evaluates an expression for each of its rows."""

    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def evaluate(self, expression, frame):
        frame = frame.reset_index(drop=True)
        columns = [f'"{n.replace(chr(34), 2 * chr(34))}" {self._type(frame[n])}' for n in frame]
        marks = ", ".join(["%s" if self.dialect == "postgresql" else "?"] * (len(columns) + 1))
        self.connection.execute("DROP TABLE IF EXISTS t")
        self.connection.execute(f"CREATE TABLE t (place INTEGER, {', '.join(columns)})")
        cells = frame.astype(object).mask(frame.isna(), None)
        for name in frame.select_dtypes(float):  # half of the missing numbers are NaN, not NULL
            cells.loc[frame[name].isna() & (frame.index % 2 == 0), name] = np.nan
        rows = [list(map(self._cell, row)) for row in cells.itertuples()]
        rows_marks = ", ".join([f"({marks})"] * len(rows))
        cells = [cell for row in rows for cell in row]
        self.connection.execute(f"INSERT INTO t VALUES {rows_marks}", cells)
        answers = self.connection.execute(f"SELECT {expression} FROM t ORDER BY place").fetchall()
        return [answer for (answer,) in answers]

    def on_file(self, expression, path, separator=","):
        """By each way in which people load a CSV file into this database, the answers."""
        with path.open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file, delimiter=separator)
        run, query = self.connection.execute, f"SELECT {expression} FROM t ORDER BY "
        columns = ", ".join(f'"{name}" TEXT' for name in header)
        answers = {}
        run("DROP TABLE IF EXISTS t")
        if self.dialect == "sqlite":
            run(f"CREATE TABLE t ({columns})")  # as .import does
            self.connection.executemany(
                f"INSERT INTO t VALUES ({','.join('?' * len(header))})", rows
            )
            answers["text"] = run(query + "rowid").fetchall()
            frame = pd.read_csv(path, sep=separator)
            frame.to_sql("t", self.connection, if_exists="replace", index=False)
            answers["pandas"] = run(query + "rowid").fetchall()
        elif self.dialect == "duckdb":
            for way, option in (("text", ", all_varchar=true"), ("guessed", "")):
                source = f"read_csv('{path}', delim='{separator}', header=true{option})"
                run(f"CREATE OR REPLACE TABLE t AS FROM {source}")
                answers[way] = run(query + "rowid").fetchall()
        else:
            run(f"CREATE TABLE t ({columns})")
            how = f"COPY t FROM STDIN (FORMAT csv, HEADER, DELIMITER '{separator}')"
            with self.connection.cursor().copy(how) as copy:
                copy.write(path.read_bytes())
            answers["text"] = run(query + "ctid").fetchall()
        return {way: [answer for (answer,) in found] for way, found in answers.items()}

    def _type(self, cells):
        held = pd.api.types.infer_dtype(cells.astype(object).dropna())
        types = {"floating": "DOUBLE PRECISION", "integer": "BIGINT", "boolean": "BOOLEAN"}
        return (types | {"datetime": "TIMESTAMP"}).get(held, "TEXT")

    def _cell(self, cell):
        if isinstance(cell, pd.Timestamp):
            return str(cell) if self.dialect == "sqlite" else cell.to_pydatetime()
        return cell


@contextmanager
def postgresql():
    """A server of its own, on a Unix socket in a temporary folder."""
    psycopg = pytest.importorskip("psycopg")
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    if os.name != "posix" or not any(found):
        pytest.skip("PostgreSQL's server programs are not installed")
    programs = Path(next(filter(None, found))).resolve().parent
    with tempfile.TemporaryDirectory() as folder:
        how = {"cwd": folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # the server refuses to run as root
            shutil.chown(folder, "nobody")
            how["user"] = "nobody"
        create = ["--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--no-locale"]
        subprocess.run([programs / "initdb", *create, "data"], check=True, **how)
        control = [programs / "pg_ctl", "--pgdata=data", "--log=log", "--wait"]
        options = f"-F -h '' -k '{folder}' -p 5432"
        subprocess.run([*control, "-o", options, "start"], check=True, **how)
        try:
            where = {"host": folder, "port": 5432, "user": "test", "dbname": "postgres"}
            with psycopg.connect(**where, autocommit=True) as connection:
                yield connection
        finally:
            subprocess.run([*control, "--mode=immediate", "stop"], check=True, **how)


@pytest.fixture(scope="session", params=["sqlite", "postgresql", "duckdb"])
def database(request):
    connect = {
        "sqlite": lambda: closing(sqlite3.connect(":memory:")),
        "postgresql": postgresql,
        "duckdb": lambda: pytest.importorskip("duckdb").connect(config={"threads": 1}),
    }
    with connect[request.param]() as connection:
        yield Database(request.param, connection)
