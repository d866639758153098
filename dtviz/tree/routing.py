"""Sends rows down a tree: by its splits, by surrogates, or in fractions down every branch."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dtviz.kernels import Flags, Floats, Ints, Longs, Record, Records, kernel, runner
from dtviz.tree.arrays import Tree
from dtviz.tree.splits import UNKNOWN, branch_of

_IN_STEP = 256  # rows

# One row's arrival at one node. `source` is the visit that it came from.
VISIT = np.dtype([("weight", "f8"), ("row", "i4"), ("node", "i4"), ("source", "i4")], align=True)


class _Walk(NamedTuple):
    nodes: Records
    entries: Records
    surrogates: Records
    fractional: bool
    sizes: Floats  # a row that nothing can place takes the child for which this is largest
    wanted: Flags


@kernel
def surrogate_branch(
    node: Record, surrogates: Records, entries: Records, x: Floats, row: int
) -> int:
    """The branch given by the first of the node's surrogates that can place the row."""
    for index in range(node["first_surrogate"], node["first_surrogate"] + node["n_surrogates"]):
        surrogate = surrogates[index]
        branch = branch_of(surrogate, x[surrogate["feature"], row], entries)
        if branch != UNKNOWN:
            return 1 - branch if surrogate["flipped"] else branch
    return UNKNOWN


@kernel
def largest_branch(sizes: Floats) -> int:
    """Of equal ones, the first."""
    largest = 0
    for branch in range(1, len(sizes)):
        if sizes[branch] > sizes[largest] * (1 + 1e-12):
            largest = branch
    return largest


def _descend(nodes: Records, entries: Records, x: Floats, ends: Ints, moving: Longs) -> None:
    """Takes each row down until it reaches a leaf or a split that cannot place it."""
    # A batch of rows walks in step, so that the processor waits for their nodes at the same time.
    for start in range(0, len(ends), len(moving)):
        count = min(len(moving), len(ends) - start)
        for place in range(count):
            moving[place] = start + place
        while count:
            walking, count = count, 0
            for place in range(walking):
                row = np.uint64(moving[place])  # unsigned, to spare the check for a negative index
                node = nodes[np.uint32(ends[row])]
                branch = branch_of(node, x[np.uint32(node["feature"]), row], entries)
                if branch != UNKNOWN:
                    child = ends[row] = node["first_child"] + branch
                    moving[np.uint64(count)] = row
                    count += int(nodes[np.uint32(child)]["n_children"] > 0)


def _visit(walk: _Walk, x: Floats, first_row: int, visits: Records) -> tuple[int, int]:
    """Lists visits to the wanted nodes while there is room. Returns the next row and the count."""
    nodes, count = walk.nodes, 0
    for row in range(first_row, x.shape[1]):
        if count + len(nodes) > len(visits):
            return row, count
        at = count
        visit = visits[at]
        visit["row"], visit["node"], visit["weight"], visit["source"] = row, 0, 1.0, -1
        count += 1
        while at < count:
            node = nodes[visits[at]["node"]]
            first, n_children = int(node["first_child"]), int(node["n_children"])
            if n_children > 0:
                branch = branch_of(node, x[node["feature"], row], walk.entries)
                if branch == UNKNOWN and not walk.fractional:
                    branch = surrogate_branch(node, walk.surrogates, walk.entries, x, row)
                    if branch == UNKNOWN:
                        branch = largest_branch(walk.sizes[first : first + n_children])
                if branch != UNKNOWN:
                    first, n_children = first + branch, 1
                for child in range(first, first + n_children):
                    share = nodes[child]["share"] if branch == UNKNOWN else 1.0
                    if share > 0 and walk.wanted[child]:
                        visit = visits[count]
                        visit["row"], visit["node"], visit["source"] = row, child, at
                        visit["weight"] = visits[at]["weight"] * share
                        count += 1
            at += 1
    return x.shape[1], count


def descend(tree: Tree, x: Floats) -> Ints:
    """Where each row ends by the splits alone."""
    ends = np.zeros(x.shape[1], np.int32)
    if len(tree) > 1:
        walk = runner(_descend, len(ends) * tree.depth)
        walk(tree.steps, tree.entries, _read_only(x), ends, np.empty(_IN_STEP, np.int64))
    return ends


def visits(
    tree: Tree, x: Floats, *, training: bool = False, wanted: Flags | None = None
) -> Iterator[Records]:
    """Every arrival of a row at a node, in batches of whole rows.

    In ``training``, the largest branch was the one with most rows whose value is known.
    """
    sizes = tree.nodes["share" if training else "size"].copy()
    wanted = np.ones(len(tree), bool) if wanted is None else wanted
    walk = _Walk(tree.nodes, tree.entries, tree.surrogates, tree.fractional, sizes, wanted)
    steps = x.shape[1] * (min(tree.depth, 20) + 1)
    visit, row = runner(_visit, x.shape[1] * (tree.depth + 1)), 0
    while row < x.shape[1]:
        batch = np.empty(len(tree) + min(steps, 1 << 18), VISIT)
        row, count = visit(walk, _read_only(x), row, batch)
        yield batch[:count]


def rows_at(tree: Tree, x: Floats, node: int) -> tuple[Longs, Floats]:
    """The training rows that reach a node, and the fraction of each that does."""
    if node == 0:
        return np.arange(x.shape[1]), np.ones(x.shape[1])
    wanted = np.zeros(len(tree), bool)
    wanted[tree.lineage(node)] = True
    batches = visits(tree, x, training=True, wanted=wanted)
    arrivals = np.concatenate([batch[batch["node"] == node] for batch in batches])
    return arrivals["row"].astype(np.int64), arrivals["weight"].copy()


def main_leaves(tree: Tree, x: Floats) -> tuple[Ints, Flags]:
    """Each row's leaf, or its heaviest one, and whether some split could not place it."""
    leaves = descend(tree, x)
    unplaced = ~tree.is_leaf[leaves]
    stuck = np.flatnonzero(unplaced)
    for batch in visits(tree, x.take(stuck, axis=1)):
        ends = batch[tree.is_leaf[batch["node"]]]
        ends = ends[np.lexsort((-ends["weight"], ends["row"]))]
        rows, firsts = np.unique(ends["row"], return_index=True)
        leaves[stuck[rows]] = ends["node"][firsts]
    return leaves, unplaced


def predict_outputs(tree: Tree, x: Floats) -> Floats:
    """(rows, classes) of probabilities, or (rows, 1) of predicted targets."""
    ends = descend(tree, x)
    outputs = tree.outputs.take(ends, axis=0)
    if len(stuck := np.flatnonzero(~tree.is_leaf[ends])):
        outputs[stuck] = _average_of_leaves(tree, x.take(stuck, axis=1))
    return outputs


def predict(tree: Tree, x: Floats) -> Floats:
    """Each row's class code, or its predicted target."""
    ends = descend(tree, x)
    answers = tree.answers[ends]
    if len(stuck := np.flatnonzero(~tree.is_leaf[ends])):
        answers[stuck] = tree.decide(_average_of_leaves(tree, x.take(stuck, axis=1)))
    return answers


def _average_of_leaves(tree: Tree, x: Floats) -> Floats:
    outputs = np.zeros((x.shape[1], tree.outputs.shape[1]))
    for batch in visits(tree, x):
        arrivals = batch[tree.is_leaf[batch["node"]]]
        rows, starts = np.unique(arrivals["row"], return_index=True)
        parts = tree.outputs[arrivals["node"]] * arrivals["weight"][:, None]
        outputs[rows] = np.add.reduceat(parts, starts)
    return outputs


def _read_only(x: Floats) -> Floats:
    """As a DataFrame's own cells are, so that one compiled form serves both."""
    x = x.view()
    x.flags.writeable = False
    return x
