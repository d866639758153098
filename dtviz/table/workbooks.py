"""Reads one sheet of an xlsx, xls or ods workbook into a grid of text."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from dtviz.errors import DataError
from dtviz.limits import limits
from dtviz.table.cells import TOP_ROWS, Grid, Reading, text_of, texts
from dtviz.table.notices import a_few
from dtviz.table.sizes import MEGABYTE, check_shape, check_unpacked

CELL_BYTES = 32  # what calamine sets aside for each cell of the used range, empty or not

_XLSX_CELL = re.compile(rb"""\sr=["']([A-Z]{1,3})(\d{1,9})["'][^>/]*>""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^>]*)?/?>")
_ODS_REPEAT = re.compile(rb"""-repeated=["'](\d{1,12})""")


def read_workbook(data: bytes, sheet: str | int | None) -> tuple[Grid, Reading, str | None]:
    """The sheet asked for, or else the fullest. Also names the next fullest, if it has a table."""
    import python_calamine as calamine

    with _damage_reported():
        kind = _inspect_archive(data) if data.startswith(b"PK") else "xls"
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        found = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        names = [s.name for s in found]

        def load(name: str) -> Any:
            return book.get_sheet_by_name(name, load_merged_cells=kind != "ods")

        rival = None
        if sheet is None:
            visible = [s.name for s in found if s.visible == calamine.SheetVisibleEnum.Visible]
            chosen, rival = _fullest(map(load, visible or names))
        elif sheet in names:
            chosen = load(str(sheet))
        elif isinstance(sheet, int) and 0 <= sheet < len(names):
            chosen = load(names[sheet])
        else:
            raise DataError("table.error.sheet", sheet=str(sheet), sheets=a_few(names, 10))
        return _grid(chosen), Reading(kind, sheet=chosen.name, sheets=tuple(names)), rival


@contextmanager
def _damage_reported() -> Iterator[None]:
    from python_calamine import PasswordError

    try:
        yield
    except (DataError, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError:
        raise DataError("table.error.password") from None
    except BaseException as error:  # a panic in calamine is not an Exception
        raise DataError("table.error.workbook") from error


def _fullest(sheets: Iterator[Any]) -> tuple[Any, str | None]:
    best, sizes = None, dict[str, float]()
    for sheet in sheets:
        top = sheet.to_python(nrows=TOP_ROWS) if sheet.width <= limits().columns else []
        filled = [len(row) - row.count("") for row in top]
        # A row of one cell is a note, not part of a table.
        size = sum(count for count in filled if count > 1) * sheet.height / max(len(top), 1)
        if best is None or (size, sheet.height > 0) > (sizes[best.name], best.height > 0):
            best = sheet
        sizes[sheet.name] = size
    if best is None:
        raise DataError("table.error.empty")
    others = [name for name in sizes if name != best.name and sizes[name] >= 4]
    return best, max(others, key=sizes.__getitem__, default=None)


def _grid(sheet: Any) -> Grid:
    check_shape(sheet.height, sheet.width, TOP_ROWS)
    if sheet.start is None:
        raise DataError("table.error.empty")
    top, left = sheet.start
    columns = [list(column) for column in zip(*sheet.to_python(), strict=True)]
    try:
        merged = sheet.merged_cell_ranges
    except Exception:  # ods has none to give
        merged = []
    for (first, column), (last, last_column) in merged:
        # A cell merged downwards shows its value beside each of its rows.
        if column == last_column and 0 <= column - left < len(columns) and first >= top:
            cells = columns[column - left]
            for row in range(first - top + 1, min(last - top + 1, len(cells))):
                cells[row] = cells[first - top]
    exact = frozenset(
        position
        for position, cells in enumerate(columns)
        if any(isinstance(cell, float) and not cell.is_integer() for cell in cells)
    )
    return Grid(
        [texts(list(map(text_of, cells))) for cells in columns],
        top + 1 + np.arange(sheet.height),
        np.full(sheet.height, sheet.width),
        exact,
    )


def _inspect_archive(data: bytes) -> str:
    """Tells xlsx from ods, and refuses what would not fit in memory once it is opened."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()))
        names = archive.namelist()
        if "content.xml" in names:
            _check_range(*_ods_range(_xml_pieces(archive, "content.xml")))
            return "ods"
        if not any(name.lower().endswith("workbook.xml") for name in names):
            raise DataError("table.error.archive")
        for name in names:
            if "sheet" in name.lower() and name.lower().endswith(".xml"):
                _check_range(*_xlsx_range(_xml_pieces(archive, name)))
        return "xlsx"


def _check_range(rows: int, columns: int) -> None:
    if rows * columns * CELL_BYTES > limits().unpacked_mb * MEGABYTE:
        raise DataError("table.limit.range", rows=rows, columns=columns)


def _xml_pieces(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A member of the archive in pieces that end between tags."""
    rest = b""
    with archive.open(name) as member:
        while piece := member.read(4 * MEGABYTE):
            whole, bracket, rest = (rest[-MEGABYTE:] + piece).rpartition(b">")
            yield whole + bracket


def _xlsx_range(pieces: Iterator[bytes]) -> tuple[int, int]:
    """How far the cells reach. The size that a sheet states for itself is often wrong."""
    rows = columns = 0
    for piece in pieces:
        if cells := _XLSX_CELL.findall(piece):
            rows = max(rows, *map(int, {digits for _, digits in cells}))
            columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
    return rows, columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _ods_range(pieces: Iterator[bytes]) -> tuple[int, int]:
    """How far the cells reach. One tag can stand for a million rows."""
    rows = columns = row = column = 0
    for piece in pieces:
        for tag, attributes in _ODS_TAG.findall(piece):
            repeat = int(found[1]) if (found := _ODS_REPEAT.search(attributes)) else 1
            if tag == b"table":
                row = 0
            elif tag == b"table-row":
                row, column = row + repeat, 0
            else:
                column += repeat
                if b"value" in attributes:
                    rows, columns = max(rows, row), max(columns, column)
    return rows, columns
