"""Reads a file of any supported format into a table."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from dtviz.errors import DataError
from dtviz.i18n import Message
from dtviz.table.assembly import Choices
from dtviz.table.cells import Grid
from dtviz.table.formats import Source, load, open_contents
from dtviz.table.layout import find_body
from dtviz.table.notices import Notice, Undo, a_few
from dtviz.table.schema import Task
from dtviz.table.table import Table

_CHINESE = "gb18030"  # a little of it is easily taken for accented letters


@dataclass(frozen=True)
class _Options:
    sheet: str | int | None
    encoding: str | None
    header: int | bool | None
    separator: str | None
    keep_rows: bool = False


def read_table(
    source: Source,
    *,
    target: str | None = None,
    task: Task | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    header: int | bool | None = None,
    separator: str | None = None,
    name: str | None = None,
) -> Table:
    """Reads text, a workbook, ARFF, Parquet or JSON, and guesses whatever is left as None.

    Args:
        source: A path, bytes or an open file. The format is told from the content.
        target: The name of the column to predict.
        task: ``"classification"`` or ``"regression"``.
        sheet: A sheet's name, or its position from 0.
        encoding: The name of a Python codec, such as ``"gb18030"``.
        header: Whether there is a header, or its row number counted from 1.
        separator: One character; a space stands for any run of spaces.
        name: What to call the table, if not by its file's name.

    Raises:
        DataError: The file cannot be used. The message names the cause and the place.
    """
    data, file_name, was_text = load(source)
    options = _Options(sheet, "utf-8" if was_text else encoding, header, separator)
    return _read(data, options, Choices(target, task), name or file_name or "table")


def _read(data: bytes, options: _Options, choices: Choices, name: str) -> Table:
    def again(label: str, **changes: Any) -> Undo:
        # The label may mention a change, such as the other sheet's name.
        text = Message(f"table.undo.{label}", **changes)
        return Undo(text, partial(_read_again, data, replace(options, **changes)))

    contents = open_contents(data, options.sheet, options.encoding, options.separator)
    reading, notices = contents.reading, list(contents.notices)
    is_guessed = notices and notices[0].code == "table.notice.encoding"
    if is_guessed and reading.encoding != _CHINESE and _decodes(data, _CHINESE):
        notices[0].undo = again("encoding", encoding=_CHINESE)
    if options.sheet is None and reading.sheets and len(reading.sheets) > 1:
        undo = again("sheet", sheet=contents.other_sheet) if contents.other_sheet else None
        sheets = a_few(reading.sheets, 10)
        notices.append(Notice("table.notice.sheet", sheet=reading.sheet, sheets=sheets, undo=undo))

    columns = contents.cells
    if isinstance(columns, Grid):
        body = find_body(columns, options.header, again, keep_rows=options.keep_rows)
        columns, reading = body.columns, replace(reading, header=body.header)
        notices += body.notices
    return Table(columns, choices, name, None, reading, notices)


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True


def _read_again(data: bytes, options: _Options, table: Table) -> Table:
    """The other reading, with the user's choices unless they name columns that are gone."""
    try:
        return _read(data, options, table.choices, table.name)
    except DataError:
        return _read(data, options, Choices(), table.name)
