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
        runner(_radix_sort, x.size // 2)(x, x.view(np.int64), lists, spare, starts, failed)
        if not failed.any():
            return
    order = np.argsort(x[failed], axis=1, kind="stable")
    values, ranks = np.take_along_axis(x[failed], order, axis=1), np.zeros_like(order)
    ranks[:, 1:] = (values[:, 1:] != values[:, :-1]).cumsum(axis=1)
    lists[failed] = np.where(np.isnan(values), MISSING, ranks) << RANK | order


def _radix_sort(
    x: Floats, bits: Longs, lists: Longs, spare: Longs, starts: NDArray[np.uint32], failed: Flags
) -> None:
    """Sorts by each value's leading bits, and then mends the few that differ only further down."""
    for feature in range(len(x)):
        cells, source, target = x[feature], spare, lists[feature]
        is_exact = _pack(cells, bits[feature], source, starts)
        for digit in range(_DIGITS):
            if _count_up(starts[digit], len(cells)):
                _scatter(source, _KEY + digit * _DIGIT_BITS, starts[digit], target)
                source, target = target, source
        failed[feature] = not (is_exact or _mend(source, cells))
        _rank(source, cells, is_exact, lists[feature])


@inline_kernel
def _in_order(bits: int) -> int:
    """A float's bits as a whole number of the same order. Those of negative ones run backwards."""
    return -(bits & _LARGEST) if bits < 0 else bits


@kernel
def _pack(cells: Floats, bits: Longs, words: Longs, counts: NDArray[np.uint32]) -> bool:
    """Gives each row a key, and counts its digits. Returns whether the keys lose nothing."""
    low, high, used = _LARGEST, -_LARGEST, 0
    for row in range(len(cells)):
        key, is_known = _in_order(bits[row]), cells[row] == cells[row]
        low, high = min(low, key if is_known else low), max(high, key if is_known else high)
        used |= key if is_known else 0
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
    return used & ((1 << shift) - 1) == 0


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
def _mend(words: Longs, cells: Floats) -> bool:
    """Sorts rows of equal keys by insertion. Gives up if they are too far out of order."""
    moves = 0
    for place in range(1, len(words)):
        at = place
        while (
            at > 0
            and words[at] >> _KEY == words[at - 1] >> _KEY
            and cells[words[at] & _KEYED_ROW] < cells[words[at - 1] & _KEYED_ROW]
        ):
            words[at], words[at - 1] = words[at - 1], words[at]
            at, moves = at - 1, moves + 1
        if moves > 4 * len(words):
            return False
    return True


@kernel
def _rank(words: Longs, cells: Floats, is_exact: bool, column: Longs) -> None:
    rank, before = 0, words[0] if len(words) else 0
    for place in range(len(words)):
        word = words[place]
        key, row = word >> _KEY & _NO_KEY, word & _KEYED_ROW
        if is_exact or word >> _KEY != before >> _KEY:
            rank += word >> _KEY != before >> _KEY
        else:
            rank += cells[row] != cells[before & _KEYED_ROW]
        column[place], before = (MISSING if key == _NO_KEY else rank) << RANK | row, word


def keep_rows(lists: Longs, numbers: Ints, kept: Longs) -> None:
    """Copies sorted lists with only some of their rows. ``numbers`` has each row's new number, or
    -1. ``kept`` needs room for one word too many."""
    at = 0
    for place in range(len(lists)):
        word = lists[place]
        number = numbers[word & ROW]
        kept[np.uint64(at)] = (word >> RANK << RANK) | number
        at += int(number >= 0)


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
