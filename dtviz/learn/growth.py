"""The grower's loop, the same for every algorithm: take a node, search, choose, split.

Nodes wait on a stack instead of in recursive calls, so a tree may be of any depth. Their rows
lie on two stacks, and a node's children are always written to the other one.
"""

import math

from dtviz.kernels import Floats, Longs, Record, Records, kernel
from dtviz.learn import partition
from dtviz.learn.categories import write_groups
from dtviz.learn.impurity import measure
from dtviz.learn.partition import SIZE, START, block
from dtviz.learn.rules import Rules
from dtviz.learn.search import place_threshold, search
from dtviz.learn.selection import choose, reason_to_stop
from dtviz.learn.sorting import count_known
from dtviz.learn.surrogates import find_surrogates
from dtviz.learn.workspace import Data, Output, Request, Rows, Scratch
from dtviz.tree.arrays import NOT_SOUGHT, Stop

_CELLS_PER_CALL = 20_000_000  # then Python gets a turn, to show progress or give up


def grow_nodes(
    data: Data,
    rules: Rules,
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
    most_groups = 0
    for feature in range(n_features):
        most_groups += data.n_categories[feature]

    while tally["pending"] > 0 and cells < _CELLS_PER_CALL:
        if (
            tally["nodes"] + scratch.counts.shape[1] > len(out.nodes)
            or tally["groups"] + most_groups > len(out.groups)
            or tally["surrogates"] + rules.max_surrogates > len(out.surrogates)
        ):
            return
        waiting = out.pending[tally["pending"] - 1]
        index, side, release = waiting["node"], waiting["side"], waiting["release"]
        node, totals = out.nodes[index], out.values[index]
        rows = block(stacks[side], waiting["start"], waiting["size"], n_features)
        if index == 0 and node["weight"] == 0:
            measure(node, totals, rows.weights, rows.targets, rules, scratch.logs)
        cells += len(rows.lists)

        n_groups, unknown = tally["groups"], 0
        if _pick_test(node, totals, rows, data, rules, request, scratch, out, tally, curve):
            unknown = _find_branches(node, rows, data, rules, scratch, out, tally)
            needed = partition.lay_out(node["n_children"], unknown, tops[1 - side], scratch)
            if needed > len(stacks[1 - side].ids) and not request.explain:
                tally["rows_needed"], tally["groups"], node["n_children"] = needed, n_groups, 0
                return
        tally["pending"] -= 1
        tops[side] = release
        if request.explain:
            return
        if node["n_children"]:
            _add_children(
                node, rows, 1 - side, stacks[1 - side], tops, rules, request, scratch, out, tally
            )
            if (
                tally["pending"]
                and out.pending[tally["pending"] - 1]["node"] >= node["first_child"]
            ):
                lists = stacks[1 - side].lists
                partition.hand_down_lists(
                    rows, n_features, node["n_children"], unknown, lists, scratch
                )
            tally["fractional_cells"] += (len(rows.ids) - node["weight"]) * n_features
        if request.alone:
            return


@kernel
def _pick_test(
    node: Record,
    totals: Floats,
    rows: Rows,
    data: Data,
    rules: Rules,
    request: Request,
    scratch: Scratch,
    out: Output,
    tally: Record,
    curve: Floats,
) -> bool:
    """Gives the node its test, or its reason to be a leaf."""
    feature, stop = request.feature, reason_to_stop(node, rules)
    if feature < 0:
        if stop == Stop.NONE.value or request.explain:
            search(node, totals, rows, 0, len(data.x), data, rules, request, scratch, curve)
            feature, verdict = choose(node, scratch.candidates, data.in_average, rules, tally)
            stop = stop or verdict
        node["stop"] = stop
        if stop != Stop.NONE.value:
            return False
    candidate, n_categories = scratch.candidates[feature], data.n_categories[feature]
    if request.feature >= 0 or (n_categories and rules.subsets):
        # Searching the winner again brings its groups back into the scratch arrays.
        verdict = candidate["verdict"]
        search(node, totals, rows, feature, feature + 1, data, rules, request, scratch, curve)
        if request.feature < 0:
            candidate["verdict"] = verdict
    if candidate["cut"] < 0:
        node["stop"] = Stop.NO_VALID_SPLIT.value
        return False

    node["feature"], node["gain"], node["stop"] = feature, candidate["gain"], Stop.NONE.value
    node["n_children"], node["threshold"] = 2, math.nan
    if not n_categories:
        place_threshold(candidate, feature, rows, data, rules, request)
        node["threshold"] = candidate["threshold"]
        node["below"], node["above"] = candidate["below"], candidate["above"]
    elif rules.subsets:
        column = rows.lists[feature * len(rows.ids) : (feature + 1) * len(rows.ids)]
        column, start = column[: count_known(column)], tally["groups"]
        count = write_groups(column, rows, data.x[feature], scratch.counts[0], out.groups, start)
        node["group_start"], node["group_count"], tally["groups"] = start, count, start + count
    else:
        node["n_children"] = n_categories
    return True


@kernel
def _find_branches(
    node: Record, rows: Rows, data: Data, rules: Rules, scratch: Scratch, out: Output, tally: Record
) -> int:
    """Returns how many rows must go down every branch."""
    unknown = partition.apply_test(node, rows, data, rules, out.groups, scratch)
    if rules.fractional:
        return unknown
    if rules.max_surrogates:
        node["surrogate_count"] = NOT_SOUGHT
        if unknown or rules.all_surrogates:
            find_surrogates(node, rows, data, rules, scratch, out, tally)
    if unknown:
        partition.apply_surrogates(node, rows, data, rules, out, scratch)
    return 0


@kernel
def _add_children(
    node: Record,
    rows: Rows,
    side: int,
    stack: Rows,
    tops: Longs,
    rules: Rules,
    request: Request,
    scratch: Scratch,
    out: Output,
    tally: Record,
) -> None:
    """Measures the children, and lets those wait that may be split in their turn."""
    partition.hand_down_rows(rows, node["n_children"], stack, scratch)
    node["first_child"] = tally["nodes"]
    tally["nodes"] += node["n_children"]
    for branch in range(node["n_children"] - 1, -1, -1):
        index = node["first_child"] + branch
        start, size = scratch.counts[START, branch], scratch.counts[SIZE, branch]
        child, end = out.nodes[index], start + size
        child["depth"], child["share"] = node["depth"] + 1, scratch.amounts[0, branch]
        weights, targets = stack.weights[start:end], stack.targets[start:end]
        measure(child, out.values[index], weights, targets, rules, scratch.logs)
        child["stop"] = reason_to_stop(child, rules)
        if child["stop"] == Stop.NONE.value or (request.alone and child["weight"] > 0):
            waiting = out.pending[tally["pending"]]
            waiting["node"], waiting["side"] = index, side
            waiting["start"], waiting["size"], waiting["release"] = start, size, tops[side]
            tops[side] = end
            tally["pending"] += 1
