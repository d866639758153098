"""Sends rows down a tree: by its tests, by surrogates, or in fractions down every branch."""

from collections.abc import Iterator

import numpy as np

from dtviz.kernels import Flags, Floats, Ints, Longs, Record, Records, kernel, runner
from dtviz.tree.arrays import NOT_SOUGHT, Tree, majority

UNKNOWN = -1
_IN_STEP = 256  # rows

# One row's arrival at one node. `source` is the visit that it came from.
VISIT = np.dtype([("weight", "f8"), ("row", "i4"), ("node", "i4"), ("source", "i4")], align=True)


@kernel
def branch_of(test: Record, value: float, groups: Ints, strict: bool) -> int:
    """The branch that a test gives a cell, or UNKNOWN."""
    if value != value:
        return UNKNOWN
    threshold = test["threshold"]
    if threshold == threshold:
        return int(value >= threshold) if strict else int(value > threshold)
    category = int(value)
    if test["group_count"] == 0:
        return category
    low = int(test["group_start"])
    high = low + int(test["group_count"]) - 1
    while low < high:
        middle = (low + high) >> 1
        if groups[middle] >> 1 < category:
            low = middle + 1
        else:
            high = middle
    return int(groups[low] & 1) if groups[low] >> 1 == category else UNKNOWN


@kernel
def surrogate_branch(
    node: Record, surrogates: Records, groups: Ints, x: Floats, row: int, strict: bool
) -> int:
    """The branch given by the first of the node's surrogates that can place the row."""
    start = node["surrogate_start"]
    for index in range(start, start + node["surrogate_count"]):
        surrogate = surrogates[index]
        branch = branch_of(surrogate, x[surrogate["feature"], row], groups, strict)
        if branch != UNKNOWN:
            return 1 - branch if surrogate["flipped"] else branch
    return UNKNOWN


def _descend(
    nodes: Records, groups: Ints, strict: bool, x: Floats, ends: Ints, moving: Longs
) -> None:
    """Takes each row down until it reaches a leaf or a test that it cannot answer."""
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
                branch = branch_of(node, x[np.uint32(node["feature"]), row], groups, strict)
                if branch != UNKNOWN:
                    child = ends[row] = node["first_child"] + branch
                    moving[np.uint64(count)] = row
                    count += int(nodes[np.uint32(child)]["n_children"] > 0)


def _visit(
    nodes: Records,
    groups: Ints,
    surrogates: Records,
    strict: bool,
    blends: bool,
    training: bool,
    wanted: Flags,
    x: Floats,
    first_row: int,
    visits: Records,
) -> tuple[int, int]:
    """Lists visits to the wanted nodes while there is room. Returns the next row and the count."""
    count = 0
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
                branch = branch_of(node, x[node["feature"], row], groups, strict)
                if branch == UNKNOWN and not blends:
                    branch = surrogate_branch(node, surrogates, groups, x, row, strict)
                    if branch == UNKNOWN:  # the larger side, as far as it was known at the time
                        one, other = nodes[first], nodes[first + 1]
                        by_share, by_weight = other["share"] > 0.5, other["weight"] > one["weight"]
                        branch = int(by_share if training else by_weight)
                if branch != UNKNOWN:
                    first, n_children = first + branch, 1
                for child in range(first, first + n_children):
                    share = nodes[child]["share"] if branch == UNKNOWN else 1.0
                    if share > 0 and wanted[child]:
                        visit = visits[count]
                        visit["row"], visit["node"], visit["source"] = row, child, at
                        visit["weight"] = visits[at]["weight"] * share
                        count += 1
            at += 1
    return x.shape[1], count


def descend(tree: Tree, x: Floats) -> Ints:
    """Where each row ends by the tests alone."""
    ends = np.zeros(x.shape[1], np.int32)
    if len(tree) > 1:
        x = x.view()
        x.flags.writeable = False  # as a DataFrame's own cells are; one compiled form serves both
        walk = runner(_descend, len(ends) * min(tree.depth, 20) // 2)
        walk(tree.nodes, tree.groups, tree.strict, x, ends, np.empty(_IN_STEP, np.int64))
    return ends


def ready_for(tree: Tree, x: Floats) -> Tree:
    """The tree, with all its surrogates if these rows could need one not yet sought."""
    if tree.regrow is None:
        return tree
    stuck = ~tree.is_leaf[descend(tree, x)]
    unsought = (tree.nodes["surrogate_count"] == NOT_SOUGHT) & ~tree.is_leaf
    return tree.with_surrogates if stuck.any() and unsought.any() else tree


def visits(
    tree: Tree, x: Floats, *, training: bool = False, wanted: Flags | None = None
) -> Iterator[Records]:
    """Every arrival of a row at a node, in batches of whole rows."""
    tree = tree if training else ready_for(tree, x)
    wanted = np.ones(len(tree), bool) if wanted is None else wanted
    steps = x.shape[1] * (min(tree.depth, 20) + 1)
    walk, row = runner(_visit, steps), 0
    while row < x.shape[1]:
        batch = np.empty(len(tree) + min(steps, 1 << 18), VISIT)
        row, count = walk(
            *(tree.nodes, tree.groups, tree.surrogates, tree.strict, tree.blends),
            *(training, wanted, x, row, batch),
        )
        yield batch[:count]


def rows_at(tree: Tree, x: Floats, node: int) -> tuple[Longs, Floats]:
    """The training rows that reach a node, and their weights there."""
    if node == 0:
        return np.arange(x.shape[1]), np.ones(x.shape[1])
    wanted = np.zeros(len(tree), bool)
    wanted[tree.lineage(node)] = True
    batches = visits(tree, x, training=True, wanted=wanted)
    arrivals = np.concatenate([batch[batch["node"] == node] for batch in batches])
    return arrivals["row"].astype(np.int64), arrivals["weight"].copy()


def predict_outputs(tree: Tree, x: Floats) -> Floats:
    """(rows, classes) of probabilities, or (rows, 1) of predicted targets."""
    ends = descend(tree, x)
    outputs = tree.outputs.take(ends, axis=0)
    if len(stuck := np.flatnonzero(~tree.is_leaf[ends])):
        outputs[stuck] = _blend(tree, x.take(stuck, axis=1))
    return outputs


def predict(tree: Tree, x: Floats) -> Floats:
    """Each row's class code, or its predicted target."""
    if tree.schema.task == "regression":
        return predict_outputs(tree, x)[:, 0]
    ends = descend(tree, x)
    codes = majority(tree.outputs).astype(float)[ends]
    if len(stuck := np.flatnonzero(~tree.is_leaf[ends])):
        codes[stuck] = majority(_blend(tree, x.take(stuck, axis=1)))
    return codes


def _blend(tree: Tree, x: Floats) -> Floats:
    outputs = np.zeros((x.shape[1], tree.outputs.shape[1]))
    for batch in visits(tree, x):
        arrivals = batch[tree.is_leaf[batch["node"]]]
        rows, starts = np.unique(arrivals["row"], return_index=True)
        parts = tree.outputs[arrivals["node"]] * arrivals["weight"][:, None]
        outputs[rows] = np.add.reduceat(parts, starts)
    return outputs
