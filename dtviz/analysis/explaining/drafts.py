"""A split while it is being put together by hand, and the figures that help with it."""

import math
import re
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.split_table import SplitTable
from dtviz.dataset.cells import label
from dtviz.dataset.encoding import decode_date
from dtviz.dataset.reading import read_column
from dtviz.dataset.schema import Column
from dtviz.errors import DataError
from dtviz.learn.overrides import Override
from dtviz.tree.conditions import threshold_text

_BETWEEN_CUTS = re.compile(r"[;；，、]|,\s")  # a comma alone may mark thousands or decimals
_CLOCK_STEPS = (1, 5, 15, 60, 300, 900, 3600, 21_600)  # seconds
_DAY = 86_400


@dataclass(frozen=True)
class Draft:
    feature: str
    cuts: str = ""  # as typed
    groups: tuple[tuple[int, ...], ...] = ()  # of the codes of categories; some may be empty
    # The branch for empty cells. None leaves them to the algorithm, and "alone" splits only on
    # whether the cell is empty.
    gaps: int | Literal["alone"] | None = None

    @classmethod
    def of(cls, why: Explanation, feature: str) -> Draft:
        """The feature's split at the node: the one made by hand, or else its best."""
        draft = cls._of_split(feature, why.split_table(feature))
        match why.fit.options.overrides.get(why.as_grown.path):
            case (name, _, int(side)) if name == feature:
                return replace(draft, gaps=side)
        return draft

    @classmethod
    def in_two_groups(cls, why: Explanation, feature: str) -> Draft:
        return cls._of_split(feature, why.split_table(feature, subsets=True))

    @classmethod
    def with_a_branch_each(cls, why: Explanation, feature: str) -> Draft:
        return cls(feature, groups=tuple((one.code,) for one in categories_at(why, feature)))

    @classmethod
    def _of_split(cls, feature: str, table: SplitTable | None) -> Draft:
        if table is None:
            return cls(feature)
        cuts = "; ".join(one.high.text for one in table.conditions if one.high)
        pairs = zip(table.split.groups, table.branches, strict=False)
        groups = tuple(codes for codes, rows in pairs if codes and rows.weight)
        return cls(feature, cuts, groups, None if cuts or groups[1:] else "alone")

    def group_of(self, code: int) -> int | None:
        return next((place for place, codes in enumerate(self.groups) if code in codes), None)

    def with_category(self, code: int, group: int) -> Draft:
        """Moves a category. The group after the last is a new one."""
        groups = [tuple(c for c in codes if c != code) for codes in (*self.groups, ())]
        groups[group] = tuple(sorted((*groups[group], code)))
        while not groups[-1]:
            groups.pop()
        return replace(self, groups=tuple(groups))

    def choice(self, why: Explanation) -> Override:
        """As an entry of ``overrides``."""
        column = why.column(self.feature)
        if self.gaps == "alone":
            return self.feature, ()
        if column.kind != "categorical":
            cuts = read_cuts(self.cuts, column)
            is_placed = self.gaps is not None and self.gaps <= len(cuts)
            if not is_placed:
                return self.feature, cuts if cuts[1:] else cuts[0]
            return self.feature, cuts, int(self.gaps or 0)
        if not self.groups or self == self._of_split(self.feature, why.try_out(self.feature)):
            return self.feature
        groups = tuple(
            tuple(label(column.categories[code]) for code in codes)
            for codes in self.groups
            if codes
        )
        if self.gaps is None or self.gaps >= len(groups):
            return self.feature, groups
        return self.feature, groups, self.gaps

    def tried(self, why: Explanation) -> SplitTable:
        """What it would give. A split that cannot be made is refused with the reason."""
        if table := why.try_out(self.choice(why)):
            return table
        column = why.column(self.feature)
        if why.try_out(self.feature) is None:
            raise DataError("working.cannot_split", feature=self.feature)
        if column.kind == "categorical":
            raise DataError("editor.one_group")
        low, high = (_text(column, float(end)) for end in why.values(self.feature)[0][[0, -1]])
        raise DataError("editor.one_side", low=low, high=high)


def read_cuts(typed: str, column: Column) -> tuple[float, ...]:
    """Each is written as on the tree's branches, or as the column's own cells are."""
    cuts = []
    for text in filter(None, map(str.strip, _BETWEEN_CUTS.split(typed))):
        if column.kind == "numeric" and re.fullmatch(r"-?\d*\.?\d+(e[-+]?\d+)?", text):
            cuts.append(float(text))
        else:
            cuts.append(float(read_column(pd.Series([text], dtype=object), column)[0][0]))
        if not math.isfinite(cuts[-1]):
            raise DataError(f"editor.unreadable.{column.kind}", text=text[:40])
    if not cuts:
        raise DataError("editor.no_cut")
    return tuple(cuts)


def round_cuts(why: Explanation, feature: str) -> list[str]:
    """A few round thresholds near the feature's best, which all divide the rows."""
    column, best = why.column(feature), why.usual_scores()[feature].threshold
    cells = why.values(feature)[0]
    cells = cells[np.isfinite(cells)]
    if not (math.isfinite(best) and len(cells)):
        return []
    low, high = cells[[len(cells) // 10, -1 - len(cells) // 10]] / 2
    if not (half_range := float(high - low or cells[-1] / 2 - cells[0] / 2)):
        return []
    near = _round_dates if column.kind == "date" else _round_numbers
    cuts = sorted(set(near(best, half_range / 5, column)))
    return [_text(column, cut) for cut in cuts if cells[0] < cut < cells[-1]]


def _round_numbers(best: float, about: float, column: Column) -> list[float]:
    """The multiples of a round step on both sides, and the nearest of two larger steps."""
    power = 10.0 ** math.floor(math.log10(about))
    steps = _CLOCK_STEPS if column.format.clock else [n * power for n in (1, 5, 10, 50)]
    fine = max((step for step in steps if step <= about), default=steps[0])
    cuts = [math.floor(best / fine) * fine, (math.floor(best / fine) + 1) * fine]
    cuts += [round(best / step) * step for step in steps if fine < step <= 10 * fine]
    return [float(f"{cut:.12g}") for cut in cuts]


def _round_dates(best: float, about: float, _: Column) -> list[float]:
    """The start of this day, month or year, and that of the next."""
    unit = "Y" if about > 180 * _DAY else "M" if about > 10 * _DAY else "D"
    period = decode_date(best).to_period(unit)
    return [one.start_time.timestamp() for one in (period, period + 1)]


def _text(column: Column, value: float) -> str:
    return threshold_text(column, value, value, value, True)


class Category(NamedTuple):
    code: int
    name: str
    rows: float
    rate: float  # the share of `rated_class`, or the mean of a numeric target


def rated_class(why: Explanation) -> int | None:
    """The class of interest, or else the node's largest. None for a numeric target."""
    schema = why.fit.tree.schema
    if not schema.classes or schema.positive is not None:
        return schema.positive
    return int(why.fit.grown.values[why.as_grown.index].argmax())


def categories_at(why: Explanation, feature: str) -> list[Category]:
    """Those that the node has: the highest rate first, unless they have an order."""
    column, (cells, targets, weights) = why.column(feature), why.values(feature)
    outcomes = targets if (code := rated_class(why)) is None else targets == code
    rows, sums = (np.bincount(cells.astype(int), w) for w in (weights, weights * outcomes))
    found = [
        Category(n, label(column.categories[n]), float(rows[n]), float(sums[n] / rows[n]))
        for n in np.flatnonzero(rows).tolist()
    ]
    return found if column.ordered else sorted(found, key=lambda one: -one.rate)
