"""Reads Weka's ARFF files, which declare each column's kind and categories."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtviz.dataset.texts import Texts
from dtviz.errors import DataError
from dtviz.limits import check_shape
from dtviz.table.columns.raw import ColumnRules, RawColumn
from dtviz.table.formats.contents import TOP_ROWS, Contents, Reading

_START = re.compile(rb"(?:\s*+%[^\n]*+)*+\s*@(relation|attribute)\s", re.IGNORECASE)
# As in Weka, spaces, tabs and commas all separate words, and % begins a comment.
_WORD = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|%.*|[{}]|[^ \t\r,{}%'"]+|['"]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS = {kind: kind for kind in ("numeric", "date", "string", "relational")}
_KINDS |= {"{": "nominal", "real": "numeric", "integer": "numeric"}
# Java's fields of a date, each with its letter in strptime.
_FIELDS = "yyyy:Y yy:y MMMM:B MMM:b MM:m M:m dd:d d:d HH:H H:H hh:I h:I mm:M ss:S SSS:f a:p Z:z"


class _Attribute(NamedTuple):
    name: str
    kind: str  # numeric, nominal, date, string or relational
    details: list[str]  # its categories, or the pattern of its dates

    def cell(self, word: str | None) -> str | None:
        """A sparse row leaves out 0 and the first category, which come here as None."""
        if word is None:
            return self.details[0] if self.kind == "nominal" else "0" * (self.kind == "numeric")
        if word == "?":
            return None
        if self.kind == "numeric":
            float(_text(word))  # refuses what is no number
        elif self.kind == "nominal" and _text(word) not in self.details:
            raise ValueError("not a declared category")
        return _text(word)


def is_arff(data: bytes) -> bool:
    return bool(_START.match(data))


def read_arff(text: str) -> Contents:
    width = len(re.findall(r"(?i)@attribute\s", text))
    check_shape(len(re.findall(r"\n[^%@\r\n]", text)), width, TOP_ROWS)
    line = 0

    def lines() -> Iterator[list[str]]:
        nonlocal line
        for line, content in enumerate(text.split("\n"), 1):  # noqa: B007 - for the message
            if words := [word for word in _WORD.findall(content) if word[0] != "%"]:
                yield words

    try:
        attributes = list(_attributes(rest := lines()))
        rows = [_row(words, attributes) for words in rest]
    except (ValueError, LookupError) as error:
        raise DataError("table.error.arff", line=line) from error
    columns = list(
        map(_column, attributes, zip(*(cells for cells, _ in rows), strict=True), strict=False)
    )
    if (weights := np.array([weight for _, weight in rows])).size and (weights != 1).any():
        columns.insert(0, RawColumn("weight", weights, ColumnRules("numeric", "."), role="weight"))
    return Contents(Reading("arff"), columns)


def _text(word: str) -> str:
    if word[0] not in "'\"":
        return word
    if len(word) == 1:
        raise ValueError("a quote is not closed")
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), word[1:-1])


def _attributes(lines: Iterator[list[str]]) -> Iterator[_Attribute]:
    depth = 0  # a relational attribute lists attributes of its own, and its cells stay text
    for first, *words in lines:
        if (keyword := first.lower()) == "@data":
            return
        depth -= keyword == "@end"
        if keyword == "@attribute":
            kind = _KINDS[words[1].lower()]
            details = words[2 : words.index("}")] if kind == "nominal" else words[2:]
            if not depth:
                yield _Attribute(_text(words[0]), kind, list(dict.fromkeys(map(_text, details))))
            depth += kind == "relational"
        elif keyword not in ("@relation", "@end"):
            break
    raise ValueError("not a declaration")


def _row(words: list[str], attributes: list[_Attribute]) -> tuple[list[str | None], float]:
    """Its cells, and the weight that may follow them in braces."""
    has_weight = len(words) > 3 and words[-3::2] == ["{", "}"]
    cells: list[str | None] = list(words[:-3] if has_weight else words)
    if words[0] == "{":  # a sparse row: pairs of a position and a value
        given = dict(zip(cells[1:-1:2], cells[2:-1:2], strict=True))
        cells = [*(given.pop(str(position), None) for position in range(len(attributes))), *given]
    row = [attribute.cell(cell) for attribute, cell in zip(attributes, cells, strict=True)]
    return row, float(words[-2]) if has_weight else 1.0


def _column(attribute: _Attribute, cells: Sequence[str | None]) -> RawColumn:
    name, kind, details = attribute
    if kind == "nominal":
        return RawColumn.of(name, pd.Series(list(cells), dtype=pd.CategoricalDtype(details)))
    if kind != "date":
        rules = ColumnRules("numeric", ".") if kind == "numeric" else ColumnRules("categorical")
        return RawColumn(name, Texts.of(cells), rules)
    letters = dict(pair.split(":") for pair in _FIELDS.split())
    pattern = re.sub(
        r"'([^']*)'|([A-Za-z])\2*",
        lambda m: m[1] or "%" + letters.get(m[0], "!"),
        " ".join(details),
    )
    with suppress(ValueError, re.error):
        moments = pd.to_datetime(pd.Series(list(cells)), format=pattern or "ISO8601", utc=True)
        # As in Weka, a year of two digits is at most twenty years ahead.
        is_late = (moments.dt.year > pd.Timestamp.now().year + 20) & ("%y" in pattern)
        return RawColumn.of(name, moments.mask(is_late, moments - pd.DateOffset(years=100)))
    return RawColumn(name, Texts.of(cells))  # strptime lacks a field, so they are read as in CSV
