"""Hands a node's rows and sorted lists down to its children, so that nothing is sorted twice.

A child numbers its rows afresh: first those that were sent to it, then the fractions of
those that went down every branch.
"""

import numpy as np

from dtviz.kernels import Floats, Ints, Longs, Record, kernel
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine.buffers import Data, Output, Rows, Scratch
from dtviz.learn.engine.sorting import RANK, ROW
from dtviz.tree.routing import UNKNOWN, branch_of, surrogate_branch

SENT, SIZE, START, CURSOR = 0, 1, 2, 3  # the rows of scratch.counts, one entry a branch


@kernel
def block(stack: Rows, start: int, size: int, n_features: int) -> Rows:
    end = start + size
    lists = stack.lists[start * n_features : end * n_features]
    return Rows(stack.ids[start:end], stack.weights[start:end], stack.targets[start:end], lists)


@kernel
def apply_test(
    node: Record, rows: Rows, data: Data, config: GrowthConfig, groups: Ints, scratch: Scratch
) -> int:
    """Finds each row's branch and each branch's share. Returns how many rows have no branch."""
    cells, shares, sent = data.x[node["feature"]], scratch.amounts[0], scratch.counts[SENT]
    # The cells lie far apart. In a loop of their own, many are fetched at the same time.
    for row in range(len(rows.ids)):
        scratch.cells[row] = cells[np.uint32(rows.ids[row])]
    for branch in range(node["n_children"]):
        shares[branch], sent[branch] = 0.0, 0
    unknown = 0
    for row in range(len(rows.ids)):
        branch = scratch.branches[row] = branch_of(node, scratch.cells[row], groups, config.strict)
        if branch == UNKNOWN:
            unknown += 1
        else:
            shares[branch] += rows.weights[row]
            sent[branch] += 1
    to_shares(shares[: node["n_children"]], config.epsilon)
    return unknown


@kernel
def to_shares(weights: Floats, epsilon: float) -> None:
    """Divides the branches' known weights by their sum. With none known, all share alike."""
    known = 0.0
    for branch in range(len(weights)):
        known += weights[branch]
    for branch in range(len(weights)):
        share = weights[branch] / known if known > epsilon else 1 / len(weights)
        weights[branch] = share if share > epsilon else 0.0


@kernel
def apply_surrogates(
    node: Record, rows: Rows, data: Data, config: GrowthConfig, out: Output, scratch: Scratch
) -> None:
    """Gives the rows without a branch one: by a surrogate, or else the larger side."""
    larger = int(scratch.amounts[0, 1] > 0.5)
    for row in range(len(rows.ids)):
        if scratch.branches[row] == UNKNOWN:
            branch = surrogate_branch(
                node, out.surrogates, out.groups, data.x, rows.ids[row], config.strict
            )
            branch = larger if branch == UNKNOWN else branch
            scratch.branches[row] = branch
            scratch.counts[SENT, branch] += 1


@kernel
def lay_out(n_branches: int, unknown: int, top: int, scratch: Scratch) -> int:
    """Gives each child its place on a stack, the first child on top. Returns the new top."""
    counts = scratch.counts
    for branch in range(n_branches - 1, -1, -1):
        fractions = unknown if scratch.amounts[0, branch] > 0 else 0
        counts[START, branch], counts[SIZE, branch] = top, counts[SENT, branch] + fractions
        top += counts[SIZE, branch]
    return top


@kernel
def hand_down_rows(rows: Rows, n_branches: int, stack: Rows, scratch: Scratch) -> None:
    counts, shares, unknown = scratch.counts, scratch.amounts[0], 0
    for branch in range(n_branches):
        counts[CURSOR, branch] = 0
    for row in range(len(rows.ids)):
        branch = scratch.branches[row]
        if branch != UNKNOWN:
            place = counts[CURSOR, branch]
            counts[CURSOR, branch] = place + 1
            scratch.places[row] = 2 * place + (branch & 1)
            _copy_row(rows, row, 1.0, stack, counts[START, branch] + place)
            continue
        for child in range(n_branches):
            if shares[child] > 0:
                at = counts[START, child] + counts[SENT, child] + unknown
                _copy_row(rows, row, shares[child], stack, at)
        scratch.places[row] = 2 * unknown
        unknown += 1


@kernel
def _copy_row(rows: Rows, row: int, share: float, stack: Rows, at: int) -> None:
    stack.ids[at], stack.targets[at] = rows.ids[row], rows.targets[row]
    stack.weights[at] = rows.weights[row] * share


@kernel
def hand_down_lists(
    rows: Rows, n_branches: int, unknown: int, lists: Longs, scratch: Scratch
) -> None:
    size, counts, places = len(rows.ids), scratch.counts, scratch.places
    n_features = len(rows.lists) // size
    for feature in range(n_features):
        column = rows.lists[feature * size : (feature + 1) * size]
        for branch in range(n_branches):
            start = counts[START, branch] * n_features
            counts[CURSOR, branch] = start + feature * counts[SIZE, branch]
        if n_branches == 2 and unknown == 0:
            _part_in_two(column, places, lists, counts[CURSOR, 0], counts[CURSOR, 1])
        else:
            _part_in_many(column, places, scratch.branches, lists, counts, n_branches)


@kernel
def _part_in_two(column: Longs, places: Ints, lists: Longs, first: int, second: int) -> None:
    """The hottest loop of all, so it has no jump that the processor could mispredict."""
    for index in range(len(column)):
        word = column[index]
        place = places[word & ROW]
        side = place & 1
        # An unsigned index spares the check for a negative one.
        lists[np.uint64(second if side else first)] = (word >> RANK << RANK) | (place >> 1)
        first += 1 - side
        second += side


@kernel
def _part_in_many(
    column: Longs, places: Ints, branches: Ints, lists: Longs, counts: Longs, n_branches: int
) -> None:
    sent, sizes, cursors = counts[SENT], counts[SIZE], counts[CURSOR]
    for index in range(len(column)):
        row = column[index] & ROW
        word, branch = (column[index] - row) | (places[row] >> 1), branches[row]
        if branch > UNKNOWN:
            lists[np.uint64(cursors[branch])] = word
            cursors[branch] += 1
            continue
        for child in range(n_branches):
            if sizes[child] > sent[child]:
                lists[np.uint64(cursors[child])] = word + sent[child]
                cursors[child] += 1
