"""C4.5's pruning (Quinlan 1993, chapter 4): collapsing, error estimates and subtree raising.

A leaf's training errors are too hopeful, so they are replaced by their upper confidence limit.
From the leaves up, each subtree is compared with a single leaf, and with its largest branch raised
into its place. The smaller tree is taken unless its estimate is more than 0.1 errors higher.
"""

import math
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dtviz.errors import DataError
from dtviz.kernels import Flags, Floats, Record, inline_kernel, kernel, runner
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine.buffers import TRIAL_LEAF
from dtviz.learn.engine.replay import Replay, measure_frame, open_frame
from dtviz.learn.engine.training_rows import TrainingRows
from dtviz.learn.pruning.cost_complexity import protected_nodes
from dtviz.limits import limits
from dtviz.tree.arrays import Stop, Tree
from dtviz.tree.builder import without_cost_weights

_EPSILON = 1e-6
_BYTES_A_ROW = 20  # its number, weight and target
_FAVOUR = 0.1  # errors by which the smaller tree may be worse and still be taken


class _Pruning(NamedTuple):
    confidence: float
    z: float  # the normal deviate that is exceeded with that probability
    raising: bool
    protected: Flags
    estimates: Floats  # of each node's subtree, once it has been pruned


def collapse(tree: Tree, protected: Flags) -> Tree:
    """Removes the subtrees that make no fewer training errors than a leaf would."""
    as_leaf = tree.nodes["errors"]
    as_subtree = tree.sum_over_leaves(as_leaf)
    return tree.cut(
        (as_subtree >= as_leaf - 1e-3) & ~protected, Stop.COLLAPSED, as_leaf, as_subtree
    )


def prune_by_errors(
    tree: Tree, training: TrainingRows, config: GrowthConfig, confidence: float, raising: bool
) -> Tree:
    confidence = float(np.float32(confidence))  # as J48 stores it
    z, n_rows = -NormalDist().inv_cdf(confidence), training.dataset.n_rows
    pruning = _Pruning(confidence, z, raising, protected_nodes(tree), np.zeros(len(tree)))
    # With the loops over rows compiled, what takes long is the visits to the nodes.
    steps = 10 * len(tree) * tree.depth + n_rows * tree.depth // 4
    prune, room = runner(_prune, steps, is_large=True), n_rows * 16
    while not prune(replay := Replay.of(tree, training, config, room), pruning):
        if room >= (most := max(limits().tree_mb * 1_000_000 // _BYTES_A_ROW, 32 * n_rows)):
            raise DataError("fit.pruning_too_large")
        room = min(4 * room, most)
    pruned = replace(tree, nodes=replay.nodes, values=replay.values).in_level_order()
    return without_cost_weights(pruned, tree.costs)


@kernel
def estimated_errors(weight: float, errors: float, confidence: float, z: float) -> float:
    """The errors to expect of a leaf: the upper confidence limit of those it makes in training.

    With no errors the limit is the exact binomial one, and up to one error it is interpolated.
    """
    if weight < _EPSILON:
        return 0.0
    if errors >= 1:
        return errors + _added_errors(weight, errors, z)
    added_if_no_errors = weight * (1 - math.pow(confidence, 1 / weight))
    return (
        errors + added_if_no_errors + errors * (_added_errors(weight, 1.0, z) - added_if_no_errors)
    )


@kernel
def _added_errors(weight: float, errors: float, z: float) -> float:
    """By the upper end of Wilson's interval for the error rate, with a continuity correction."""
    if errors + 0.5 >= weight:
        return max(weight - errors, 0.0)
    rate, z2 = (errors + 0.5) / weight, z * z / weight
    spread = z * math.sqrt(rate * (1 - rate) / weight + z2 / (4 * weight))
    return weight * (rate + z2 / 2 + spread) / (1 + z2) - errors


def _prune(replay: Replay, pruning: _Pruning) -> bool:
    """Works from the leaves up. Returns false if the stack of rows is too short.

    A frame is a node with its rows. It is opened into frames for its children, and is decided
    when those are done.
    """
    nodes, estimates, n_frames = replay.nodes, pruning.estimates, 1
    while n_frames > 0:
        frame = replay.frames[n_frames - 1]
        index = frame["node"]
        node = nodes[index]
        if not frame["opened"]:
            # Measured afresh, since raising a subtree brings more rows to its nodes.
            measure_frame(frame, node, replay.values[index], replay)
            frame["opened"] = 1
            n_frames = open_frame(n_frames, True, replay)
            if n_frames < 0:
                return False
            continue

        as_leaf, as_subtree, largest, most = _estimate(node, pruning), 0.0, index, 0.0
        for child in range(node["first_child"], node["first_child"] + node["n_children"]):
            as_subtree += estimates[child]
            if nodes[child]["weight"] > most - _EPSILON:
                largest, most = child, nodes[child]["weight"]
        estimates[index] = as_subtree if node["n_children"] else as_leaf
        if node["n_children"] == 0 or pruning.protected[index]:
            n_frames -= 1
            continue

        as_branch = math.inf
        if pruning.raising and nodes[largest]["n_children"]:
            as_branch = _estimate_if_raised(largest, n_frames, replay, pruning)
            if as_branch < 0:
                return False

        if as_leaf < min(as_subtree, as_branch) + _FAVOUR + _EPSILON:
            node["n_children"], node["stop"] = 0, Stop.ERROR_PRUNED.value
            node["as_leaf"], node["as_subtree"] = as_leaf, as_subtree
            estimates[index] = as_leaf
            n_frames -= 1
        elif as_branch < as_subtree + _FAVOUR + _EPSILON:
            share = node["share"]
            nodes[index] = nodes[largest]
            node["share"], node["as_leaf"], node["as_subtree"] = share, as_branch, as_subtree
            frame["opened"] = 0  # the raised subtree is pruned again
        else:
            n_frames -= 1
    return True


@inline_kernel
def _estimate(leaf: Record, pruning: _Pruning) -> float:
    return estimated_errors(leaf["weight"], leaf["errors"], pruning.confidence, pruning.z)


@inline_kernel
def _estimate_if_raised(branch: int, n_frames: int, replay: Replay, pruning: _Pruning) -> float:
    """The errors to expect if a branch took the top frame's place, and all of its rows.

    Returns -1 if there is no room for the rows.
    """
    frames, leaf = replay.frames, replay.trial_leaf[0]
    frames[n_frames] = frames[n_frames - 1]
    frames[n_frames]["node"] = branch
    estimate, waiting = 0.0, n_frames + 1
    while waiting > n_frames:
        frame = frames[waiting - 1]
        if replay.nodes[frame["node"]]["n_children"] == 0:
            measure_frame(frame, leaf, replay.buffers.sums[TRIAL_LEAF], replay)
            estimate += _estimate(leaf, pruning)
        waiting = open_frame(waiting, False, replay)
    return estimate if waiting >= 0 else -1.0
