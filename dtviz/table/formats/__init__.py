"""Takes a path, bytes or a file, tells its format from its content, and gets the cells out."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

import pyarrow as pa
lazy import chardet

from dtviz.dataset.notices import Notice, shorten, undo_by
from dtviz.errors import DataError
from dtviz.i18n import Message
from dtviz.limits import MEGABYTE, check_upload, limits
from dtviz.table.formats import arff, delimited, parquet, records, statistics, workbooks
from dtviz.table.formats.contents import Contents, FileOptions, Reading

__all__ = ["FileOptions", "Reading", "Source", "load", "open_contents"]

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | IO[str]

_ARCHIVE = (b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")
_DOCUMENT = re.compile(rb"\s*(<!doctype|<html|<\?xml|<table[ >]|%PDF-|\{\\rtf)", re.IGNORECASE)
_CHINESE = "gb18030"  # a few Chinese characters are easily taken for accented letters


def load(source: Source, limited: bool = True) -> tuple[bytes, str | None, bool]:
    """The bytes, the file's name if it has one, and whether they came as text (now UTF-8)."""
    if isinstance(source, str | os.PathLike):
        try:
            file = Path(source).expanduser().open("rb")
        except (OSError, ValueError, RuntimeError) as error:
            exists = isinstance(error, OSError) and not isinstance(error, FileNotFoundError)
            code = "table.error.cannot_open" if exists else "table.error.no_file"
            raise DataError(code, path=shorten(os.fspath(source), 200)) from None
        with file:
            return load(file, limited)
    if isinstance(source, bytes | bytearray | memoryview):
        check_upload(len(source) * limited)
        return bytes(source), None, False
    if hasattr(source, "seekable") and source.seekable():
        source.seek(0)  # an upload may have been read before
    try:
        content = source.read(limits().upload_mb * MEGABYTE + 1 if limited else -1)
    except UnicodeDecodeError as error:
        raise _wrong_encoding(error, error.encoding) from None
    data = content.encode(errors="replace") if isinstance(content, str) else content
    check_upload(len(data) * limited)
    name = getattr(source, "name", None)
    return data, Path(name).name if isinstance(name, str) else None, isinstance(content, str)


def open_contents(data: bytes, options: FileOptions) -> Contents:
    if not data:
        raise DataError("table.error.empty")
    if workbooks.is_workbook(data):
        with _refused_as("workbook"):
            return workbooks.read_workbook(data, options.sheet)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data):
        with _refused_as("parquet"):
            return parquet.read_parquet(data)
    if program := statistics.program_of(data):
        with _refused_as("statistics"):
            return statistics.read_statistics(data, program, options)
    if data.startswith(_ARCHIVE):
        raise DataError("table.error.archive")

    text, encoding = _to_utf8(data, options.encoding or _detect_encoding(data))
    contents = _open_text(text, options.separator)
    is_guess = options.encoding is None and not encoding.startswith("utf")
    notices = [_encoding_notice(data, encoding)] if is_guess else []
    return contents._replace(reading=replace(contents.reading, encoding=encoding), notices=notices)


def _open_text(data: bytes, separator: str | None) -> Contents:
    if re.search(rb"\r[^\n]", data[:100_000]):  # the line ends of old Macs
        data = re.sub(rb"\r{0,2}\n|\r", b"\n", data)
    data = data.removesuffix(b"\x1a")  # the end-of-file mark of DOS
    if b"```" in data[:1000]:  # a Markdown fence around pasted text
        data = re.sub(rb"(?m)^```\w*[ \r]*$", b"", data)
    if _DOCUMENT.match(data):
        raise DataError("table.error.not_a_table")
    if (place := data.find(b"\0")) >= 0:
        raise DataError("table.error.nul", line=data.count(b"\n", 0, place) + 1)
    if separator is None and records.is_json(data):
        with _refused_as("json_shape"):
            return records.read_json(data)
    if arff.is_arff(data):
        return arff.read_arff(data.decode())
    return delimited.read_delimited(data, separator)


@contextmanager
def _refused_as(code: str) -> Iterator[None]:
    """A damaged file can fail anywhere in its reader."""
    try:
        yield
    except DataError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        raise DataError(f"table.error.{code}") from error


def _detect_encoding(data: bytes) -> str:
    # ASCII says nothing about the encoding, so the window reaches well past the first other byte.
    other = None if data.isascii() else re.search(rb"[\x80-\xff]", data)
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=other.start() + 1_000_000 if other else 10_000,
        prefer_superset=bool(other),
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise DataError("table.error.not_a_table")
    return "utf-8" if encoding == "ascii" else encoding


def _to_utf8(data: bytes, encoding: str) -> tuple[bytes, str]:
    """The text as UTF-8, which is what Arrow reads, and the usual name of its encoding."""
    try:
        if (name := codecs.lookup(encoding).name) != "utf-8" or not _is_utf8(data):
            data = data.decode(name).encode()
        return data.removeprefix(codecs.BOM_UTF8), name
    except UnicodeDecodeError as error:
        raise _wrong_encoding(error, encoding) from None
    except LookupError, ValueError:
        raise DataError("table.error.unknown_encoding", encoding=encoding) from None


def _is_utf8(data: bytes) -> bool:
    """Arrow checks several times faster than Python decodes."""
    ends = pa.array([0, len(data)]).buffers()[1]
    with suppress(pa.ArrowInvalid):
        pa.LargeStringArray.from_buffers(1, ends, pa.py_buffer(data)).validate(full=True)
        return True
    return False


def _wrong_encoding(error: UnicodeDecodeError, encoding: str) -> DataError:
    line = error.object.count(b"\n", 0, error.start) + 1
    return DataError("table.error.encoding", encoding=encoding, line=line)


def _encoding_notice(data: bytes, encoding: str) -> Notice:
    could_be_chinese = encoding != _CHINESE and "\ufffd" not in data.decode(_CHINESE, "replace")
    other = undo_by(
        Message("table.undo.encoding", encoding=_CHINESE), "with_options", encoding=_CHINESE
    )
    return Notice("table.notice.encoding", other if could_be_chinese else None, encoding=encoding)
