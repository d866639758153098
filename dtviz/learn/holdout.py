"""Pruning by rows held out of training, before a split is made or after the tree is grown.

A split does not depend on the held-out rows, so both kinds can be decided on the grown tree.
"""

import numpy as np

from dtviz.errors import DataError
from dtviz.kernels import Flags, Floats, Longs, Records, kernel, runner
from dtviz.limits import limits
from dtviz.table.dataset import Dataset
from dtviz.tree.arrays import Stop, Tree
from dtviz.tree.routing import visits

# The whole tree's errors (or squared errors) on the held-out rows, with the node each way.
DECISION = np.dtype([("node", "i8"), ("as_leaf", "f8"), ("as_subtree", "f8"), ("cut", "?")])


def decide(tree: Tree, held_out: Dataset, spared: Flags, *, before: bool) -> Records:
    """Each decision in turn: from the root down for pre-pruning, else from the deepest up."""
    batches, count = [], 0
    for batch in visits(tree, held_out.x):
        batch["source"][batch["source"] >= 0] += count
        batches.append(batch)
        count += len(batch)
        if count * (tree.outputs.shape[1] + 4) * 8 > limits().tree_mb * 1e6:
            raise DataError("fit.holdout_too_large")
    arrivals = np.concatenate(batches, dtype=batches[0].dtype)
    arrivals_by_node = np.argsort(arrivals["node"], kind="stable").astype(np.int64)
    starts = np.searchsorted(arrivals["node"][arrivals_by_node], np.arange(len(tree) + 1))
    starts = starts.astype(np.int64)

    # What each arrival's subtree adds to its row's prediction: for pre-pruning, one level only.
    own = tree.outputs[arrivals["node"]] / tree.unit * arrivals["weight"][:, None]
    counts = arrivals["source"] >= 0 if before else tree.is_leaf[arrivals["node"]]
    passed_up = counts & (arrivals["source"] >= 0)
    below = np.zeros_like(own)
    np.add.at(below, arrivals["source"][passed_up], own[passed_up])
    predictions = np.zeros((held_out.n_rows, own.shape[1]))
    np.add.at(predictions, arrivals["row"][counts ^ before], own[counts ^ before])

    splits = np.flatnonzero(~tree.is_leaf)
    decisions = np.zeros(len(splits), DECISION)
    order = np.argsort(-tree.nodes["depth"][splits], kind="stable")
    decisions["node"] = splits if before else splits[order]
    reached = np.ones(len(tree), bool)
    runner(_decide, 4 * own.size)(
        *(tree.nodes, spared, before, tree.schema.task == "regression", held_out.y),
        *(arrivals, arrivals_by_node, starts, own, below, predictions, reached, decisions),
    )
    return decisions.compress(reached[decisions["node"]])


def apply_decisions(tree: Tree, decisions: Records) -> Tree:
    by_node = np.zeros(len(tree), DECISION)
    by_node[decisions["node"]] = decisions
    return tree.cut(by_node["cut"], Stop.HOLDOUT_PRUNED, by_node["as_leaf"], by_node["as_subtree"])


def _decide(
    nodes: Records,
    spared: Flags,
    before: bool,
    regression: bool,
    y: Floats,
    arrivals: Records,
    by_node: Longs,
    starts: Longs,
    own: Floats,
    below: Floats,
    predictions: Floats,
    reached: Flags,
    decisions: Records,
) -> None:
    """Tries the other form of each node, and keeps it only if the loss strictly falls."""
    loss = 0.0
    for row in range(len(y)):
        loss += _loss(predictions[row], y[row], regression)
    for step in range(len(decisions)):
        decision = decisions[step]
        index = decision["node"]
        node, here = nodes[index], by_node[starts[index] : starts[index + 1]]
        taken = False
        if reached[index]:
            sign = 1.0 if before else -1.0
            change = _switch(here, sign, arrivals, own, below, predictions, y, regression)
            taken = before if spared[index] else change < -1e-12 * loss
            decision["as_leaf"] = loss if before else loss + change
            decision["as_subtree"] = loss + change if before else loss
            if taken:
                loss += change
            else:
                _switch(here, -sign, arrivals, own, below, predictions, y, regression)
        decision["cut"] = taken != before
        if before:
            for child in range(node["first_child"], node["first_child"] + node["n_children"]):
                reached[child] = taken
        elif index > 0:
            final = own if taken else below
            for at in here:
                for column in range(own.shape[1]):
                    below[arrivals[at]["source"], column] += final[at, column]


@kernel
def _switch(
    here: Longs,
    sign: float,
    arrivals: Records,
    own: Floats,
    below: Floats,
    predictions: Floats,
    y: Floats,
    regression: bool,
) -> float:
    """Turns a node from leaf to subtree (+1) or back (-1). Returns the change in the loss."""
    change = 0.0
    for at in here:
        row = arrivals[at]["row"]
        change -= _loss(predictions[row], y[row], regression)
        for column in range(own.shape[1]):
            predictions[row, column] += sign * (below[at, column] - own[at, column])
        change += _loss(predictions[row], y[row], regression)
    return change


@kernel
def _loss(prediction: Floats, target: float, regression: bool) -> float:
    if regression:
        return float((prediction[0] - target) * (prediction[0] - target))
    best = 0
    for index in range(len(prediction)):
        if prediction[index] > prediction[best] + 1e-9:
            best = index
    return 0.0 if best == target else 1.0
