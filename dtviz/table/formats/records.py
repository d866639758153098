"""Reads JSON: a list of records, one record a line, or the forms that pandas writes."""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from dtviz.errors import DataError
from dtviz.limits import check_shape, limits
from dtviz.table.columns.raw import ColumnRules, RawColumn, text_of, texts_of
from dtviz.table.formats.contents import Contents, Reading

_START = re.compile(rb'\s*+(//.*+\s*+)?(\[\s*[\[{\]]|\{\s*["}])')
_GAP = re.compile(r"[\s,]*")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))


def is_json(data: bytes) -> bool:
    return bool(_START.match(data))


def read_json(data: bytes) -> Contents:
    _check_size(data)
    try:
        documents = list(_documents(data.decode()))
    except json.JSONDecodeError as error:
        raise DataError("table.error.json", line=error.lineno, column=error.colno) from None
    frame = _frame(documents[0] if len(documents) == 1 else documents)
    return Contents(Reading("json"), [_column(text_of(n), c.tolist()) for n, c in frame.items()])


def _check_size(data: bytes) -> None:
    """Counts brackets and commas, since parsing takes fifty times the file's size in memory."""
    marks = np.frombuffer(
        data.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE), np.uint8
    )
    is_quote = marks == ord('"')
    marks = marks[~(np.logical_xor.accumulate(is_quote) | is_quote)]
    is_comma, opens = marks == ord(","), (marks == ord("[")) | (marks == ord("{"))
    depth = np.cumsum(2 * opens.view(np.int8) + is_comma.view(np.int8) - 1, dtype=np.int8)
    longest = np.count_nonzero(opens & (depth == 1))  # one record a line
    for level in (1, 2, 3):
        own = opens[(depth == level) & (opens | is_comma)]
        longest = max(longest, np.diff(np.flatnonzero(own), append=len(own)).max(initial=0))
    check_shape(int(longest), 1, 1)
    # Every value but the last in its list has a comma, and so has each row of a list of lists.
    if np.count_nonzero(is_comma) > 2 * limits().cells:
        raise DataError("table.limit.cells", limit=limits().cells)


def _documents(text: str) -> Iterator[Any]:
    keys, count, most = set[str](), 0, limits()

    def counted(record: dict[str, Any]) -> dict[str, Any]:
        nonlocal count
        if min(count := count + 1, len(keys)) > most.columns and count * len(keys) > most.cells:
            check_shape(count, len(keys))  # each record has names of its own
        keys.update(record)
        return record

    # As integers, long whole numbers beside a gap would be rounded by pandas.
    decoder, position = json.JSONDecoder(object_hook=counted, parse_int=Decimal), 0
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        document, position = decoder.raw_decode(text, gap.end())
        yield document


def _all(kind: type, values: Iterable[Any]) -> bool:
    return all(isinstance(value, kind) for value in values)


def _frame(document: Any) -> pd.DataFrame:
    if isinstance(document, list) and _all(dict, document):
        order = {key: place for place, key in enumerate(dict.fromkeys(chain(*document)))}
        check_shape(len(document), len(order))
        frame = pd.json_normalize(document)
        # pandas puts the nested names last, where the target is looked for.
        return frame[sorted(frame, key=lambda n: order.get(n, order.get(str(n).split(".")[0], 0)))]
    if isinstance(document, list):
        if not (_all(list, document) and _all(str, document[0])):
            raise DataError("table.error.json_shape")
        document = {"columns": document[0], "data": document[1:]}
    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list) and _all(list, rows):
        if any(len(row) != len(names) for row in rows):
            raise DataError("table.error.json_shape")
        return pd.DataFrame(rows, columns=list(map(text_of, names)), dtype=object)
    values = list(document.values())
    if lists := [v for v in values if isinstance(v, list) and v and _all(dict, v)]:
        return _frame(max(lists, key=len))  # records inside an envelope
    if values and _all(list, values):
        return pd.DataFrame(document, dtype=object)
    if not values or not _all(dict, values):
        return _frame([document])
    if len(values) == 1 and any(isinstance(inner, list) for inner in values[0].values()):
        return _frame(values[0])
    if all(key.isdigit() for key in document) or not _are_columns(values):
        return _frame(values)  # one record under each key
    check_shape(len(set().union(*values)), len(values))
    return pd.DataFrame(document, dtype=object)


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


def _column(name: str, values: list[Any]) -> RawColumn:
    name.encode()  # JSON can spell half a character, which raises a ValueError here
    decimal = "." if any(isinstance(value, float) and value % 1 > 0 for value in values) else None
    cells = [
        json.dumps(v, ensure_ascii=False, default=int) if isinstance(v, list | dict) else v
        for v in values
    ]
    return RawColumn(name, texts_of(cells), ColumnRules(decimal=decimal))
