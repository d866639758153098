"""Damaged and oversized files end in a table or a DataError, and do so quickly."""

import io
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import dtviz
from dtviz.errors import DataError
from dtviz.table.reading import read_table
from dtviz.table.remarks import remarks
from dtviz.table.summary import summarise

FILES = Path(__file__).parent / "files"
CLEAN = pd.read_csv(FILES / "clean.csv")
SEEDS = [path.read_bytes() for path in sorted(FILES.iterdir()) if path.suffix != ".json"]
SEEDS += [CLEAN.to_json(orient=way).encode() for way in ("records", "split", "columns")]
SEEDS += [b"| a | y |\n|---|---|\n| 1 | u |\n| 2 | v |\n", CLEAN.to_parquet()]
CELLS = [
    *("", " ", "?", "NA", "-", "+", "a", "A", "yes", "Total", "id", "label", "#", "# x", "是", "²"),
    *("0", "1", "2", "007", "1.0", "1,234", "1.234", "1,5", "1e999", "-inf", "9" * 30, "٣", "5 kg"),
    *("$5", "7%", "(3)", "03/04/2024", "2024-02-30", "0001-01-01", "9999-12-31 23:59-05:00"),
]
PIECES = [*CELLS, *",;\t|，\"'\\\n\r\0{}[]:@%", "\ufeff", "sep=", "@data\n", "\\ud800", "---|---\n"]


def damaged(rng):
    data = rng.choice(SEEDS)
    for _ in range(rng.randint(1, 6)):
        start = rng.randint(0, len(data))
        end = start + rng.choice([0, 0, 1, 5, 60, 10_000])
        piece = rng.choice(PIECES).encode() if rng.random() < 0.9 else rng.randbytes(2)
        data = data[:start] + piece + data[end:]
    return data


def scrambled(rng):
    pools = [rng.sample(CELLS, rng.randint(1, 4)) for _ in range(rng.randint(1, 5))]
    rows = [[rng.choice(pool) for pool in pools] for _ in range(rng.randint(1, 12))]
    separator = rng.choice(",;\t| ")
    return "\n".join(separator.join(row[: rng.choice([9, 9, 9, 1, 0])]) for row in rows).encode()


def use(table, data, rng):
    """Everything that the app does with an upload."""
    summarise(table)
    for notice in table.notices + remarks(table):
        assert notice.text("en")
        assert notice.text("zh")
        if notice.undo:
            with suppress(DataError):
                assert notice.undo.apply(table).fingerprint
    model = dtviz.fit(table, max_depth=2)
    assert len(model.predict(table)) == len(table.cells)
    with suppress(DataError):
        assert len(model.predict(rng.choice([data, scrambled(rng)])))
    name = rng.choice(list(table.columns))
    cells = table.cells
    cells.loc[0, name] = rng.choice(CELLS)
    table = table.with_cells(cells).with_kind(name, rng.choice(["numeric", "categorical", "date"]))
    assert table.with_target(name).fingerprint


@pytest.mark.filterwarnings("ignore::dtviz.DataWarning")
@pytest.mark.parametrize("make", [damaged, scrambled])
@pytest.mark.parametrize("first", range(0, 200, 50))
def test_fuzzing(make, first):
    opened = 0
    for seed in range(first, first + 50):
        data = make(rng := random.Random(seed))
        with suppress(DataError):
            table = read_table(data, header=rng.choice([None, None, None, True, False, 2]))
            opened += 1
            use(table, data, rng)
    assert opened >= 10  # of 50; a reader that refused everything would raise nothing either


@pytest.mark.parametrize("piece", [" ", "-", "1", "[", "'", '"', "\t", "1,", "% "])
def test_a_very_long_cell_is_read_whole(piece):
    """Work that grew with the square of its length would never end."""
    run = piece * 200_000
    rows = pd.DataFrame({"a": [f"x{run}x", "short"], "b": [1, 2], "y": ["p", "q"]})
    assert read_table(rows.to_csv(index=False).encode()).cells["a"].tolist() == rows["a"].tolist()
    for text in (f"a|b\n{run}-x\n", f"a{run}a,b\n1,2\n", f"a,b\n{run}x,'2\n", run):
        with suppress(DataError):
            read_table(text.encode())


def workbook(engine):
    file = io.BytesIO()
    CLEAN.to_excel(file, engine=engine, index=False)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.to_csv(index=False).encode(),
        CLEAN.to_parquet(),
        CLEAN.to_json().encode(),
        workbook("openpyxl"),
    ],
    ids=["csv", "parquet", "json", "xlsx"],
)
@pytest.mark.parametrize(("limit", "size"), [("ROWS", 14), ("COLUMNS", 5), ("CELLS", 70)])
def test_shape_limits(monkeypatch, data, limit, size):
    monkeypatch.setenv(f"DTVIZ_MAX_{limit}", str(size))
    assert read_table(data).frame.shape == (14, 5)
    monkeypatch.setenv(f"DTVIZ_MAX_{limit}", str(size - 1))
    with pytest.raises(DataError, match=f"more than {size - 1} {limit.lower()}"):
        read_table(data)


def test_upload_limit(monkeypatch, tmp_path):
    monkeypatch.setenv("DTVIZ_MAX_UPLOAD_MB", "1")
    data = b"a,b\n" * 300_000
    (tmp_path / "big.csv").write_bytes(data)
    for source in (data, io.BytesIO(data), tmp_path / "big.csv"):
        with pytest.raises(DataError, match="larger than 1 MB"):
            read_table(source)


def test_unpacked_limit(monkeypatch):
    monkeypatch.setenv("DTVIZ_MAX_UNPACKED_MB", "1")
    packed = io.BytesIO(workbook("openpyxl"))
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2_000_000)
    repeated = pd.DataFrame({"a": ["x" * 2000] * 1000, "b": 1}).to_parquet()
    for data in (packed.getvalue(), repeated):
        with pytest.raises(DataError, match="1 MB once unpacked"):
            read_table(data)


def test_stray_cell_in_the_far_corner():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "a", "stray"
    book.save(file)
    with pytest.raises(DataError, match="1,048,576 rows down and 16,384 columns"):
        read_table(file)


def test_ods_rows_repeated_past_memory():
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook("odf"))) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            row = b'<table:table-row table:number-rows-repeated="9999999">'
            new.writestr(name, old.read(name).replace(b"<table:table-row>", row))
    with pytest.raises(DataError, match="too large to open"):
        read_table(file)


def test_class_limit(monkeypatch):
    monkeypatch.setenv("DTVIZ_MAX_CLASSES", "5")
    with pytest.raises(DataError, match="12 different values"):
        read_table(FILES / "twelve_classes.csv", target="Kind")
