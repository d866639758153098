"""One feature's rows at a node, in sorted order, and the sums that the search needs of them."""

from typing import NamedTuple

import numpy as np

from dtviz.kernels import Floats, Ints, Longs, Record, inline_kernel, kernel, loop
from dtviz.learn.config import VARIANCE
from dtviz.learn.engine.buffers import GAPS, KNOWN, Context, NodeRows, TwoClasses
from dtviz.learn.engine.sorting import RANK, ROW, count_known, run_end
from dtviz.learn.impurity import class_impurity, tie_tolerance


class NodeFacts(NamedTuple):
    """What all the features of one node share."""

    weight: float
    weighted: bool  # some row's weight is not 1
    totals: Floats  # the class weights
    mean: float  # of a numeric target
    deviations: float  # their sum from the mean, which only rounding keeps from being 0
    tolerance: float  # of a gain times the weight
    chance_gain: float  # what one split gains, times the weight, where there is no pattern


class SortedFeature(NamedTuple):
    """The rows that a split of the feature can place. Their totals are in ``sums[KNOWN]``."""

    number: int
    rows: Longs
    n_known: int  # they come first; any others are gaps that can be split on
    weight: float


@inline_kernel
def describe_node(node: Record, totals: Floats, rows: NodeRows, context: Context) -> NodeFacts:
    config, weight = context.config, node["weight"]
    mean = deviations = chance_gain = 0.0
    weighted = _note_classes(rows.targets, rows.weights, context.buffers.two_classes)
    if config.impurity == VARIANCE:
        mean, deviations = totals[0], _deviations(rows.targets, rows.weights, totals[0])
    if config.split_penalty:
        cases = (
            _effective_cases(rows.weights, rows.ids, context.data.counts) if weighted else weight
        )
        chance_gain = node["impurity"] / cases
    tolerance = tie_tolerance(node, config) * weight
    return NodeFacts(weight, weighted, totals, mean, deviations, tolerance, chance_gain)


@inline_kernel
def sorted_feature(index: int, rows: NodeRows, facts: NodeFacts, context: Context) -> SortedFeature:
    config, sums, column = context.config, context.buffers.sums, rows.lists[span(index, rows)]
    n_known, regression, gaps = count_known(column), config.impurity == VARIANCE, 0.0
    if n_known < len(column) and not config.split_on_gaps:
        gaps = add_up(column[n_known:], rows, sums[GAPS], facts.mean, regression)
        column = column[:n_known]
    for code in range(len(facts.totals)):
        total = facts.deviations if regression else facts.totals[code]
        sums[KNOWN, code] = total - sums[GAPS, code] if gaps else total
    return SortedFeature(index, column, n_known, max(facts.weight - gaps, 0.0) if n_known else 0.0)


@inline_kernel
def is_constant(feature: SortedFeature) -> bool:
    column = feature.rows
    return bool(feature.weight <= 0 or column[0] >> RANK == column[len(column) - 1] >> RANK)


@inline_kernel
def known_impurity(
    feature: SortedFeature, rows: NodeRows, facts: NodeFacts, context: Context
) -> float:
    totals = context.buffers.sums[KNOWN]
    if context.config.impurity != VARIANCE:
        return class_impurity(totals, feature.weight, context.config, context.buffers.logs)
    return float(_squares(feature.rows, rows, facts.mean) - totals[0] * totals[0] / feature.weight)


@inline_kernel
def tabulate(column: Longs, rows: NodeRows, mean: float, context: Context) -> int:
    """Fills in the table of categories against classes. Returns how many categories occur."""
    config, buffers, counts = context.config, context.buffers, context.data.counts
    count, start = 0, 0
    while start < len(column):
        run = column[start : run_end(column, start)]
        weight = add_up(run, rows, buffers.table[count], mean, config.impurity == VARIANCE)
        buffers.category_weights[count], category = weight, buffers.categories[count]
        category["start"] = start
        category["size"] = weight if config.fractional else count_cases(run, rows.ids, counts)
        count, start = count + 1, start + len(run)
    return count


@inline_kernel
def span(index: int, rows: NodeRows) -> slice:
    """Where a feature's sorted list lies in ``rows.lists``."""
    return slice(index * len(rows.ids), (index + 1) * len(rows.ids))


@inline_kernel
def value_at(column: Longs, place: int, ids: Ints, cells: Floats) -> float:
    return float(cells[ids[column[place] & ROW]])


@inline_kernel
def cases_of(row: int, ids: Ints, counts: Floats) -> float:
    return float(counts[ids[row]]) if len(counts) else 1.0


@kernel
def count_cases(column: Longs, ids: Ints, counts: Floats) -> float:
    cases = 0.0 if len(counts) else float(len(column))
    for place in range(len(column) if len(counts) else 0):
        cases += counts[ids[column[place] & ROW]]
    return cases


@kernel
def size_of(ids: Ints, counts: Floats) -> float:
    cases = 0.0 if len(counts) else float(len(ids))
    for row in range(len(ids) if len(counts) else 0):
        cases += counts[ids[row]]
    return cases


@loop
def add_up(column: Longs, rows: NodeRows, totals: Floats, mean: float, regression: bool) -> float:
    """Totals the class weights of some rows, or their deviations. Returns their weight."""
    weight = deviations = 0.0
    for code in range(len(totals)):
        totals[code] = 0.0
    for place in range(len(column)):
        row = column[place] & ROW
        weight += rows.weights[row]
        if regression:
            deviations += rows.weights[row] * (rows.targets[row] - mean)
        else:
            totals[np.uint32(rows.targets[row])] += rows.weights[row]
    totals[0] += deviations
    return weight


@loop
def _note_classes(targets: Floats, weights: Floats, classes: TwoClasses) -> bool:
    """Returns whether any weight differs from 1."""
    weighted = False
    for row in range(len(targets)):
        classes.labels[row] = targets[row] == 1
        weighted |= weights[row] != 1
    for row in range(len(targets) if weighted else 0):
        classes.signed_weights[row] = weights[row] if targets[row] == 1 else -weights[row]
    return weighted


@loop
def _deviations(targets: Floats, weights: Floats, mean: float) -> float:
    total = 0.0
    for row in range(len(targets)):
        total += weights[row] * (targets[row] - mean)
    return total


@loop
def _squares(column: Longs, rows: NodeRows, mean: float) -> float:
    squares = 0.0
    for place in range(len(column)):
        row = column[place] & ROW
        squares += rows.weights[row] * (rows.targets[row] - mean) * (rows.targets[row] - mean)
    return squares


@loop
def _effective_cases(weights: Floats, ids: Ints, counts: Floats) -> float:
    """Unequal weights hold less information than equal ones: (Σ w)² / Σ w² (Kish 1965)."""
    weight = squares = 0.0
    for row in range(len(weights)):
        weight += weights[row]
        squares += weights[row] * weights[row] / cases_of(row, ids, counts)
    return weight * weight / squares
