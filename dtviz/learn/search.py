"""Finds and scores each feature's best split at a node. ``selection.py`` then chooses one.

A feature's gain is measured on the rows whose value is known, and multiplied by their share.
"""

import math

from dtviz.kernels import Floats, Record, inline_kernel, kernel
from dtviz.learn.branch_table import split_information
from dtviz.learn.candidates import BestSplit, Verdict
from dtviz.learn.categories import branch_for_each, two_groups, write_groups
from dtviz.learn.config import GrowthConfig
from dtviz.learn.cuts import best_cut, is_cut_like_a_number, threshold_at, write_cut
from dtviz.learn.engine.buffers import Context, NodeRows, Output
from dtviz.learn.engine.sorted_feature import (
    SortedFeature,
    describe_node,
    is_constant,
    known_impurity,
    sorted_feature,
)
from dtviz.tree.splits import EACH_CATEGORY, start_split


@inline_kernel
def search(node: Record, totals: Floats, rows: NodeRows, context: Context, out: Output) -> None:
    """Fills in ``out.candidates``. ``totals`` are the node's class weights, or its mean."""
    config, request, logs = context.config, context.request, context.buffers.logs
    facts, best_so_far = describe_node(node, totals, rows, context), 0.0
    for index in range(len(out.candidates)):
        if request.feature >= 0 and index != request.feature:
            continue
        candidate, feature = out.candidates[index], sorted_feature(index, rows, facts, context)
        _clear(candidate, feature.weight)
        if request.explain and feature.weight > 0:
            candidate["known_impurity"] = known_impurity(feature, rows, facts, context)
        if is_constant(feature):
            continue

        if is_cut_like_a_number(index, context):
            best = best_cut(feature, rows, facts, best_so_far, context, out.curves)
        elif config.subsets:
            best = two_groups(feature, rows, facts, context)
        else:
            best = branch_for_each(feature, rows, facts, context)

        candidate["verdict"] = (
            Verdict.ELIGIBLE.value if best.allowed else Verdict.TOO_FEW_ROWS.value
        )
        if best.choice >= 0:
            record_gain(candidate, best, facts.weight, facts.tolerance, config)
            if config.by_ratio or request.explain:
                record_ratio(candidate, best.branch_weights, facts.weight, config, logs)
            if request.explain:
                _record_threshold(candidate, feature, rows, context)
        if best.allowed:
            best_so_far = max(best_so_far, best.gain - best.penalty)


@kernel
def record_gain(
    candidate: Record, best: BestSplit, weight: float, tolerance: float, config: GrowthConfig
) -> None:
    """``best.gain`` is known weight × gain. Divided by the node's whole weight, that becomes
    (known / all) × gain."""
    if config.epsilon:
        is_zero = best.gain * candidate["known"] < config.epsilon * weight
    else:
        is_zero = best.gain <= tolerance
    candidate["choice"], candidate["gap_branch"] = best.choice, best.gap_branch
    candidate["penalty"], candidate["n_ways"] = best.penalty / weight, best.n_ways
    candidate["gain"] = (0.0 if is_zero else best.gain / weight) - candidate["penalty"]
    if best.n_ways and candidate["gain"] < tolerance / weight:
        candidate["verdict"] = Verdict.PENALTY.value


@kernel
def record_ratio(
    candidate: Record, branch_weights: Floats, weight: float, config: GrowthConfig, logs: Floats
) -> None:
    information = split_information(branch_weights, weight, config.epsilon, logs)
    if information > config.epsilon:
        candidate["split_info"] = information / weight
        candidate["gain_ratio"] = candidate["gain"] / candidate["split_info"]


@inline_kernel
def write_winner(
    node: Record, index: int, rows: NodeRows, mean: float, context: Context, out: Output
) -> None:
    """Makes a feature's best split the node's own."""
    candidate, first_entry = out.candidates[index], out.tallies[0]["entries"]
    node["gain"], node["n_children"], node["strict"] = candidate["gain"], 2, context.config.strict
    start_split(node, index, EACH_CATEGORY, first_entry)
    if is_cut_like_a_number(index, context):
        write_cut(node, candidate, rows, context, out.entries)
    elif context.config.subsets:
        write_groups(node, candidate["choice"], rows, mean, context, out.entries)
    else:
        node["n_children"] = context.data.features[index]["n_categories"]
    out.tallies[0]["entries"] += node["n_entries"]


@kernel
def _clear(candidate: Record, known: float) -> None:
    candidate["verdict"], candidate["known"] = Verdict.CONSTANT.value, known
    candidate["choice"], candidate["n_ways"], candidate["threshold"] = -1, 0, math.nan
    candidate["gain"] = candidate["penalty"] = 0.0
    candidate["split_info"] = candidate["gain_ratio"] = 0.0


@inline_kernel
def _record_threshold(
    candidate: Record, feature: SortedFeature, rows: NodeRows, context: Context
) -> None:
    data, cut = context.data, candidate["choice"]
    if not data.features[feature.number]["n_categories"] and cut < feature.n_known:
        found = threshold_at(feature.number, cut, rows, data, context.config)
        candidate["threshold"], candidate["below"], candidate["above"] = found
