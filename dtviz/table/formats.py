"""Takes a path, bytes or a file, tells its format from its content, and gets the cells out."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from dtviz.errors import DataError
from dtviz.limits import limits
from dtviz.table.cells import Grid, RawColumn, Reading, name_columns
from dtviz.table.decoding import to_utf8
from dtviz.table.delimited import read_delimited
from dtviz.table.dialects import NO_SEPARATOR
from dtviz.table.notices import Notice, shorten
from dtviz.table.parquet import read_parquet
from dtviz.table.records import is_json, read_json
from dtviz.table.sizes import MEGABYTE, check_upload
from dtviz.table.weka import is_arff, read_arff
from dtviz.table.workbooks import read_workbook

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | IO[str]

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARCHIVE = (b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")
_OLD_LINE_END = re.compile(rb"\r[^\n]")
_DOCUMENT = re.compile(rb"\s*(<!doctype|<html|<\?xml|<table[ >]|%PDF-|\{\\rtf)", re.IGNORECASE)


@dataclass(frozen=True)
class Contents:
    cells: Grid | list[RawColumn]  # columns, where the format itself names them
    reading: Reading
    notices: list[Notice]
    other_sheet: str | None = None


def load(source: Source) -> tuple[bytes, str | None, bool]:
    """The bytes, the file's name if it has one, and whether they came as text (now UTF-8)."""
    most = limits().upload_mb * MEGABYTE + 1
    content: str | bytes
    name = None
    if isinstance(source, bytes | bytearray | memoryview):
        content = bytes(source)
    elif isinstance(source, str | os.PathLike):
        path = os.fspath(source)
        try:
            with Path(path).expanduser().open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                check_upload(size)
                content, name = file.read(size or most), Path(path).name
        except DataError:
            raise
        except (FileNotFoundError, ValueError, RuntimeError):
            raise DataError("table.error.no_file", path=shorten(path, 200)) from None
        except OSError:
            raise DataError("table.error.cannot_open", path=shorten(path, 200)) from None
    else:
        if hasattr(source, "seekable") and source.seekable():
            source.seek(0)  # an upload may have been read before
        try:
            content = source.read(most)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise DataError("table.error.encoding", encoding=error.encoding, line=line) from None
        if isinstance(path := getattr(source, "name", ""), str):
            name = Path(path).name or None
    data = content.encode(errors="replace") if isinstance(content, str) else content
    check_upload(len(data))
    return data, name, isinstance(content, str)


def open_contents(
    data: bytes, sheet: str | int | None, encoding: str | None, separator: str | None
) -> Contents:
    if not data:
        raise DataError("table.error.empty")
    if data.startswith(_WORKBOOK):
        grid, reading, other_sheet = read_workbook(data, sheet)
        return Contents(grid, reading, [], other_sheet)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data):
        return _named(read_parquet(data), Reading("parquet"), [])
    if data.startswith(_ARCHIVE):
        raise DataError("table.error.archive")

    data, used = to_utf8(data, encoding)
    guessed = encoding is None and not used.startswith("utf")
    notices = [Notice("table.notice.encoding", encoding=used)] if guessed else []
    data = _unwrap(data)
    if _DOCUMENT.match(data) or b"\0" in data:
        raise DataError("table.error.not_a_table")
    if separator is None and is_json(data):
        return _named(read_json(data.decode()), Reading("json", used), notices)
    if is_arff(data):
        return _named(read_arff(data.decode()), Reading("arff", used), notices)
    grid, dialect = read_delimited(data, separator)
    separator = None if dialect.separator == NO_SEPARATOR else dialect.separator
    reading = Reading("markdown" if dialect.markdown else "text", used, separator)
    return Contents(grid, reading, notices)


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
    names, renamed = name_columns([raw.name for raw in columns])
    columns = [
        replace(raw, name=name, unnamed=not raw.name.strip())
        for raw, name in zip(columns, names, strict=True)
    ]
    return Contents(columns, reading, notices + renamed)
