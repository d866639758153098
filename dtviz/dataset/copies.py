"""Finds rows that are equal, and tells copies from cases that merely look alike.

In a table of few categories, many separate cases are equal. Shuffling each column shows how many
repeats that alone would give. A table with far more than that holds copies.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz.dataset.encoding import Dataset
from dtviz.kernels import Floats, Longs

_FAR_MORE, _LEAST_SHARE, _LEAST_EXCESS = 3, 0.05, 10
_MOST_SHUFFLED = 2_000_000  # counted cases; a frequency table of more is not made of copies
_ODD = np.uint64(0x9E3779B97F4A7C15)


class EqualRows:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        # Each row's group of equal rows, numbered in order of first appearance.
        self.groups: Longs = _groups([dataset.y, *dataset.x], dataset.n_rows)

    @cached_property
    def in_groups(self) -> Longs:
        """The rows, with equal ones side by side."""
        return np.argsort(self.groups, kind="stable").astype(np.int64)

    @cached_property
    def firsts(self) -> Longs:
        """The first row of each group."""
        return self.in_groups[np.diff(self.groups[self.in_groups], prepend=-1) > 0]

    @property
    def n_repeats(self) -> int:
        """The cases that equal an earlier one."""
        return self._dataset.n_cases - int(self.groups.max()) - 1

    @cached_property
    def are_copies(self) -> bool:
        dataset = self._dataset
        least = max(_LEAST_SHARE * dataset.n_cases, _LEAST_EXCESS)
        if self.n_repeats < least or dataset.n_cases > max(_MOST_SHUFFLED, dataset.n_rows):
            return False
        cases = np.repeat(self.in_groups, dataset.row_counts[self.in_groups].astype(np.int64))
        random = np.random.RandomState(0)
        shuffled = (cells[random.permutation(cases)] for cells in [dataset.y, *dataset.x])
        by_chance = len(cases) - int(_groups(shuffled, len(cases)).max()) - 1
        return self.n_repeats >= max(_FAR_MORE * by_chance, by_chance + least)


def _groups(columns: Iterable[Floats], n_rows: int) -> Longs:
    """By a 64-bit hash of each row. It stops early once the rows are seen to be all different."""
    hashes: NDArray[np.uint64] = np.zeros(n_rows, np.uint64)
    for count, cells in enumerate(columns, 1):
        hashes ^= np.where(np.isnan(cells), np.nan, cells + 0.0).view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        hashes *= _ODD
        hashes ^= hashes >> np.uint64(29)
        if count in (3, 9, 27) and np.diff(np.sort(hashes)).all():
            return np.arange(n_rows)
    return np.asarray(pd.factorize(hashes)[0], np.int64)
