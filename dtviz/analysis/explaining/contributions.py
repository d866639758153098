"""Splits a prediction into the root's estimate and what each feature added along the path.

A step from a node to its child changes the estimate, and that change is credited to the feature
that the node splits on (Saabas 2014). A fractional row takes each step in part.
"""

import numpy as np

from dtviz.kernels import Floats, Longs, Records, runner
from dtviz.tree.arrays import Tree
from dtviz.tree.routing import descend, predict, visits


def contributions(tree: Tree, x: Floats, code: int | None) -> Floats:
    """(features + 1, rows), with the base last. For classes they add up to the probability of the
    class with this ``code`` or, if it is None, of each row's own predicted class."""
    estimates, ends = tree.probabilities(tree.outputs), descend(tree, x)
    code = code if tree.schema.classes else 0
    unplaced = np.flatnonzero(~tree.is_leaf[ends])
    ends[unplaced] = 0
    reached = np.flatnonzero(np.bincount(ends, minlength=len(tree)))
    codes = tree.answers[reached].astype(np.intp) if code is None else np.full(len(reached), code)
    places = np.zeros(len(tree), np.intp)
    places[reached] = np.arange(len(reached))
    of_nodes, of_rows = _along_paths(tree, estimates, reached, codes), places.take(ends)

    parts = np.zeros((len(of_nodes), len(ends)))
    for feature in [*tree.asked, -1]:
        of_nodes[feature].take(of_rows, out=parts[feature], mode="clip")
    if len(unplaced):
        x = x.take(unplaced, axis=1)
        codes = predict(tree, x).astype(np.intp) if code is None else np.full(len(unplaced), code)
        parts[-1, unplaced] = estimates[0, codes]
        for batch in visits(tree, x):
            runner(_add_visits, len(batch))(batch, tree.nodes, estimates, codes, unplaced, parts)
    return parts


def _along_paths(tree: Tree, estimates: Floats, ends: Longs, codes: Longs) -> Floats:
    parts = np.zeros((len(tree.schema.features) + 1, len(ends)))
    parts[-1] = estimates[0, codes]
    paths, nodes = np.arange(len(ends)), ends
    while len(paths := paths[nodes > 0]):
        nodes = nodes[nodes > 0]
        parents = tree.nodes["parent"][nodes]
        steps = estimates[nodes, codes[paths]] - estimates[parents, codes[paths]]
        parts[tree.nodes["feature"][parents], paths] += steps
        nodes = parents
    return parts


def _add_visits(
    batch: Records, nodes: Records, estimates: Floats, codes: Longs, rows: Longs, parts: Floats
) -> None:
    """Adds the steps of the ``rows`` that some split could not place."""
    for at in range(len(batch)):
        node, row = batch[at]["node"], batch[at]["row"]
        parent = nodes[node]["parent"]
        if parent >= 0:
            change = estimates[node, codes[row]] - estimates[parent, codes[row]]
            parts[nodes[parent]["feature"], rows[row]] += change * batch[at]["weight"]
