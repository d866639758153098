"""Where a sorted list may be cut. A cut is the number of rows on its left."""

import math

import numpy as np

from dtviz.kernels import Floats, Ints, Longs, inline_kernel, kernel, loop
from dtviz.learn.engine.buffers import Context, NodeRows
from dtviz.learn.engine.sorted_feature import cases_of, count_cases
from dtviz.learn.engine.sorting import RANK, ROW, run_end


@inline_kernel
def cut_range(column: Longs, rows: NodeRows, weight: float, context: Context) -> tuple[int, int]:
    """The first and last cut that leave enough rows on each side."""
    config, counts = context.config, context.data.counts
    least = config.min_leaf
    if config.side_share:
        scaled = config.side_share * weight / context.buffers.sums.shape[1]
        if scaled - least >= config.tolerance:
            least = min(scaled, 25.0)
        if count_cases(column, rows.ids, counts) < 2 * least - config.tolerance:
            return 1, 0
    first, last, size, least = 0, len(column), 0.0, least - config.tolerance
    while first < last and (first == 0 or size < least):
        row, first = column[first] & ROW, first + 1
        size += rows.weights[row] if config.fractional else cases_of(row, rows.ids, counts)
    size = 0.0
    while last >= first and (last == len(column) or size < least):
        row, last = column[last - 1] & ROW, last - 1
        size += rows.weights[row] if config.fractional else cases_of(row, rows.ids, counts)
    return first, last


@kernel
def is_cut(column: Longs, cut: int, first: int) -> bool:
    """A cut must fall between two different values."""
    return bool(cut >= first and column[cut - 1] >> RANK != column[cut] >> RANK)


@loop
def space_out(
    column: Longs, ids: Ints, cells: Floats, gap: float, values: Floats, spaced: Longs
) -> None:
    """Copies a list so that neighbours within ``gap`` share a rank."""
    for row in range(len(ids)):
        values[row] = cells[np.uint32(ids[row])]
    rank, before = 0, math.inf
    for place in range(len(column)):
        row = column[place] & ROW
        rank += int(before + gap < values[row])
        spaced[place], before = (rank << RANK) | row, values[row]


@loop
def move_gaps_first(column: Longs, n_gaps: int, moved: Longs) -> None:
    gaps, rest = column[len(column) - n_gaps :], moved[n_gaps : len(column)]
    for place in range(n_gaps):
        moved[place] = gaps[place]
    for place in range(len(rest)):
        rest[place] = column[place]


@loop
def count_cuts(column: Longs, first: int, last: int) -> int:
    below, above, count = column[first - 1 : last], column[first : last + 1], 0
    for place in range(len(below) if first <= last else 0):
        count += (below[place] ^ above[place]) >> RANK != 0
    return count


@kernel
def lowest_cut(column: Longs, first: int, last: int) -> int:
    cut = run_end(column, first - 1)
    return cut if cut <= last else -1


@loop
def weight_below(column: Longs, cut: int, weights: Floats) -> float:
    weight = 0.0
    for place in range(cut):
        weight += weights[column[place] & ROW]
    return weight
