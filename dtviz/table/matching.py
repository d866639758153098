"""Finds rows to predict or to test on, in whatever form they are given, with their cells unread."""

import io
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
import pandas as pd

from dtviz.dataset.cells import label, name_key
from dtviz.dataset.encoding import Rows
from dtviz.dataset.frames import as_cells, as_frame
from dtviz.dataset.schema import Schema
from dtviz.errors import DataError
from dtviz.limits import check_shape
from dtviz.table.columns.raw import RawColumn, as_rows, text_frame
from dtviz.table.formats import Source
from dtviz.table.formats.contents import TOP_ROWS, Contents, FileOptions, Reading
from dtviz.table.formats.dialects import NO_SEPARATOR
from dtviz.table.layout.body import Expected, filled_rows
from dtviz.table.table import Table
from dtviz.table.upload import Upload

_USUAL_ENCODINGS = ("gb18030", "cp1252", "cp950", "cp932", "cp949", "cp1250", "cp1251")
_MOST_WORDS, _TOP = 200, 200_000  # words that are looked for, among the first characters


@dataclass(frozen=True, eq=False)
class FileRows(Rows):
    columns: tuple[RawColumn, ...] = ()
    reading: Reading = field(default_factory=Reading)

    @property
    def cells(self) -> pd.DataFrame:
        """The file's own columns, as text."""
        return text_frame(self.columns)


def rows_of(data: Any, schema: Schema) -> Rows:
    """From a table, any library's DataFrame, or a file. A table gives every one of its rows."""
    if isinstance(data, Table):
        return data.rows
    if isinstance(data, str | os.PathLike | bytes | io.IOBase):
        data = Upload.of(cast(Source, data), FileOptions())
    if (cells := as_cells(data)) is not None:  # an array has no names, so its order counts
        frame = as_frame(cells)
        if frame.shape[1] == len(schema.names):
            return Rows(frame.set_axis(schema.names, axis="columns"))
        if not set(schema.names) <= set(frame.columns):
            raise DataError("fit.other_width", wanted=len(schema.names), given=cells.shape[1])
        return Rows(frame)
    return read_rows(data, schema) if isinstance(data, Upload) else Rows(as_frame(data))


def one_row(row: Any, schema: Schema) -> Rows:
    """From a dict, a Series or a list of cells, or from anything that holds exactly one row."""
    if isinstance(row, Mapping | pd.Series):
        row = pd.DataFrame([dict(row)])
    elif isinstance(row, list | tuple | np.ndarray) and np.ndim(row) == 1:
        row = [list(row)]
    if (count := len((rows := rows_of(row, schema)).frame)) != 1:
        raise DataError("fit.one_row", count=count)
    return rows


def read_rows(upload: Upload, schema: Schema) -> FileRows:
    columns = (*schema.features, schema.target)
    names, contents = [column.name for column in columns], upload.open()
    words = {label(category) for column in columns for category in column.categories}
    if encoding := _encoding_that_spells([*names, *words], upload, contents.reading):
        contents = (upload := upload.with_options(encoding=encoding)).open()
    if upload.options.sheet is None and not _header_line(contents, names):
        others = (upload.with_options(sheet=sheet).open() for sheet in contents.other_sheets)
        contents = next((other for other in others if _header_line(other, names)), contents)
    if contents.reading.format == "text" and not (
        upload.options.separator or _is_divided(contents, names)
    ):
        # In a file of one column, a space or a decimal comma can pass for a separator.
        undivided = upload.with_options(separator=NO_SEPARATOR).open()
        contents = undivided if _header_line(undivided, names) else contents
    expected = Expected(_header_line(contents, names), words)
    found = upload.find_columns(contents, expected)
    check_shape(len(found.columns[0].values), len(found.columns))
    rows = as_rows(found.columns, {})
    return FileRows(rows.frame, rows.sure, found.notices, tuple(found.columns), found.reading)


def _encoding_that_spells(words: list[str], upload: Upload, reading: Reading) -> str | None:
    """A few letters do not show a file's encoding, but the model's own words among them do."""
    if upload.options.encoding or not reading.encoding or reading.encoding.startswith("utf"):
        return None
    telling = sorted(word for word in words if not word.isascii())[:_MOST_WORDS]
    found = {}
    for encoding in (reading.encoding, *_USUAL_ENCODINGS) if telling else ():
        with suppress(UnicodeDecodeError):
            found[encoding] = sum(map(upload.data.decode(encoding)[:_TOP].__contains__, telling))
    return max(found, key=found.__getitem__) if any(found.values()) else None


def _header_line(contents: Contents, names: list[str]) -> int | None:
    """The line near the top that holds most of the names, if any holds one."""
    if (grid := contents.grid) is None:
        return None
    wanted, top = set(map(name_key, names)), filled_rows(grid)[:TOP_ROWS]
    counts = [len(wanted.intersection(map(name_key, row))) for row in grid.rows(top)]
    return int(grid.lines[top[np.argmax(counts)]]) if any(counts) else None


def _is_divided(contents: Contents, names: list[str]) -> bool:
    grid, line = contents.grid, _header_line(contents, names)
    return grid is not None and bool((grid.widths[grid.lines == line] > 1).any())
