"""Every limit on input, in one place. ``DTVIZ_MAX_ROWS`` and so on set them for a host."""

import os
from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Limits:
    upload_mb: int = 200
    unpacked_mb: int = 1_000  # of a workbook, a Parquet file or a link
    rows: int = 5_000_000
    columns: int = 5_000
    cells: int = 100_000_000
    classes: int = 1_000
    tree_mb: int = 1_000  # the nodes of one tree
    fractional_cells: int = 1_000_000_000  # cells of the extra rows that missing values make


def limits() -> Limits:
    names = {field.name: f"DTVIZ_MAX_{field.name.upper()}" for field in fields(Limits)}
    return Limits(
        **{name: int(os.environ[key]) for name, key in names.items() if key in os.environ}
    )
