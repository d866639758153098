"""Decides whether a node is split at all, and which feature wins it.

ID3 and CART take the highest gain. C4.5 takes the highest gain ratio, among the features whose
gain is at least the average (Quinlan 1993, chapter 2).
"""

import math

from dtviz.kernels import Record, Records, kernel
from dtviz.learn.candidates import Verdict
from dtviz.learn.config import GrowthConfig
from dtviz.learn.impurity import tie_tolerance
from dtviz.tree.arrays import Stop


@kernel
def reason_to_stop(node: Record, config: GrowthConfig) -> int:
    """What makes a node a leaf before any feature is looked at."""
    if node["weight"] <= 0:
        return Stop.EMPTY.value
    if node["errors"] <= 0 or node["errors"] < config.epsilon:
        return Stop.PURE.value
    if node["depth"] >= config.max_depth:
        return Stop.MAX_DEPTH.value
    if node["size"] < max(config.min_split, 2 * config.min_leaf) - config.tolerance:
        return Stop.TOO_FEW_ROWS.value
    cost = node["impurity"] if config.cost_is_impurity else node["errors"]
    if cost <= config.leaf_price:
        node["as_leaf"], node["as_subtree"] = cost, config.leaf_price
        return Stop.CANNOT_PAY.value
    return Stop.NONE.value


@kernel
def choose(
    node: Record, candidates: Records, features: Records, config: GrowthConfig, tally: Record
) -> tuple[int, int]:
    """The winning feature, or -1 and the reason to stop. Each loser is told why it lost."""
    tolerance = tie_tolerance(node, config)
    required_gain = -math.inf
    if config.average_gain:
        tally["average_gain"] = _average_gain(candidates, features)
        required_gain = tally["average_gain"] - config.average_slack

    winner, first, best, top_gain, reason = -1, -1, 0.0, 0.0, Stop.INSEPARABLE.value
    for feature in range(len(candidates)):
        candidate = candidates[feature]
        if config.split_penalty and candidate["verdict"] == Verdict.PENALTY.value:
            reason = Stop.CHANCE.value
        elif candidate["verdict"] != Verdict.CONSTANT.value and reason != Stop.CHANCE.value:
            reason = Stop.NO_VALID_SPLIT.value
        if candidate["verdict"] != Verdict.ELIGIBLE.value:
            continue
        if not candidate["gain"] >= required_gain:
            candidate["verdict"] = Verdict.BELOW_AVERAGE.value
            continue
        first = feature if first < 0 else first
        top_gain = max(top_gain, candidate["gain"])
        if _score(candidate, config) > best + tolerance:
            winner, best = feature, _score(candidate, config)

    if first < 0:
        return -1, reason
    if winner < 0 and (config.needs_gain or config.min_gain > 0):
        return -1, Stop.NO_GAIN.value
    if top_gain < config.min_gain:
        return -1, Stop.LOW_GAIN.value

    winner = first if winner < 0 else winner
    candidates[winner]["verdict"], node["ties"] = Verdict.CHOSEN.value, 0
    for feature in range(winner + 1, len(candidates)):
        rival = candidates[feature]
        if rival["verdict"] == Verdict.ELIGIBLE.value and _score(rival, config) >= best - tolerance:
            rival["verdict"] = Verdict.TIED.value
            node["ties"] += 1
    return winner, Stop.NONE.value


@kernel
def _score(candidate: Record, config: GrowthConfig) -> float:
    return float(candidate["gain_ratio"] if config.by_ratio else candidate["gain"])


@kernel
def _average_gain(candidates: Records, features: Records) -> float:
    """The gain ratio favours lopsided splits, so Quinlan first asks for an average gain."""
    total, count = 0.0, 0
    for feature in range(len(candidates)):
        if (
            candidates[feature]["verdict"] == Verdict.ELIGIBLE.value
            and features[feature]["in_average"]
        ):
            total += candidates[feature]["gain"]
            count += 1
    return total / count if count else math.nan
