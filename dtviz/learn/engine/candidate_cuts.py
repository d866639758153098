"""Where a sorted list may be cut. A cut is the number of rows on its left."""

import math

import numpy as np

from dtviz.kernels import Floats, Ints, Longs, inline_kernel, kernel
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine.buffers import Request, Rows
from dtviz.learn.engine.sorting import RANK, ROW


@inline_kernel
def cut_range(
    column: Longs,
    rows: Rows,
    cells: Floats,
    known: float,
    n_classes: int,
    config: GrowthConfig,
    request: Request,
) -> tuple[int, int]:
    """The first and last cut that may be tried."""
    if request.threshold == request.threshold:
        cut = 0
        for place in range(len(column)):
            value = cells[rows.ids[column[place] & ROW]]
            cut += value < request.threshold if config.strict else value <= request.threshold
        return (cut, cut) if 0 < cut < len(column) else (1, 0)
    least = config.min_leaf
    if config.side_share:
        scaled = config.side_share * known / n_classes
        if scaled - least >= config.tolerance:
            least = min(scaled, 25.0)
        if len(column) < 2 * least - config.tolerance:
            return 1, 0
    return _allowed_cuts(column, rows.weights, least - config.tolerance)


@kernel
def is_cut(column: Longs, cut: int, first: int) -> bool:
    """A cut must fall between two different values."""
    return bool(cut >= first and column[cut - 1] >> RANK != column[cut] >> RANK)


@kernel
def _allowed_cuts(column: Longs, weights: Floats, least: float) -> tuple[int, int]:
    """The first and last cut that leave at least this weight on each side."""
    first, last = 1, len(column) - 1
    if least <= 0:
        return first, last
    weight = weights[column[0] & ROW]
    while first <= last and weight < least:
        weight += weights[column[first] & ROW]
        first += 1
    weight = weights[column[last] & ROW]
    while last >= first and weight < least:
        last -= 1
        weight += weights[column[last] & ROW]
    return first, last


@kernel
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


@kernel
def count_cuts(spaced: Longs, first: int, last: int) -> int:
    """From ``first`` to ``last``, in a list whose ranks rise by one at each."""
    return int((spaced[last] >> RANK) - (spaced[first - 1] >> RANK)) if first <= last else 0


@kernel
def lowest_cut(column: Longs, first: int, last: int) -> int:
    for cut in range(first, last + 1):
        if is_cut(column, cut, first):
            return cut
    return -1


@kernel
def weight_below(column: Longs, cut: int, weights: Floats) -> float:
    weight = 0.0
    for place in range(cut):
        weight += weights[column[place] & ROW]
    return weight
