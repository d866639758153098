"""Reads Weka's ARFF files, which declare each column's kind and categories."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from dtviz.dataset.texts import Texts
from dtviz.errors import DataError
from dtviz.limits import check_shape
from dtviz.table.columns.raw import ColumnRules, RawColumn
from dtviz.table.grid import TOP_ROWS

_START = re.compile(rb"(?:\s*+%[^\n]*+)*+\s*@(relation|attribute)\s", re.IGNORECASE)
# As in Weka, spaces, tabs and commas all part words, and % begins a comment.
_WORD = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|%.*|[{}]|[^ \t\r,{}%'"]+|['"]""")
_FIELDS = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
}
_FIELDS |= {
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "h": "%I",
    "mm": "%M",
    "ss": "%S",
    "SSS": "%f",
    "a": "%p",
    "Z": "%z",
}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass
class _Attribute:
    name: str
    kind: str  # numeric, nominal, date, string or relational
    details: list[str]  # its categories, or the pattern of its dates
    cells: list[str | None] = field(default_factory=list)

    def add(self, word: str | None) -> None:
        """None is a value that a sparse row leaves out: 0, or the first category."""
        if word is None:
            cell = self.details[0] if self.kind == "nominal" else "0" * (self.kind == "numeric")
        else:
            cell = _text(word)
        if word != "?" and self.kind == "numeric":
            float(cell)  # refuses what is no number
        elif word != "?" and self.kind == "nominal" and cell not in self.details:
            raise ValueError("not a declared category")
        self.cells.append(None if word == "?" else cell)


def is_arff(data: bytes) -> bool:
    return bool(_START.match(data))


def read_arff(text: str) -> list[RawColumn]:
    line = 0

    def lines() -> Iterator[list[str]]:
        nonlocal line
        for line, content in enumerate(text.split("\n"), 1):  # noqa: B007 - for the message
            if words := [word for word in _WORD.findall(content) if word[0] != "%"]:
                yield words

    rest, weights = lines(), list[float]()
    try:
        attributes = list(_attributes(rest))
        check_shape(len(re.findall(r"(?m)^[^%@\r\n]", text)), len(attributes), TOP_ROWS)
        for words in rest:
            has_weight = len(words) > 3 and words[-3::2] == ["{", "}"]
            weights.append(float(words[-2]) if has_weight else 1.0)
            cells: list[str | None] = list(words[:-3] if has_weight else words)
            if words[0] == "{":
                given = dict(zip(cells[1:-1:2], cells[2:-1:2], strict=True))
                cells = [given.pop(str(position), None) for position in range(len(attributes))]
                cells += given
            for attribute, cell in zip(attributes, cells, strict=True):
                attribute.add(cell)
    except DataError:
        raise
    except (ValueError, IndexError) as error:
        raise DataError("table.error.arff", line=line) from error
    columns = list(map(_column, attributes))
    if set(weights) - {1.0}:
        stored = np.array(weights)
        columns.insert(0, RawColumn("weight", stored, ColumnRules("numeric", "."), role="weight"))
    return columns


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
            kind = words[1].lower()
            kind = {"{": "nominal", "real": "numeric", "integer": "numeric"}.get(kind, kind)
            if kind not in ("numeric", "nominal", "date", "string", "relational"):
                break
            details = words[2 : words.index("}")] if kind == "nominal" else words[2:]
            if not depth:
                yield _Attribute(_text(words[0]), kind, list(dict.fromkeys(map(_text, details))))
            depth += kind == "relational"
        elif keyword not in ("@relation", "@end"):
            break
    raise ValueError("not a declaration")


def _column(attribute: _Attribute) -> RawColumn:
    name, cells = attribute.name, attribute.cells
    if attribute.kind == "nominal":
        return RawColumn.of(name, pd.Series(cells, dtype=pd.CategoricalDtype(attribute.details)))
    if attribute.kind != "date":
        rules = (
            ColumnRules("numeric", ".")
            if attribute.kind == "numeric"
            else ColumnRules("categorical")
        )
        return RawColumn(name, Texts.of(cells), rules)
    # Its pattern is Java's. Where that has no match in strptime, the cells are guessed as in CSV.
    pattern = re.sub(
        r"'([^']*)'|([A-Za-z])\2*",
        lambda m: m[1] or _FIELDS.get(m[0], "%!"),
        " ".join(attribute.details),
    )
    with suppress(ValueError, re.error):
        moments = pd.to_datetime(pd.Series(cells), format=pattern or "ISO8601", utc=True)
        return (
            RawColumn.of(name, moments)
            if "%y" not in pattern
            else RawColumn.of(name, _in_the_past(moments))
        )
    return RawColumn(name, Texts.of(cells))


def _in_the_past(moments: "pd.Series[Any]") -> "pd.Series[Any]":
    """As in Weka, a year of two digits is at most twenty years ahead."""
    is_late = moments.dt.year > pd.Timestamp.now().year + 20
    return moments.mask(is_late, moments - pd.DateOffset(years=100))
