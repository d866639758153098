"""Sorts each feature once, into the lists that the nodes then hand down.

An entry of a list is one 64-bit word: the rank of the value above, the row's number within
the node below. Equal values share a rank, and missing ones come last.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtviz.kernels import (
    Flags,
    Floats,
    Ints,
    Longs,
    inline_kernel,
    is_compiled,
    kernel,
    runner,
)

ROW = (1 << 32) - 1  # word & ROW is the row
RANK = 32  # word >> RANK is the rank
MISSING = (1 << 31) - 1  # the rank of a missing value

_LARGEST = (1 << 63) - 1
_DIGITS, _DIGIT_BITS = 3, 11  # of the key that the radix sort goes by
_DIGIT = (1 << _DIGIT_BITS) - 1
_KEY = 64 - _DIGITS * _DIGIT_BITS  # while sorting, word >> _KEY is the key
_NO_KEY = (1 << _DIGITS * _DIGIT_BITS) - 1  # that of a missing value
_KEYED_ROW = (1 << _KEY) - 1


def sort_features(x: Floats, lists: Longs) -> None:
    """Fills ``lists`` from ``x``, both (features, rows)."""
    failed: Any = slice(None)
    if is_compiled(_radix_sort, x.size // 2):  # several times faster than NumPy finds an order
        failed, spare = np.zeros(len(x), bool), np.empty(x.shape[1], np.int64)
        starts = np.empty((_DIGITS, _DIGIT + 1), np.uint32)
        values = np.empty(x.shape[1])
        runner(_radix_sort, x.size // 2)(x, x.view(np.int64), lists, spare, values, starts, failed)
        if not failed.any():
            return
    order = np.argsort(x[failed], axis=1, kind="stable")
    values, ranks = np.take_along_axis(x[failed], order, axis=1), np.zeros_like(order)
    ranks[:, 1:] = (values[:, 1:] != values[:, :-1]).cumsum(axis=1)
    lists[failed] = np.where(np.isnan(values), MISSING, ranks) << RANK | order


def _radix_sort(
    x: Floats,
    bits: Longs,
    lists: Longs,
    spare: Longs,
    values: Floats,
    starts: NDArray[np.uint32],
    failed: Flags,
) -> None:
    """Sorts by each value's leading bits, and then mends the few that differ only further down."""
    for feature in range(len(x)):
        cells, source, target = x[feature], spare, lists[feature]
        _pack(cells, bits[feature], source, starts)
        for digit in range(_DIGITS):
            if _count_up(starts[digit], len(cells)):
                _scatter(source, _KEY + digit * _DIGIT_BITS, starts[digit], target)
                source, target = target, source
        for place in range(len(cells)):  # in a loop of their own, many are fetched at a time
            values[place] = cells[source[place] & _KEYED_ROW]
        failed[feature] = not _mend(source, values)
        _rank(source, values, lists[feature])


@inline_kernel
def _in_order(bits: int) -> int:
    """A float's bits as a whole number of the same order. Those of negative ones run backwards."""
    return -(bits & _LARGEST) if bits < 0 else bits


@kernel
def _pack(cells: Floats, bits: Longs, words: Longs, counts: NDArray[np.uint32]) -> None:
    """Gives each row a key, and counts its digits."""
    low, high = _LARGEST, -_LARGEST
    for row in range(len(cells)):
        key, is_known = _in_order(bits[row]), cells[row] == cells[row]
        low, high = min(low, key if is_known else low), max(high, key if is_known else high)
    shift = 1
    while (high >> shift) - (low >> shift) >= _NO_KEY:
        shift += 1
    for row in range(len(cells)):
        key = (_in_order(bits[row]) >> shift) - (low >> shift)
        words[row] = (key if cells[row] == cells[row] else _NO_KEY) << _KEY | row
    for digit in range(_DIGITS):
        for value in range(_DIGIT + 1):
            counts[digit, value] = 0
    for row in range(len(cells)):
        for digit in range(_DIGITS):
            counts[digit, words[row] >> _KEY + digit * _DIGIT_BITS & _DIGIT] += 1


@kernel
def _count_up(counts: NDArray[np.uint32], n_rows: int) -> bool:
    """Turns counts into starts. Returns false if all rows have the same digit."""
    total, differ = 0, True
    for value in range(len(counts)):
        count, counts[value] = counts[value], total
        total, differ = total + count, differ and count < n_rows
    return differ


@kernel
def _scatter(words: Longs, shift: int, starts: NDArray[np.uint32], target: Longs) -> None:
    for place in range(len(words)):
        digit = words[place] >> shift & _DIGIT
        target[starts[digit]] = words[place]
        starts[digit] += 1


@kernel
def _mend(words: Longs, values: Floats) -> bool:
    """Sorts rows of equal keys by insertion. Gives up if they are too far out of order."""
    moves = 0
    for place in range(1, len(words)):
        at = place
        while at > 0 and values[at] < values[at - 1]:
            words[at], words[at - 1] = words[at - 1], words[at]
            values[at], values[at - 1] = values[at - 1], values[at]
            at, moves = at - 1, moves + 1
        if moves > 4 * len(words):
            return False
    return True


@kernel
def _rank(words: Longs, values: Floats, column: Longs) -> None:
    rank, before = 0, values[0] if len(values) else 0.0
    for place in range(len(words)):
        rank, before = rank + int(values[place] > before), values[place]
        column[place] = (rank if before == before else MISSING) << RANK | words[place] & _KEYED_ROW


def first_rows(lists: Longs) -> tuple[Ints, Longs]:
    """The first row that holds each distinct value, ascending, and where each feature starts."""
    found = []
    for column in lists:
        known = column[: np.searchsorted(column, MISSING << RANK)]
        is_first = np.ones(len(known), bool)
        is_first[1:] = known[1:] ^ known[:-1] > ROW
        found.append((known[is_first] & ROW).astype(np.int32))
    return np.concatenate(found), np.cumsum([0, *map(len, found)])


@kernel
def count_known(column: Longs) -> int:
    known = len(column)
    while known > 0 and column[known - 1] >> RANK == MISSING:
        known -= 1
    return known


@kernel
def run_end(column: Longs, start: int) -> int:
    """Where the run of equal values that begins at ``start`` ends, by bisection."""
    low, high = start + 1, len(column)
    if low < high and column[low] >> RANK != column[start] >> RANK:
        return low
    while low < high:
        middle = (low + high) >> 1
        if column[middle] >> RANK == column[start] >> RANK:
            low = middle + 1
        else:
            high = middle
    return low
