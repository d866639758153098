"""Pruning by rows held out of training, before a split is made or after the tree is grown.

A node is split (pre-pruning) or cut (post-pruning) only if that lowers the errors on those rows
(Zhou, Machine Learning, section 4.3). Post-pruning is also called reduced-error pruning.
A split does not depend on the held-out rows, so both kinds can be decided on the grown tree.
"""

from typing import NamedTuple

import numpy as np

from dtviz.dataset.encoding import Dataset
from dtviz.errors import DataError
from dtviz.kernels import Flags, Floats, Longs, Records, kernel, runner
from dtviz.limits import limits
from dtviz.tree.arrays import TIE, Stop, Tree
from dtviz.tree.routing import visits

# The whole tree's errors (or squared errors) on the held-out rows, with the node each way.
DECISION = np.dtype([("node", "i8"), ("as_leaf", "f8"), ("as_subtree", "f8"), ("cut", "?")])


class _Trial(NamedTuple):
    """The held-out rows' arrivals at the nodes, and what each adds to its row's prediction."""

    arrivals: Records
    by_node: Longs  # the arrivals in the order of their nodes
    starts: Longs  # where each node's begin in that order
    own: Floats  # (arrivals, outputs) if the node is a leaf
    below: Floats  # and if it is split; for pre-pruning, by one level only
    predictions: Floats  # (rows, outputs) by the tree as decided so far
    y: Floats
    weights: Floats
    regression: bool


def decide(tree: Tree, held_out: Dataset, protected: Flags, *, before: bool) -> Records:
    """Each decision in turn: from the root down for pre-pruning, else from the deepest up."""
    trial, splits = _set_up(tree, held_out, before), np.flatnonzero(~tree.is_leaf)
    decisions = np.zeros(len(splits), DECISION)
    deepest_first = np.argsort(-tree.nodes["depth"][splits], kind="stable")
    decisions["node"] = splits if before else splits[deepest_first]
    reached = np.ones(len(tree), bool)
    runner(_decide, 4 * trial.own.size)(tree.nodes, protected, before, trial, reached, decisions)
    return decisions.compress(reached[decisions["node"]])


def apply_decisions(tree: Tree, decisions: Records) -> Tree:
    by_node = np.zeros(len(tree), DECISION)
    by_node[decisions["node"]] = decisions
    return tree.cut(by_node["cut"], Stop.HOLDOUT_PRUNED, by_node["as_leaf"], by_node["as_subtree"])


def _set_up(tree: Tree, held_out: Dataset, before: bool) -> _Trial:
    """Pre-pruning starts from the root alone, and post-pruning from the whole tree."""
    arrivals = _arrivals(tree, held_out)
    nodes, sources = arrivals["node"], arrivals["source"]
    by_node = np.argsort(nodes, kind="stable").astype(np.int64)
    starts = np.searchsorted(nodes[by_node], np.arange(len(tree) + 1)).astype(np.int64)
    outputs = tree.outputs if tree.costs is None else tree.outputs * tree.costs
    own = outputs[nodes] * arrivals["weight"][:, None]

    answering = sources < 0 if before else tree.is_leaf[nodes]
    predictions = np.zeros((held_out.n_rows, own.shape[1]))
    np.add.at(predictions, arrivals["row"][answering], own[answering])
    below, passed_up = np.zeros_like(own), (sources >= 0) & (answering | before)
    np.add.at(below, sources[passed_up], own[passed_up])
    rows = held_out.y, held_out.weights_with(tree.costs), tree.schema.task == "regression"
    return _Trial(arrivals, by_node, starts, own, below, predictions, *rows)


def _arrivals(tree: Tree, held_out: Dataset) -> Records:
    batches, count = [], 0
    for batch in visits(tree, held_out.x):
        batch["source"][batch["source"] >= 0] += count
        batches.append(batch)
        count += len(batch)
        if count * (tree.outputs.shape[1] + 4) * 8 > limits().tree_mb * 1e6:
            raise DataError("fit.holdout_too_large")
    return np.concatenate(batches, dtype=batches[0].dtype)


def _decide(
    nodes: Records,
    protected: Flags,
    before: bool,
    trial: _Trial,
    reached: Flags,
    decisions: Records,
) -> None:
    """Tries the other form of each node, and keeps it only if the loss strictly falls."""
    loss = 0.0
    for row in range(len(trial.y)):
        loss += trial.weights[row] * _loss(trial.predictions[row], trial.y[row], trial.regression)
    for step in range(len(decisions)):
        decision = decisions[step]
        index = decision["node"]
        node, here = nodes[index], trial.by_node[trial.starts[index] : trial.starts[index + 1]]
        taken = False
        if reached[index]:
            sign = 1.0 if before else -1.0
            change = _switch(here, sign, trial)
            taken = before if protected[index] else change < -1e-12 * loss
            decision["as_leaf"] = loss if before else loss + change
            decision["as_subtree"] = loss + change if before else loss
            if taken:
                loss += change
            else:
                _switch(here, -sign, trial)
        decision["cut"] = taken != before
        if before:
            for child in range(node["first_child"], node["first_child"] + node["n_children"]):
                reached[child] = taken
        elif index > 0:
            final = trial.own if taken else trial.below
            for at in here:
                for column in range(final.shape[1]):
                    trial.below[trial.arrivals[at]["source"], column] += final[at, column]


@kernel
def _switch(here: Longs, sign: float, trial: _Trial) -> float:
    """Turns a node from leaf to subtree (+1) or back (-1). Returns the change in the loss."""
    change = 0.0
    for at in here:
        row = trial.arrivals[at]["row"]
        prediction = trial.predictions[row]
        change -= trial.weights[row] * _loss(prediction, trial.y[row], trial.regression)
        for column in range(len(prediction)):
            prediction[column] += sign * (trial.below[at, column] - trial.own[at, column])
        change += trial.weights[row] * _loss(prediction, trial.y[row], trial.regression)
    return change


@kernel
def _loss(prediction: Floats, target: float, regression: bool) -> float:
    if regression:
        return float((prediction[0] - target) * (prediction[0] - target))
    best = 0
    for index in range(len(prediction)):
        if prediction[index] > prediction[best] + TIE:
            best = index
    return 0.0 if best == target else 1.0
