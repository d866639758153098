"""Every cell of a text file or a sheet, before the table is found among them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from dtviz.dataset.cells import SPACES
from dtviz.kernels import Longs
from dtviz.table.columns.raw import ColumnRules

_ONLY_SEPARATORS = re.compile(rb"(?m)\n[,;\t|\x1f]++\r?$")
TOP_ROWS = 200  # titles and the header are looked for among these


@dataclass(frozen=True)
class Grid:
    columns: list[Any]  # Arrow arrays of strings
    lines: Longs  # each row's number in the file, from 1
    widths: Longs  # how many values each row had before it was padded
    declared: Mapping[int, ColumnRules] = field(default_factory=dict)  # by the column's position
    text: bytes = field(default=b"", repr=False)  # of a text file

    @cached_property
    def all_gaps(self) -> Longs:
        """The rows of a text file that have separators and nothing else."""
        lines = self.text.split(b"\n") if _ONLY_SEPARATORS.search(self.text) else []
        found = [n for n, line in enumerate(lines, 1) if _ONLY_SEPARATORS.fullmatch(b"\n" + line)]
        return np.flatnonzero(np.isin(self.lines, found))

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
