"""Finds each feature's best split at a node. Choosing among them is ``selection``'s job."""

import math
from typing import NamedTuple

from dtviz.kernels import Floats, Longs, Record, inline_kernel, kernel
from dtviz.learn.categories import add_run, many_branches, two_groups
from dtviz.learn.cuts import Scan, gini_cuts, two_class_cuts, variance_cuts
from dtviz.learn.entropy_cuts import entropy_cuts
from dtviz.learn.impurity import class_impurity, n_log_n
from dtviz.learn.places import count_cuts, cut_range, lowest_cut, space_out, weight_below
from dtviz.learn.rules import ENTROPY, GINI, VARIANCE, Rules
from dtviz.learn.sorting import RANK, ROW, count_known
from dtviz.learn.thresholds import set_threshold
from dtviz.learn.workspace import Data, Request, Rows, Scratch, Verdict


class _Here(NamedTuple):
    """What all the features of one node share."""

    weight: float
    mean: float  # see _centre
    drift: float
    tolerance: float  # of a gain times the weight


@kernel
def tie_tolerance(node: Record, rules: Rules) -> float:
    """Gains this close are equal. Without it, the order of the rows would pick the winner."""
    if rules.relative_tolerance:
        return float(rules.tolerance * node["impurity"] / node["weight"])
    return rules.tolerance


@kernel
def search(
    node: Record,
    totals: Floats,
    rows: Rows,
    first_feature: int,
    end_feature: int,
    data: Data,
    rules: Rules,
    request: Request,
    scratch: Scratch,
    curve: Floats,
) -> None:
    """Fills in ``scratch.candidates`` for a range of features."""
    size, weight, sums, logs = len(rows.ids), node["weight"], scratch.sums, scratch.logs
    mean, drift = _centre(totals, rows, weight, rules)
    here = _Here(weight, mean, drift, tie_tolerance(node, rules) * weight)
    leader = 0.0
    if len(totals) == 2:
        for row in range(size):
            scratch.labels[row] = rows.targets[row]

    for feature in range(first_feature, end_feature):
        candidate = scratch.candidates[feature]
        whole = rows.lists[feature * size : (feature + 1) * size]
        column = whole[: count_known(whole)]
        known = _total_known(whole, len(column), totals, rows, here, rules, sums)
        _clear(candidate, known)
        if known > 0 and request.explain:
            candidate["known_impurity"] = _impurity(column, rows, known, mean, rules, sums, logs)
        if known <= 0 or column[0] >> RANK == column[len(column) - 1] >> RANK:
            continue

        if not data.n_categories[feature]:
            gain, left, cut = _best_cut(
                feature, column, rows, here, leader, data, rules, request, scratch, curve
            )
            branch_terms, allowed = _two_terms(left, known, rules, request, logs), cut >= 0
        elif rules.subsets:
            gain, left, cut = two_groups(column, rows, mean, here.tolerance, rules, scratch)
            branch_terms, allowed = _two_terms(left, known, rules, request, logs), cut >= 0
        else:
            gain, branch_terms, allowed = many_branches(column, rows, known, rules, sums, logs)
            cut = 0

        candidate["cut"] = cut
        candidate["verdict"] = Verdict.LOWER.value if allowed else Verdict.TOO_FEW_ROWS.value
        if allowed:
            leader = max(leader, gain)
        if cut >= 0:
            _record_gain(candidate, gain, here, rules)
            if rules.by_ratio or request.explain:
                _record_ratio(candidate, branch_terms, weight, rules, logs)
            if request.explain and not data.n_categories[feature]:
                place_threshold(candidate, feature, rows, data, rules, request)


@kernel
def _clear(candidate: Record, known: float) -> None:
    candidate["verdict"], candidate["known"] = Verdict.CONSTANT.value, known
    candidate["cut"], candidate["n_cuts"], candidate["threshold"] = -1, 0, math.nan
    candidate["gain"] = candidate["penalty"] = 0.0
    candidate["split_info"] = candidate["gain_ratio"] = 0.0


@inline_kernel
def _total_known(
    whole: Longs, n_known: int, totals: Floats, rows: Rows, here: _Here, rules: Rules, sums: Floats
) -> float:
    """The weight of the rows that have a value. Their totals go into ``sums[0]``."""
    missing = 0.0
    if n_known < len(whole):
        missing = add_run(whole, n_known, len(whole), rows, sums[1], here.mean, rules)
    for index in range(len(totals)):
        total = here.drift * here.weight if rules.impurity == VARIANCE else totals[index]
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
    rules: Rules,
    request: Request,
    scratch: Scratch,
    curve: Floats,
) -> tuple[float, float, int]:
    """A numeric feature's gain, the weight below its best cut, and that cut (-1 if it has none)."""
    candidate, cells, sums = scratch.candidates[feature], data.x[feature], scratch.sums
    known, n_classes, weighted = candidate["known"], sums.shape[1], here.weight != len(rows.ids)
    first, last = cut_range(column, rows, cells, known, n_classes, rules, request)
    if rules.min_gap > 0 or rules.cut_penalty:
        spaced = scratch.spaced[: len(column)]
        space_out(column, rows.ids, cells, rules.min_gap, scratch.cells, spaced)
        column, candidate["n_cuts"] = spaced, count_cuts(spaced, first, last)

    # A scan is much quicker when it knows what a cut must gain in order to matter.
    floor, competes = 0.0, request.feature < 0 and not request.explain
    if competes and rules.cut_penalty:
        floor = math.log2(max(candidate["n_cuts"], 1))
    elif competes and not (rules.by_ratio or rules.average_gain):
        floor = leader
    scan = Scan(first, last, known, weighted, max(floor - 3 * here.tolerance, 0.0), here.tolerance)

    weights, targets = rows.weights, rows.targets
    if rules.impurity == ENTROPY:
        logs, epsilon = scratch.logs, rules.epsilon
        gain, cut = entropy_cuts(column, rows, scratch.labels, scan, sums, curve, logs, epsilon)
    elif n_classes == 2 and not weighted:
        gain, cut = two_class_cuts(column, scratch.labels, scan, sums[0, 1] / known, curve)
    elif rules.impurity == GINI:
        gain, cut = gini_cuts(column, weights, targets, scan, sums, curve)
    else:
        drift = sums[0, 0] / known
        gain, cut = variance_cuts(column, weights, targets, scan, here.mean, drift, curve)
    if cut < 0:
        gain, cut = 0.0, lowest_cut(column, first, last)
    needs_weight = weighted and (rules.by_ratio or request.explain)
    return gain, weight_below(column, cut, weights) if needs_weight else float(cut), cut


@kernel
def _two_terms(left: float, known: float, rules: Rules, request: Request, logs: Floats) -> float:
    """Σ w log w over two branches, where the split information is wanted."""
    if not (rules.by_ratio or request.explain):
        return 0.0
    return n_log_n(left, logs, rules.epsilon) + n_log_n(known - left, logs, rules.epsilon)


@kernel
def _record_gain(candidate: Record, gain: float, here: _Here, rules: Rules) -> None:
    """Per unit of the node's weight, which also scales it by the share of known rows."""
    if rules.epsilon:
        nothing = gain * candidate["known"] < rules.epsilon * here.weight
    else:
        nothing = gain <= here.tolerance
    candidate["gain"] = 0.0 if nothing else gain / here.weight
    if rules.cut_penalty and candidate["n_cuts"]:
        candidate["penalty"] = math.log2(candidate["n_cuts"]) / here.weight
        candidate["gain"] -= candidate["penalty"]
        if candidate["gain"] < rules.tolerance:
            candidate["verdict"] = Verdict.PENALTY.value


@kernel
def _record_ratio(
    candidate: Record, branch_terms: float, weight: float, rules: Rules, logs: Floats
) -> None:
    """Split information is the entropy of the branch weights, the missing rows being one more."""
    missing = n_log_n(weight - candidate["known"], logs, rules.epsilon)
    information = n_log_n(weight, logs, rules.epsilon) - missing - branch_terms
    if information > rules.epsilon:
        candidate["split_info"] = information / weight
        candidate["gain_ratio"] = candidate["gain"] / candidate["split_info"]


@kernel
def place_threshold(
    candidate: Record, feature: int, rows: Rows, data: Data, rules: Rules, request: Request
) -> None:
    at = feature * len(rows.ids) + candidate["cut"]
    below = data.x[feature, rows.ids[rows.lists[at - 1] & ROW]]
    above = data.x[feature, rows.ids[rows.lists[at] & ROW]]
    if request.threshold == request.threshold:
        candidate["threshold"] = request.threshold
        candidate["below"], candidate["above"] = below, above
    else:
        set_threshold(candidate, below, above, feature, data, rules)


@kernel
def _centre(totals: Floats, rows: Rows, weight: float, rules: Rules) -> tuple[float, float]:
    """A numeric target's mean, and the little that rounding left out of it."""
    if rules.impurity != VARIANCE:
        return 0.0, 0.0
    drift = 0.0
    for row in range(len(rows.ids)):
        drift += rows.weights[row] * (rows.targets[row] - totals[0])
    return totals[0], drift / weight


@kernel
def _impurity(
    column: Longs, rows: Rows, known: float, mean: float, rules: Rules, sums: Floats, logs: Floats
) -> float:
    if rules.impurity != VARIANCE:
        return class_impurity(sums[0], known, rules, logs)
    squares = 0.0
    for place in range(len(column)):
        row = column[place] & ROW
        squares += rows.weights[row] * (rows.targets[row] - mean) * (rows.targets[row] - mean)
    return float(squares - sums[0, 0] * sums[0, 0] / known)
