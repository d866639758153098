"""Reads a file of rows to predict or to test on, by the rules of the training table."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dtviz.errors import DataError
from dtviz.table import numbers
from dtviz.table.categories import spelling_key
from dtviz.table.cells import (
    SPACES,
    TOP_ROWS,
    Grid,
    RawColumn,
    distinct,
    text_frame,
)
from dtviz.table.dialects import NO_SEPARATOR
from dtviz.table.formats import Contents, Source, load, open_contents
from dtviz.table.layout import filled_rows, find_body
from dtviz.table.marks import DOUBTFUL, MISSING, MISSING_AMONG_NUMBERS
from dtviz.table.notices import Notice, a_few
from dtviz.table.quantities import as_dates, as_numbers, unreadable_notice
from dtviz.table.schema import Column, label
from dtviz.table.sizes import check_shape

_POSITIONAL = re.compile(r"column_\d+")


@dataclass(frozen=True, eq=False)
class Matched:
    cells: pd.DataFrame  # the file's own columns, as text
    frame: pd.DataFrame  # the columns asked for that it has, typed, row for row with cells
    notices: list[Notice]


def read_like(
    source: Source,
    columns: Sequence[Column],
    *,
    optional: Collection[str] = (),
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> Matched:
    """Finds ``columns`` by name. Those in ``optional`` may be absent, here and in the result."""
    data, _, was_text = load(source)
    encoding = "utf-8" if was_text else encoding
    names = [column.name for column in columns]
    contents = open_contents(data, sheet, encoding, None)
    if contents.reading.format == "text" and not _has_divided_header(contents, names):
        # In a file of one column, a space or a decimal comma can pass for a separator.
        undivided = open_contents(data, sheet, encoding, NO_SEPARATOR)
        contents = undivided if _header_line(undivided, names) else contents
    raws, notices = _body(contents, columns)
    if sheet is None and contents.other_sheet:
        sheets, chosen = a_few(contents.reading.sheets or (), 10), contents.reading.sheet
        notices.append(Notice("table.notice.sheet", sheet=chosen, sheets=sheets))
    check_shape(len(raws[0].values), len(raws))
    matched = match(raws, columns, optional)
    return replace(matched, notices=notices + matched.notices)


def match(
    raws: Sequence[RawColumn], columns: Sequence[Column], optional: Collection[str] = ()
) -> Matched:
    names, notices = [column.name for column in columns], list[Notice]()
    found = _by_name(raws, names)
    if absent := [name for name in names if name not in found and name not in optional]:
        present = a_few((raw.name for raw in raws), 12)
        raise DataError("table.error.absent", columns=a_few(absent, 12), present=present)
    values = {c.name: _read(found[c.name], c, notices) for c in columns if c.name in found}
    frame = pd.DataFrame(values, index=pd.RangeIndex(len(raws[0].values)))
    return Matched(text_frame(raws), frame, notices)


def _name_key(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name.strip(SPACES)).casefold()


def _header_line(contents: Contents, names: list[str]) -> int | None:
    """The line near the top that holds most of the names, if any holds one."""
    grid = contents.cells
    if not isinstance(grid, Grid):
        return None
    wanted = set(map(_name_key, names))
    top = filled_rows(grid)[:TOP_ROWS]
    counts = [len(wanted.intersection(map(_name_key, row))) for row in grid.rows(top)]
    return int(grid.lines[top[np.argmax(counts)]]) if any(counts) else None


def _has_divided_header(contents: Contents, names: list[str]) -> bool:
    grid, line = contents.cells, _header_line(contents, names)
    return isinstance(grid, Grid) and bool((grid.widths[grid.lines == line] > 1).any())


def _body(contents: Contents, columns: Sequence[Column]) -> tuple[list[RawColumn], list[Notice]]:
    if not isinstance(contents.cells, Grid):
        return contents.cells, list(contents.notices)
    names = [column.name for column in columns]
    header = _header_line(contents, names) or not all(map(_POSITIONAL.fullmatch, names))
    # Without names, an empty column still holds the place of those after it.
    by_place = header is False and contents.reading.sheet is None
    words = {label(category) for column in columns for category in column.categories}
    body = find_body(
        contents.cells, header, lambda *_, **__: None, keep_columns=by_place, known_words=words
    )
    return body.columns, contents.notices + body.notices


def _by_name(raws: Sequence[RawColumn], names: list[str]) -> dict[str, RawColumn]:
    """By exact name, or else by a name that differs only in letter case and spacing."""
    exact = {raw.name: raw for raw in raws}
    wanted = set(names)
    loose = {_name_key(raw.name): raw for raw in reversed(raws) if raw.name not in wanted}
    found = {name: exact.get(name) or loose.pop(_name_key(name), None) for name in names}
    return {name: raw for name, raw in found.items() if raw is not None}


def _read(raw: RawColumn, column: Column, notices: list[Notice]) -> Any:
    if column.kind == "categorical":
        return _categories(raw, column, notices)
    if column.kind == "numeric":
        attempt = as_numbers(raw, raw.decimal or column.decimal, sure=raw.decimal is not None)
    else:
        attempt = as_dates(raw, column.day_first if raw.day_first is None else raw.day_first)
    typed = attempt.typed
    notices += [Notice(notice.code, **notice.values) for notice in typed.notices]  # no undo here
    if attempt.unreadable:
        notices.append(unreadable_notice(attempt, can_undo=False))
    if typed.kind == "date" and typed.proven and typed.day_first != column.day_first:
        notices.append(Notice("table.notice.other_order", column=column.name))
    return typed.values


def _categories(raw: RawColumn, column: Column, notices: list[Notice]) -> Any:
    """The training table's categories, followed by any that it has not seen."""
    position = {label(category): code for code, category in enumerate(column.categories)}
    spelled = {spelling_key(word): code for word, code in reversed(position.items())}
    valued = {numbers.readings(word)[0]: code for word, code in reversed(position.items())}
    gaps = MISSING | DOUBTFUL if None in valued else MISSING_AMONG_NUMBERS
    valued.pop(None, None)

    words, codes = distinct(raw.text)
    unseen: dict[str, int] = {}

    def code_of(cell: str) -> int:
        word = cell.strip(SPACES)
        for code in (position.get(cell), position.get(word), spelled.get(spelling_key(word))):
            if code is not None:
                return code
        if word in gaps:
            return -1
        # A spreadsheet saves 007 as 7, and pandas saves 1 as 1.0.
        if valued and (code := valued.get(numbers.readings(word)[0])) is not None:
            return code
        return unseen.setdefault(word, len(column.categories) + len(unseen))

    recoded = np.array([code_of(cell) for cell in words.to_pylist()], np.int32)[codes]
    if unseen:
        count = int((recoded >= len(column.categories)).sum())
        notices.append(
            Notice("table.notice.unseen", column=column.name, values=a_few(unseen), count=count)
        )
    return pd.Categorical.from_codes(recoded, pd.Index([*column.categories, *unseen]))
