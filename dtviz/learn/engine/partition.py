"""Hands a node's rows down to its children.

A child numbers its rows afresh: first those that were sent to it, then the fractions of
those that went down every branch.
"""

import numpy as np

from dtviz.kernels import Floats, Ints, Longs, Record, Records, inline_kernel, loop
from dtviz.learn.engine.buffers import Buffers, NodeRows, Stacks
from dtviz.learn.engine.sorted_feature import span, value_at
from dtviz.learn.engine.sorting import ROW, count_known
from dtviz.tree.splits import ONE_CUT, UNKNOWN, branch_of


@inline_kernel
def block(stack: NodeRows, start: int, length: int, n_features: int) -> NodeRows:
    end = start + length
    lists = stack.lists[start * n_features : end * n_features]
    return NodeRows(stack.ids[start:end], stack.weights[start:end], stack.targets[start:end], lists)


@inline_kernel
def rows_of(turn: Record, stacks: Stacks, n_features: int) -> NodeRows:
    return block(stacks.sides[turn["side"]], turn["start"], turn["length"], n_features)


@inline_kernel
def find_branches(
    node: Record, entries: Records, rows: NodeRows, x: Floats, buffers: Buffers
) -> int:
    """Notes each row's branch, and each branch's rows and weight. Returns how many have none."""
    cells, branches, shares = x[node["feature"]], buffers.branches, buffers.shares
    if node["form"] == ONE_CUT and len(rows.lists):
        column = rows.lists[span(node["feature"], rows)]
        _place_in_order(column, rows.ids, cells, node, entries, branches)
    else:
        _fetch(rows.ids, cells, buffers.cells)
        _place(buffers.cells[: len(rows.ids)], node, entries, branches)
    if node["n_children"] == 2:
        return _weigh_two(rows.weights, branches, shares, buffers.children)
    return _weigh(rows.weights, branches, shares[: node["n_children"]], buffers.children)


@loop
def _place_in_order(
    column: Longs, ids: Ints, cells: Floats, node: Record, entries: Records, branches: Ints
) -> None:
    """In the sorted list, a bisection finds where the second branch begins."""
    n_known = count_known(column)
    cut, high = 0, n_known
    while cut < high:
        middle = (cut + high) >> 1
        if branch_of(node, value_at(column, middle, ids, cells), entries):
            high = middle
        else:
            cut = middle + 1
    for place in range(n_known):
        branches[column[place] & ROW] = place >= cut
    for place in range(n_known, len(column)):
        branches[column[place] & ROW] = node["gap_branch"]


@loop
def _fetch(ids: Ints, column: Floats, cells: Floats) -> None:
    """The cells lie far apart. In a loop of their own, many are fetched at the same time."""
    for row in range(len(ids)):
        cells[row] = column[np.uint32(ids[row])]


@loop
def _place(cells: Floats, node: Record, entries: Records, branches: Ints) -> None:
    for row in range(len(cells)):
        branches[row] = branch_of(node, cells[row], entries)


@loop
def _weigh(weights: Floats, branches: Ints, branch_weights: Floats, children: Records) -> int:
    for branch in range(len(branch_weights)):
        branch_weights[branch], children[branch]["sent"] = 0.0, 0
    unplaced = 0
    for row in range(len(weights)):
        if branches[row] == UNKNOWN:
            unplaced += 1
        else:
            taken = np.uint32(branches[row])
            branch_weights[taken] += weights[row]
            children[taken]["sent"] += 1
    return unplaced


@loop
def _weigh_two(weights: Floats, branches: Ints, branch_weights: Floats, children: Records) -> int:
    """As ``_weigh``, with the sums in variables, which is several times faster."""
    first, second, n_first, n_second = 0.0, 0.0, 0, 0
    for row in range(len(weights)):
        is_first, is_second = int(branches[row] == 0), int(branches[row] == 1)
        first, n_first = first + weights[row] * is_first, n_first + is_first
        second, n_second = second + weights[row] * is_second, n_second + is_second
    branch_weights[0], children[0]["sent"] = first, n_first
    branch_weights[1], children[1]["sent"] = second, n_second
    return len(weights) - n_first - n_second


@inline_kernel
def lay_out(n_branches: int, unplaced: int, start: int, buffers: Buffers) -> int:
    """Gives each child its place on a stack, the first child on top. Returns where they end."""
    for branch in range(n_branches - 1, -1, -1):
        child = buffers.children[branch]
        fractions = unplaced if buffers.shares[branch] > 0 else 0
        child["start"], child["length"] = start, child["sent"] + fractions
        start += child["length"]
    return start


@inline_kernel
def hand_down_rows(
    rows: NodeRows, n_branches: int, unplaced: int, stack: NodeRows, buffers: Buffers
) -> None:
    branches, children = buffers.branches[: len(rows.ids)], buffers.children[:n_branches]
    if n_branches == 2 and unplaced == 0:
        _copy_in_two(branches, rows, children, stack, buffers.places)
    else:
        _copy_in_many(branches, rows, buffers.shares, children, stack, buffers.places)


@loop
def _copy_in_two(
    branches: Ints, rows: NodeRows, children: Records, stack: NodeRows, places: Ints
) -> None:
    n_second = 0
    for row in range(len(branches)):
        side = branches[row]
        number = n_second if side else row - n_second
        places[row], n_second = 2 * number + side, n_second + side
        _copy_row(rows, row, 1.0, stack, children[np.uint32(side)]["start"] + number)


@loop
def _copy_in_many(
    branches: Ints, rows: NodeRows, shares: Floats, children: Records, stack: NodeRows, places: Ints
) -> None:
    unplaced = 0
    for branch in range(len(children)):
        children[branch]["cursor"] = 0
    for row in range(len(rows.ids)):
        if branches[row] != UNKNOWN:
            child = children[np.uint32(branches[row])]
            places[row] = 2 * child["cursor"] + (branches[row] & 1)
            _copy_row(rows, row, 1.0, stack, child["start"] + child["cursor"])
            child["cursor"] += 1
            continue
        for branch in range(len(children)):
            if shares[branch] > 0:
                at = children[branch]["start"] + children[branch]["sent"] + unplaced
                _copy_row(rows, row, shares[branch], stack, at)
        places[row] = 2 * unplaced
        unplaced += 1


@inline_kernel
def _copy_row(rows: NodeRows, row: int, share: float, stack: NodeRows, place: int) -> None:
    at = np.uint64(place)  # unsigned, to spare the check for a negative index
    stack.ids[at], stack.targets[at] = rows.ids[row], rows.targets[row]
    stack.weights[at] = rows.weights[row] * share
