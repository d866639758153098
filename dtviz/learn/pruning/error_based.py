"""C4.5's pruning: collapsing, and pessimistic error estimates with subtree raising."""

import math
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dtviz.errors import DataError
from dtviz.kernels import Flags, Floats, Ints, Record, Records, kernel, runner
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine import partition
from dtviz.learn.engine.buffers import Data, Rows, Scratch
from dtviz.learn.engine.partition import SIZE, START, block
from dtviz.learn.engine.threads import Grower
from dtviz.learn.impurity import measure
from dtviz.limits import limits
from dtviz.tree.arrays import Stop, Tree

_EPSILON = 1e-6
_BYTES_A_ROW = 20  # its number, weight and target
_FAVOUR = 0.1  # errors by which the smaller tree may be worse and still be taken

# A node, where its rows lie on the stack, and the stack's top when its turn comes.
_FRAME = np.dtype([(name, "i8") for name in ("node", "start", "size", "top", "opened")])


class _Pruning(NamedTuple):
    confidence: float
    z: float  # the normal deviate that is exceeded with that probability
    raising: bool


def collapse(tree: Tree, protected: Flags) -> Tree:
    """Removes the subtrees that make no fewer training errors than a leaf would."""
    as_leaf = tree.nodes["errors"]
    as_subtree = tree.sum_over_leaves(as_leaf)
    return tree.cut(
        (as_subtree >= as_leaf - 1e-3) & ~protected, Stop.COLLAPSED, as_leaf, as_subtree
    )


def prune_by_errors(
    tree: Tree, grower: Grower, protected: Flags, confidence: float, raising: bool
) -> Tree:
    confidence = float(np.float32(confidence))  # as J48 stores it
    pruning = _Pruning(confidence, -NormalDist().inv_cdf(confidence), raising)
    n_rows = grower.dataset.n_rows
    scratch = Scratch.sized(grower.data, grower.config, n_rows, grower.n_values)
    prune, room = runner(_prune, n_rows * tree.depth**2 // 2), n_rows * 16
    while True:
        nodes, values, stack = tree.nodes.copy(), tree.values.copy(), Rows.empty(room, 0)
        stack.ids[:n_rows], stack.weights[:n_rows] = np.arange(n_rows), 1.0
        stack.targets[:n_rows] = grower.dataset.y
        frames = np.zeros(2 * len(tree) + 1, _FRAME)
        frames[0] = (0, 0, n_rows, n_rows, 0)
        if prune(
            *(nodes, values, tree.groups, protected, pruning, grower.data, grower.config),
            *(stack, frames, np.zeros(len(tree)), nodes[:1].copy(), scratch),
        ):
            return replace(tree, nodes=nodes, values=values).in_level_order()
        if room >= (most := max(limits().tree_mb * 1_000_000 // _BYTES_A_ROW, 32 * n_rows)):
            raise DataError("fit.pruning_too_large")
        room = min(4 * room, most)


@kernel
def estimated_errors(weight: float, errors: float, confidence: float, z: float) -> float:
    """The errors to expect of a leaf: the upper confidence limit of those it makes in training."""
    if weight < _EPSILON:
        return 0.0
    if errors >= 1:
        return errors + _added_errors(weight, errors, z)
    if_none = weight * (1 - math.pow(confidence, 1 / weight))
    return errors + if_none + errors * (_added_errors(weight, 1.0, z) - if_none)


@kernel
def _added_errors(weight: float, errors: float, z: float) -> float:
    if errors + 0.5 >= weight:
        return max(weight - errors, 0.0)
    rate, z2 = (errors + 0.5) / weight, z * z / weight
    spread = z * math.sqrt(rate * (1 - rate) / weight + z2 / (4 * weight))
    return weight * (rate + z2 / 2 + spread) / (1 + z2) - errors


def _prune(
    nodes: Records,
    values: Floats,
    groups: Ints,
    protected: Flags,
    pruning: _Pruning,
    data: Data,
    config: GrowthConfig,
    stack: Rows,
    frames: Records,
    estimates: Floats,
    trial: Records,
    scratch: Scratch,
) -> bool:
    """Works from the leaves up. Returns false if the stack of rows is too short."""
    count = 1
    while count > 0:
        frame = frames[count - 1]
        index = frame["node"]
        node = nodes[index]
        if not frame["opened"]:
            # Measured afresh, since raising a subtree brings more rows to its nodes.
            _measure(node, values[index], frame, stack, config, scratch)
            frame["opened"] = 1
            count = _open(nodes, frames, count, True, groups, data, config, stack, scratch)
            if count < 0:
                return False
            continue

        as_leaf = estimated_errors(node["weight"], node["errors"], pruning.confidence, pruning.z)
        as_subtree, heaviest, most = 0.0, index, 0.0
        for child in range(node["first_child"], node["first_child"] + node["n_children"]):
            as_subtree += estimates[child]
            if nodes[child]["weight"] > most - _EPSILON:
                heaviest, most = child, nodes[child]["weight"]
        estimates[index] = as_subtree if node["n_children"] else as_leaf
        if node["n_children"] == 0 or protected[index]:
            count -= 1
            continue

        as_branch = math.inf
        if pruning.raising and nodes[heaviest]["n_children"]:
            as_branch = _estimate_if_raised(
                heaviest,
                nodes,
                frames,
                count,
                trial[0],
                pruning,
                groups,
                data,
                config,
                stack,
                scratch,
            )
            if as_branch < 0:
                return False

        if as_leaf < min(as_subtree, as_branch) + _FAVOUR + _EPSILON:
            node["n_children"], node["stop"] = 0, Stop.ERROR_PRUNED.value
            node["as_leaf"], node["as_subtree"] = as_leaf, as_subtree
            estimates[index] = as_leaf
            count -= 1
        elif as_branch < as_subtree + _FAVOUR + _EPSILON:
            share = node["share"]
            nodes[index] = nodes[heaviest]
            node["share"], node["as_leaf"], node["as_subtree"] = share, as_branch, as_subtree
            frame["opened"] = 0
        else:
            count -= 1
    return True


@kernel
def _estimate_if_raised(
    branch: int,
    nodes: Records,
    frames: Records,
    count: int,
    leaf: Record,
    pruning: _Pruning,
    groups: Ints,
    data: Data,
    config: GrowthConfig,
    stack: Rows,
    scratch: Scratch,
) -> float:
    """The errors to expect if a branch took the top frame's place, and all of its rows.

    Returns -1 if there is no room for the rows.
    """
    frames[count] = frames[count - 1]
    frames[count]["node"] = branch
    estimate, waiting = 0.0, count + 1
    while waiting > count:
        frame = frames[waiting - 1]
        if nodes[frame["node"]]["n_children"] == 0:
            _measure(leaf, scratch.sums[0], frame, stack, config, scratch)
            estimate += estimated_errors(
                leaf["weight"], leaf["errors"], pruning.confidence, pruning.z
            )
        waiting = _open(nodes, frames, waiting, False, groups, data, config, stack, scratch)
    return estimate if waiting >= 0 else -1.0


@kernel
def _measure(
    node: Record, totals: Floats, frame: Record, stack: Rows, config: GrowthConfig, scratch: Scratch
) -> None:
    for index in range(len(totals)):
        totals[index] = 0.0
    start, end = frame["start"], frame["start"] + frame["size"]
    measure(node, totals, stack.weights[start:end], stack.targets[start:end], config, scratch.logs)


@kernel
def _open(
    nodes: Records,
    frames: Records,
    count: int,
    for_good: bool,
    groups: Ints,
    data: Data,
    config: GrowthConfig,
    stack: Rows,
    scratch: Scratch,
) -> int:
    """Divides the top frame's rows among new frames, one for each child.

    Done ``for_good``, the children keep their new shares and the frame stays, to be returned to.
    Returns the number of frames, or -1 if there is no room for the rows.
    """
    frame, at = frames[count - 1], count if for_good else count - 1
    node = nodes[frame["node"]]
    if node["n_children"] == 0:
        return at
    rows = block(stack, frame["start"], frame["size"], 0)
    unknown = partition.apply_test(node, rows, data, config, groups, scratch)
    if partition.lay_out(node["n_children"], unknown, frame["top"], scratch) > len(stack.ids):
        return -1
    partition.hand_down_rows(rows, node["n_children"], stack, scratch)
    for branch in range(node["n_children"] - 1, -1, -1):
        frame = frames[at]
        frame["node"], frame["opened"] = node["first_child"] + branch, 0
        frame["start"], frame["size"] = scratch.counts[START, branch], scratch.counts[SIZE, branch]
        frame["top"] = frame["start"] + frame["size"]
        if for_good:
            nodes[frame["node"]]["share"] = scratch.amounts[0, branch]
        at += 1
    return at
