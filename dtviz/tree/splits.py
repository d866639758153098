"""A split, which maps a cell of one feature to a branch.

``Split`` is its readable form. A tree stores it as a record, so that compiled code can use it.
"""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache

import numpy as np

from dtviz.kernels import Floats, Longs, Record, Records, inline_kernel, kernel, runner

UNKNOWN = -1  # the branch of a cell that a split cannot place


class Chooser(IntEnum):
    """Who chose a split, or chose to make none."""

    ALGORITHM = 0
    HAND = 1
    OTHER_LIBRARY = 2


@dataclass(frozen=True)
class Split:
    """Cuts a number into bands, or puts categories into groups.

    With neither cuts nor groups, every value takes the first branch and only gaps the second.
    """

    feature: int
    cuts: tuple[float, ...] = ()  # ascending
    strict: bool = True  # a value equal to a cut goes above it: the split asks x < t, not x ≤ t
    groups: tuple[tuple[int, ...], ...] = ()  # for each branch, the codes of its categories
    gap_branch: int | None = None  # for a missing cell, or a category that is in no group
    # The training values on either side of a single cut. They let it be printed in few digits.
    between: tuple[float, float] | None = field(default=None, compare=False)

    @property
    def n_branches(self) -> int:
        return len(self.groups) or max(len(self.cuts), 1) + 1

    def branches_of(self, cells: Floats) -> Longs:
        """Each cell's branch, or UNKNOWN."""
        record, branches = np.zeros(1, SPLIT), np.empty(len(cells), np.int64)
        entries = write_split(self, record[0], 0)
        runner(_branches_of, len(cells))(record, entries, np.array(cells), branches)
        return branches


# How a record holds its split. The two commonest need no entries.
ONE_CUT = 0  # at `threshold`
EACH_CATEGORY = 1  # a category's code is its branch
BANDS = 2  # an entry for each band, whose key is its upper end
GROUPS = 3  # an entry for each category, whose key is its code

BRANCHING_FIELDS = [
    ("threshold", "f8"),
    ("feature", "i4"),
    ("form", "i1"),
    ("strict", "?"),
    ("gap_branch", "i2"),
    ("first_entry", "i4"),
    ("n_entries", "i4"),
]
SPLIT_FIELDS = [*BRANCHING_FIELDS, ("below", "f8"), ("above", "f8")]
SPLIT = np.dtype(SPLIT_FIELDS, align=True)
ENTRY = np.dtype([("key", "f8"), ("branch", "i4")], align=True)  # in ascending order of key


@inline_kernel
def branch_of(split: Record, value: float, entries: Records) -> int:
    """The branch that a split gives a cell, or UNKNOWN."""
    if value != value:
        return int(split["gap_branch"])
    if split["form"] == ONE_CUT:
        threshold = split["threshold"]
        return int(value >= threshold) if split["strict"] else int(value > threshold)
    if split["form"] == EACH_CATEGORY:
        return int(value)
    is_bands = split["form"] == BANDS
    low = int(split["first_entry"])
    high = low + int(split["n_entries"]) - 1
    while low < high:
        middle = (low + high) >> 1
        key = entries[middle]["key"]
        if key < value or (key == value and is_bands and split["strict"]):
            low = middle + 1
        else:
            high = middle
    found = is_bands or entries[low]["key"] == value
    return int(entries[low]["branch"]) if found else int(split["gap_branch"])


def _branches_of(splits: Records, entries: Records, cells: Floats, branches: Longs) -> None:
    for row in range(len(cells)):
        branches[row] = branch_of(splits[0], cells[row], entries)


@kernel
def start_split(split: Record, feature: int, form: int, first_entry: int) -> None:
    """Clears a record for a split that has no cut, no entries and no branch for gaps yet."""
    split["feature"], split["form"], split["gap_branch"] = feature, form, UNKNOWN
    split["first_entry"], split["n_entries"] = first_entry, 0
    split["threshold"] = split["below"] = split["above"] = math.nan


@kernel
def add_entry(split: Record, key: float, branch: int, entries: Records) -> None:
    entry = entries[split["first_entry"] + split["n_entries"]]
    entry["key"], entry["branch"] = key, branch
    split["n_entries"] += 1


def write_split(split: Split, record: Record, first_entry: int) -> Records:
    """Fills in the record. Returns its entries, for the caller to store at ``first_entry``."""
    pairs: list[tuple[float, int]] = []
    if len(split.cuts) == 1:
        start_split(record, split.feature, ONE_CUT, first_entry)
        record["threshold"] = cut = split.cuts[0]
        record["below"], record["above"] = split.between or (cut, cut)
    elif not split.groups:
        start_split(record, split.feature, BANDS, first_entry)
        pairs = [(end, branch) for branch, end in enumerate((*split.cuts, math.inf))]
    else:
        start_split(record, split.feature, GROUPS, first_entry)
        pairs = sorted((code, b) for b, group in enumerate(split.groups) for code in group)
    record["strict"], record["n_entries"] = split.strict, len(pairs)
    record["gap_branch"] = UNKNOWN if split.gap_branch is None else split.gap_branch
    return np.array(pairs, ENTRY)


def read_split(record: Record, entries: Records, n_branches: int) -> Split:
    threshold, feature, form, strict, gap, first, count, below, above = record.item()[:9]
    gap = None if gap == UNKNOWN else gap
    if form == ONE_CUT:
        return Split(feature, (threshold,), strict, (), gap, (below, above))
    if form == EACH_CATEGORY:
        return Split(feature, groups=_one_each(n_branches), gap_branch=gap)
    pairs = entries[first : first + count].tolist()
    if form == BANDS:
        return Split(feature, tuple(end for end, _ in pairs[:-1]), strict, (), gap)
    groups: list[list[int]] = [[] for _ in range(n_branches)]
    for code, branch in pairs:
        groups[branch].append(int(code))
    return Split(feature, groups=tuple(map(tuple, groups)), gap_branch=gap)


@lru_cache(maxsize=16)
def _one_each(n_categories: int) -> tuple[tuple[int, ...], ...]:
    return tuple((code,) for code in range(n_categories))
