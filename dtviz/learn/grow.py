"""The loop that grows a tree, the same for every algorithm: take a node, search, choose, split.

Nodes wait in a list instead of in recursive calls, so a tree may be of any depth. A ``turn`` is
an entry of that list. The ``tally`` counts the nodes and other things that have been made so far.
"""

from dtviz.kernels import Floats, Record, inline_kernel
from dtviz.learn.config import NO_LIMIT
from dtviz.learn.engine import partition, waiting
from dtviz.learn.engine.buffers import Context, NodeRows, Output, Stacks
from dtviz.learn.engine.sorted_feature import size_of
from dtviz.learn.engine.sorted_lists import hand_down_lists
from dtviz.learn.impurity import measure
from dtviz.learn.missing import follow_surrogates, to_shares
from dtviz.learn.search import search, write_winner
from dtviz.learn.selection import choose, reason_to_stop
from dtviz.learn.surrogates import find_surrogates
from dtviz.tree.arrays import Stop


def grow_nodes(context: Context, stacks: Stacks, out: Output, budget: int) -> None:
    """Splits waiting nodes until none is left or an array is too short. It also pauses after
    ``budget`` cells, so that Python can show progress or give up."""
    config, tally = context.config, out.tallies[0]
    best_first = config.max_leaves != NO_LIMIT
    while tally["waiting"] > 0 and budget > 0 and waiting.has_room(context, out):
        turn = waiting.next_turn(out, best_first)
        node, totals = out.nodes[turn["node"]], out.values[turn["node"]]
        rows = partition.rows_of(turn, stacks, len(context.data.x))
        budget -= len(rows.lists)
        if not node["weight"]:  # the root; other nodes are measured as they are made
            _measure(node, totals, rows, context)

        if tally["leaves"] >= config.max_leaves:
            node["n_children"], node["stop"] = 0, Stop.LEAF_LIMIT.value
        elif not turn["searched"]:
            _find_split(node, totals, rows, context, out)
            turn["searched"] = True
            if context.request.explain:
                return
            if best_first and node["n_children"]:
                continue  # another leaf may gain more

        if not node["n_children"]:
            waiting.end_turn(turn, stacks, tally)
        elif not _split(node, turn, rows, context, stacks, out) or context.request.one_split:
            return


@inline_kernel
def _find_split(
    node: Record, totals: Floats, rows: NodeRows, context: Context, out: Output
) -> None:
    """Gives the node its best split, or its reason to be a leaf."""
    config, request = context.config, context.request
    feature, stop = request.feature, reason_to_stop(node, config)
    if stop == Stop.NONE.value or request.explain:
        search(node, totals, rows, context, out)
        if feature < 0:
            features, tally = context.data.features, out.tallies[0]
            feature, reason = choose(node, out.candidates, features, config, tally)
            stop = stop or reason
        else:
            can_split = out.candidates[feature]["choice"] >= 0
            stop = Stop.NONE.value if can_split else Stop.NO_VALID_SPLIT.value
    node["stop"] = stop
    if stop == Stop.NONE.value:
        write_winner(node, feature, rows, totals[0], context, out)


@inline_kernel
def _split(
    node: Record, turn: Record, rows: NodeRows, context: Context, stacks: Stacks, out: Output
) -> bool:
    """Divides the node's rows among new children. Returns false if it must wait for more room."""
    config, buffers, tally = context.config, context.buffers, out.tallies[0]
    n_branches, side = node["n_children"], 1 - turn["side"]
    unplaced = partition.find_branches(node, out.entries, rows, context.data.x, buffers)
    to_shares(buffers.shares[:n_branches], config.epsilon)
    if not config.fractional:
        if config.max_surrogates and n_branches == 2:
            find_surrogates(node, rows, context, out)
        if unplaced:
            follow_surrogates(node, rows, context, out)
        unplaced = 0

    # Without fractional rows, the children need just as much room as their parent has.
    start = stacks.tops[side] if config.fractional else turn["start"]
    end = partition.lay_out(n_branches, unplaced, start, buffers)
    if end > len(stacks.sides[side].ids):
        tally["rows_needed"] = end
        return False
    waiting.end_turn(turn, stacks, tally)
    partition.hand_down_rows(rows, n_branches, unplaced, stacks.sides[side], buffers)
    _add_children(node, side, context, stacks, out)
    hand_down_lists(rows, n_branches, unplaced, stacks.sides[side].lists, buffers)
    if config.fractional:
        tally["fractional_cells"] += max(len(rows.ids) - node["weight"], 0) * len(context.data.x)
    return True


@inline_kernel
def _add_children(node: Record, side: int, context: Context, stacks: Stacks, out: Output) -> None:
    """Measures the children, and lets those wait that may be split."""
    tally, one_split = out.tallies[0], context.request.one_split
    node["first_child"] = tally["nodes"]
    tally["nodes"] += node["n_children"]
    tally["leaves"] += node["n_children"] - 1
    for branch in range(node["n_children"] - 1, -1, -1):
        index, place = node["first_child"] + branch, context.buffers.children[branch]
        child = out.nodes[index]
        child["depth"], child["share"] = node["depth"] + 1, context.buffers.shares[branch]
        rows = partition.block(stacks.sides[side], place["start"], place["length"], 0)
        _measure(child, out.values[index], rows, context)
        child["stop"] = reason_to_stop(child, context.config)
        place["waits"] = child["stop"] == Stop.NONE.value or (one_split and child["weight"] > 0)
        if place["waits"]:
            waiting.add_turn(index, side, place, stacks, out)


@inline_kernel
def _measure(node: Record, totals: Floats, rows: NodeRows, context: Context) -> None:
    config = context.config
    measure(rows.targets, rows.weights, node, totals, config, context.buffers.logs)
    node["size"] = node["weight"] if config.fractional else size_of(rows.ids, context.data.counts)
