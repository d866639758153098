"""Hands a node's rows and sorted lists down to its children, so that nothing is sorted twice.

A child numbers its rows afresh: first those that were sent to it, then the fractions of
those that went down every branch.
"""

import numpy as np

from dtviz.kernels import Floats, Ints, Longs, Record, Records, inline_kernel, loop
from dtviz.learn.engine.buffers import Buffers, NodeRows, Stacks
from dtviz.learn.engine.sorting import RANK, ROW
from dtviz.tree.splits import UNKNOWN, branch_of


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
    cells, count = buffers.cells[: len(rows.ids)], node["n_children"]
    _fetch(rows.ids, x[node["feature"]], cells)
    _place(cells, node, entries, buffers.branches)
    return _weigh(rows.weights, buffers.branches, buffers.shares[:count], buffers.children)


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
def hand_down_rows(rows: NodeRows, n_branches: int, stack: NodeRows, buffers: Buffers) -> None:
    children = buffers.children[:n_branches]
    _copy_rows(
        buffers.branches[: len(rows.ids)], rows, buffers.shares, children, stack, buffers.places
    )


@loop
def _copy_rows(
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


@inline_kernel
def hand_down_lists(
    rows: NodeRows, n_branches: int, unplaced: int, lists: Longs, buffers: Buffers
) -> None:
    size, children = len(rows.ids), buffers.children[:n_branches]
    if n_branches == 2 and unplaced == 0:
        _part_in_two(rows.lists, buffers.places[:size], children, lists)
    else:
        _part_in_many(rows.lists, buffers.places[:size], buffers.branches, children, lists)


@loop
def _part_in_two(columns: Longs, places: Ints, children: Records, lists: Longs) -> None:
    """The hottest loop of all, so it has no jump that the processor could mispredict."""
    size, n_features = len(places), len(columns) // len(places)
    for feature in range(n_features):
        column = columns[feature * size : (feature + 1) * size]
        first = children[0]["start"] * n_features + feature * children[0]["length"]
        second = children[1]["start"] * n_features + feature * children[1]["length"]
        if column[0] >> RANK == column[size - 1] >> RANK:  # equal values stay in the order of rows
            _count_from(column[0], lists[first : first + children[0]["length"]])
            _count_from(column[0], lists[second : second + children[1]["length"]])
            continue
        for index in range(size):
            word = column[index]
            place = places[word & ROW]
            side = place & 1
            lists[np.uint64(second if side else first)] = (word >> RANK << RANK) | (place >> 1)
            first += 1 - side
            second += side


@inline_kernel
def _count_from(word: int, column: Longs) -> None:
    for row in range(len(column)):
        column[row] = (word >> RANK << RANK) | row


@loop
def _part_in_many(
    columns: Longs, places: Ints, branches: Ints, children: Records, lists: Longs
) -> None:
    size, n_features = len(places), len(columns) // len(places)
    for feature in range(n_features):
        column = columns[feature * size : (feature + 1) * size]
        for branch in range(len(children)):
            child = children[branch]
            child["cursor"] = child["start"] * n_features + feature * child["length"]
        for index in range(size):
            row = column[index] & ROW
            word = (column[index] - row) | (places[row] >> 1)
            if branches[row] > UNKNOWN:
                child = children[np.uint32(branches[row])]
                lists[np.uint64(child["cursor"])] = word
                child["cursor"] += 1
                continue
            for branch in range(len(children)):
                child = children[branch]
                if child["length"] > child["sent"]:
                    lists[np.uint64(child["cursor"])] = word + child["sent"]
                    child["cursor"] += 1
