"""Finds the table in a grid: below the titles, above the totals, between the empty columns."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtviz.errors import DataError
from dtviz.table import numbers
from dtviz.table.cells import TOP_ROWS, Grid, Indices, RawColumn, Texts, name_columns, trim
from dtviz.table.header import Row, TopRows, filled, first_cell, is_comment, is_value
from dtviz.table.notices import Notice, Undo, a_few, shorten

BOTTOM_ROWS = 30

_TOTAL = re.compile(
    r"((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt|average|mean|итого"
    r"|合\s*[计計]|[总總]\s*[计計和]|小[计計]|平均值?)( ?[:：(].*| (general|général|rows?))?",
    re.IGNORECASE,
)

# Makes the button that reads the file again with other options.
Again = Callable[..., Undo | None]


@dataclass(frozen=True)
class Body:
    columns: list[RawColumn]
    header: int | bool  # its line, or False
    notices: list[Notice]


def find_body(
    grid: Grid,
    header: int | bool | None,
    again: Again,
    *,
    keep_rows: bool = False,
    keep_columns: bool = False,
) -> Body:
    """``keep_rows`` takes totals and notes as data; ``keep_columns`` keeps empty columns."""
    rows = filled_rows(grid)
    if not len(rows):
        raise DataError("table.error.empty")
    top = TopRows(grid.rows(rows[:TOP_ROWS]))
    start = top.start() if header is None or isinstance(header, bool) else _find(grid, rows, header)
    first_line = int(grid.lines[rows[start]])
    could_be_header = filled(top.rows[0]) > 1 and grid.widths[rows[0]] == grid.widths[rows[start]]
    top = TopRows(grid.rows(rows[start : start + TOP_ROWS])) if start else top
    notices = []
    if start and (header is None or isinstance(header, bool)):
        undo = again("first_row", header=int(grid.lines[rows[0]])) if could_be_header else None
        notices.append(Notice("table.notice.titles", count=start, line=first_line, undo=undo))
    if header is None:
        header = _guess_header(top, first_line, again, notices)

    names = top.rows[0] if header else None
    body = rows[start + bool(header) :]
    width = int(grid.widths[rows[start]]) if header else _commonest(grid.widths[body])
    if not keep_rows and len(body):
        skipped = _other_rows(grid, body, top, names)
        if len(skipped) and len(skipped) < len(body):
            body = np.delete(body, np.searchsorted(body, skipped))
            notices.append(_skipped_notice(grid, skipped, again))
    if not len(body):
        raise DataError("table.error.no_rows")

    cells = [_select(column, body) for column in grid.columns]
    if names and _has_row_labels(grid, body, cells, width):
        names, width = ["", *names[:-1]], width + 1
    notices += _check_widths(grid, body, cells, names, width)
    columns, renamed = _name(grid, cells[: max(width, 1)], names, keep_columns)
    return Body(columns, first_line if header else False, notices + renamed)


def filled_rows(grid: Grid) -> Indices:
    blank = np.arange(len(grid.lines))
    for column in grid.columns:
        if len(blank):
            blank = blank[_blank(_select(column, blank))]
    return np.delete(np.arange(len(grid.lines)), blank)


def _blank(cells: Texts) -> NDArray[np.bool_]:
    if len(cells) <= TOP_ROWS or pc.any(pc.utf8_is_space(cells)).as_py():
        cells = trim(cells)
    return np.asarray(pc.binary_length(cells).to_numpy() == 0)


def _is_empty(cells: Texts) -> bool:
    return not cells[0].as_py().strip() and bool(_blank(cells).all())


def _select(column: Texts, rows: Indices) -> Texts:
    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    return column.slice(rows[0], len(rows)) if unbroken else column.take(rows)


def _commonest(widths: Indices) -> int:
    counts = np.bincount(widths)
    return int(np.flatnonzero(counts == counts.max())[-1])


def _find(grid: Grid, rows: Indices, line: int) -> int:
    found = np.flatnonzero(grid.lines[rows] == line)
    if not len(found):
        raise DataError("table.error.header_row", line=line)
    return int(found[0])


def _guess_header(top: TopRows, line: int, again: Again, notices: list[Notice]) -> bool:
    evidence = top.evidence(0)
    if evidence.is_data:
        notices.append(Notice("table.notice.no_header", undo=again("header", header=line)))
        return False
    if not evidence.is_only_names:
        undo = again("no_header", header=False)
        names = a_few(filter(None, top.rows[0]))
        notices.append(Notice("table.notice.header", line=line, names=names, undo=undo))
    return True


def _other_rows(grid: Grid, body: Indices, top: TopRows, names: Row | None) -> Indices:
    """The rows that are not data: units, repeated headers, comments, totals and footnotes."""
    found = _footer(grid, body, top)
    if names and len(top.rows) > 4:
        second, known = top.evidence(1), top.evidence(0)
        if second.is_only_names and second.over_values >= max(2, known.over_values - 1):
            found.append(int(body[0]))

    lead = next(position for position, cell in enumerate(top.rows[0]) if cell)
    leading = _select(grid.columns[lead], body)
    if names and not top.evidence(0).is_data:
        suspects = body[pc.ends_with(leading, names[lead]).to_numpy()][:TOP_ROWS]
        found += [i for i, row in zip(suspects, grid.rows(suspects), strict=True) if row == names]
    if top.usual > 1:
        marked = pc.starts_with(leading, "#").to_numpy()
        if marked.sum() <= len(body) / 2:
            suspects = body[marked][: 50 * TOP_ROWS]
            pairs = zip(suspects, grid.rows(suspects), strict=True)
            found += [i for i, row in pairs if _is_remark(row, grid.widths[i], grid, body, top)]
    return np.unique(np.array(found, np.int64))


def _is_remark(row: Row, width: int, grid: Grid, body: Indices, top: TopRows) -> bool:
    ragged = width != grid.widths[body[len(body) // 2]]
    return is_comment(row) and (filled(row) == 1 or (ragged and first_cell(row).startswith("# ")))


def _footer(grid: Grid, body: Indices, top: TopRows) -> list[int]:
    last = body[-BOTTOM_ROWS:]
    rows = grid.rows(last)
    found = []
    for position in range(len(last) - 1, 0, -1):
        row, above = rows[position], rows[:position]
        cell = first_cell(row)
        column = row.index(cell)
        recurs = any(other[column] == cell for other in above + top.rows[: len(body) - len(last)])
        apart = last[position] > last[position - 1] + 1
        short = grid.widths[last[position]] < grid.widths[body[0]]
        is_total = _TOTAL.fullmatch(cell) and all(
            is_value(c) or len(c) < 2 for c in row[column + 1 :]
        )
        wordy = " " in cell or len(cell) > 12 or ":" in cell or "：" in cell
        thin = filled(row) == 1 < top.usual or filled(row) <= top.usual / 2
        is_note = thin and not is_value(cell) and (apart or (wordy and (short or filled(row) == 1)))
        if not (
            (not recurs and (is_total or is_note)) or _sums_up(grid, body, last[position], row)
        ):
            break
        found.append(int(last[position]))
    return found


def _sums_up(grid: Grid, body: Indices, index: int, row: Row) -> bool:
    """Whether a row with gaps holds the sums of the columns above it, whatever its label."""
    above = body[body < index]
    sums = {p: numbers.readings(cell) for p, cell in enumerate(row) if numbers.is_number(cell)}
    if not sums or not 3 < len(above) < 10_000 or filled(row) > len(sums) + 1 or all(row):
        return False

    def matches(position: int, mark: int) -> bool:
        cells = trim(grid.columns[position].take(above)).to_pylist()
        terms = [value for cell in cells if (value := numbers.readings(cell)[mark])]
        total = sums[position][mark]
        return (
            len(terms) > 3 and total is not None and math.isclose(sum(terms), total, rel_tol=1e-6)
        )

    return all(matches(position, 0) or matches(position, 1) for position in sums)


def _skipped_notice(grid: Grid, skipped: Indices, again: Again) -> Notice:
    return Notice(
        "table.notice.not_data",
        count=len(skipped),
        lines=a_few(grid.lines[skipped]),
        example=shorten(first_cell(grid.rows(skipped[:1])[0])),
        undo=again("keep_rows", keep_rows=True),
    )


def _has_row_labels(grid: Grid, body: Indices, cells: list[Texts], width: int) -> bool:
    """R writes a label before each row, and no name above the labels."""
    if not (grid.widths[body] == width + 1).all() or _is_empty(cells[width]):
        return False
    return bool(pc.count_distinct(cells[0]).as_py() == len(body) > 1)


def _check_widths(
    grid: Grid, body: Indices, cells: list[Texts], names: Row | None, width: int
) -> list[Notice]:
    """A row that is too long has shifted its cells. One that is too short may only have gaps."""
    widths = grid.widths[body]
    named = max(p for p, name in enumerate(names, 1) if name) if names else width
    too_long = np.zeros(len(body), bool)
    for column in cells[named:]:
        too_long |= ~_blank(column) & (widths > width)
    if too_long.any():
        row = body[too_long.argmax()]
        line, count = int(grid.lines[row]), int(grid.widths[row])
        raise DataError("table.error.row_length", line=line, count=count, expected=width)
    short = grid.lines[body[widths < min(named, width)]]
    if not len(short):
        return []
    return [Notice("table.notice.short_rows", count=len(short), lines=a_few(short))]


def _name(
    grid: Grid, cells: list[Texts], header: Row | None, keep_columns: bool
) -> tuple[list[RawColumn], list[Notice]]:
    given = (header or [""] * len(cells))[: len(cells)]
    kept = [p for p in range(len(cells)) if given[p] or keep_columns or not _is_empty(cells[p])]
    if not kept:
        raise DataError("table.error.no_rows")
    if header:
        given[kept[0]] = re.sub(r"^#\s+(?=\S+$)", "", given[kept[0]])  # as NumPy writes a header
        names, notices = name_columns([given[position] for position in kept])
    else:
        names, notices = [f"column_{position - kept[0] + 1}" for position in kept], []
    columns = [
        RawColumn(
            name,
            cells[position],
            decimal="." if position in grid.exact else None,
            unnamed=bool(header) and not given[position],
        )
        for name, position in zip(names, kept, strict=True)
    ]
    return columns, notices
