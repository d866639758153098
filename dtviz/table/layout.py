"""Finds the table in a grid: below the titles, above the totals, between the empty columns."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtviz.errors import DataError
from dtviz.table.cells import TOP_ROWS, Grid, Indices, RawColumn, Texts, name_columns, select, trim
from dtviz.table.header import Row, TopRows, filled, first_cell
from dtviz.table.margins import has_second_heading, other_rows
from dtviz.table.notices import Notice, Undo, a_few, shorten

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
    known_words: Collection[str] = (),
) -> Body:
    """``keep_rows`` takes totals and notes as data, and ``keep_columns`` keeps empty columns.
    A row that starts with one of ``known_words`` is data, whatever it looks like."""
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
        skipped = other_rows(grid, body, top, names, known_words)
        if len(skipped) and len(skipped) < len(body):
            body = np.delete(body, np.searchsorted(body, skipped))
            notices.append(_skipped_notice(grid, skipped, again))
            if names and has_second_heading(top):
                names = _join_headings(names, top.rows[1])
    if not len(body):
        raise DataError("table.error.no_rows")

    cells = [select(column, body) for column in grid.columns]
    if names and _has_row_labels(grid, body, cells, width):
        names, width = ["", *names[:-1]], width + 1
        notices.append(Notice("table.notice.row_labels"))
    notices += _check_widths(grid, body, cells, names, width)
    columns, renamed = _name(grid, cells[: max(width, 1)], names, keep_columns)
    return Body(columns, first_line if header else False, notices + renamed)


def filled_rows(grid: Grid) -> Indices:
    blank = np.arange(len(grid.lines))
    for column in grid.columns:
        if len(blank):
            blank = blank[_blank(select(column, blank))]
    return np.delete(np.arange(len(grid.lines)), blank)


def _blank(cells: Texts) -> NDArray[np.bool_]:
    if len(cells) <= TOP_ROWS or pc.any(pc.utf8_is_space(cells)).as_py():
        cells = trim(cells)
    return np.asarray(pc.binary_length(cells).to_numpy() == 0)


def _is_empty(cells: Texts) -> bool:
    return not cells[0].as_py().strip() and bool(_blank(cells).all())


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


def _join_headings(upper: Row, lower: Row) -> Row:
    """Where the upper row spans columns, the lower one has their names. Otherwise it has units."""
    pairs = list(zip(upper, lower, strict=True))
    spans = any(below and not above for above, below in pairs)
    return [below or above for above, below in pairs] if spans else upper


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
