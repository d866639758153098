"""Reads the files of SPSS, Stata and SAS, with their value labels."""

import io
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from dtviz.dataset import frames
from dtviz.dataset.cells import Format, label
from dtviz.dataset.notices import Notice, quoted
from dtviz.dataset.schema import Column
from dtviz.dataset.texts import Texts
from dtviz.errors import DataError
from dtviz.limits import check_shape, check_unpacked, limits
from dtviz.table.columns.raw import ColumnRules, RawColumn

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


def read_statistics(
    data: bytes, program: str, encoding: str | None, catalog: bytes | None
) -> tuple[list[RawColumn], list[Notice]]:
    """SAS keeps its labels in a file of their own, the ``catalog``."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{program}")
    options = {"encoding": encoding} if encoding and program != "por" else {}
    try:
        _, about = read(io.BytesIO(data), metadataonly=True, **options)
        rows, width = about.number_rows or 0, about.number_columns
        check_shape(rows, width)
        check_unpacked(
            rows * sum(max(size or 0, 8) for size in about.variable_storage_width.values())
        )
        most = min(limits().rows, limits().cells // max(width, 1)) + 1
        frame, about = read(io.BytesIO(data), row_limit=0 if rows else most, **options)
        labels = about.variable_value_labels
        if catalog:
            sets = pyreadstat.read_sas7bcat(io.BytesIO(catalog), **options)[1].value_labels
            labels = {n: sets[s] for n, s in about.variable_to_label.items() if s in sets}
    except DataError:
        raise
    except Exception as error:  # a damaged file can fail anywhere in the reader
        raise DataError("table.error.statistics") from error
    frame = frame.astype(
        {
            n: "float32"
            for n, t in about.readstat_variable_types.items()
            if t == "float" and frame[n].dtype.kind == "f"
        }
    )
    columns = [
        _column(str(name), cells, labels.get(name) or {}, about.variable_measure.get(name))
        for name, cells in frame.items()
    ]
    # SAS's own formats, such as BEST12., have a width. Those that hold labels have none.
    formats = about.original_variable_types if program == "sas7bdat" and not catalog else {}
    coded = [n for n, f in formats.items() if re.fullmatch(r"(?!BEST|\$\.?$)\D+", f or "0")]
    coded = [name for name in coded if frames.holds(frame[name]) in ("numbers", "categories")]
    return columns, [Notice("table.notice.catalog", columns=quoted(coded))] if coded else []


def _column(
    name: str, cells: "pd.Series[Any]", labels: Mapping[Any, str], measure: str
) -> RawColumn:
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
