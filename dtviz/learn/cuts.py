"""Splits a number in two: finds the cut that gains most, and gives it a threshold.

The rows are in sorted order, so a cut is the number of rows below it. Moving one row at a time
from the right branch to the left visits every cut; the scans in ``engine/`` do that quickly.
"""

import math

from dtviz.kernels import Floats, Longs, Record, Records, inline_kernel, kernel
from dtviz.learn.candidates import BestSplit
from dtviz.learn.config import ENTROPY, GINI, GrowthConfig
from dtviz.learn.engine.buffers import KNOWN, Context, Data, NodeRows
from dtviz.learn.engine.candidate_cuts import (
    count_cuts,
    cut_range,
    lowest_cut,
    move_gaps_first,
    space_out,
    weight_below,
)
from dtviz.learn.engine.cut_scans import Scan, gini_cuts, two_class_cuts, variance_cuts
from dtviz.learn.engine.entropy_scan import entropy_cuts
from dtviz.learn.engine.sorted_feature import NodeFacts, SortedFeature, span, value_at
from dtviz.learn.engine.sorting import count_known
from dtviz.learn.penalties import penalty_of
from dtviz.learn.thresholds import midpoint, snap
from dtviz.tree.splits import BANDS, GROUPS, ONE_CUT, UNKNOWN, add_entry


@inline_kernel
def is_cut_like_a_number(index: int, context: Context) -> bool:
    """CART cuts ordered categories too."""
    feature = context.data.features[index]
    return bool(not feature["n_categories"] or (feature["ordered"] and context.config.subsets))


@inline_kernel
def best_cut(
    feature: SortedFeature,
    rows: NodeRows,
    facts: NodeFacts,
    best_so_far: float,
    context: Context,
    curves: Floats,
) -> BestSplit:
    """``best_so_far`` is the best gain among the features before.

    Given ``curves`` that are not empty, it writes down the gain of every cut: with any gaps above
    it, and with them below.
    """
    config, buffers, column = context.config, context.buffers, feature.rows
    if config.min_gap > 0:
        distance = config.min_gap * context.data.features[feature.number]["scale"]
        column = buffers.spaced[: len(column)]
        space_out(
            feature.rows, rows.ids, context.data.x[feature.number], distance, buffers.cells, column
        )
    first, last = cut_range(column, rows, feature.weight, context)
    n_cuts = count_cuts(column, first, last) if config.cut_penalty or config.split_penalty else 0
    penalty = penalty_of(n_cuts, True, facts.chance_gain, config)

    # A scan is much quicker when it knows what a cut must gain in order to matter.
    floor = penalty if config.by_ratio or config.average_gain else penalty + best_so_far
    floor = 0.0 if context.request.explain else max(floor - 3 * facts.tolerance, 0.0)
    n_gaps = len(column) - feature.n_known
    gain, cut, gap_branch = 0.0, -1, 1 if n_gaps else UNKNOWN
    for gaps_first in range(2 if n_gaps else 1):
        if gaps_first:
            move_gaps_first(column, n_gaps, buffers.gaps_first)
            column = buffers.gaps_first[: len(column)]
            first, last = cut_range(column, rows, feature.weight, context)
            first, floor = max(first, n_gaps + 1), max(floor, gain)
        scan = Scan(first, last, feature.weight, facts.weighted, floor, facts.tolerance)
        most, at = _scan(column, rows, scan, facts, context, curves[gaps_first])
        if at >= 0:
            gain, cut, gap_branch = most, at - gaps_first * n_gaps, 0 if gaps_first else gap_branch
        elif not gaps_first:
            cut = lowest_cut(column, first, last)

    left = float(cut)
    if cut >= 0 and (config.by_ratio or context.request.explain):
        left += n_gaps if gap_branch == 0 else 0
        if facts.weighted:
            left = weight_below(
                column if gap_branch == 0 else feature.rows, int(left), rows.weights
            )
    weights = buffers.branch_weights[:2]
    weights[0], weights[1] = left, feature.weight - left
    return BestSplit(cut, cut >= 0, gain, penalty, n_cuts, weights, gap_branch)


@inline_kernel
def _scan(
    column: Longs, rows: NodeRows, scan: Scan, facts: NodeFacts, context: Context, curve: Floats
) -> tuple[float, int]:
    """The best gain above the scan's floor, and its cut; -1 if there is none."""
    config, buffers, sums = context.config, context.buffers, context.buffers.sums
    if config.impurity == ENTROPY:
        logs, epsilon = buffers.logs, config.epsilon
        return entropy_cuts(column, rows, buffers.two_classes, scan, sums, curve, logs, epsilon)
    if sums.shape[1] == 2:
        share = sums[KNOWN, 1] / scan.known
        return two_class_cuts(column, rows.weights, buffers.two_classes, scan, share, curve)
    if config.impurity == GINI:
        return gini_cuts(column, rows.weights, rows.targets, scan, sums, curve)
    drift = sums[KNOWN, 0] / scan.known
    return variance_cuts(column, rows.weights, rows.targets, scan, facts.mean, drift, curve)


@kernel
def threshold_at(
    index: int, cut: int, rows: NodeRows, data: Data, config: GrowthConfig
) -> tuple[float, float, float]:
    """A cut's threshold, and the training values just below and above it."""
    column, cells, feature = rows.lists[span(index, rows)], data.x[index], data.features[index]
    below, above = (
        value_at(column, cut - 1, rows.ids, cells),
        value_at(column, cut, rows.ids, cells),
    )
    threshold = midpoint(below, above, config.strict)
    if config.snap_thresholds:
        firsts = data.first_rows[feature["first_start"] : feature["first_end"]]
        snapped, following = snap(threshold, cells, firsts, config.epsilon * feature["scale"])
        if snapped < above:
            return snapped, snapped, following
    return threshold, below, above


@inline_kernel
def write_cut(
    split: Record, candidate: Record, rows: NodeRows, context: Context, entries: Records
) -> None:
    index, cut = int(split["feature"]), candidate["choice"]
    split["gap_branch"] = candidate["gap_branch"]
    if cut == count_known(rows.lists[span(index, rows)]):
        write_gaps_alone(split, entries)
        return
    found = threshold_at(index, cut, rows, context.data, context.config)
    split["threshold"], split["below"], split["above"] = found
    split["form"] = ONE_CUT
    n_categories = context.data.features[index]["n_categories"]
    if n_categories > 0:
        cut_to_groups(split, n_categories, entries)


@kernel
def write_gaps_alone(split: Record, entries: Records) -> None:
    split["form"], split["gap_branch"] = BANDS, 1
    add_entry(split, math.inf, 0, entries)


@kernel
def cut_to_groups(split: Record, n_categories: int, entries: Records) -> None:
    """A cut of ordered categories is stored as the categories on either side of it."""
    for code in range(n_categories):
        add_entry(split, float(code), int(code >= split["threshold"]), entries)
    split["form"] = GROUPS
    split["threshold"] = split["below"] = split["above"] = math.nan
