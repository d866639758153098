"""A leaf's rule in the values that its table really has: 4 or more, not 3.5 or more."""

import math
from dataclasses import replace

import numpy as np

from dtviz.dataset.encoding import Dataset
from dtviz.kernels import Floats
from dtviz.tree.conditions import Bound, Condition
from dtviz.tree.node import Node
from dtviz.tree.numbers import number_text

_LARGEST_WHOLE = 1e15


class PlainRules:
    """Without the table's rows, the rules stay as the tree has them."""

    def __init__(self, rows: Dataset | None) -> None:
        self._rows = rows
        self._ranges: dict[str, tuple[float, float] | None] = {}

    def of(self, node: Node) -> list[Condition]:
        return [self._in_whole_numbers(condition) for condition in node.rule]

    def suit(self, row: Floats) -> bool:
        """Whether a new row has whole numbers wherever the table has, and none is negative."""
        names = self._rows.schema.names if self._rows else []
        return not any(
            (value % 1 > 0 or value < 0) and self.whole_range(name)
            for name, value in zip(names, row.tolist(), strict=False)
        )

    def _in_whole_numbers(self, condition: Condition) -> Condition:
        column, low, high = condition.column, condition.low, condition.high
        is_number = column.kind == "numeric" and not column.format.clock
        if not (is_number and (low or high) and (span := self.whole_range(column.name))):
            return condition
        if not all(math.isfinite(bound.value) for bound in (low, high) if bound):
            return condition
        first, last = span
        if low:
            first = math.ceil(low.value) if low.closed else math.floor(low.value) + 1
        if high:
            last = math.floor(high.value) if high.closed else math.ceil(high.value) - 1
        if first > last:
            return condition
        start, end = (Bound(value, number_text(value), True) for value in (first, last))
        # "0 or less" reads oddly of a count, and "1 or more" of a yes or no.
        if first == last and (first == span[0] == 0 or span == (0, 1)):
            return replace(condition, low=start, high=end)
        return replace(condition, low=low and start, high=high and end)

    def whole_range(self, name: str) -> tuple[float, float] | None:
        """The least and greatest value of a feature, if all are whole numbers."""
        if self._rows is not None and name not in self._ranges:
            cells = self._rows.x[self._rows.schema.names.index(name)]
            cells = cells[~np.isnan(cells)]
            is_whole = (
                len(cells) and ((cells == cells.round()) & (abs(cells) < _LARGEST_WHOLE)).all()
            )
            self._ranges[name] = (float(cells.min()), float(cells.max())) if is_whole else None
        return self._ranges.get(name)
