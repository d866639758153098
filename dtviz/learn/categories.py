"""Scores a categorical feature: one branch for each category, or CART's two groups.

In a sorted list a category is a run of equal ranks. Gains here are totals, as in ``cut_scans``.
"""

import math

from dtviz.kernels import Floats, Ints, Longs, kernel
from dtviz.learn.config import VARIANCE, GrowthConfig
from dtviz.learn.engine.buffers import Rows, Scratch
from dtviz.learn.engine.sorting import ROW, run_end
from dtviz.learn.impurity import class_impurity, n_log_n

MOST_TRIED_IN_FULL = 12  # categories; each one more doubles the number of groupings


@kernel
def add_run(
    column: Longs,
    start: int,
    end: int,
    rows: Rows,
    totals: Floats,
    mean: float,
    config: GrowthConfig,
) -> float:
    """Totals the class weights, or the deviations from ``mean``. Returns the run's weight."""
    weight = 0.0
    for index in range(len(totals)):
        totals[index] = 0.0
    for place in range(start, end):
        row = column[place] & ROW
        weight += rows.weights[row]
        if config.impurity == VARIANCE:
            totals[0] += rows.weights[row] * (rows.targets[row] - mean)
        else:
            totals[int(rows.targets[row])] += rows.weights[row]
    return weight


@kernel
def many_branches(
    column: Longs, rows: Rows, known: float, config: GrowthConfig, sums: Floats, logs: Floats
) -> tuple[float, float, bool]:
    """The gain, Σ w log w over the branch weights, and whether the branches are large enough."""
    gain, branch_terms = class_impurity(sums[0], known, config, logs), 0.0
    large, small, start = 0, 0, 0
    while start < len(column):
        end = run_end(column, start)
        weight = add_run(column, start, end, rows, sums[1], 0.0, config)
        gain -= class_impurity(sums[1], weight, config, logs)
        branch_terms += n_log_n(weight, logs, config.epsilon)
        if weight > config.min_leaf - config.tolerance:
            large += 1
        else:
            small += 1
        start = end
    return gain, branch_terms, large >= 2 and (config.two_branches or small == 0)


@kernel
def two_groups(
    column: Longs, rows: Rows, mean: float, tolerance: float, config: GrowthConfig, scratch: Scratch
) -> tuple[float, float, int]:
    """The best grouping's gain and one group's weight, and its number (-1 if none is allowed).

    Leaves the group of each category present in ``scratch.counts[0]``.
    """
    table, sizes = scratch.table, scratch.amounts[0]
    sides, order = scratch.counts[0], scratch.counts[1]
    totals, lefts, rights = scratch.sums[0], scratch.sums[1], scratch.sums[2]
    count, start, known = 0, 0, 0.0
    while start < len(column):
        end = run_end(column, start)
        sizes[count] = add_run(column, start, end, rows, table[count], mean, config)
        known += sizes[count]
        sides[count], order[count] = 0, count
        count, start = count + 1, end

    in_full = len(totals) > 2 and count <= MOST_TRIED_IN_FULL
    if not in_full:
        _order_categories(count, known, scratch)
    for index in range(len(totals)):
        lefts[index] = 0.0
    before = 0.0
    if config.impurity != VARIANCE:
        before = class_impurity(totals, known, config, scratch.logs)
    best, best_left, found, left = 0.0, 0.0, -1, 0.0
    for step in range(1, 1 << (count - 1) if in_full else count):
        moved = _gray_flip(step) if in_full else order[step - 1]
        sides[moved] = 1 - sides[moved]
        sign = 2.0 * sides[moved] - 1.0
        left += sign * sizes[moved]
        for index in range(len(totals)):
            lefts[index] += sign * table[moved, index]
            rights[index] = totals[index] - lefts[index]
        right = known - left
        if min(left, right) <= max(config.min_leaf - config.tolerance, 0.0):
            continue
        if config.impurity == VARIANCE:
            gain = (lefts[0] - left * totals[0] / known) ** 2 * known / (left * right)
        else:
            gain = before - class_impurity(lefts, left, config, scratch.logs)
            gain -= class_impurity(rights, right, config, scratch.logs)
        if found < 0 or gain > best + tolerance:
            best, best_left, found = gain, left, step

    for place in range(count):
        if in_full:
            sides[place] = ((found ^ (found >> 1)) >> place) & 1
        else:
            sides[order[place]] = place < found
    return best, best_left, found


@kernel
def write_groups(
    column: Longs, rows: Rows, cells: Floats, sides: Longs, groups: Ints, at: int
) -> int:
    """Stores the groups that ``two_groups`` left, the one of lower mean target first."""
    count, start, origin = 0, 0, rows.targets[0]
    weight, total, side_weight, side_total = 0.0, 0.0, 0.0, 0.0
    while start < len(column):
        end = run_end(column, start)
        groups[at + count] = 2 * int(cells[rows.ids[column[start] & ROW]]) + sides[count]
        for place in range(start, end):
            row = column[place] & ROW
            amount = rows.weights[row] * (rows.targets[row] - origin)
            weight, total = weight + rows.weights[row], total + amount
            side_weight += sides[count] * rows.weights[row]
            side_total += sides[count] * amount
        count, start = count + 1, end
    if side_total * weight < total * side_weight:
        for place in range(at, at + count):
            groups[place] ^= 1
    return count


@kernel
def _gray_flip(step: int) -> int:
    """Gray's code goes through all groupings by moving one category at a time: this one."""
    moved = 0
    while (step >> moved) & 1 == 0:
        moved += 1
    return moved


@kernel
def _order_categories(count: int, known: float, scratch: Scratch) -> None:
    """For a mean or two classes, the best grouping is a cut of this order (Breiman et al.)."""
    table, sizes, keys = scratch.table, scratch.amounts[0], scratch.amounts[1]
    order = scratch.counts[1]
    if table.shape[1] > 2:
        _principal_scores(table[:count], sizes, known, scratch.sums, keys)
    else:
        for category in range(count):
            keys[category] = table[category, 0] / sizes[category]
    gap = count  # Shell's sort; equal keys stay in category order
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for place in range(gap, count):
            moving, at = order[place], place
            while at >= gap:
                other = order[at - gap]
                if keys[other] < keys[moving] or (keys[other] == keys[moving] and other < moving):
                    break
                order[at] = other
                at -= gap
            order[at] = moving


@kernel
def _principal_scores(
    table: Floats, sizes: Floats, known: float, sums: Floats, scores: Floats
) -> None:
    """Each category's place along the first principal component of the class shares.

    This is the heuristic of Coppersmith, Hong and Hosking (1999), by power iteration.
    """
    totals, axis, following = sums[0], sums[3], sums[4]
    for index in range(len(axis)):
        axis[index] = math.sqrt(index + 2.0) % 1.0  # any start without a pattern will do
    for _ in range(200):
        centre = 0.0
        for index in range(len(axis)):
            centre += axis[index] * totals[index] / known
            following[index] = 0.0
        for category in range(len(table)):
            score = -centre
            for index in range(len(axis)):
                score += axis[index] * (table[category, index] / sizes[category])
            scores[category] = score
            for index in range(len(axis)):
                following[index] += score * table[category, index]
        length, change = 0.0, 0.0
        for index in range(len(axis)):
            length += following[index] * following[index]
        if length < 1e-20:
            return
        for index in range(len(axis)):
            change += abs(following[index] / math.sqrt(length) - axis[index])
            axis[index] = following[index] / math.sqrt(length)
        if change < 1e-9:
            return
