"""Reads a Parquet file, whose columns have names and types already."""

import json
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dtviz.errors import DataError
from dtviz.table.cells import RawColumn, text_of, texts
from dtviz.table.sizes import check_shape, check_unpacked


def read_parquet(data: bytes) -> list[RawColumn]:
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(pa.BufferReader(data))
        check_shape(about.num_rows, about.num_columns)
        groups = [about.row_group(group) for group in range(about.num_row_groups)]
        check_unpacked(sum(group.total_byte_size for group in groups))
        values = sum(g.column(c).num_values for g in groups for c in range(about.num_columns))
        check_unpacked(8 * values)
        # Text stays a dictionary until its size is known: one long value may fill every row.
        declared = about.schema.to_arrow_schema()
        words = [field.name for field in declared if _is_words(field.type)]
        table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=words).read()
        check_unpacked(sum(map(_unpacked_size, table.columns)))
        table.validate(full=True)
        columns = [
            _column(field.name, values, pa.types.is_dictionary(field.type))
            for field, values in zip(declared, table.columns, strict=True)
        ]
        # pandas stores its row labels last, where they would be taken for the target.
        labels = (declared.pandas_metadata or {}).get("index_columns", [])
        return sorted(columns, key=lambda raw: raw.name != "" and raw.name not in labels)
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise DataError("table.error.parquet") from error


def _is_words(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def _unpacked_size(values: Any) -> int:
    if not (pa.types.is_dictionary(values.type) and _is_words(values.type.value_type)):
        return int(values.nbytes)
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in values.chunks)
    return sum(pc.sum(chunk).as_py() or 0 for chunk in lengths)


def _column(name: str, values: Any, has_categories: bool) -> RawColumn:
    if name.startswith("__index_level_"):  # the row labels of a pandas frame
        name = ""
    kind = values.type
    if pa.types.is_dictionary(kind):
        categories = None
        if has_categories and values.num_chunks:
            listed = values.unify_dictionaries().chunk(0).dictionary.cast(pa.string()).to_pylist()
            categories = tuple(filter(None, listed))
        text = values.cast(kind.value_type).cast(pa.string()).fill_null("")
        return RawColumn(name, text, "categorical", categories)
    if pa.types.is_integer(kind) or kind == pa.float64():
        return RawColumn(name, values, "numeric", decimal=".")
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        # Through text, so that a float32 written as 0.1 is not read as 0.10000000149.
        return RawColumn(name, values.cast(pa.string()).cast(pa.float64()), "numeric", decimal=".")
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return RawColumn(name, values.cast(pa.timestamp("us"), safe=False), "date")
    cells = [
        json.dumps(cell, ensure_ascii=False, default=str)
        if isinstance(cell, list | dict)
        else text_of(cell)
        for cell in values.to_pylist()
    ]
    return RawColumn(name, texts(cells), "categorical")
