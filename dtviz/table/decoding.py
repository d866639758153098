"""Turns bytes into text."""

import codecs
import re

from dtviz.errors import DataError

_NOT_ASCII = re.compile(rb"[\x80-\xff]")


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, which is what Arrow reads, and the encoding that it came in."""
    plain = data.isascii()
    encoding = encoding or _detect(data, plain)
    try:
        name = codecs.lookup(encoding).name
        if not (plain and name == "utf-8"):
            text = data.decode(name)
            data = (data if name == "utf-8" else text.encode()).removeprefix(codecs.BOM_UTF8)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DataError("table.error.encoding", encoding=encoding, line=line) from None
    except (LookupError, ValueError):
        raise DataError("table.error.unknown_encoding", encoding=encoding) from None
    return data, name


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
