"""Sorts each feature once, into the lists that the nodes then hand down.

An entry of a list is one 64-bit word: the rank of the value above, the row's number within
the node below. Equal values share a rank, and missing ones come last.
"""

import numpy as np

from dtviz.kernels import Floats, Ints, Longs, kernel, runner

ROW = (1 << 32) - 1  # word & ROW is the row
RANK = 32  # word >> RANK is the rank
MISSING = (1 << 31) - 1  # the rank of a missing value

_LARGEST = (1 << 63) - 1


def sort_features(x: Floats, lists: Longs) -> None:
    """Fills ``lists`` from ``x``, both (features, rows)."""
    # A value's leading bits and its row share a word, which NumPy sorts five times faster
    # than it finds an order. The few values that differ only further down are mended after.
    mask = (1 << max(x.shape[1] - 1, 1).bit_length()) - 1
    pack, rank = runner(_pack, x.size // 4), runner(_rank, x.size // 2)
    values = np.empty(x.shape[1])
    together = max(1, (1 << 16) // max(x.shape[1], 1))
    for start in range(0, len(x), together):
        cells, words = x[start : start + together], lists[start : start + together]
        pack(cells, cells.view(np.int64), mask, words)
        words.sort()
        while (failed := rank(cells, mask, words, values)) >= 0:
            words[failed] = np.argsort(cells[failed], kind="stable")
            cells, words = cells[failed:], words[failed:]


def _pack(x: Floats, bits: Longs, mask: int, words: Longs) -> None:
    for feature in range(x.shape[0]):
        for row in range(x.shape[1]):
            key = bits[feature, row]
            if key < 0:  # the bits of negative numbers count backwards
                key = -(key & _LARGEST)
            if x[feature, row] != x[feature, row]:
                key = _LARGEST
            words[feature, row] = (key & ~mask) | row


def _rank(x: Floats, mask: int, words: Longs, values: Floats) -> int:
    """Returns the first feature too far out of order to mend by insertion, or -1."""
    for feature in range(x.shape[0]):
        cells, column = x[feature], words[feature]
        moves = 0
        for place in range(len(column)):
            values[place] = cells[column[place] & mask]
        for place in range(1, len(column)):
            at = place
            while at > 0 and values[at] < values[at - 1]:
                values[at], values[at - 1] = values[at - 1], values[at]
                column[at], column[at - 1] = column[at - 1], column[at]
                at -= 1
                moves += 1
            if moves > 4 * len(column):
                return feature
        rank = 0
        for place in range(len(column)):
            if values[place] != values[place]:
                rank = MISSING
            elif place > 0:
                rank += values[place] != values[place - 1]
            column[place] = (rank << RANK) | (column[place] & mask)
    return -1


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
    """Where the run of equal values that begins at ``start`` ends."""
    end = start + 1
    while end < len(column) and column[end] >> RANK == column[start] >> RANK:
        end += 1
    return end
