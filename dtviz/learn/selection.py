"""Decides whether a node is split at all, and which feature wins it."""

import math

from dtviz.kernels import Flags, Record, Records, kernel
from dtviz.learn.rules import Rules
from dtviz.learn.search import tie_tolerance
from dtviz.learn.workspace import Verdict
from dtviz.tree.arrays import Stop


@kernel
def reason_to_stop(node: Record, rules: Rules) -> int:
    """What makes a node a leaf before any feature is looked at."""
    if node["weight"] <= 0:
        return Stop.EMPTY.value
    if node["errors"] <= 0 or node["errors"] < rules.epsilon:
        return Stop.PURE.value
    if node["depth"] >= rules.max_depth:
        return Stop.MAX_DEPTH.value
    if node["weight"] < max(rules.min_split, 2 * rules.min_leaf) - rules.tolerance:
        return Stop.TOO_FEW_ROWS.value
    cost = node["impurity"] if rules.cost_is_impurity else node["errors"]
    if cost <= rules.leaf_price:
        node["as_leaf"], node["as_subtree"] = cost, rules.leaf_price
        return Stop.CANNOT_PAY.value
    return Stop.NONE.value


@kernel
def choose(
    node: Record, candidates: Records, in_average: Flags, rules: Rules, tally: Record
) -> tuple[int, int]:
    """The winning feature, or -1 and the reason to stop. Each loser is told why it lost."""
    tolerance = tie_tolerance(node, rules)
    least = -math.inf
    if rules.average_gain:
        tally["average_gain"] = _average_gain(candidates, in_average)
        least = tally["average_gain"] - rules.average_slack

    winner, first, best, top_gain, separable = -1, -1, 0.0, 0.0, False
    for feature in range(len(candidates)):
        candidate = candidates[feature]
        separable |= candidate["verdict"] != Verdict.CONSTANT.value
        if candidate["verdict"] != Verdict.LOWER.value:
            continue
        if not candidate["gain"] >= least:
            candidate["verdict"] = Verdict.BELOW_AVERAGE.value
            continue
        first = feature if first < 0 else first
        top_gain = max(top_gain, candidate["gain"])
        if _score(candidate, rules) > best + tolerance:
            winner, best = feature, _score(candidate, rules)

    if first < 0:
        return -1, Stop.NO_VALID_SPLIT.value if separable else Stop.INSEPARABLE.value
    if winner < 0 and (rules.needs_gain or rules.min_gain > 0):
        return -1, Stop.NO_GAIN.value
    if top_gain < rules.min_gain:
        return -1, Stop.LOW_GAIN.value

    winner = first if winner < 0 else winner
    candidates[winner]["verdict"], node["ties"] = Verdict.CHOSEN.value, 0
    for feature in range(winner + 1, len(candidates)):
        rival = candidates[feature]
        if rival["verdict"] == Verdict.LOWER.value and _score(rival, rules) >= best - tolerance:
            rival["verdict"] = Verdict.TIED.value
            node["ties"] += 1
    return winner, Stop.NONE.value


@kernel
def _score(candidate: Record, rules: Rules) -> float:
    return float(candidate["gain_ratio"] if rules.by_ratio else candidate["gain"])


@kernel
def _average_gain(candidates: Records, in_average: Flags) -> float:
    """The gain ratio favours lopsided splits, so Quinlan first asks for an average gain."""
    total, count = 0.0, 0
    for feature in range(len(candidates)):
        if candidates[feature]["verdict"] == Verdict.LOWER.value and in_average[feature]:
            total += candidates[feature]["gain"]
            count += 1
    return total / count if count else math.nan
