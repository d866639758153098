"""The grower's loop, the same for every algorithm: take a node, search, choose, split.

Nodes wait on a stack instead of in recursive calls, so a tree may be of any depth. Their rows
lie on two stacks, and a node's children are always written to the other one.
"""

import math

from dtviz.kernels import Floats, Ints, Longs, Record, Records, inline_kernel
from dtviz.learn.candidates import Verdict
from dtviz.learn.categories import write_groups
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine import partition
from dtviz.learn.engine.buffers import Data, Output, Request, Rows, Scratch
from dtviz.learn.engine.partition import SIZE, START, block
from dtviz.learn.engine.sorting import count_known
from dtviz.learn.impurity import measure
from dtviz.learn.search import place_threshold, search
from dtviz.learn.selection import choose, reason_to_stop
from dtviz.learn.surrogates import find_surrogates
from dtviz.tree.arrays import NOT_SOUGHT, Stop

_CELLS_PER_CALL = 20_000_000  # then Python gets a turn, to show progress or give up


def grow_nodes(
    data: Data,
    config: GrowthConfig,
    request: Request,
    stacks: tuple[Rows, Rows],
    tops: Longs,
    out: Output,
    tallies: Records,
    scratch: Scratch,
    curve: Floats,
) -> None:
    """Splits waiting nodes until none is left, its turn is over, or an array is too short."""
    tally, n_features, cells = tallies[0], len(data.x), 0
    most_branches, most_groups = scratch.counts.shape[1], 0
    for feature in range(n_features):
        most_groups += data.n_categories[feature]

    while (
        tally["pending"] > 0
        and cells < _CELLS_PER_CALL
        and tally["nodes"] + most_branches <= len(out.nodes)
        and tally["pending"] + most_branches <= len(out.pending)
        and tally["groups"] + most_groups <= len(out.groups)
        and tally["surrogates"] + config.max_surrogates <= len(out.surrogates)
    ):
        waiting = out.pending[tally["pending"] - 1]
        index, side = waiting["node"], waiting["side"]
        node, totals, other = out.nodes[index], out.values[index], 1 - side
        rows = block(stacks[side], waiting["start"], waiting["size"], n_features)
        if index == 0 and node["weight"] == 0:
            measure(node, totals, rows.weights, rows.targets, config, scratch.logs)
        cells += len(rows.lists)

        n_groups, n_surrogates, unknown = tally["groups"], tally["surrogates"], 0
        feature = _pick_feature(node, totals, rows, data, config, request, scratch, tally, curve)
        if feature >= 0:
            _set_test(node, feature, rows, data, config, request, scratch, out.groups, tally)
        if request.explain:
            return
        if feature >= 0:
            unknown = _find_branches(node, rows, data, config, scratch, out, tally)
            needed = partition.lay_out(node["n_children"], unknown, tops[other], scratch)
            if needed > len(stacks[other].ids):  # the node is taken up again when there is room
                tally["rows_needed"], node["n_children"] = needed, 0
                tally["groups"], tally["surrogates"] = n_groups, n_surrogates
                return
        tally["pending"] -= 1
        tops[side] = waiting["release"]
        if feature >= 0:
            stack = stacks[other]
            partition.hand_down_rows(rows, node["n_children"], stack, scratch)
            if _add_children(node, other, stack, tops, config, request, scratch, out, tally):
                partition.hand_down_lists(rows, node["n_children"], unknown, stack.lists, scratch)
            tally["fractional_cells"] += (len(rows.ids) - node["weight"]) * n_features
        if request.alone:
            return


@inline_kernel
def _pick_feature(
    node: Record,
    totals: Floats,
    rows: Rows,
    data: Data,
    config: GrowthConfig,
    request: Request,
    scratch: Scratch,
    tally: Record,
    curve: Floats,
) -> int:
    """The feature to split on, or -1 once the node has been given its reason to be a leaf."""
    feature, stop = request.feature, reason_to_stop(node, config)
    if feature < 0:
        if stop == Stop.NONE.value or request.explain:
            search(node, totals, rows, 0, len(data.x), data, config, request, scratch, curve)
            feature, verdict = choose(node, scratch.candidates, data.in_average, config, tally)
            stop = stop or verdict
        node["stop"] = stop
        if stop != Stop.NONE.value:
            return -1
    candidate = scratch.candidates[feature]
    if request.feature >= 0 or (data.n_categories[feature] and config.subsets):
        # Searching the winner again brings its groups back into the scratch arrays.
        search(node, totals, rows, feature, feature + 1, data, config, request, scratch, curve)
        if request.feature < 0:
            candidate["verdict"] = Verdict.CHOSEN.value
    if candidate["cut"] < 0:
        node["stop"] = Stop.NO_VALID_SPLIT.value
        return -1
    return feature


@inline_kernel
def _set_test(
    node: Record,
    feature: int,
    rows: Rows,
    data: Data,
    config: GrowthConfig,
    request: Request,
    scratch: Scratch,
    groups: Ints,
    tally: Record,
) -> None:
    """Writes the feature's best split into the node."""
    candidate, n_categories = scratch.candidates[feature], data.n_categories[feature]
    node["feature"], node["gain"], node["stop"] = feature, candidate["gain"], Stop.NONE.value
    node["n_children"], node["threshold"] = 2, math.nan
    if not n_categories:
        place_threshold(candidate, feature, rows, data, config, request)
        node["threshold"] = candidate["threshold"]
        node["below"], node["above"] = candidate["below"], candidate["above"]
    elif config.subsets:
        column = rows.lists[feature * len(rows.ids) : (feature + 1) * len(rows.ids)]
        column, start = column[: count_known(column)], tally["groups"]
        count = write_groups(column, rows, data.x[feature], scratch.counts[0], groups, start)
        node["group_start"], node["group_count"], tally["groups"] = start, count, start + count
    else:
        node["n_children"] = n_categories


@inline_kernel
def _find_branches(
    node: Record,
    rows: Rows,
    data: Data,
    config: GrowthConfig,
    scratch: Scratch,
    out: Output,
    tally: Record,
) -> int:
    """Returns how many rows must go down every branch."""
    unknown = partition.apply_test(node, rows, data, config, out.groups, scratch)
    if config.fractional:
        return unknown
    if config.max_surrogates:
        node["surrogate_count"] = NOT_SOUGHT
        if unknown or config.all_surrogates:
            find_surrogates(node, rows, data, config, scratch, out, tally)
    if unknown:
        partition.apply_surrogates(node, rows, data, config, out, scratch)
    return 0


@inline_kernel
def _add_children(
    node: Record,
    side: int,
    stack: Rows,
    tops: Longs,
    config: GrowthConfig,
    request: Request,
    scratch: Scratch,
    out: Output,
    tally: Record,
) -> bool:
    """Measures the children, and lets those wait that may be split. Returns whether any do."""
    node["first_child"], waited_before = tally["nodes"], tally["pending"]
    tally["nodes"] += node["n_children"]
    for branch in range(node["n_children"] - 1, -1, -1):
        index = node["first_child"] + branch
        start, size = scratch.counts[START, branch], scratch.counts[SIZE, branch]
        child, end = out.nodes[index], start + size
        child["depth"], child["share"] = node["depth"] + 1, scratch.amounts[0, branch]
        weights, targets = stack.weights[start:end], stack.targets[start:end]
        measure(child, out.values[index], weights, targets, config, scratch.logs)
        child["stop"] = reason_to_stop(child, config)
        if child["stop"] == Stop.NONE.value or (request.alone and child["weight"] > 0):
            waiting = out.pending[tally["pending"]]
            waiting["node"], waiting["side"] = index, side
            waiting["start"], waiting["size"], waiting["release"] = start, size, tops[side]
            tops[side] = end
            tally["pending"] += 1
    return bool(tally["pending"] > waited_before)
