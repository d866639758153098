"""Every cell of a text file or a sheet, before the table is found among them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dtviz.dataset.cells import SPACES
from dtviz.kernels import Longs
from dtviz.table.columns.raw import ColumnRules

TOP_ROWS = 200  # titles and the header are looked for among these


@dataclass(frozen=True)
class Grid:
    columns: list[Any]  # Arrow arrays of strings
    lines: Longs  # each row's number in the file, from 1
    widths: Longs  # how many values each row had before it was padded
    declared: Mapping[int, ColumnRules] = field(default_factory=dict)  # by the column's position

    def rows(self, indices: Longs) -> list[list[str]]:
        """A few neighbouring rows, trimmed."""
        if not len(indices):
            return []
        span = np.arange(indices[0], indices[-1] + 1)
        near = (select(select(column, span), indices - span[0]) for column in self.columns)
        rows = zip(*(column.to_pylist() for column in near), strict=True)
        return [[cell.strip(SPACES) for cell in row] for row in rows]


def select(cells: Any, rows: Longs) -> Any:
    """``rows`` are in order, and there is at least one."""
    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    return cells.slice(rows[0], len(rows)) if unbroken else cells.take(rows)
