"""Splits CSV and its relatives into a grid of text, with Arrow."""

import re
from dataclasses import replace
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from dtviz.dataset.texts import MISSING
from dtviz.errors import DataError
from dtviz.limits import check_shape
from dtviz.table.columns.raw import ColumnRules
from dtviz.table.formats import dialects
from dtviz.table.formats.contents import TOP_ROWS, Contents, Grid, Reading
from dtviz.table.formats.dialects import NO_SEPARATOR, Dialect

_SAMPLE_BYTES = 20_000
_MOST_CHECKED = 2_000  # rows of several lines
_QUOTES_WORDS = re.compile(rb'"[^\n]*"\r?\n(?:[^"\n]*\n){0,20}[^"\n]*"')  # in the header and below
_SEPARATOR_LINE = re.compile(rb'(?i)"?sep=([^\n"]|[\xc0-\xff][\x80-\xbf]+)"?[,;\t \r]*\n')


def read_delimited(data: bytes, separator: str | None) -> Contents:
    if separator is not None and (len(separator) != 1 or separator in "\"'\\\r\n"):
        raise DataError("table.error.separator", separator=separator)
    if declared := _SEPARATOR_LINE.match(data):
        return read_delimited(b"\n" + data[declared.end() :], separator or declared[1].decode())
    top = data[: min(data.find(b"\n", _SAMPLE_BYTES) + 1 or len(data), 50 * _SAMPLE_BYTES)]
    sample = "\n".join(re.split(r"\r\n?|\n", top.decode(errors="ignore").lstrip("\r\n"))[:TOP_ROWS])
    if separator in (None, "|") and dialects.is_markdown(sample):
        reading, dialect = Reading("markdown", separator="|"), Dialect(NO_SEPARATOR, quote="")
        data = dialects.markdown_as_csv(data.decode()).encode()
        widths = [line.count(b"\x1f") + 1 for line in data.split(b"\n", TOP_ROWS)[:TOP_ROWS]]
    else:
        dialect = dialects.find_dialect(sample, separator)
        reading = Reading("text", separator=dialect.separator.strip(NO_SEPARATOR) or None)
        widths = dialect.widths(sample) or [1]
    check_shape(0, max(widths))
    if dialect.between:
        data = dialect.as_csv(data.decode()).encode()
        dialect = replace(dialect, separator=NO_SEPARATOR)
    return Contents(reading, grid=_grid(data, dialect, mode(widths)))


def _grid(data: bytes, dialect: Dialect, width: int) -> Grid:
    """``width`` is the usual number of cells in a row."""
    data += b"" if data.endswith(b"\n") else b"\n"
    quote, first_end = dialect.quote.encode(), data.index(b"\n")
    blocks = np.array_split(np.frombuffer(data, np.uint8), len(data) // 2**18 + 1)
    lines = sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)  # beats bytes.count
    # Closed quotes in the header alone leave every row on one line, which Arrow reads faster.
    is_quoted = quote and (data.find(quote, first_end) >= 0 or data.count(quote, 0, first_end) % 2)
    dialect = replace(dialect, spans_lines=bool(is_quoted))
    # A quoted cell may take many lines, but hardly ten in every row.
    check_shape(lines // (10 if is_quoted else 1), width, TOP_ROWS)
    try:
        columns = _read(data, dialect, width).columns
        widths = np.full(len(columns[0]), width)
    except pa.ArrowInvalid:
        columns, widths = _read_ragged(data, dialect, width)
    check_shape(len(widths), len(columns), TOP_ROWS)
    grid = Grid(columns, np.arange(1, len(widths) + 1), widths, text=data)
    grid = _with_bare_gaps(grid) if any(column.null_count for column in columns) else grid
    grid = _with_true_lines(grid, dialect) if is_quoted and lines != len(widths) else grid
    # A quote that is never closed takes in the rest of the file, its last line end included.
    last = grid.columns[widths[-1] - 1][-1].as_py()
    if last.endswith("\n") and not re.search(re.escape(quote) + rb"\r?\n\Z", data[-3:]):
        raise DataError("table.error.quote", line=int(grid.lines[-1]))
    return grid


def _read(data: bytes, dialect: Dialect, width: int, ragged: list[Any] | None = None) -> Any:
    """Rows of another width are an error, unless there is a list to put them in."""

    def set_aside(row: Any) -> str:
        assert ragged is not None
        ragged.append(row)
        return "skip"

    names, is_quick = [str(position) for position in range(width)], ragged is None
    return pyarrow.csv.read_csv(
        pa.py_buffer(data),
        pyarrow.csv.ReadOptions(
            column_names=names,
            use_threads=is_quick,
            block_size=2**22 if is_quick else len(data) + 1,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char=dialect.quote or False,
            escape_char=dialect.escape or False,
            newlines_in_values=dialect.spans_lines,
            ignore_empty_lines=False,
            invalid_row_handler=None if is_quick else set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            check_utf8=False,
            null_values=["NA"],
            strings_can_be_null=bool(_QUOTES_WORDS.match(data)),
            quoted_strings_can_be_null=False,
        ),
    )


def _read_ragged(data: bytes, dialect: Dialect, width: int) -> tuple[list[Any], Any]:
    """Titles, notes and faulty rows are read width by width, and put back in their places."""
    ragged: list[Any] = []
    tables = [_read(data, dialect, width, ragged)]
    widths = np.full(len(tables[0]) + len(ragged), width)
    widths[[row.number - 1 for row in ragged]] = [row.actual_columns for row in ragged]
    check_shape(len(widths), int(widths.max()), TOP_ROWS)
    by_width: dict[int, list[str]] = {}
    for row in ragged:
        by_width.setdefault(row.actual_columns, []).append(row.text + "\n")
    tables += [_read("".join(rows).encode(), dialect, n, []) for n, rows in by_width.items()]
    places = np.concatenate([np.flatnonzero(widths == n) for n in (width, *by_width)])
    order, columns = np.argsort(places, kind="stable"), []
    for n in range(widths.max()):
        parts = (t[n].chunks if n < t.num_columns else [pa.repeat("", len(t))] for t in tables)
        columns.append(
            pa.chunked_array([c for part in parts for c in part], pa.string()).take(order)
        )
    return columns, widths


def _with_true_lines(grid: Grid, dialect: Dialect) -> Grid:
    """Numbers the rows where cells span lines. If a stray quote joined them, it is refused."""
    breaks = sum(np.asarray(pc.count_substring(column, "\n"), np.int64) for column in grid.columns)
    breaks = np.asarray(breaks)
    lines = grid.lines + np.cumsum(breaks) - breaks
    mark, spanning = dialect.separator, np.flatnonzero(breaks)[:_MOST_CHECKED]
    is_padded = all(
        cell.startswith(" ") for column in grid.columns[1:] for cell in column[:1].to_pylist()
    )
    for index in spanning.tolist():
        row = [column[index].as_py() for column in grid.columns[: grid.widths[index]]]
        # A cell of prose, such as an address, may have its commas where a row would.
        is_prose = not is_padded and any("\n" in cell and f"{mark} " in cell for cell in row)
        counts = {
            len(re.findall(f"{dialect.between or re.escape(mark)}|{re.escape(mark)}", line)) + 1
            for line in mark.join(row).split("\n")
        }
        if index and not is_prose and counts == {grid.widths[index - 1]} != {1}:
            raise DataError("table.error.quote", line=int(lines[index]))
    return replace(grid, lines=lines)


def _with_bare_gaps(grid: Grid) -> Grid:
    """R quotes every word, so its bare NA is a gap and not North America. It was read as null."""
    columns, declared = list(grid.columns), {}
    for position, column in enumerate(columns):
        if column.null_count:
            found = set(pc.unique(column).to_pylist())
            columns[position] = column.fill_null("" if "NA" in found else "NA")
            if "NA" not in found:
                declared[position] = ColumnRules(missing=("NA", *sorted(found & MISSING - {""})))
    return replace(grid, columns=columns, declared=declared)
