"""Reads one sheet of an xlsx, xls or ods workbook into a grid of text."""

import datetime as dt
import io
import re
import zipfile
from contextlib import suppress
from typing import Any

import numpy as np
lazy from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from dtviz.dataset.cells import label
from dtviz.dataset.notices import Notice, a_few, undo_by
from dtviz.errors import DataError
from dtviz.i18n import Message
from dtviz.limits import check_shape, check_unpacked, limits
from dtviz.table.columns.raw import ColumnRules, texts_of
from dtviz.table.formats import sheet_facts
from dtviz.table.formats.contents import TOP_ROWS, Contents, Grid, Reading


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheet_names(data: bytes) -> tuple[str, ...]:
    """Empty if the file is no workbook or cannot be opened."""
    with suppress(Exception):
        return tuple(_open(data)[1]) if is_workbook(data) else ()
    return ()


def read_workbook(data: bytes, sheet: str | int | None) -> Contents:
    """The sheet asked for, or else the visible one with the largest table."""
    kind, facts = _inspect_archive(data) if data.startswith(b"PK") else ("xls", [])
    book, is_visible = _open(data)
    names = tuple(is_visible)
    wanted = [name for name in names if is_visible[name]] or names
    if sheet is not None:
        wanted = [name for place, name in enumerate(names) if sheet in (name, place)][:1]
        if not wanted:
            raise DataError("table.error.sheet", sheet=str(sheet), sheets=a_few(names, 10))
    chosen, sizes = None, dict[str, tuple[float, bool]]()
    for name in wanted:  # only the largest so far stays in memory
        loaded = book.get_sheet_by_name(name, load_merged_cells=kind != "ods")
        sizes[name] = _size(loaded), loaded.height > 0
        chosen = loaded if chosen is None or sizes[name] > sizes[chosen.name] else chosen
    if chosen is None or chosen.start is None:
        raise DataError("table.error.empty")
    others = [n for n in sorted(sizes, key=sizes.__getitem__, reverse=True)[1:] if sizes[n][0] >= 4]
    place = book.sheet_names.index(chosen.name)
    own = facts[place] if facts else sheet_facts.of_xls(data, place)
    notices = [Notice("table.notice.formulas", count=own.uncomputed)] if own.uncomputed else []
    if sheet is None and len(names) > 1:
        labels = {name: Message("table.undo.sheet", sheet=name) for name in others[:3]}
        buttons = (undo_by(labels[name], "with_options", sheet=name) for name in labels)
        listed = a_few(names, 10)
        notices.append(Notice("table.notice.sheet", *buttons, sheet=chosen.name, sheets=listed))
    reading = Reading(kind, sheet=chosen.name, sheets=names)
    return Contents(reading, (), _grid(chosen, kind == "ods", own), notices, others)


def _open(data: bytes) -> tuple[Any, dict[str, bool]]:
    """The workbook, and whether each of its sheets of cells is visible."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise DataError("table.error.password") from None
    sheets = (sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
    return book, {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}


def _inspect_archive(data: bytes) -> tuple[str, list[sheet_facts.SheetFacts]]:
    """Tells xlsx from ods, and refuses what would not fit in memory once it is opened."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()))
        if "content.xml" in archive.namelist():
            return "ods", sheet_facts.of_ods(archive)
        if not any(name.lower().endswith("workbook.xml") for name in archive.namelist()):
            raise DataError("table.error.archive")
        return "xlsx", sheet_facts.of_xlsx(archive)


def _size(sheet: Any) -> float:
    """About how many cells its table has. A row of one cell is a note."""
    top = sheet.to_python(nrows=TOP_ROWS) if sheet.width <= limits().columns else []
    filled = [len(row) - row.count("") for row in top]
    return float(sum(count for count in filled if count > 1) * sheet.height / max(len(top), 1))


def _duration(cell: Any) -> Any:
    """From an ods file, a duration of a day or more comes as text such as PT26H00M15S."""
    found = isinstance(cell, str) and re.fullmatch(r"PT(\d{1,6})H(\d\d)M([\d.]+)S", cell)
    if not found:
        return cell
    return dt.timedelta(hours=int(found[1]), minutes=int(found[2]), seconds=float(found[3]))


def _grid(sheet: Any, is_ods: bool, facts: sheet_facts.SheetFacts) -> Grid:
    check_shape(sheet.height, sheet.width, TOP_ROWS)
    top, left = sheet.start
    columns = [list(column) for column in zip(*sheet.to_python(), strict=True)]
    for (first, column), (last, last_column) in [] if is_ods else sheet.merged_cell_ranges:
        # A cell merged downwards shows its value beside each of its rows.
        if column == last_column and 0 <= column - left < len(columns) and first >= top:
            cells = columns[column - left]
            for row in range(first - top + 1, min(last - top + 1, len(cells))):
                cells[row] = cells[first - top]
    declared = {}
    digits = {column: len(way) for column, way in sorted(facts.shown) if way.isdecimal()}
    for position, cells in enumerate(columns):
        cells[:] = map(_duration, cells) if is_ods else cells
        numbers = [cell for cell in cells if type(cell) in (float, int)]
        if numbers and 2 * facts.shown[left + position, sheet_facts.PERCENT] >= len(numbers):
            cells[:] = [
                f"{label(round(c * 1e12) / 1e10)}%" if type(c) in (float, int) else c for c in cells
            ]
            declared[position] = ColumnRules(decimal=".", stored_as_shares=True)
        elif any(number % 1 for number in numbers):
            declared[position] = ColumnRules(decimal=".")
        elif width := digits.get(left + position):
            cells[:] = [label(c).zfill(width) if type(c) in (float, int) else c for c in cells]
    texts = [texts_of(cells).cells for cells in columns]
    lines = top + 1 + np.arange(sheet.height)
    return Grid(texts, lines, np.full(sheet.height, sheet.width), declared)
