"""Refuses a file or a table that is past one of the limits."""

from dtviz.errors import DataError
from dtviz.limits import limits

MEGABYTE = 2**20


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
