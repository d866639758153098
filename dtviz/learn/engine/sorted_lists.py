"""Hands a node's sorted lists down to its children, so that nothing is sorted twice.

These are the hottest loops of all, so they have no jump that the processor could mispredict.
``places`` has twice each row's number within its child, plus the last bit of its branch.
"""

import numpy as np

from dtviz.kernels import Ints, Longs, Records, inline_kernel, loop
from dtviz.learn.engine.buffers import Buffers, NodeRows
from dtviz.learn.engine.sorting import RANK, ROW
from dtviz.tree.splits import UNKNOWN


@inline_kernel
def hand_down_lists(
    rows: NodeRows, n_branches: int, unplaced: int, lists: Longs, buffers: Buffers
) -> None:
    """Only a child that waits to be split needs them."""
    places, children, any_waits = buffers.places[: len(rows.ids)], buffers.children, False
    for branch in range(n_branches):
        any_waits |= children[branch]["waits"] != 0
    if any_waits and n_branches == 2 and unplaced == 0:
        _part_in_two(rows.lists, places, children, lists)
    elif any_waits:
        _part_in_many(rows.lists, places, buffers.branches, children[:n_branches], lists)


@loop
def _part_in_two(columns: Longs, places: Ints, children: Records, lists: Longs) -> None:
    size, n_features = len(places), len(columns) // len(places)
    for feature in range(n_features):
        column = columns[feature * size : (feature + 1) * size]
        first = children[0]["start"] * n_features + feature * children[0]["length"]
        second = children[1]["start"] * n_features + feature * children[1]["length"]
        first_list = lists[first : first + children[0]["length"]]
        second_list = lists[second : second + children[1]["length"]]
        if column[0] >> RANK == column[size - 1] >> RANK:  # equal values stay in the order of rows
            _count_from(column[0], first_list)
            _count_from(column[0], second_list)
        elif not children[0]["waits"]:
            keep_branch(column, places, 1, second_list)
        elif not children[1]["waits"]:
            keep_branch(column, places, 0, first_list)
        else:
            for index in range(size):
                place = places[column[index] & ROW]
                side = place & 1
                lists[np.uint64(second if side else first)] = _renumbered(column[index], place)
                first += 1 - side
                second += side


@loop
def keep_branch(column: Longs, places: Ints, branch: int, kept: Longs) -> None:
    """Fills ``kept`` with the rows of one of two branches. Any other row is written over."""
    index = at = 0
    while at < len(kept):
        word = column[np.uint64(index)]
        place = places[word & ROW]
        kept[np.uint64(at)] = _renumbered(word, place)
        index, at = index + 1, at + (~(place ^ branch) & 1)


@inline_kernel
def _renumbered(word: int, place: int) -> int:
    return (word >> RANK << RANK) | (place >> 1)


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
            word = _renumbered(column[index], places[row])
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
