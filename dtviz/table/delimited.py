"""Splits CSV and its relatives into a grid of text."""

import io
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from dtviz.errors import DataError
from dtviz.table.cells import TOP_ROWS, Grid, texts
from dtviz.table.dialects import Dialect, find_dialect
from dtviz.table.sizes import check_shape

SAMPLE_BYTES = 20_000
BATCH_ROWS = 10_000

_SEPARATOR_LINE = re.compile(
    rb'"?sep=([^\n"]|[\xc0-\xff][\x80-\xbf]+)"?[,;\t \r]*\n', re.IGNORECASE
)


def read_delimited(data: bytes, separator: str | None) -> tuple[Grid, Dialect]:
    """``data`` is UTF-8."""
    if separator is not None and (len(separator) != 1 or separator in "\"'\\\r\n"):
        raise DataError("table.error.separator", separator=separator)
    if declared := _SEPARATOR_LINE.match(data):
        rest = b"\n" + data[declared.end() :]
        return read_delimited(rest, separator or declared[1].decode())

    cut = _line_end(data, SAMPLE_BYTES)
    top = data[: min(cut, 50 * SAMPLE_BYTES)].decode(errors="ignore").lstrip("\r\n")
    lines = re.split(r"\r\n?|\n", top)[:TOP_ROWS]
    dialect = find_dialect("\n".join(lines), separator)
    check_shape(0, max(map(len, dialect.reader(lines))))
    quick = _read_with_arrow(data, cut, dialect) if dialect.is_plain and cut < len(data) else None
    return quick or _read_with_python(data, dialect), dialect


def _line_end(data: bytes, position: int) -> int:
    return data.find(b"\n", position) + 1 or len(data)


def _read_with_arrow(data: bytes, cut: int, dialect: Dialect) -> Grid | None:
    """The quick way, for rows of one line and one width. Titles and footnotes are ragged, so
    the two ends of the file are left to Python. Gives None if the middle is ragged too."""
    end = _line_end(data, max(cut, len(data) - 2_000))
    try:
        top, bottom = _read_with_python(data[:cut], dialect), _read_with_python(data[end:], dialect)
    except DataError:
        return None  # the cut may have fallen inside a quoted cell
    width = int(np.bincount(top.widths).argmax())
    if width < 2:
        return None
    quoted = data.find(b'"', cut, end) >= 0
    names = [str(position) for position in range(width)]
    pieces, rows = [], 0
    try:
        for piece in _pieces(data, cut, end):
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data)[piece],
                pyarrow.csv.ReadOptions(column_names=names, block_size=2**22),
                pyarrow.csv.ParseOptions(delimiter=dialect.separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), check_utf8=False
                ),
            )
            pieces.append(table)
            rows += len(table)
            check_shape(rows, width, TOP_ROWS)
    except pa.ArrowInvalid:
        return None
    if not pieces or (quoted and rows != data.count(b"\n", cut, end)):
        return None
    first = data.count(b"\n", 0, cut) + 1
    middle = Grid(pa.concat_tables(pieces).columns, first + np.arange(rows), np.full(rows, width))
    return _stack(
        [top, middle, Grid(bottom.columns, bottom.lines + first + rows - 1, bottom.widths)]
    )


def _pieces(data: bytes, start: int, end: int) -> Iterator[slice]:
    """Stretches of whole lines, so that a table past the limits is refused early."""
    while start < end:
        stop = min(_line_end(data, start + 32_000_000), end)
        yield slice(start, stop)
        start = stop


def _read_with_python(data: bytes, dialect: Dialect) -> Grid:
    if dialect.quote.encode() not in data:
        check_shape(data.count(b"\n"), 1, TOP_ROWS)
    records = _records(data, dialect)
    grids, height, width = [], 0, 0
    while batch := list(islice(records, BATCH_ROWS)):
        lines, rows = zip(*batch, strict=True)
        widths = [len(row) for row in rows]
        height, width = height + len(rows), max(width, *widths)
        check_shape(height, width, TOP_ROWS)
        padded = (row + [""] * (width - len(row)) for row in rows)
        columns = [texts(column) for column in zip(*padded, strict=True)]
        grids.append(Grid(columns, np.array(lines), np.array(widths)))
    return _stack(grids)


def _records(data: bytes, dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its first line."""
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")
        ended = True

    reader = dialect.reader(lines())
    line, width, prose = 1, 0, dialect.separator + " "
    is_padded = prose.encode() in data[: _line_end(data, 0)]
    for row in reader:
        # A cell of prose, such as an address, may have its commas where a row would.
        is_suspect = reader.line_num > line and (
            is_padded or not any("\n" in cell and prose in cell for cell in row)
        )
        if ended or (is_suspect and _swallows_rows(row, width, dialect)):
            raise DataError("table.error.quote", line=line)
        yield line, row
        line, width = reader.line_num + 1, len(row)


def _swallows_rows(row: list[str], width: int, dialect: Dialect) -> bool:
    """Whether each line of this row is a whole row, as when two stray quotes pair up."""
    lines = dialect.separator.join(row).split("\n")
    return width > 1 and all(line.count(dialect.separator) == width - 1 for line in lines)


def _stack(grids: list[Grid]) -> Grid:
    if len(grids) == 1:
        return grids[0]
    columns = []
    for position in range(max((len(grid.columns) for grid in grids), default=0)):
        parts = (
            grid.columns[position].chunks
            if position < len(grid.columns)
            else [pa.repeat("", len(grid.lines))]
            for grid in grids
        )
        columns.append(pa.chunked_array([chunk for part in parts for chunk in part], pa.string()))
    nothing = np.empty(0, np.int64)
    lines = np.concatenate([nothing, *(grid.lines for grid in grids)])
    return Grid(columns, lines, np.concatenate([nothing, *(grid.widths for grid in grids)]))
