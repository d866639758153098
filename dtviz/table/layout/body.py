"""Finds the table in a grid: below the titles, above the totals, between the empty columns."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtviz.dataset.cells import SPACES
from dtviz.dataset.notices import Notice, Undo, a_few, shorten, undo_by
from dtviz.dataset.texts import MISSING_AMONG_NUMBERS, Texts
from dtviz.errors import DataError
from dtviz.i18n import Message
from dtviz.kernels import Longs
from dtviz.table.columns.raw import ColumnRules, RawColumn
from dtviz.table.formats.contents import TOP_ROWS, FileOptions, Grid, select
from dtviz.table.layout import orange
from dtviz.table.layout.header import Row, TopRows, filled, first_cell, is_value
from dtviz.table.layout.non_data_rows import has_second_heading, other_rows


class Expected(NamedTuple):
    """What a model knows about a file of rows to predict."""

    header: int | None  # the line that holds its columns' names
    words: Collection[str]  # its categories


def find_body(
    grid: Grid, options: FileOptions, notices: list[Notice], expected: Expected | None = None
) -> tuple[list[RawColumn], int | bool]:
    """The columns, and the line of their header or False. Each guess is added to ``notices``."""
    rows = filled_rows(grid)
    if not len(rows):
        raise DataError("table.error.empty")
    header = expected.header if options.header is None and expected else options.header
    top = TopRows(grid.rows(rows[:TOP_ROWS]))
    declarations = grid.rows(np.arange(rows[0] + 1, min(rows[0] + 3, len(grid.lines))))
    is_orange = header is not False and len(rows) > 3 and orange.are_declarations(*declarations)
    start = 0 if is_orange else top.start()
    if not (is_guessed := header is None or isinstance(header, bool)):
        start = _find(grid, rows, header)
    first_line = int(grid.lines[rows[start]])
    could_be_header = filled(top.rows[0]) > 1 and grid.widths[rows[0]] == grid.widths[rows[start]]
    top = TopRows(grid.rows(rows[start : start + TOP_ROWS])) if start else top
    if start and is_guessed:
        undo = _again("first_row", header=int(grid.lines[rows[0]])) if could_be_header else None
        notices.append(Notice("table.notice.titles", undo, count=start, line=first_line))
    if header is None:
        header = is_orange or _guess_header(top, first_line, expected, notices)

    names = top.rows[0] if header else None
    is_orange = is_orange and not start
    body = rows[rows > rows[0] + 2] if is_orange else rows[start + bool(header) :]
    width = int(grid.widths[rows[start]]) if header else _commonest(grid.widths[body])
    if not (options.keep_rows or is_orange) and len(body):
        skipped = other_rows(grid, body, top, names, expected.words if expected else None)
        if len(skipped) and len(skipped) < len(body):
            body = np.delete(body, np.searchsorted(body, skipped))
            notices.append(_skipped_notice(grid, skipped))
            if names and has_second_heading(top) and skipped[0] == rows[start + 1]:
                names = _join_headings(names, top.rows[1])
    if not len(body):
        raise DataError("table.error.no_rows")

    if expected:  # a row of nothing but separators is a row with every value missing
        gaps = grid.rows_of_gaps()
        # A spreadsheet leaves such rows at the end, though not in a file of one column.
        is_inside = (gaps > rows[start]) & ((gaps < body[-1]) | (width == 1))
        body = np.union1d(body, gaps[is_inside])

    cells = [select(column, body) for column in grid.columns]
    if names and _has_row_labels(grid, body, cells, width):
        names, width = ["", *names[:-1]], width + 1
        notices.append(Notice("table.notice.row_labels"))
    if names:  # NumPy writes a # before its header
        names = [re.sub(r"^#\s+(?=\S+$)", "", names[0]), *names[1:]]
    notices += _check_widths(grid, body, cells, names, width)
    columns = [
        RawColumn(names[p] if names else "", Texts(cells[p]), grid.declared.get(p, ColumnRules()))
        for p in range(max(width, 1))
    ]
    if is_orange:
        columns = list(map(orange.declared, columns, *declarations, strict=False))
    by_place = expected is not None and not expected.header
    return _without_margins(columns, bool(names), by_place), first_line if header else False


def _again(label: str, **changes: Any) -> Undo:
    return undo_by(Message(f"table.undo.{label}", **changes), "with_options", **changes)


def filled_rows(grid: Grid) -> Longs:
    blank = np.arange(len(grid.lines))
    for column in grid.columns:
        if len(blank):
            blank = blank[_blank(select(column, blank))]
    return np.delete(np.arange(len(grid.lines)), blank)


def _blank(cells: Any) -> NDArray[np.bool_]:
    if len(cells) <= TOP_ROWS or pc.any(pc.utf8_is_space(cells)).as_py():
        cells = pc.utf8_trim(cells, SPACES)
    return np.asarray(pc.binary_length(cells).to_numpy() == 0)


def _is_empty(cells: Any) -> bool:
    return not cells[0].as_py().strip() and bool(_blank(cells).all())


def _commonest(widths: Longs) -> int:
    counts = np.bincount(widths)
    return int(np.flatnonzero(counts == counts.max())[-1])


def _find(grid: Grid, rows: Longs, line: int) -> int:
    found = np.flatnonzero(grid.lines[rows] == line)
    if not len(found):
        raise DataError("table.error.header_row", line=line)
    return int(found[0])


def _guess_header(
    top: TopRows, line: int, expected: Expected | None, notices: list[Notice]
) -> bool:
    evidence, row = top.evidence(0), top.rows[0]
    is_data = evidence.is_data
    if expected:  # a few rows show little, but the model knows what its cells look like
        unknown = [
            c for c in row if not (c in expected.words or c in MISSING_AMONG_NUMBERS or is_value(c))
        ]
        is_data = is_data or 2 * len(unknown) < len(row)
    if is_data:
        notices.append(Notice("table.notice.no_header", _again("header", header=line)))
    elif not evidence.is_only_names:
        undo, names = _again("no_header", header=False), a_few(filter(None, row))
        notices.append(Notice("table.notice.header", undo, line=line, names=names))
    return not is_data


def _join_headings(upper: Row, lower: Row) -> Row:
    """Where the upper row spans columns, the lower one has their names. Otherwise it has units."""
    pairs = list(zip(upper, lower, strict=True))
    spans = any(below and not above for above, below in pairs)
    return [below or above for above, below in pairs] if spans else upper


def _skipped_notice(grid: Grid, skipped: Longs) -> Notice:
    return Notice(
        "table.notice.not_data",
        _again("keep_rows", keep_rows=True),
        count=len(skipped),
        lines=a_few(grid.lines[skipped]),
        example=shorten(first_cell(grid.rows(skipped[:1])[0])),
    )


def _has_row_labels(grid: Grid, body: Longs, cells: list[Any], width: int) -> bool:
    """R writes a label before each row, and no name above the labels."""
    if not (grid.widths[body] == width + 1).all() or _is_empty(cells[width]):
        return False
    return bool(pc.count_distinct(cells[0]).as_py() == len(body) > 1)


def _check_widths(
    grid: Grid, body: Longs, cells: list[Any], names: Row | None, width: int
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


def _without_margins(columns: list[RawColumn], has_header: bool, by_place: bool) -> list[RawColumn]:
    """Drops the empty columns that have no name, unless columns are matched ``by_place``."""
    kept = {
        p: c for p, c in enumerate(columns) if c.name or by_place or not _is_empty(c.text.cells)
    }
    if not has_header:
        return [replace(raw, name=f"column_{p - min(kept) + 1}") for p, raw in kept.items()]
    return list(kept.values())
