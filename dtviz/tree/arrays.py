"""A tree as arrays: one record a node, level by level, with siblings side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

import numpy as np

from dtviz.dataset.schema import Schema
from dtviz.errors import DataError
from dtviz.kernels import Flags, Floats, Longs, Records, runner
from dtviz.tree.splits import BRANCHING_FIELDS, SPLIT_FIELDS, Chooser, Split, read_split

Path = tuple[int, ...]

NODE = np.dtype(
    [
        *SPLIT_FIELDS,
        ("first_child", "i4"),
        ("n_children", "i4"),
        ("first_surrogate", "i4"),
        ("n_surrogates", "i4"),
        ("parent", "i4"),
        ("depth", "i4"),
        ("origin", "i4"),  # the node that this one was before pruning
        ("ties", "i2"),  # how many other features scored as well as the winner
        ("stop", "i1"),
        ("chosen_by", "i1"),
        ("weight", "f8"),  # of its rows
        ("size", "f8"),  # how many rows they count as, for the limits on size
        ("share", "f8"),  # of the parent's rows whose value is known
        # In the next three, each row's weight is multiplied by the cost of its class.
        ("impurity", "f8"),  # times the weight
        ("errors", "f8"),  # the weight outside the largest class, or the sum of squared deviations
        ("gain", "f8"),
        ("as_leaf", "f8"),  # the two figures that pruning compared
        ("as_subtree", "f8"),
    ],
    align=True,
)
# What sending a row down needs of a node. Far more of these than of nodes fit into the cache.
STEP = np.dtype([*BRANCHING_FIELDS, ("first_child", "i4"), ("n_children", "i4")], align=True)
# A flipped surrogate's first branch stands for the node's second.
SURROGATE = np.dtype([*SPLIT_FIELDS, ("agreement", "f8"), ("flipped", "?")], align=True)
TIE = 1e-9  # class shares this close are equal
_RARE, _ROWS_FOR_RATES = 0.25, 50


class Stop(IntEnum):
    """Why a node is a leaf."""

    NONE = 0
    EMPTY = 1
    PURE = 2
    MAX_DEPTH = 3
    TOO_FEW_ROWS = 4
    INSEPARABLE = 5
    NO_VALID_SPLIT = 6
    NO_GAIN = 7
    LOW_GAIN = 8
    CANNOT_PAY = 9
    BY_HAND = 10
    COLLAPSED = 11
    ERROR_PRUNED = 12
    COST_PRUNED = 13
    MAX_LEAVES = 14
    HOLDOUT_PRUNED = 15
    CHANCE = 16
    LEAF_LIMIT = 17
    CROSS_VALIDATED = 18
    IMPORTED = 19


@dataclass(frozen=True, eq=False)
class Tree:
    """Only data. ``builder.py`` makes one."""

    schema: Schema
    nodes: Records
    values: Floats  # (nodes, classes) of class weights, or (nodes, 1) of mean targets
    entries: Records  # of the splits that have some
    surrogates: Records
    fractional: bool  # a row that a split cannot place goes down every branch, in parts
    costs: Floats | None = None  # of missing a row of each class, if they differ
    shrinkage: float = 0.0  # see `outputs`

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def is_leaf(self) -> Flags:
        return np.asarray(self.nodes["n_children"] == 0)

    @cached_property
    def steps(self) -> Records:
        return self.nodes[list(STEP.names or ())].astype(STEP)

    @cached_property
    def n_leaves(self) -> int:
        return int(self.is_leaf.sum())

    @property
    def depth(self) -> int:
        return int(self.nodes["depth"][-1])

    @cached_property
    def observed(self) -> Floats:
        """Each node's class shares or mean. An empty branch has its parent's."""
        nodes = np.where(self.nodes["weight"] > 0, np.arange(len(self)), self.nodes["parent"])
        values: Floats = self.values.take(nodes, axis=0)
        if self.schema.task == "regression":
            return values
        return np.asarray(values / values.sum(axis=1, keepdims=True))

    @cached_property
    def outputs(self) -> Floats:
        """Each node's estimate of the class probabilities or the mean."""
        return self.shrunk([self.shrinkage])[:, 0] if self.shrinkage else self.observed

    def shrunk(self, shrinkages: Sequence[float]) -> Floats:
        """(nodes, shrinkages, values) of estimates.

        With shrinkage λ, a node moves from its parent's estimate by only part of what was
        observed: (observed − the parent's observed) / (1 + λ / the node's rows).
        """
        parents, sizes, observed = self.nodes["parent"], self.nodes["size"][:, None], self.observed
        parts = sizes / np.maximum(sizes + shrinkages, 1e-300)
        estimates = (observed - observed[parents])[:, None] * parts[:, :, None]
        estimates[0] = observed[0]
        return self.sum_along_paths(estimates)

    def decide(self, outputs: Floats) -> Floats:
        """The answer for each row of ``outputs``: the mean, or the code of the class that is
        costliest to miss. Without costs, that is the likeliest class."""
        if self.schema.task == "regression":
            return outputs[:, 0]
        return majority(self.weighted_by_cost(outputs)).astype(float)

    def weighted_by_cost(self, outputs: Floats) -> Floats:
        if self.costs is None:
            return outputs
        return np.asarray(outputs * self.costs / (outputs @ self.costs)[..., None])

    @property
    def is_imported(self) -> bool:
        return bool(self.nodes["chosen_by"][0] == Chooser.OTHER_LIBRARY)

    def probabilities(self, outputs: Floats) -> Floats:
        """What a model reports for ``outputs``. scikit-learn's include its class weights."""
        return self.weighted_by_cost(outputs) if self.is_imported else outputs

    @cached_property
    def answers(self) -> Floats:
        return self.decide(self.outputs)

    @cached_property
    def growth_weights(self) -> Floats:
        """Each node's weight as the grower saw it, with the costs as weights on the classes."""
        return self.nodes["weight"] if self.costs is None else self.values @ self.costs

    @cached_property
    def rare_class(self) -> int | None:
        """The class of interest, if it is so rare that its rate says more than a majority does."""
        code = self.schema.positive
        is_rare = code is not None and self.observed[0, code] < _RARE
        return code if is_rare and self.nodes["weight"][0] >= _ROWS_FOR_RATES else None

    @cached_property
    def spread(self) -> float:
        """The standard deviation of a numeric target."""
        return float(np.sqrt(self.nodes["errors"][0] / self.nodes["weight"][0]))

    @cached_property
    def asked(self) -> list[int]:
        """The features that the tree splits on, from the root down."""
        return list(dict.fromkeys(self.nodes["feature"][~self.is_leaf].tolist()))

    @cached_property
    def used(self) -> list[int]:
        """The features that a row may be asked about, by surrogates too, in the table's order."""
        splits = self.nodes[~self.is_leaf]
        places = runs(splits["first_surrogate"], splits["n_surrogates"])
        return list(np.union1d(splits["feature"], self.surrogates["feature"][places]).tolist())

    @cached_property
    def leaves_below(self) -> Longs:
        return self.sum_over_leaves(np.ones(len(self))).astype(np.int64)

    def split(self, node: int) -> Split:
        record = self.nodes[node]
        return read_split(record, self.entries, int(record["n_children"]))

    def surrogates_of(self, node: int) -> Records:
        record = self.nodes[node]
        return self.surrogates[record["first_surrogate"] :][: record["n_surrogates"]]

    def children(self, node: int) -> range:
        first = int(self.nodes["first_child"][node])
        return range(first, first + int(self.nodes["n_children"][node]))

    def lineage(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        parents, nodes = self.nodes["parent"], [node]
        while nodes[-1] > 0:
            nodes.append(int(parents[nodes[-1]]))
        return nodes[::-1]

    def branch(self, node: int) -> int:
        return node - int(self.nodes["first_child"][self.nodes["parent"][node]])

    def path(self, node: int) -> Path:
        return tuple(self.branch(step) for step in self.lineage(node)[1:])

    def nearest(self, path: Path) -> int:
        """The node at ``path``, or the last one on the way there."""
        node = 0
        for branch in path:
            if not 0 <= branch < len(children := self.children(node)):
                break
            node = children[branch]
        return node

    def find(self, path: Path) -> int:
        node = self.nearest(path)
        if self.nodes["depth"][node] != len(path):
            raise DataError("fit.no_such_node", path=str(tuple(path)))
        return node

    def preorder(self) -> Iterator[int]:
        """Depth first, in the order that a textbook grows them."""
        stack = [0]
        while stack:
            yield (node := stack.pop())
            stack.extend(reversed(self.children(node)))

    @cached_property
    def levels(self) -> list[slice]:
        starts = np.searchsorted(self.nodes["depth"], np.arange(self.depth + 2)).tolist()
        return [slice(*ends) for ends in pairwise(starts)]

    def sum_over_leaves(self, amounts: Floats) -> Floats:
        """For each node, the sum of ``amounts`` over the leaves under it."""
        sums = np.array(amounts, float, order="C")
        runner(_add_upwards, sums.size)(self.nodes, sums.reshape(len(self), -1))
        return sums

    def sum_along_paths(self, amounts: Floats) -> Floats:
        """For each node, the sum of ``amounts`` from the root down to it."""
        sums = np.array(amounts, float, order="C")
        runner(_add_downwards, sums.size)(self.nodes, sums.reshape(len(self), -1))
        return sums

    def sum_over_children(self, amounts: Floats) -> Floats:
        return np.bincount(self.nodes["parent"][1:], amounts[1:], len(self)).astype(float)

    def cut(self, where: Flags, stop: Stop, as_leaf: Floats, as_subtree: Floats) -> Tree:
        """The tree with the marked nodes made leaves, each keeping the figures compared."""
        where = where & ~self.is_leaf
        if not where.any():
            return self
        nodes = self.nodes.copy()
        nodes["n_children"][where], nodes["stop"][where] = 0, stop
        nodes["as_leaf"][where], nodes["as_subtree"][where] = as_leaf[where], as_subtree[where]
        return replace(self, nodes=nodes).in_level_order()

    def in_level_order(self) -> Tree:
        """Renumbers the nodes that can be reached from the root, and drops the others."""
        nodes, order = np.empty(len(self), NODE), np.zeros(len(self), np.int64)
        count = runner(_list_by_level, 2 * len(self))(self.nodes, nodes, order)
        nodes = nodes[:count] if 2 * count > len(self) else nodes[:count].copy()
        return replace(self, nodes=nodes, values=self.values.take(order[:count], axis=0))


def _add_upwards(nodes: Records, sums: Floats) -> None:
    for index in range(len(nodes) - 1, -1, -1):
        first, n_children = nodes[index]["first_child"], nodes[index]["n_children"]
        for column in range(sums.shape[1] if n_children else 0):
            sums[index, column] = 0.0
            for child in range(first, first + n_children):
                sums[index, column] += sums[child, column]


def _add_downwards(nodes: Records, sums: Floats) -> None:
    for index in range(1, len(nodes)):
        parent = nodes[index]["parent"]
        for column in range(sums.shape[1]):
            sums[index, column] += sums[parent, column]


def _list_by_level(nodes: Records, listed: Records, order: Longs) -> int:
    """Copies nodes into ``listed`` and their old numbers into ``order``. Returns how many."""
    listed[0] = nodes[0]
    listed[0]["parent"], listed[0]["depth"] = -1, 0
    at, count = 0, 1
    while at < count:
        node = listed[at]
        first, node["first_child"] = node["first_child"], count
        for child in range(first, first + node["n_children"]):
            listed[count], order[count] = nodes[child], child
            listed[count]["parent"], listed[count]["depth"] = at, node["depth"] + 1
            count += 1
        at += 1
    return count


def runs(starts: Longs, lengths: Longs) -> Longs:
    """The positions in each run, one run after another."""
    ends = lengths.cumsum(dtype=np.int64)
    return np.asarray(np.repeat(starts - (ends - lengths), lengths) + np.arange(lengths.sum()))


def majority(shares: Floats) -> Longs:
    """The largest class along the last axis. A tie, up to rounding, goes to the first class."""
    best: Longs = (shares >= shares.max(axis=-1, keepdims=True) - TIE).argmax(axis=-1)
    return best


def path_text(path: Path) -> str:
    """``0.2`` for the third child of the first, as in pictures, links and files."""
    return ".".join(map(str, path))


def parse_path(text: str) -> Path:
    return tuple(map(int, text.split("."))) if text else ()
