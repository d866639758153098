"""Reads a Parquet file, whose columns have names and types already."""

import json
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet as pq

from dtviz.dataset.frames import from_arrow
from dtviz.dataset.texts import Texts
from dtviz.limits import check_shape, check_unpacked
from dtviz.table.columns.raw import ColumnRules, RawColumn
from dtviz.table.formats.contents import Contents, Reading

_WORDS = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def read_parquet(data: bytes) -> Contents:
    about = pq.read_metadata(pa.BufferReader(data))
    check_shape(about.num_rows, about.num_columns)
    groups = [about.row_group(group) for group in range(about.num_row_groups)]
    values = sum(g.column(c).num_values for g in groups for c in range(about.num_columns))
    check_unpacked(max(8 * values, sum(group.total_byte_size for group in groups)))
    # Text stays a dictionary until its size is known: one long value may fill every row.
    declared = about.schema.to_arrow_schema()
    words = [field.name for field in declared if field.type in _WORDS]
    table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=words).read()
    check_unpacked(sum(map(_unpacked_size, table.columns)))
    table.validate(full=True)
    columns = list(map(_column, declared, table.columns, strict=True))
    # pandas stores its row labels last, where they would be taken for the target.
    labels = ["", *(declared.pandas_metadata or {}).get("index_columns", [])]
    return Contents(Reading("parquet"), sorted(columns, key=lambda raw: raw.name not in labels))


def _unpacked_size(values: Any) -> int:
    if not (pa.types.is_dictionary(values.type) and values.type.value_type in _WORDS):
        return int(values.nbytes)
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in values.chunks)
    return sum(pc.sum(chunk).as_py() or 0 for chunk in lengths)


def _column(field: Any, values: Any) -> RawColumn:
    name = "" if field.name.startswith("__index_level_") else field.name  # pandas' row labels
    if pa.types.is_nested(field.type):
        cells = [
            json.dumps(c, ensure_ascii=False, default=str) if c else "" for c in values.to_pylist()
        ]
    elif field.type in _WORDS:
        cells = values.cast(values.type.value_type)
    elif pa.types.is_floating(field.type) or (field.type == pa.int64() and not values.null_count):
        return RawColumn.of(name, pd.Series(values.to_numpy(), copy=False))
    else:
        return RawColumn.of(name, from_arrow(pa.table([values], ["cells"]))["cells"])
    return RawColumn(name, Texts.of(cells), ColumnRules("categorical"))
