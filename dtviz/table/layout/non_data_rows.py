"""Finds the rows below the header that are not data: units, comments, totals and notes."""

import math
import re
from collections.abc import Collection, Iterator

import numpy as np
import pyarrow.compute as pc

from dtviz.dataset.cells import SPACES, number_readings
from dtviz.kernels import Longs
from dtviz.table.formats.contents import TOP_ROWS, Grid, select
from dtviz.table.layout.header import (
    ROWS_COMPARED,
    Row,
    TopRows,
    filled,
    first_cell,
    is_comment,
    is_value,
)

BOTTOM_ROWS = 30

_TOTAL = re.compile(
    r"((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt|average|mean|итого"
    r"|合\s*[计計]|[总總]\s*[计計和]|小[计計]|平均值?)( ?[:：(].*| (general|général|rows?))?",
    re.IGNORECASE,
)
_NOTE = re.compile(r"[:：]|^[*#(]|( \S+){5}")
_PROSE = re.compile(r"[ :：]|.{13}")


def other_rows(
    grid: Grid, body: Longs, top: TopRows, names: Row | None, known_words: Collection[str] | None
) -> Longs:
    """``top`` starts at the header, or at the first row of ``body`` if ``names`` is None.

    ``known_words`` are given for rows to predict, where a row is kept if it could be data at all.
    """
    end = _second_table(grid, body, top)
    found = [*body[end:], *_footer(grid, body[:end], top, known_words)]
    # Among rows to predict, a row of units stays, but not one that holds some of the names.
    if names and has_second_heading(top) and (known_words is None or "" in names):
        found.append(body[0])

    lead = top.rows[0].index(first_cell(top.rows[0]))
    leading = select(grid.columns[lead], body)
    if names and not top.evidence(0).is_data:  # files joined end to end repeat their header
        suspects = body[pc.ends_with(leading, names[lead]).to_numpy()]
        found += [index for index, row in _with_rows(grid, suspects) if row == names]
    marked = body[pc.starts_with(leading, "#").to_numpy()]
    if top.usual > 1 and len(marked) <= len(body) / 2:
        width = grid.widths[body[len(body) // 2]]
        for index, row in _with_rows(grid, marked):
            ragged = grid.widths[index] != width and first_cell(row).startswith("# ")
            if (
                is_comment(row)
                and (filled(row) == 1 or ragged)
                and row[lead] not in (known_words or ())
            ):
                found.append(index)
    return np.unique(np.array(found, np.int64))


def has_second_heading(top: TopRows) -> bool:
    """Whether the row under the header has only words, even above the columns of numbers."""
    if len(top.rows) <= 4:
        return False
    second = top.evidence(1)
    return second.is_only_names and second.over_values >= 2


def _with_rows(grid: Grid, indices: Longs) -> Iterator[tuple[int, Row]]:
    indices = indices[: 200_000 // len(grid.columns)]
    return zip(indices.tolist(), grid.rows(indices), strict=True)


def _second_table(grid: Grid, body: Longs, top: TopRows) -> int:
    """Where in ``body`` another table starts, after a blank row and with names of its own."""
    if body[-1] - body[0] >= len(body):
        for position in np.flatnonzero(np.diff(body) > 1)[:5] + 1:
            row, *below = grid.rows(body[position : position + ROWS_COMPARED])
            found = top.compare(row, top.rows[1 : min(position, TOP_ROWS // 4) + 1])
            is_heading = found.is_only_names and found.over_values and filled(row) > 1
            is_heading = is_heading and not top.compare(row, below).familiar_words
            if position > 2 and is_heading and row != top.rows[0]:
                return int(position)
    return len(body)


def _footer(
    grid: Grid, body: Longs, top: TopRows, known_words: Collection[str] | None
) -> Iterator[int]:
    """Totals and notes, from the last row up to the last that is data."""
    last = body[-BOTTOM_ROWS:]
    rows = grid.rows(last)
    earlier = top.rows[: len(body) - len(last)]
    for position in range(len(last) - 1, 0, -1):
        index, row = int(last[position]), rows[position]
        cell = first_cell(row)
        column = row.index(cell)
        above = earlier + rows[:position]
        familiar = cell in (known_words or ()) or any(other[column] == cell for other in above)
        rest = row[column + 1 :]
        is_total = _TOTAL.fullmatch(cell) and all(is_value(c) or len(c) < 3 for c in rest)
        apart = index > last[position - 1] + 1
        alone = filled(row) == 1 or grid.widths[index] < grid.widths[body[0]]
        thin = filled(row) <= top.usual / 2
        is_note = thin and not is_value(cell) and (apart or (alone and _PROSE.search(cell)))
        if is_note and (
            _fits_its_columns(row, above)
            or (known_words is not None and _could_be_a_row(grid, body, index, cell))
        ):
            return
        if not (
            ((is_total or is_note) and not familiar)
            or (known_words is None and _sums_up(grid, body, index, row))
        ):
            return
        yield index


def _fits_its_columns(row: Row, above: list[Row]) -> bool:
    """Whether a later cell is a word that its column has, and so no part of a note."""
    later = [p for p, cell in enumerate(row) if cell and not is_value(cell)][1:]
    return any(other[position] == row[position] for position in later for other in above)


def _could_be_a_row(grid: Grid, body: Longs, index: int, cell: str) -> bool:
    return bool(grid.widths[index] >= grid.widths[body[0]]) and not _NOTE.search(cell)


def _sums_up(grid: Grid, body: Longs, index: int, row: Row) -> bool:
    """Whether a row with gaps holds the sums of the columns above it, whatever its label."""
    sums = {
        p: pair for p, cell in enumerate(row) if (pair := number_readings(cell)) != (None, None)
    }
    if not sums or not 4 < len(body) < 10_000 or filled(row) > len(sums) + 1 or all(row):
        return False

    def matches(position: int, mark: int) -> bool:
        cells = pc.utf8_trim(grid.columns[position].take(body[body < index]), SPACES).to_pylist()
        terms = [value for cell in cells if (value := number_readings(cell)[mark])]
        total = sums[position][mark]
        return len(terms) > 3 and bool(total) and math.isclose(sum(terms), total or 0, rel_tol=1e-6)

    return all(matches(position, 0) or matches(position, 1) for position in sums)
