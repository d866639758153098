"""Reads JSON: a list of records, one record a line, or the forms that pandas writes."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from dtviz.errors import DataError
from dtviz.table.cells import RawColumn, text_of, texts
from dtviz.table.sizes import check_shape

_START = re.compile(rb'\s*+(//.*+\s*+)?(\[\s*[\[{\]]|\{\s*["}])')
_GAP = re.compile(r"[\s,]*")


def is_json(data: bytes) -> bool:
    return bool(_START.match(data))


def read_json(text: str) -> list[RawColumn]:
    try:
        documents = list(_documents(text))
        found = _records(documents[0] if len(documents) == 1 else documents)
        check_shape(len(found), 1)
        records = [dict(_flatten(record)) for record in found]
        names = dict.fromkeys(name for record in records for name in record)
        check_shape(len(records), len(names))
        return [_column(name, [record.get(name) for record in records]) for name in names]
    except json.JSONDecodeError as error:
        raise DataError("table.error.json", line=error.lineno, column=error.colno) from None
    except DataError:
        raise
    except (RecursionError, ValueError):
        raise DataError("table.error.json_shape") from None


def _documents(text: str) -> Iterator[Any]:
    decoder, position = json.JSONDecoder(), 0
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        document, position = decoder.raw_decode(text, gap.end())
        yield document


def _all(kind: type, values: Any) -> bool:
    return all(isinstance(value, kind) for value in values)


def _records(document: Any) -> list[dict[str, Any]]:
    if isinstance(document, list):
        if _all(dict, document):
            return document
        if _all(list, document) and _all(str, document[0]):
            return _zipped(document[0], document[1:])
        raise DataError("table.error.json_shape")

    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list) and _all(list, rows):
        return _zipped(names, rows)
    values = list(document.values())
    lists = [value for value in values if isinstance(value, list) and value and _all(dict, value)]
    if lists:  # records inside an envelope
        return max(lists, key=len)
    if values and _all(list, values):
        return _zipped(list(document), list(zip(*values, strict=True)))
    if values and _all(dict, values):
        if len(values) == 1 and any(isinstance(inner, list) for inner in values[0].values()):
            return _records(values[0])
        if all(key.isdigit() for key in document) or not _are_columns(values):
            return values  # one record under each key
        keys = dict.fromkeys(key for column in values for key in column)
        check_shape(len(keys), len(values))
        return [{name: column.get(key) for name, column in document.items()} for key in keys]
    return [document]


def _are_columns(groups: list[dict[str, Any]]) -> bool:
    """pandas nests rows in columns, or columns in rows. A column holds one type of value, and
    failing that, there are more rows than columns."""
    if all(key.isdigit() for key in groups[0]):
        return True

    def is_uniform(values: Iterable[Any]) -> bool:
        return len({isinstance(value, str) for value in values if value is not None}) < 2

    if not all(is_uniform(group.values()) for group in groups):
        return False
    across = ((group.get(key) for group in groups) for key in groups[0])
    return len(groups[0]) > len(groups) or not all(map(is_uniform, across))


def _zipped(names: list[Any], rows: list[Any]) -> list[dict[str, Any]]:
    if len(set(map(text_of, names))) < len(names):
        raise DataError("table.error.json_shape")
    return [dict(zip(map(text_of, names), row, strict=True)) for row in rows]


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield prefix + key, json.dumps(value, ensure_ascii=False)
        else:
            yield prefix + key, value


def _column(name: str, values: list[Any]) -> RawColumn:
    name.encode()  # JSON can spell half a character, which raises a ValueError here
    decimal = "." if any(isinstance(value, float) for value in values) else None
    return RawColumn(name, texts(list(map(text_of, values))), decimal=decimal)
