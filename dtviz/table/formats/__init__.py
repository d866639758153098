"""Takes a path, bytes or a file, tells its format from its content, and gets the cells out."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from dtviz.dataset.notices import Notice, shorten
from dtviz.errors import DataError
from dtviz.limits import MEGABYTE, check_upload, limits
from dtviz.table.columns.raw import RawColumn, named
from dtviz.table.formats import arff, records, statistics, workbooks
from dtviz.table.formats.decoding import to_utf8
from dtviz.table.formats.delimited import read_delimited
from dtviz.table.formats.parquet import read_parquet
from dtviz.table.grid import Grid

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | IO[str]

_ARCHIVE = (b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")
_OLD_LINE_END = re.compile(rb"\r[^\n]")
_DOCUMENT = re.compile(rb"\s*(<!doctype|<html|<\?xml|<table[ >]|%PDF-|\{\\rtf)", re.IGNORECASE)


@dataclass(frozen=True)
class Options:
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

    format: str | None = None  # text, markdown, xlsx, xls, ods, arff, parquet, json, spss, …
    encoding: str | None = None
    separator: str | None = None  # " " stands for any run of spaces
    header: int | bool | None = None  # its row number from 1, or False if there is none
    sheet: str | None = None
    sheets: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Contents:
    cells: Grid | list[RawColumn]  # columns, where the format itself names them
    reading: Reading
    notices: list[Notice]
    other_sheets: tuple[str, ...] = ()  # that hold a table, the largest first


def load(source: Source, limited: bool = True) -> tuple[bytes, str | None, bool]:
    """The bytes, the file's name if it has one, and whether they came as text (now UTF-8)."""
    most = limits().upload_mb * MEGABYTE + 1 if limited else -1
    content: str | bytes
    if isinstance(source, bytes | bytearray | memoryview):
        content = bytes(source)
    elif isinstance(source, str | os.PathLike):
        try:
            with Path(source).expanduser().open("rb") as file:
                check_upload(os.fstat(file.fileno()).st_size * limited)
                return load(file, limited)
        except DataError:
            raise
        except (OSError, ValueError, RuntimeError) as error:
            exists = isinstance(error, OSError) and not isinstance(error, FileNotFoundError)
            code = "table.error.cannot_open" if exists else "table.error.no_file"
            raise DataError(code, path=shorten(os.fspath(source), 200)) from None
    else:
        if hasattr(source, "seekable") and source.seekable():
            source.seek(0)  # an upload may have been read before
        try:
            content = source.read(most)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise DataError("table.error.encoding", encoding=error.encoding, line=line) from None
    data = content.encode(errors="replace") if isinstance(content, str) else content
    check_upload(len(data) * limited)
    name = getattr(source, "name", None)
    return data, Path(name).name if isinstance(name, str) else None, isinstance(content, str)


def open_contents(data: bytes, options: Options) -> Contents:
    if not data:
        raise DataError("table.error.empty")
    if workbooks.is_workbook(data):
        sheet = workbooks.read_workbook(data, options.sheet)
        reading = Reading(sheet.format, sheet=sheet.name, sheets=sheet.all_names)
        return Contents(sheet.grid, reading, sheet.notices, sheet.others)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data):
        return _named(read_parquet(data), Reading("parquet"), [])
    if program := statistics.program_of(data):
        columns, notices = statistics.read_statistics(
            data, program, options.encoding, options.labels
        )
        return _named(columns, Reading(program), notices)
    if data.startswith(_ARCHIVE):
        raise DataError("table.error.archive")

    data, used = to_utf8(data, options.encoding)
    guessed = options.encoding is None and not used.startswith("utf")
    notices = [Notice("table.notice.encoding", encoding=used)] if guessed else []
    data = _unwrap(data)
    if _DOCUMENT.match(data) or b"\0" in data:
        raise DataError("table.error.not_a_table")
    if options.separator is None and records.is_json(data):
        return _named(records.read_json(data), Reading("json", used), notices)
    if arff.is_arff(data):
        return _named(arff.read_arff(data.decode()), Reading("arff", used), notices)
    grid, form, separator = read_delimited(data, options.separator)
    return Contents(grid, Reading(form, used, separator), notices)


def _unwrap(data: bytes) -> bytes:
    """Mends old line endings, and removes a Markdown fence around pasted text."""
    if _OLD_LINE_END.search(data, 0, 100_000):
        data = re.sub(rb"\r{0,2}\n|\r", b"\n", data)
    data = data.removesuffix(b"\x1a")  # the end-of-file mark of DOS
    if b"```" in data[:1000]:
        data = re.sub(rb"(?m)^```\w*[ \r]*$", b"", data)
    return data


def _named(columns: list[RawColumn], reading: Reading, notices: list[Notice]) -> Contents:
    if not columns or not len(columns[0].values):
        raise DataError("table.error.no_rows")
    columns, renamed = named(columns)
    return Contents(columns, reading, notices + renamed)
