"""Finds each feature's best split at a node. Choosing among them is ``selection``'s job."""

import math

from dtviz.kernels import Floats, Ints, Longs, Record, kernel
from dtviz.learn.categories import add_run, many_branches, two_groups
from dtviz.learn.cuts import Scan, allowed_cuts, entropy_cuts, gini_cuts, is_cut, variance_cuts
from dtviz.learn.impurity import class_impurity, n_log_n
from dtviz.learn.rules import ENTROPY, VARIANCE, Rules
from dtviz.learn.sorting import RANK, ROW, count_known
from dtviz.learn.thresholds import set_threshold
from dtviz.learn.workspace import Data, Request, Rows, Scratch, Verdict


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
    tolerance = tie_tolerance(node, rules) * weight
    weighted = weight != size
    mean, drift = _centre(totals, rows, weight, rules)
    # Where only the highest gain matters, a scan need not look below the leader's.
    races = not (request.explain or rules.by_ratio or rules.average_gain or rules.cut_penalty)
    leader = 0.0

    for feature in range(first_feature, end_feature):
        candidate = scratch.candidates[feature]
        candidate["verdict"], candidate["cut"], candidate["n_cuts"] = Verdict.CONSTANT.value, -1, 0
        candidate["gain"] = candidate["penalty"] = 0.0
        candidate["split_info"] = candidate["gain_ratio"] = 0.0
        candidate["threshold"] = math.nan

        whole = rows.lists[feature * size : (feature + 1) * size]
        column = whole[: count_known(whole)]
        missing = 0.0
        if len(column) < size:
            missing = add_run(whole, len(column), size, rows, sums[1], mean, rules)
        known = candidate["known"] = max(weight - missing, 0.0) if len(column) else 0.0
        if known <= 0:
            continue
        for index in range(len(totals)):
            total = drift * weight if rules.impurity == VARIANCE else totals[index]
            sums[0, index] = total - sums[1, index] if missing else total
        if request.explain:
            candidate["known_impurity"] = _impurity(column, rows, known, mean, rules, sums, logs)
        if column[0] >> RANK == column[len(column) - 1] >> RANK:
            continue

        if data.n_categories[feature] and not rules.subsets:
            gain, branch_terms, allowed = many_branches(column, rows, known, rules, sums, logs)
            cut = 0
        else:
            if data.n_categories[feature]:
                gain, left, cut = two_groups(column, rows, mean, tolerance, rules, scratch)
            else:
                cells = data.x[feature]
                first, last = _cut_range(column, rows, cells, known, len(totals), rules, request)
                if rules.min_gap > 0 or rules.cut_penalty:
                    spaced = scratch.spaced[: len(column)]
                    candidate["n_cuts"] = _space_out(
                        column, rows.ids, cells, first, last, rules.min_gap, spaced
                    )
                    column = spaced
                floor = max(leader - 3 * tolerance, 0.0) if races else 0.0
                scan = Scan(first, last, known, weighted, floor, tolerance)
                if rules.impurity == ENTROPY:
                    gain, cut = entropy_cuts(
                        column, rows.weights, rows.targets, scan, sums, curve, logs, rules.epsilon
                    )
                elif len(totals) > 2:
                    gain, cut = gini_cuts(column, rows.weights, rows.targets, scan, sums, curve)
                else:
                    two_classes = rules.impurity != VARIANCE
                    shift, scale = sums[0, len(totals) - 1] / known, 2.0 if two_classes else 1.0
                    gain, cut = variance_cuts(
                        column, rows.weights, rows.targets, scan, mean, shift, curve, scale
                    )
                if cut < 0:
                    gain, cut = 0.0, _lowest_cut(column, first, last)
                left = 0.0
                if rules.by_ratio or request.explain:
                    left = _weight_below(column, cut, rows.weights, weighted)
            allowed, branch_terms = cut >= 0, 0.0
            if rules.by_ratio or request.explain:
                branch_terms = n_log_n(left, logs, rules.epsilon)
                branch_terms += n_log_n(known - left, logs, rules.epsilon)

        candidate["cut"] = cut
        candidate["verdict"] = Verdict.LOWER.value if allowed else Verdict.TOO_FEW_ROWS.value
        if cut < 0:
            continue
        nothing = gain * known < rules.epsilon * weight if rules.epsilon else gain <= tolerance
        candidate["gain"] = 0.0 if nothing else gain / weight
        if allowed:
            leader = max(leader, gain)
        if rules.cut_penalty and candidate["n_cuts"]:
            candidate["penalty"] = math.log2(candidate["n_cuts"]) / weight
            candidate["gain"] -= candidate["penalty"]
            if candidate["gain"] < rules.tolerance:
                candidate["verdict"] = Verdict.PENALTY.value
        if rules.by_ratio or request.explain:
            # The entropy of the branch weights, with the missing rows as one more branch.
            terms = n_log_n(weight, logs, rules.epsilon) - n_log_n(missing, logs, rules.epsilon)
            if terms - branch_terms > rules.epsilon:
                candidate["split_info"] = (terms - branch_terms) / weight
                candidate["gain_ratio"] = candidate["gain"] / candidate["split_info"]
        if request.explain and not data.n_categories[feature]:
            place_threshold(candidate, feature, rows, data, rules, request)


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


@kernel
def _cut_range(
    column: Longs,
    rows: Rows,
    cells: Floats,
    known: float,
    n_classes: int,
    rules: Rules,
    request: Request,
) -> tuple[int, int]:
    """The first and last cut that may be tried."""
    if request.threshold == request.threshold:
        cut = 0
        for place in range(len(column)):
            value = cells[rows.ids[column[place] & ROW]]
            cut += value < request.threshold if rules.strict else value <= request.threshold
        return (cut, cut) if 0 < cut < len(column) else (1, 0)
    least = rules.min_leaf
    if rules.side_share:
        scaled = rules.side_share * known / n_classes
        if scaled - least >= rules.tolerance:
            least = min(scaled, 25.0)
        if len(column) < 2 * least - rules.tolerance:
            return 1, 0
    return allowed_cuts(column, rows.weights, least - rules.tolerance)


@kernel
def _space_out(
    column: Longs, ids: Ints, cells: Floats, first: int, last: int, gap: float, spaced: Longs
) -> int:
    """Copies a list so that neighbours within ``gap`` share a rank, and counts the cuts left."""
    rank, n_cuts, previous = 0, 0, math.inf
    for place in range(len(column)):
        row = column[place] & ROW
        value = cells[ids[row]]
        apart = int(previous + gap < value)
        rank += apart
        n_cuts += apart if first <= place <= last else 0
        spaced[place], previous = (rank << RANK) | row, value
    return n_cuts


@kernel
def _lowest_cut(column: Longs, first: int, last: int) -> int:
    for cut in range(first, last + 1):
        if is_cut(column, cut, first):
            return cut
    return -1


@kernel
def _weight_below(column: Longs, cut: int, weights: Floats, weighted: bool) -> float:
    if not weighted:
        return float(cut)
    weight = 0.0
    for place in range(cut):
        weight += weights[column[place] & ROW]
    return weight
