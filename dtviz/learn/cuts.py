"""Finds the best cut of a numeric feature, by moving its sorted rows one by one to the left.

A cut is the number of rows on its left. Gains here are totals: the fall in weight × impurity
over the rows whose value is known. Each scan tries the cuts from ``first`` to ``last`` and
returns the gain and place of the lowest cut that exceeds ``best``, and that no later one
exceeds, by more than ``tolerance``; the place is -1 if there is none. Given a ``curve``, it
also writes down the gain of every cut.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtviz.kernels import Floats, Longs, kernel
from dtviz.learn.impurity import n_log_n
from dtviz.learn.places import is_cut
from dtviz.learn.sorting import ROW

_TINY = 1e-300
_LN_2 = math.log(2)


class Scan(NamedTuple):
    first: int
    last: int
    known: float  # the weight of the rows
    weighted: bool  # false when every weight is 1, which saves looking them up
    best: float
    tolerance: float


@kernel
def variance_cuts(
    column: Longs,
    weights: Floats,
    targets: NDArray[Any],
    scan: Scan,
    mean: float,
    drift: float,
    curve: Floats,
    scale: float,
) -> tuple[float, int]:
    """With d the sum of the left side's deviations from the mean, the gain is d² W / (Wl Wr).

    The mean is ``mean + drift``, in two parts for precision. The gain is multiplied by
    ``scale``: for two classes, Gini is twice the variance of their codes 0 and 1.
    """
    best, found, factor = scan.best, -1, scan.known * scale
    bar = -1.0 if len(curve) else (best + scan.tolerance) / factor
    left, deviations = 0.0, 0.0
    for place in range(scan.last):
        row = column[place] & ROW
        weight = weights[row] if scan.weighted else 1.0
        left += weight
        deviations += weight * (targets[row] - mean - drift)
        sides = left * (scan.known - left)
        if deviations * deviations >= bar * sides and is_cut(column, place + 1, scan.first):
            gain = deviations * deviations * factor / sides if sides > _TINY else 0.0
            if gain > best + scan.tolerance:
                best, found = gain, place + 1
            if len(curve):
                curve[place + 1] = gain
            else:
                bar = (best + scan.tolerance) / factor
    return best, found


@kernel
def gini_cuts(
    column: Longs, weights: Floats, targets: Floats, scan: Scan, sums: Floats, curve: Floats
) -> tuple[float, int]:
    """Weight × Gini is W − Σ w² / W, so each side needs only its sum of squared class weights."""
    totals, lefts = sums[0], sums[1]
    left, left_squares, right_squares = 0.0, 0.0, 0.0
    for index in range(len(totals)):
        lefts[index] = 0.0
        right_squares += totals[index] * totals[index]
    before = right_squares / scan.known
    best, found = scan.best, -1
    bar = -1.0 if len(curve) else before + best + scan.tolerance
    for place in range(scan.last):
        row = column[place] & ROW
        weight = weights[row] if scan.weighted else 1.0
        code = np.uint32(targets[row])  # unsigned, to spare the check for a negative index
        had = lefts[code]
        lefts[code] = had + weight
        left += weight
        left_squares += weight * (2 * had + weight)
        right_squares -= weight * (2 * (totals[code] - had) - weight)
        right = scan.known - left
        after = left_squares * right + right_squares * left
        if after >= bar * left * right and is_cut(column, place + 1, scan.first):
            gain = after / (left * right) - before if left * right > _TINY else 0.0
            if gain > best + scan.tolerance:
                best, found = gain, place + 1
            if len(curve):
                curve[place + 1] = gain
            else:
                bar = before + best + scan.tolerance
    return best, found


@kernel
def entropy_cuts(
    column: Longs,
    weights: Floats,
    targets: Floats,
    scan: Scan,
    sums: Floats,
    curve: Floats,
    logs: Floats,
    epsilon: float,
) -> tuple[float, int]:
    """Logarithms are slow, so they are taken only at cuts that might win.

    The gain never exceeds χ² / ln 2, and χ² follows from one running sum.
    """
    totals, lefts, inverses = sums[0], sums[1], sums[2]
    known = scan.known
    before = n_log_n(known, logs, epsilon)
    for index in range(len(totals)):
        lefts[index] = 0.0
        inverses[index] = known / totals[index] if totals[index] > _TINY else 0.0
        before -= n_log_n(totals[index], logs, epsilon)
    best, found = scan.best, -1
    bar = -math.inf if len(curve) else best * _LN_2 / known
    left, squares, cut = 0.0, 0.0, 0
    while cut < scan.last:
        promising = False
        while cut < scan.last and not promising:
            row = column[cut] & ROW
            weight = weights[row] if scan.weighted else 1.0
            code = np.uint32(targets[row])
            had = lefts[code]
            lefts[code] = had + weight
            left += weight
            squares += weight * (2 * had + weight) * inverses[code]
            cut += 1
            promising = squares - left * left >= bar * max(left * (known - left), _TINY)
        if promising and is_cut(column, cut, scan.first):
            gain = before - n_log_n(left, logs, epsilon) - n_log_n(known - left, logs, epsilon)
            for index in range(len(totals)):
                gain += n_log_n(lefts[index], logs, epsilon)
                gain += n_log_n(totals[index] - lefts[index], logs, epsilon)
            if gain > best + scan.tolerance:
                best, found = gain, cut
            if len(curve):
                curve[cut] = gain
            else:
                bar = best * _LN_2 / known
    return best, found
