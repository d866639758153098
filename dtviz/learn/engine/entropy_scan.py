"""The scan for entropy. Logarithms are slow, so it skips the cuts that cannot win.

With S(l, w) = l log l + (w − l) log (w − l), a cut gains Σ S(class on the left, class), less
S(left, all), less the node's own Σ w log w − W log W.
"""

import math

import numpy as np

from dtviz.kernels import Floats, Longs, inline_kernel, loop
from dtviz.learn.engine.buffers import AHEAD, KNOWN, LEFT, TERMS, NodeRows, TwoClasses
from dtviz.learn.engine.candidate_cuts import is_cut
from dtviz.learn.engine.cut_scans import Scan, weigh_two_classes
from dtviz.learn.engine.sorting import ROW
from dtviz.learn.impurity import n_log_n

_MARGIN = 1e-3  # bits, for the weights that J48 counts as nothing


@loop
def entropy_cuts(
    column: Longs,
    rows: NodeRows,
    classes: TwoClasses,
    scan: Scan,
    sums: Floats,
    curve: Floats,
    logs: Floats,
    epsilon: float,
) -> tuple[float, int]:
    totals, lefts, ahead, terms = sums[KNOWN], sums[LEFT], sums[AHEAD], sums[TERMS]
    known, before = scan.known, n_log_n(scan.known, logs, epsilon)
    for index in range(len(totals)):
        lefts[index] = 0.0
        before -= n_log_n(totals[index], logs, epsilon)
    best, found, left, end = scan.best, -1, 0.0, 0
    while end < scan.last:
        start, end = end, _stretch_end(end, len(column), len(totals), scan)
        weight = _weigh(column[start:end], rows, classes, scan, ahead)
        by_class = before
        for index in range(len(totals)):
            terms[index] = _sides(lefts[index], totals[index], scan, logs, epsilon)
            by_class += terms[index]
        most = by_class + _most_added(left, weight, scan, sums, logs, epsilon)
        if most < best and not len(curve):
            left += weight
            for index in range(len(totals)):
                lefts[index] += ahead[index]
            continue

        for place in range(start, end):
            row = column[place] & ROW
            weight = rows.weights[row] if scan.weighted else 1.0
            label = np.uint32(rows.targets[row])
            left += weight
            lefts[label] += weight
            term = _sides(lefts[label], totals[label], scan, logs, epsilon)
            by_class += term - terms[label]
            terms[label] = term
            if is_cut(column, place + 1, scan.first):
                gain = by_class - _sides(left, known, scan, logs, epsilon)
                if gain > best + scan.tolerance:
                    best, found = gain, place + 1
                if len(curve):
                    curve[place + 1] = gain
    return best, found


@inline_kernel
def _stretch_end(start: int, size: int, n_classes: int, scan: Scan) -> int:
    """The more rows lie on both sides, the less a few more can change the gain."""
    return min(start + int(math.sqrt(min(start, size - start))) + 4 * n_classes, scan.last)


@inline_kernel
def _sides(left: float, whole: float, scan: Scan, logs: Floats, epsilon: float) -> float:
    """S(left, whole)."""
    if scan.weighted:
        return n_log_n(left, logs, epsilon) + n_log_n(whole - left, logs, epsilon)
    return float(logs[np.uint32(left + 0.5)] + logs[np.uint32(whole - left + 0.5)])


@inline_kernel
def _weigh(
    stretch: Longs, rows: NodeRows, classes: TwoClasses, scan: Scan, totals: Floats
) -> float:
    """Totals the class weights of some rows, and returns their sum."""
    weights, weight = rows.weights, 0.0
    if len(totals) == 2:
        weight, totals[1] = weigh_two_classes(stretch, classes, scan)
        totals[0] = weight - totals[1]
        return weight
    for index in range(len(totals)):
        totals[index] = 0.0
    for place in range(len(stretch)):
        row = stretch[place] & ROW
        share = weights[row] if scan.weighted else 1.0
        totals[np.uint32(rows.targets[row])] += share
        weight += share
    return weight


@inline_kernel
def _most_added(
    left: float, weight: float, scan: Scan, sums: Floats, logs: Floats, epsilon: float
) -> float:
    """A bound on what any cut among the rows ahead adds to the classes' terms so far.

    S is convex. So S(left, all) lies above its tangent in the middle of the stretch, and with
    that in its place the best a class can do is to move all of its rows ahead, or none.
    """
    totals, lefts, ahead, terms = sums[KNOWN], sums[LEFT], sums[AHEAD], sums[TERMS]
    middle = left + weight / 2
    if min(middle, scan.known - middle) < _MARGIN:
        return math.inf
    on_left, on_right = math.log2(middle), math.log2(scan.known - middle)
    most = _MARGIN - left * on_left - (scan.known - left) * on_right
    for index in range(len(totals)):
        moved = _sides(lefts[index] + ahead[index], totals[index], scan, logs, epsilon)
        most += max(moved - terms[index] - (on_left - on_right) * ahead[index], 0.0)
    return most
