"""What every saved file shares: JSON, a format's name and version, and one way of refusing."""

import codecs
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

lazy from pydantic_core import PydanticSerializationError, from_json, to_json

from dtviz.errors import DataError

FileKind = Literal["project", "model", "link"]

VERSIONS: dict[FileKind, int] = {"project": 2, "model": 2, "link": 2}

_OPENING = re.compile(rb"(\xef\xbb\xbf)?\s*\{")
_FORMAT = re.compile(rb'"format"\s*:\s*"dtviz-(project|model)"')


def dumps(content: Any) -> str:
    try:
        return to_json(content).decode()
    except PydanticSerializationError:
        raise DataError("export.broken_text") from None


def loads(data: bytes | str) -> Any:
    return from_json(data, allow_inf_nan=False)


def inflate(data: bytes, most: int) -> bytes:
    """From zlib or gzip, and refused past ``most`` bytes."""
    decompressor = zlib.decompressobj(zlib.MAX_WBITS + 32)
    content = decompressor.decompress(data, most + 1)
    if len(content) > most:
        raise DataError("table.limit.unpacked", limit=most // 2**20)
    require(decompressor.eof, "cut short")
    return content


def write(kind: FileKind, content: dict[str, Any]) -> str:
    return dumps({"format": f"dtviz-{kind}", "version": VERSIONS[kind], **content}) + "\n"


def read(kind: FileKind, data: bytes) -> Any:
    """The content of a file of this format, in a version that is known and that it states."""
    if (found := format_of(data)) != kind:
        raise DataError(f"export.{kind}.{'other_format' if found else 'unknown'}")
    content = loads(data.removeprefix(codecs.BOM_UTF8))
    check_version(kind, content["version"])
    return content


def format_of(data: bytes) -> str | None:
    """What a file says that it is, found without parsing it."""
    found = _OPENING.match(data) and _FORMAT.search(data)
    return found[1].decode() if found else None


def check_version(kind: FileKind, version: Any) -> None:
    require(type(version) is int and version >= 1, "version")
    if version > VERSIONS[kind]:
        raise DataError(f"export.{kind}.newer")


def require(holds: Any, what: str) -> None:
    """For use inside ``reading``."""
    if not holds:
        raise ValueError(what)


@contextmanager
def reading(kind: FileKind) -> Iterator[None]:
    """Reports whatever goes wrong inside as damage, with the fault itself as the cause."""
    try:
        yield
    except DataError:
        raise
    except (
        ValueError,
        TypeError,
        AttributeError,
        LookupError,
        ArithmeticError,
        zlib.error,
    ) as error:
        raise DataError(f"export.{kind}.damaged") from error
