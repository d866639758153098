"""Says how a row got its prediction: its paths, and what happened where a value was missing."""

from dataclasses import dataclass

import numpy as np

from dtviz.i18n import Message
from dtviz.kernels import Floats
from dtviz.tree.arrays import Path, Tree
from dtviz.tree.node import Node
from dtviz.tree.numbers import percent
from dtviz.tree.routing import predict_outputs, visits
from dtviz.tree.splits import UNKNOWN, branch_of

_MOST_TOLD = 6


@dataclass(frozen=True, eq=False)
class Trace:
    prediction: object
    shares: Floats  # of the classes; empty for a numeric target
    leaves: list[tuple[Node, float]]  # the heaviest few that it reached, with their weights
    n_leaves: int
    weights: dict[Path, float]  # at the nodes that it passed
    missing_notes: list[Message]  # what happened where it had no value


def trace(tree: Tree, row: Floats) -> Trace:
    x = np.ascontiguousarray(row[:, None])
    arrivals, output = next(visits(tree, x)), predict_outputs(tree, x)[0]
    heaviest = arrivals[np.argsort(-arrivals["weight"], kind="stable")]
    passed = [(Node(tree, int(v["node"])), float(v["weight"])) for v in heaviest[:400]]
    ends = heaviest[tree.is_leaf[heaviest["node"]]]
    leaves = [(Node(tree, int(v["node"])), float(v["weight"])) for v in ends[:_MOST_TOLD]]
    missing_notes = [_missing_note(node, row) for node, _ in passed if _is_unplaced(node, row)]
    classes = tree.schema.classes
    return Trace(
        classes[int(tree.decide(output[None])[0])] if classes else float(output[0]),
        tree.probabilities(output[None])[0] if classes else np.empty(0),
        leaves,
        len(ends),
        {node.path: weight for node, weight in passed},
        list(dict.fromkeys(missing_notes))[:_MOST_TOLD],
    )


def _is_unplaced(node: Node, row: Floats) -> bool:
    split = node.record
    return (
        not node.is_leaf and branch_of(split, row[split["feature"]], node.tree.entries) == UNKNOWN
    )


def _missing_note(node: Node, row: Floats) -> Message:
    tree, record = node.tree, node.record
    unknown = np.isnan(row[record["feature"]])
    lack = Message("predict.unknown" if unknown else "predict.unmet", feature=node.feature)
    if tree.fractional:
        return Message("predict.fractional", lack=lack)
    for split, surrogate in zip(tree.surrogates_of(node.index), node.surrogates, strict=True):
        branch = branch_of(split, row[split["feature"]], tree.entries)
        if branch != UNKNOWN:
            rule = surrogate.branches[branch ^ int(split["flipped"])].message(4)
            agreement = percent(surrogate.agreement)
            return Message("predict.surrogate", lack=lack, rule=rule, agreement=agreement)
    return Message("predict.larger", lack=lack)
