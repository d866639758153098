"""Judges rows by their cells: which are titles, which is the header, and which are data."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

from dtviz.dataset.cells import Format, date_readings, number_readings
from dtviz.dataset.texts import MISSING_AMONG_NUMBERS
from dtviz.table.columns.roles import is_target_name

Row = list[str]

ROWS_COMPARED = 60
COLUMNS_COMPARED = 40

_COMMENT = re.compile(r"(#|//|%)(?!N/A|[A-Z/0]+[!?])")
_DIGIT = re.compile(r"\d")


def filled(row: Row) -> int:
    return len(row) - row.count("")


def first_cell(row: Row) -> str:
    return next(filter(None, row), "")


def is_comment(row: Row) -> bool:
    return bool(_COMMENT.match(first_cell(row)))


def is_value(cell: str) -> bool:
    """Whether it is a number or a date."""
    if not _DIGIT.search(cell):
        return False
    return number_readings(cell) != (None, None) or any(date_readings(cell, Format()))


@dataclass
class Evidence:
    """How the cells of one row compare with their columns."""

    values: list[str]  # numbers and dates
    familiar: int = 0  # cells that recur in their column
    over_values: int = 0  # words in a column of numbers or dates
    strange: int = 0  # words found once, in a column whose other words recur
    familiar_words: int = 0

    @property
    def is_data(self) -> bool:
        if self.values_are_labels:
            return False
        data, names = len(self.values) + self.familiar_words, 2 * self.over_values + self.strange
        return data > names or (data == names and bool(self.values) and not self.over_values)

    @property
    def is_only_names(self) -> bool:
        return not (self.values or self.familiar_words) and self.over_values + self.strange > 0

    @property
    def values_are_labels(self) -> bool:
        """Whether its numbers count columns (0, 1, 2) or years, unlike the numbers below."""
        if len(self.values) < 2 or self.familiar_words or self.familiar == len(self.values):
            return False
        if not all(cell.isdecimal() for cell in self.values):
            return False
        numbers = [int(cell) for cell in self.values]
        steps = {after - before for before, after in pairwise(numbers)}
        are_years = 1700 < numbers[0] < numbers[-1] < 2100
        if steps != {1}:
            return are_years and min(steps) > 0 and len(numbers) > 5
        return are_years or self.over_values + self.strange > 0 or numbers[:3] == [0, 1, 2]


class TopRows:
    """The first rows of a grid that are not blank, trimmed."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self._is_value = cache(is_value)
        self._evidence: dict[int, Evidence] = {}

    @cached_property
    def usual(self) -> int:
        """How many cells a row of the table fills."""
        counts = sorted(map(filled, self.rows))
        # The upper quartile, since titles may outnumber the rows of a small table.
        return counts[min(len(counts) * 3 // 4, len(counts) - 1)]

    def start(self) -> int:
        """The position of the first row that is no title or comment."""
        position = 0
        while position < len(self.rows) - 1 and self._is_title(position):
            position += 1
        if self.evidence(position).is_data:
            # With no header below them, rows with few cells may just be data with gaps.
            while position and self._is_thin_data(position - 1):
                position -= 1
        return position

    def _is_title(self, position: int) -> bool:
        row, following = self.rows[position], self.rows[position + 1]
        count = filled(row)
        if count <= self.usual / 2 and not (self.usual == 2 and row[0] == "" != following[0]):
            # A header may name few of its columns, but then it names the last one too.
            return count == 1 or not row[-1] or self.evidence(position + 1).is_only_names
        if is_comment(row) and (count < self.usual or is_comment(following)):
            return first_cell(row) not in ("#", "%") and not self._is_thin_data(position)
        labelled = is_comment(row) or first_cell(row).endswith((":", "："))
        # A line such as "Exported, 2024-03-01" is a title if a fuller row of names follows it.
        for below in range(position + 1, min(position + 12, len(self.rows))):
            if labelled or filled(self.rows[below]) > count:
                found = self.evidence(below)
                sure = found.over_values > 0 or len(self.rows) - below > 5
                return found.is_only_names and sure and not self._heads(position, below)
        return False

    def _heads(self, position: int, below: int) -> bool:
        """Whether a row of names has data right under it, before the row ``below``."""
        return below > position + 1 and self.evidence(position).over_values > 1

    def _is_thin_data(self, position: int) -> bool:
        evidence = self.evidence(position)
        plain = not evidence.strange or len(evidence.values) > 1
        return evidence.is_data and not evidence.over_values and plain

    def evidence(self, position: int) -> Evidence:
        if position not in self._evidence:
            below = self.rows[position + 1 : position + 1 + ROWS_COMPARED]
            self._evidence[position] = self.compare(self.rows[position], below)
        return self._evidence[position]

    def compare(self, row: Row, others: list[Row]) -> Evidence:
        # Files joined end to end repeat their header, which must not make it look like data.
        different = [other for other in others if other != row]
        if len(different) >= 4 * (len(others) - len(different)):
            others = different
        evidence = Evidence([])
        used = [position for position, cell in enumerate(row) if cell not in MISSING_AMONG_NUMBERS]
        for position in used[: COLUMNS_COMPARED - 1] + used[COLUMNS_COMPARED - 1 :][-1:]:
            cell = row[position]
            known = (o[position] for o in others if o[position] not in MISSING_AMONG_NUMBERS)
            column = Counter(known)
            recurs = cell in column
            evidence.familiar += recurs
            if self._is_value(cell):
                evidence.values.append(cell)
            elif self._holds_values(column):
                evidence.over_values += not recurs
            elif recurs:
                evidence.familiar_words += 1
            elif len(column) < column.total():
                evidence.strange += 3 if is_target_name(cell) else 1
        return evidence

    def _holds_values(self, column: Counter[str]) -> bool:
        some = column.most_common(8)
        values = sum(count for cell, count in some if self._is_value(cell))
        return values > sum(count for _, count in some) * 0.6
