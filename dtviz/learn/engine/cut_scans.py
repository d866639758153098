"""Finds the best cut of a numeric feature, by moving its sorted rows one by one to the left.

A cut is the number of rows on its left. Gains here are totals: the fall in weight × impurity
over the rows whose value is known. Each scan tries the cuts from ``first`` to ``last`` and
returns the gain and place of the lowest cut that exceeds ``best``, and that no later one
exceeds, by more than ``tolerance``; the place is -1 if there is none. Given a ``curve``, it
also writes down the gain of every cut.
"""

import math
from typing import NamedTuple

import numpy as np

from dtviz.kernels import Floats, Longs, inline_kernel, loop
from dtviz.learn.engine.buffers import KNOWN, LEFT, TwoClasses
from dtviz.learn.engine.candidate_cuts import is_cut
from dtviz.learn.engine.sorting import ROW

_TINY = 1e-300


class Scan(NamedTuple):
    first: int
    last: int
    known: float  # the weight of the rows
    weighted: bool  # false when every weight is 1, which saves looking them up
    best: float
    tolerance: float


@loop
def variance_cuts(
    column: Longs,
    weights: Floats,
    targets: Floats,
    scan: Scan,
    mean: float,
    drift: float,
    curve: Floats,
) -> tuple[float, int]:
    """With d the sum of the left side's deviations from the mean, the gain is d² W / (Wl Wr).

    The mean is ``mean + drift``, in two parts for precision.
    """
    best, found = scan.best, -1
    bar = -1.0 if len(curve) else (best + scan.tolerance) / scan.known
    left, deviations = 0.0, 0.0
    for place in range(scan.last):
        row = column[place] & ROW
        weight = weights[row] if scan.weighted else 1.0
        left += weight
        deviations += weight * (targets[row] - mean - drift)
        sides = left * (scan.known - left)
        if deviations * deviations >= bar * sides and is_cut(column, place + 1, scan.first):
            gain = deviations * deviations * scan.known / sides if sides > _TINY else 0.0
            if gain > best + scan.tolerance:
                best, found = gain, place + 1
            if len(curve):
                curve[place + 1] = gain
            else:
                bar = (best + scan.tolerance) / scan.known
    return best, found


@loop
def gini_cuts(
    column: Longs, weights: Floats, targets: Floats, scan: Scan, sums: Floats, curve: Floats
) -> tuple[float, int]:
    """Weight × Gini is W − Σ w² / W, so each side needs only its sum of squared class weights."""
    totals, lefts = sums[KNOWN], sums[LEFT]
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


@loop
def two_class_cuts(
    column: Longs, weights: Floats, classes: TwoClasses, scan: Scan, share: float, curve: Floats
) -> tuple[float, int]:
    """Gini for two classes, the second of which has this ``share``.

    It is twice the variance of the codes 0 and 1. The gain is convex in the class weights on the
    left, so no cut in a stretch of rows beats moving all or none of each class's rows there.
    Counting alone thus shows that most stretches can be skipped.
    """
    best, found, factor = scan.best, -1, 2 * scan.known
    bar = -1.0 if len(curve) else (best + scan.tolerance) / factor
    left, ones, end = 0.0, 0.0, 0
    length = 8 + 8 * int(math.sqrt(len(column)) / 8)  # always the same, which the processor learns
    while end < scan.last:
        start, end = end, min(end + length, scan.last)
        weight, ahead = weigh_two_classes(column[start:end], classes, scan)
        excess = max(
            _excess(left, ones, share, bar, scan),
            _excess(left + weight - ahead, ones, share, bar, scan),
            _excess(left + ahead, ones + ahead, share, bar, scan),
            _excess(left + weight, ones + ahead, share, bar, scan),
        )
        if excess <= 0 and not len(curve):
            left, ones = left + weight, ones + ahead
            continue
        for cut in range(start + 1, end + 1):
            row = column[np.uint64(cut - 1)] & ROW
            weight = weights[row] if scan.weighted else 1.0
            left, ones = left + weight, ones + weight * classes.labels[row]
            if _excess(left, ones, share, bar, scan) >= 0 and is_cut(column, cut, scan.first):
                deviations, sides = ones - share * left, left * (scan.known - left)
                gain = deviations * deviations * factor / sides if sides > _TINY else 0.0
                if gain > best + scan.tolerance:
                    best, found = gain, cut
                if len(curve):
                    curve[cut] = gain
                else:
                    bar = (best + scan.tolerance) / factor
    return best, found


@inline_kernel
def _excess(left: float, ones: float, share: float, bar: float, scan: Scan) -> float:
    """Positive if a cut's d² / (Wl Wr) is above the bar. It spares a division."""
    deviations = ones - share * left
    return deviations * deviations - bar * left * (scan.known - left)


@inline_kernel
def weigh_two_classes(stretch: Longs, classes: TwoClasses, scan: Scan) -> tuple[float, float]:
    """The weight of some rows, and of those in the second class."""
    if not scan.weighted:  # the commonest case needs only one count
        ones = 0
        for place in range(len(stretch)):
            ones += int(classes.labels[stretch[place] & ROW])
        return float(len(stretch)), float(ones)
    signed, weight, lead = classes.signed_weights, 0.0, 0.0
    for group in range(len(stretch) // 4):  # in fours, so that few additions wait for another
        a, b = signed[stretch[4 * group] & ROW], signed[stretch[4 * group + 1] & ROW]
        c, d = signed[stretch[4 * group + 2] & ROW], signed[stretch[4 * group + 3] & ROW]
        weight += (abs(a) + abs(b)) + (abs(c) + abs(d))
        lead += (a + b) + (c + d)
    for place in range(len(stretch) // 4 * 4, len(stretch)):
        a = signed[stretch[place] & ROW]
        weight, lead = weight + abs(a), lead + a
    return weight, (weight + lead) / 2
