"""Finds each feature's best split at a node. Choosing among them is ``selection``'s job.

gain = share of rows with a value × (their impurity − the weighted impurity of the branches)
gain ratio = gain / split information, which is the entropy of the branch sizes (Quinlan 1993)
"""

import math
from typing import NamedTuple

from dtviz.kernels import Floats, Longs, Record, inline_kernel, kernel
from dtviz.learn.candidates import Verdict
from dtviz.learn.categories import add_run, many_branches, two_groups
from dtviz.learn.config import ENTROPY, GINI, VARIANCE, GrowthConfig
from dtviz.learn.engine.buffers import Data, Request, Rows, Scratch
from dtviz.learn.engine.candidate_cuts import (
    count_cuts,
    cut_range,
    lowest_cut,
    space_out,
    weight_below,
)
from dtviz.learn.engine.cut_scans import Scan, gini_cuts, two_class_cuts, variance_cuts
from dtviz.learn.engine.entropy_scan import entropy_cuts
from dtviz.learn.engine.sorting import RANK, ROW, count_known
from dtviz.learn.impurity import class_impurity, n_log_n
from dtviz.learn.thresholds import set_threshold


class _Here(NamedTuple):
    """What all the features of one node share."""

    weight: float
    mean: float  # see _centre
    drift: float
    tolerance: float  # of a gain times the weight


@kernel
def tie_tolerance(node: Record, config: GrowthConfig) -> float:
    """Gains this close are equal. Without it, the order of the rows would pick the winner."""
    if config.relative_tolerance:
        return float(config.tolerance * node["impurity"] / node["weight"])
    return config.tolerance


@kernel
def search(
    node: Record,
    totals: Floats,
    rows: Rows,
    first_feature: int,
    end_feature: int,
    data: Data,
    config: GrowthConfig,
    request: Request,
    scratch: Scratch,
    curve: Floats,
) -> None:
    """Fills in ``scratch.candidates`` for a range of features."""
    size, weight, sums, logs = len(rows.ids), node["weight"], scratch.sums, scratch.logs
    mean, drift = _centre(totals, rows, weight, config)
    here = _Here(weight, mean, drift, tie_tolerance(node, config) * weight)
    leader = 0.0
    if len(totals) == 2:
        for row in range(size):
            scratch.labels[row] = rows.targets[row]

    for feature in range(first_feature, end_feature):
        candidate = scratch.candidates[feature]
        whole = rows.lists[feature * size : (feature + 1) * size]
        column = whole[: count_known(whole)]
        known = _total_known(whole, len(column), totals, rows, here, config, sums)
        _clear(candidate, known)
        if known > 0 and request.explain:
            candidate["known_impurity"] = _impurity(column, rows, known, mean, config, sums, logs)
        if known <= 0 or column[0] >> RANK == column[len(column) - 1] >> RANK:
            continue

        if not data.n_categories[feature]:
            gain, left, cut = _best_cut(
                feature, column, rows, here, leader, data, config, request, scratch, curve
            )
            branch_terms, allowed = _two_terms(left, known, config, request, logs), cut >= 0
        elif config.subsets:
            gain, left, cut = two_groups(column, rows, mean, here.tolerance, config, scratch)
            branch_terms, allowed = _two_terms(left, known, config, request, logs), cut >= 0
        else:
            gain, branch_terms, allowed = many_branches(column, rows, known, config, sums, logs)
            cut = 0

        candidate["cut"] = cut
        candidate["verdict"] = Verdict.LOWER.value if allowed else Verdict.TOO_FEW_ROWS.value
        if allowed:
            leader = max(leader, gain)
        if cut >= 0:
            _record_gain(candidate, gain, here, config)
            if config.by_ratio or request.explain:
                _record_ratio(candidate, branch_terms, weight, config, logs)
            if request.explain and not data.n_categories[feature]:
                place_threshold(candidate, feature, rows, data, config, request)


@kernel
def _clear(candidate: Record, known: float) -> None:
    candidate["verdict"], candidate["known"] = Verdict.CONSTANT.value, known
    candidate["cut"], candidate["n_cuts"], candidate["threshold"] = -1, 0, math.nan
    candidate["gain"] = candidate["penalty"] = 0.0
    candidate["split_info"] = candidate["gain_ratio"] = 0.0


@inline_kernel
def _total_known(
    whole: Longs,
    n_known: int,
    totals: Floats,
    rows: Rows,
    here: _Here,
    config: GrowthConfig,
    sums: Floats,
) -> float:
    """The weight of the rows that have a value. Their totals go into ``sums[0]``."""
    missing = 0.0
    if n_known < len(whole):
        missing = add_run(whole, n_known, len(whole), rows, sums[1], here.mean, config)
    for index in range(len(totals)):
        total = here.drift * here.weight if config.impurity == VARIANCE else totals[index]
        sums[0, index] = total - sums[1, index] if missing else total
    return max(here.weight - missing, 0.0) if n_known else 0.0


@inline_kernel
def _best_cut(
    feature: int,
    column: Longs,
    rows: Rows,
    here: _Here,
    leader: float,
    data: Data,
    config: GrowthConfig,
    request: Request,
    scratch: Scratch,
    curve: Floats,
) -> tuple[float, float, int]:
    """A numeric feature's gain, the weight below its best cut, and that cut (-1 if it has none)."""
    candidate, cells, sums = scratch.candidates[feature], data.x[feature], scratch.sums
    known, n_classes, weighted = candidate["known"], sums.shape[1], here.weight != len(rows.ids)
    first, last = cut_range(column, rows, cells, known, n_classes, config, request)
    if config.min_gap > 0 or config.cut_penalty:
        spaced = scratch.spaced[: len(column)]
        space_out(column, rows.ids, cells, config.min_gap, scratch.cells, spaced)
        column, candidate["n_cuts"] = spaced, count_cuts(spaced, first, last)

    # A scan is much quicker when it knows what a cut must gain in order to matter.
    floor, competes = 0.0, request.feature < 0 and not request.explain
    if competes and config.cut_penalty:
        floor = math.log2(max(candidate["n_cuts"], 1))
    elif competes and not (config.by_ratio or config.average_gain):
        floor = leader
    scan = Scan(first, last, known, weighted, max(floor - 3 * here.tolerance, 0.0), here.tolerance)

    weights, targets = rows.weights, rows.targets
    if config.impurity == ENTROPY:
        logs, epsilon = scratch.logs, config.epsilon
        gain, cut = entropy_cuts(column, rows, scratch.labels, scan, sums, curve, logs, epsilon)
    elif n_classes == 2 and not weighted:
        gain, cut = two_class_cuts(column, scratch.labels, scan, sums[0, 1] / known, curve)
    elif config.impurity == GINI:
        gain, cut = gini_cuts(column, weights, targets, scan, sums, curve)
    else:
        drift = sums[0, 0] / known
        gain, cut = variance_cuts(column, weights, targets, scan, here.mean, drift, curve)
    if cut < 0:
        gain, cut = 0.0, lowest_cut(column, first, last)
    needs_weight = weighted and (config.by_ratio or request.explain)
    return gain, weight_below(column, cut, weights) if needs_weight else float(cut), cut


@kernel
def _two_terms(
    left: float, known: float, config: GrowthConfig, request: Request, logs: Floats
) -> float:
    """Σ w log w over two branches, where the split information is wanted."""
    if not (config.by_ratio or request.explain):
        return 0.0
    return n_log_n(left, logs, config.epsilon) + n_log_n(known - left, logs, config.epsilon)


@kernel
def _record_gain(candidate: Record, gain: float, here: _Here, config: GrowthConfig) -> None:
    """Per unit of the node's weight, which also scales it by the share of known rows."""
    if config.epsilon:
        nothing = gain * candidate["known"] < config.epsilon * here.weight
    else:
        nothing = gain <= here.tolerance
    candidate["gain"] = 0.0 if nothing else gain / here.weight
    if config.cut_penalty and candidate["n_cuts"]:
        candidate["penalty"] = math.log2(candidate["n_cuts"]) / here.weight
        candidate["gain"] -= candidate["penalty"]
        if candidate["gain"] < config.tolerance:
            candidate["verdict"] = Verdict.PENALTY.value


@kernel
def _record_ratio(
    candidate: Record, branch_terms: float, weight: float, config: GrowthConfig, logs: Floats
) -> None:
    """Split information is the entropy of the branch weights, the missing rows being one more."""
    missing = n_log_n(weight - candidate["known"], logs, config.epsilon)
    information = n_log_n(weight, logs, config.epsilon) - missing - branch_terms
    if information > config.epsilon:
        candidate["split_info"] = information / weight
        candidate["gain_ratio"] = candidate["gain"] / candidate["split_info"]


@kernel
def place_threshold(
    candidate: Record, feature: int, rows: Rows, data: Data, config: GrowthConfig, request: Request
) -> None:
    at = feature * len(rows.ids) + candidate["cut"]
    below = data.x[feature, rows.ids[rows.lists[at - 1] & ROW]]
    above = data.x[feature, rows.ids[rows.lists[at] & ROW]]
    if request.threshold == request.threshold:
        candidate["threshold"] = request.threshold
        candidate["below"], candidate["above"] = below, above
    else:
        set_threshold(candidate, below, above, feature, data, config)


@kernel
def _centre(totals: Floats, rows: Rows, weight: float, config: GrowthConfig) -> tuple[float, float]:
    """A numeric target's mean, and the little that rounding left out of it."""
    if config.impurity != VARIANCE:
        return 0.0, 0.0
    drift = 0.0
    for row in range(len(rows.ids)):
        drift += rows.weights[row] * (rows.targets[row] - totals[0])
    return totals[0], drift / weight


@kernel
def _impurity(
    column: Longs,
    rows: Rows,
    known: float,
    mean: float,
    config: GrowthConfig,
    sums: Floats,
    logs: Floats,
) -> float:
    if config.impurity != VARIANCE:
        return class_impurity(sums[0], known, config, logs)
    squares = 0.0
    for place in range(len(column)):
        row = column[place] & ROW
        squares += rows.weights[row] * (rows.targets[row] - mean) * (rows.targets[row] - mean)
    return float(squares - sums[0, 0] * sums[0, 0] / known)
