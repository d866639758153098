"""Reads the files of SPSS, Stata and SAS, with their value labels."""

import io
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
lazy import pyreadstat

from dtviz.dataset import frames
from dtviz.dataset.cells import Format, label
from dtviz.dataset.notices import Notice, quoted
from dtviz.dataset.schema import Column
from dtviz.dataset.texts import Texts
from dtviz.limits import check_shape, check_unpacked, limits
from dtviz.table.columns.raw import ColumnRules, RawColumn
from dtviz.table.formats.contents import Contents, FileOptions, Reading

# By how a file begins, and the name of pyreadstat's reader.
_PROGRAMS = {
    "sav": rb"\$FL[23]@",
    "por": rb"(?s).{0,200}SPSS PORT FILE.{200,500}SPSSPORT",
    "dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
_MOST_UNLABELLED = 10  # with more values that lack a label, a column holds amounts


def program_of(data: bytes) -> str | None:
    return next((name for name, start in _PROGRAMS.items() if re.match(start, data)), None)


def read_statistics(data: bytes, program: str, options: FileOptions) -> Contents:
    read = getattr(pyreadstat, f"read_{program}")
    how = {"encoding": options.encoding} if options.encoding and program != "por" else {}
    _, about = read(io.BytesIO(data), metadataonly=True, **how)
    rows, width = about.number_rows or 0, about.number_columns
    check_shape(rows, width)
    check_unpacked(rows * sum(max(size or 0, 8) for size in about.variable_storage_width.values()))
    most = min(limits().rows, limits().cells // max(width, 1)) + 1
    frame, about = read(io.BytesIO(data), row_limit=0 if rows else most, **how)
    if program == "sav":  # its codes for "no answer" are listed only on request
        about.missing_ranges = read(io.BytesIO(data), metadataonly=True, user_missing=True, **how)[
            1
        ].missing_ranges
    labels, columns, coded = about.variable_value_labels, [], []
    if options.labels:  # SAS keeps its labels in a file of their own
        sets = pyreadstat.read_sas7bcat(io.BytesIO(options.labels), **how)[1].value_labels
        labels = {n: sets[s] for n, s in about.variable_to_label.items() if s in sets}
    for name, cells in frame.items():
        if about.readstat_variable_types[name] == "float" and cells.dtype.kind == "f":
            cells = cells.astype("float32")
        column = _column(name, cells, labels.get(name) or {}, about.variable_measure[name])
        columns.append(_with_missing_codes(column, about.missing_ranges.get(name, ())))
        # SAS's own formats, such as BEST12., have a width. Those that hold labels have none.
        has_labels = re.fullmatch(r"(?!BEST|\$\.?$)\D+", about.original_variable_types[name] or "")
        coded += [name] if has_labels and frames.holds(cells) in ("numbers", "categories") else []
    lacks_labels = program == "sas7bdat" and coded and not options.labels
    notices = [Notice("table.notice.catalog", columns=quoted(coded))] if lacks_labels else []
    return Contents(Reading(program), columns, notices=notices)


def _with_missing_codes(raw: RawColumn, ranges: Iterable[Mapping[str, Any]]) -> RawColumn:
    """The reader has made gaps of them, but new rows may still hold the codes."""
    if raw.declared.kind != "numeric":
        return raw  # among categories, a code that has none counts as missing anyway
    largest = sys.float_info.max  # JSON has no infinity
    ends = tuple((max(one["lo"], -largest), min(one["hi"], largest)) for one in ranges)
    return replace(raw, format=raw.format._replace(missing_ranges=ends))


def _column(name: str, cells: pd.Series[Any], labels: Mapping[Any, str], measure: str) -> RawColumn:
    found = set(cells.dropna().tolist()) - {""} if labels else set()
    if found & labels.keys() and len(found - labels.keys()) <= _MOST_UNLABELLED:
        names = {code: labels.get(code) or label(code) for code in sorted(found)}
        if any(name != label(code) and name in map(label, found) for code, name in names.items()):
            # A label such as 2 for the code 3 could not be told from the code 2.
            names = {code: f"{label(code)}: {name}" for code, name in names.items()}
        values = pd.Categorical(
            cells.map(names), list(dict.fromkeys(names.values())), measure == "ordinal"
        )
        # New rows may hold the codes in place of the labels.
        codes = Format(spellings=tuple((label(c), n) for c, n in names.items() if label(c) != n))
        return RawColumn.of(name, pd.Series(values), Column(name, "categorical", (), codes))
    if pd.api.types.infer_dtype(cells) == "string":
        return RawColumn(name, Texts.of(cells), ColumnRules("categorical"))
    return RawColumn.of(name, cells)
