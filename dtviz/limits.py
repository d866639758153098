"""Every limit on input, in one place. ``DTVIZ_MAX_ROWS`` and so on set them for a host."""

import os
import re
from dataclasses import dataclass

from dtviz.errors import DataError

MEGABYTE = 2**20


@dataclass(frozen=True)
class Limits:
    upload_mb: int = 200
    unpacked_mb: int = 1_000  # of a workbook, a Parquet file or a link
    rows: int = 5_000_000
    columns: int = 5_000
    cells: int = 100_000_000
    classes: int = 1_000
    tree_mb: int = 1_000  # the nodes of one tree
    memory_mb: int = 8_000  # of the app, for all its visitors together
    fractional_cells: int = 1_000_000_000  # cells of the extra rows that missing values make


def limits() -> Limits:
    values = {}
    for name in Limits.__annotations__:
        if (text := os.environ.get(key := f"DTVIZ_MAX_{name.upper()}")) is not None:
            if not re.fullmatch(r"\s*([0-9]{1,18}|[1-9][0-9]{0,2}([,_ ][0-9]{3}){1,5})\s*", text):
                raise DataError("app.bad_limit", name=key, value=text[:40])
            values[name] = int(re.sub(r"\D", "", text))
    return Limits(**values)


def check_upload(size: int) -> None:
    if size > limits().upload_mb * MEGABYTE:
        raise DataError("table.limit.upload", limit=limits().upload_mb)


def check_unpacked(size: int) -> None:
    if size > limits().unpacked_mb * MEGABYTE:
        raise DataError("table.limit.unpacked", limit=limits().unpacked_mb)


def check_shape(rows: int, columns: int, spare_rows: int = 0) -> None:
    """``spare_rows`` allows for titles and a header that are not yet told from the data."""
    most = limits()
    if columns > most.columns:
        raise DataError("table.limit.columns", limit=most.columns)
    if rows - spare_rows > most.rows:
        raise DataError("table.limit.rows", limit=most.rows)
    if (rows - spare_rows) * columns > most.cells:
        raise DataError("table.limit.cells", limit=most.cells)


def check_classes(target: str, count: int) -> None:
    if count > (most := limits().classes):
        raise DataError("table.limit.classes", column=target, count=count, limit=most)
