"""Turns bytes into text."""

import codecs
import re
from contextlib import suppress

import pyarrow as pa

from dtviz.errors import DataError

_NOT_ASCII = re.compile(rb"[\x80-\xff]")


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, which is what Arrow reads, and the encoding that it came in."""
    plain = data.isascii()
    encoding = encoding or _detect(data, plain)
    try:
        name = codecs.lookup(encoding).name
        if not (name == "utf-8" and (plain or _is_utf8(data))):
            data = data.decode(name).encode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DataError("table.error.encoding", encoding=encoding, line=line) from None
    except (LookupError, ValueError):
        raise DataError("table.error.unknown_encoding", encoding=encoding) from None
    return data.removeprefix(codecs.BOM_UTF8), name


def _is_utf8(data: bytes) -> bool:
    """Arrow checks several times faster than Python decodes."""
    ends = pa.array([0, len(data)]).buffers()[1]
    with suppress(pa.ArrowInvalid):
        pa.LargeStringArray.from_buffers(1, ends, pa.py_buffer(data)).validate(full=True)
        return True
    return False


def _detect(data: bytes, plain: bool) -> str:
    import chardet

    # ASCII says nothing about the encoding, so the window reaches well past the first other byte.
    first = None if plain else _NOT_ASCII.search(data)
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=first.start() + 1_000_000 if first else 10_000,
        prefer_superset=not plain,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise DataError("table.error.not_a_table")
    return "utf-8" if encoding == "ascii" else encoding
