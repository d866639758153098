"""The options for reading a file, and what comes out of it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from dtviz.dataset.cells import SPACES
from dtviz.dataset.notices import Notice
from dtviz.kernels import Longs
from dtviz.table.columns.raw import ColumnRules, RawColumn

TOP_ROWS = 200  # titles and the header are looked for among these
_ONLY_SEPARATORS = re.compile(rb'(?m)\n(?:[,;\t|\x1f]|"")++\r?$')


@dataclass(frozen=True)
class FileOptions:
    """How to read a file: the options of ``read_table``. None is for a guess."""

    sheet: str | int | None = None
    encoding: str | None = None
    header: int | bool | None = None
    separator: str | None = None
    day_first: bool | None = None
    keep_rows: bool = False  # totals and notes are taken as data
    labels: bytes | None = field(default=None, repr=False)  # a SAS catalog


@dataclass(frozen=True)
class Reading:
    """How a file was read. All but ``format`` and ``sheets`` are options of ``read_table``."""

    format: str | None = None  # text, markdown, xlsx, xls, ods, arff, parquet, json, sav, …
    encoding: str | None = None
    separator: str | None = None  # " " stands for any run of spaces
    header: int | bool | None = None  # its row number from 1, or False if there is none
    sheet: str | None = None
    sheets: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Grid:
    """Every cell of a text file or a sheet, before the table is found among them."""

    columns: list[Any]  # Arrow arrays of strings
    lines: Longs  # each row's number in the file, from 1
    widths: Longs  # how many values each row had before it was padded
    declared: Mapping[int, ColumnRules] = field(default_factory=dict)  # by the column's position
    text: bytes = field(default=b"", repr=False)  # of a text file

    def rows(self, indices: Longs) -> list[list[str]]:
        """A few neighbouring rows, trimmed."""
        if not len(indices):
            return []
        span = np.arange(indices[0], indices[-1] + 1)
        near = (select(select(column, span), indices - span[0]) for column in self.columns)
        rows = zip(*(column.to_pylist() for column in near), strict=True)
        return [[cell.strip(SPACES) for cell in row] for row in rows]

    def rows_of_gaps(self) -> Longs:
        """The rows of a text file that have only separators or empty quotes."""
        lines = self.text.split(b"\n") if _ONLY_SEPARATORS.search(self.text) else []
        found = [n for n, line in enumerate(lines, 1) if _ONLY_SEPARATORS.fullmatch(b"\n" + line)]
        return np.flatnonzero(np.isin(self.lines, found))


class Contents(NamedTuple):
    """A file's columns if its format names them, or else the grid in which to find them."""

    reading: Reading
    columns: Sequence[RawColumn] = ()
    grid: Grid | None = None
    notices: Sequence[Notice] = ()
    other_sheets: Sequence[str] = ()  # that hold a table, the largest first


def select(cells: Any, rows: Longs) -> Any:
    """``rows`` are in order, and there is at least one."""
    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    return cells.slice(rows[0], len(rows)) if unbroken else cells.take(rows)
