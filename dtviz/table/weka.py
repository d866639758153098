"""Reads Weka's ARFF files, which declare each column's kind and categories."""

import re
from typing import Any

from dtviz.errors import DataError
from dtviz.table.cells import TOP_ROWS, RawColumn, text_of, texts
from dtviz.table.sizes import check_shape

_START = re.compile(rb"(?:\s*+%[^\n]*+)*+\s*@(relation|attribute)\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(
    r"""@attribute\s+('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s{]+)\s*(.*)""", re.IGNORECASE
)


def is_arff(data: bytes) -> bool:
    return bool(_START.match(data))


def read_arff(text: str) -> list[RawColumn]:
    import arff

    lines = [line.strip() for line in text.split("\n")]
    names, types = _simplify_header(lines)
    check_shape(sum(line[:1] not in "%@" for line in lines), len(names), TOP_ROWS)
    decoder = arff.ArffDecoder()
    try:
        found = decoder.decode(lines)
    except (arff.ArffException, ValueError, IndexError, OverflowError) as error:
        raise DataError("table.error.arff", line=decoder._current_line) from error
    columns = zip(*found["data"], strict=True) if found["data"] else [()] * len(names)
    listed = [categories for _, categories in found["attributes"]]
    return list(map(_column, names, types, listed, columns))


def _simplify_header(lines: list[str]) -> tuple[list[str], list[str]]:
    """Rewrites the declarations in the few forms that liac-arff knows: it fails on tabs, dates
    and ranges, and cuts 1.5 to 1 in an integer column. Returns the true names and types."""
    names, types = [], []
    for number, line in enumerate(lines):
        if line.lower().startswith("@data"):
            break
        if line.lower().startswith("@relation"):
            lines[number] = "@relation table"
        elif declared := _ATTRIBUTE.fullmatch(line):
            name, kind = declared.groups()
            if kind.startswith("{"):
                simple = kind[: kind.rfind("}") + 1].replace("\t", " ")
            elif kind.lower().startswith(("numeric", "real", "integer")):
                simple = "numeric"
            else:
                simple = "string" if kind.lower().startswith(("date", "string")) else kind
            lines[number] = f"@attribute a{number} {simple}"
            names.append(re.sub(r"\\(.)", r"\1", name[1:-1]) if name[0] in "'\"" else name)
            types.append(kind)
        elif line.lower().startswith("@attribute"):
            raise DataError("table.error.arff", line=number + 1)
    return names, types


def _column(name: str, kind: str, categories: Any, values: tuple[Any, ...]) -> RawColumn:
    cells = texts(list(map(text_of, values)))
    if isinstance(categories, list):
        return RawColumn(name, cells, "categorical", tuple(dict.fromkeys(filter(None, categories))))
    if categories == "NUMERIC":
        return RawColumn(name, cells, "numeric", decimal=".")
    if kind.lower().startswith("date"):
        order = re.search("dd?.MM|MM?.dd", kind)
        day_first = order[0].startswith("d") if order else None
        # Other patterns are left to the guess, which keeps those it cannot read as text.
        return RawColumn(name, cells, "date" if "yyyyMMdd" in kind else None, day_first=day_first)
    return RawColumn(name, cells, "categorical")
