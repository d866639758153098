"""Sends the training rows down a tree again, node by node, while pruning changes it."""

from typing import NamedTuple

import numpy as np

from dtviz.kernels import Floats, Record, Records, inline_kernel
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine import partition
from dtviz.learn.engine.buffers import Buffers, NodeRows
from dtviz.learn.engine.training_rows import TrainingRows
from dtviz.learn.impurity import measure
from dtviz.learn.missing import to_shares
from dtviz.tree.arrays import Tree

# A node, where its rows lie on the stack, and the stack's top when its turn comes.
_FRAME = np.dtype([(name, "i8") for name in ("node", "start", "length", "top", "opened")])


class Replay(NamedTuple):
    nodes: Records
    values: Floats
    entries: Records
    trial_leaf: Records  # one node, for a leaf that is only tried
    frames: Records
    stack: NodeRows
    x: Floats
    config: GrowthConfig
    buffers: Buffers

    @classmethod
    def of(cls, tree: Tree, training: TrainingRows, config: GrowthConfig, room: int) -> Replay:
        """With a copy of the tree, and all the rows at its root."""
        dataset, stack = training.dataset, NodeRows.empty(room, 0)
        n_rows, widest = dataset.n_rows, int(tree.nodes["n_children"].max())
        stack.ids[:n_rows], stack.weights[:n_rows] = np.arange(n_rows), training.weights
        stack.targets[:n_rows] = dataset.y
        frames = np.zeros(2 * len(tree) + 1, _FRAME)
        frames[0] = (0, 0, n_rows, n_rows, 0)
        buffers = Buffers.sized(training.data, config, n_rows, training.n_values, widest)
        nodes, values, leaf = tree.nodes.copy(), tree.values.copy(), tree.nodes[:1].copy()
        return cls(nodes, values, tree.entries, leaf, frames, stack, dataset.x, config, buffers)


@inline_kernel
def measure_frame(frame: Record, node: Record, totals: Floats, replay: Replay) -> None:
    for code in range(len(totals)):
        totals[code] = 0.0
    rows = partition.block(replay.stack, frame["start"], frame["length"], 0)
    measure(rows.targets, rows.weights, node, totals, replay.config, replay.buffers.logs)
    node["size"] = node["weight"]


@inline_kernel
def open_frame(count: int, for_good: bool, replay: Replay) -> int:
    """Divides the top frame's rows among new frames, one for each child.

    Done ``for_good``, the children keep their new shares and the frame stays, to be returned to.
    Returns the number of frames, or -1 if there is no room for the rows.
    """
    frame, at, buffers = replay.frames[count - 1], count if for_good else count - 1, replay.buffers
    node = replay.nodes[frame["node"]]
    if node["n_children"] == 0:
        return at
    rows = partition.block(replay.stack, frame["start"], frame["length"], 0)
    unplaced = partition.find_branches(node, replay.entries, rows, replay.x, buffers)
    to_shares(buffers.shares[: node["n_children"]], replay.config.epsilon)
    if partition.lay_out(node["n_children"], unplaced, frame["top"], buffers) > len(
        replay.stack.ids
    ):
        return -1
    partition.hand_down_rows(rows, node["n_children"], unplaced, replay.stack, buffers)
    for branch in range(node["n_children"] - 1, -1, -1):
        frame, child = replay.frames[at], buffers.children[branch]
        frame["node"], frame["opened"] = node["first_child"] + branch, 0
        frame["start"], frame["length"] = child["start"], child["length"]
        frame["top"] = child["start"] + child["length"]
        if for_good:
            replay.nodes[frame["node"]]["share"] = buffers.shares[branch]
        at += 1
    return at
