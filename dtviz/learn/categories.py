"""Splits a categorical feature: one branch for each category (ID3, C4.5), or two groups (CART)."""

from dtviz.kernels import Record, Records, inline_kernel, kernel
from dtviz.learn.branch_table import gain_of
from dtviz.learn.candidates import BestSplit
from dtviz.learn.config import GrowthConfig
from dtviz.learn.cuts import write_gaps_alone
from dtviz.learn.engine.buffers import KNOWN, Buffers, Context, NodeRows
from dtviz.learn.engine.category_order import order_categories
from dtviz.learn.engine.sorted_feature import (
    NodeFacts,
    SortedFeature,
    span,
    tabulate,
    value_at,
)
from dtviz.learn.engine.sorting import count_known
from dtviz.learn.penalties import penalty_of
from dtviz.tree.splits import GROUPS, UNKNOWN, add_entry

MOST_TRIED_IN_FULL = 12  # categories; each one more doubles the number of groupings


@inline_kernel
def branch_for_each(
    feature: SortedFeature, rows: NodeRows, facts: NodeFacts, context: Context
) -> BestSplit:
    config, buffers = context.config, context.buffers
    count = tabulate(feature.rows, rows, facts.mean, context)
    table, weights = buffers.table[:count], buffers.category_weights[:count]
    gain = gain_of(table, weights, buffers.sums[KNOWN], config, buffers.logs)
    large = 0
    for category in range(count):
        large += buffers.categories[category]["size"] > config.min_leaf - config.tolerance
    allowed = large >= 2 and (config.two_large_enough or large == count)
    return BestSplit(
        0, allowed, gain, penalty=0.0, n_ways=0, branch_weights=weights, gap_branch=UNKNOWN
    )


@inline_kernel
def two_groups(
    feature: SortedFeature, rows: NodeRows, facts: NodeFacts, context: Context
) -> BestSplit:
    """Where gaps can be split on, they are one more category."""
    config, buffers = context.config, context.buffers
    count = tabulate(feature.rows, rows, facts.mean, context)
    gain, left, grouping = _best_grouping(count, facts.tolerance, config, buffers)
    weights = buffers.branch_weights[:2]
    weights[0], weights[1] = left, feature.weight - left
    penalty = penalty_of(count, False, facts.chance_gain, config)
    n_ways = count if config.split_penalty else 0
    return BestSplit(grouping, grouping >= 0, gain, penalty, n_ways, weights, UNKNOWN)


@kernel
def _best_grouping(
    count: int, tolerance: float, config: GrowthConfig, buffers: Buffers
) -> tuple[float, float, int]:
    """Moves one category at a time between the groups, and scores the table after each move.

    Returns the best gain, the weight of one group, and the number of moves (-1 if none is allowed).
    """
    categories, table, totals = buffers.categories, buffers.two_branches, buffers.sums[KNOWN]
    weights, in_full = buffers.branch_weights[:2], _prepare(count, buffers)
    weights[0] = weights[1] = size = moved_size = 0.0
    for category in range(count):
        weights[0] += buffers.category_weights[category]
        size += categories[category]["size"]
    for column in range(len(totals)):
        table[0, column], table[1, column] = totals[column], 0.0

    best, best_weight, found = 0.0, 0.0, -1
    for step in range(1, 1 << (count - 1) if in_full else count):
        category = _gray_flip(step) if in_full else categories[step - 1]["order"]
        sign = 1.0 if not in_full or _gray_code(step) >> category & 1 else -1.0
        moved_size += sign * categories[category]["size"]
        weights[0] -= sign * buffers.category_weights[category]
        weights[1] += sign * buffers.category_weights[category]
        for column in range(len(totals)):
            table[1, column] += sign * buffers.table[category, column]
            table[0, column] = totals[column] - table[1, column]
        if min(moved_size, size - moved_size) > max(config.min_leaf - config.tolerance, 0.0):
            gain = gain_of(table, weights, totals, config, buffers.logs)
            if found < 0 or gain > best + tolerance:
                best, best_weight, found = gain, weights[1], step
    return best, best_weight, found


@kernel
def _prepare(count: int, buffers: Buffers) -> bool:
    """Whether all groupings must be tried. If not, puts the categories in the order to try."""
    if buffers.table.shape[1] > 2 and count <= MOST_TRIED_IN_FULL:
        return True
    order_categories(count, buffers)
    return False


@kernel
def _gray_code(step: int) -> int:
    """Goes through all groupings by moving one category at a time. Each bit is a category."""
    return step ^ (step >> 1)


@kernel
def _gray_flip(step: int) -> int:
    """The category that moves at this step."""
    category = 0
    while (step >> category) & 1 == 0:
        category += 1
    return category


@inline_kernel
def write_groups(
    split: Record, grouping: int, rows: NodeRows, mean: float, context: Context, entries: Records
) -> None:
    """Stores the grouping that ``two_groups`` found."""
    column = rows.lists[span(split["feature"], rows)]
    column = column if context.config.split_on_gaps else column[: count_known(column)]
    count, cells = tabulate(column, rows, mean, context), context.data.x[split["feature"]]
    _assign_branches(count, grouping, context.buffers)
    split["form"], categories, with_gaps = GROUPS, context.buffers.categories, 0
    for index in range(count):  # gaps are the last category
        with_gaps += categories[index]["branch"] == categories[count - 1]["branch"]
    for index in range(count):
        category = categories[index]
        code = value_at(column, category["start"], rows.ids, cells)
        if code == code:
            add_entry(split, code, category["branch"], entries)
        elif with_gaps > 1:
            split["gap_branch"] = category["branch"]
        else:
            split["n_entries"] = 0
            write_gaps_alone(split, entries)


@kernel
def _assign_branches(count: int, grouping: int, buffers: Buffers) -> None:
    """As in rpart, the group with the lower mean target, or mean class code, comes first."""
    categories, table, in_full = buffers.categories, buffers.table, _prepare(count, buffers)
    for place in range(count):
        if in_full:
            categories[place]["branch"] = _gray_code(grouping) >> place & 1
        else:
            categories[categories[place]["order"]]["branch"] = place < grouping
    weight = total = second_weight = second_total = 0.0
    for category in range(count):
        amount = table[category, 0] if table.shape[1] == 1 else 0.0
        for code in range(1, table.shape[1]):
            amount += code * table[category, code]
        weight, total = weight + buffers.category_weights[category], total + amount
        second_weight += categories[category]["branch"] * buffers.category_weights[category]
        second_total += categories[category]["branch"] * amount
    if second_total * weight < total * second_weight:
        for category in range(count):
            categories[category]["branch"] ^= 1
