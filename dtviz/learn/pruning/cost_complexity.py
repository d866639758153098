"""Cost-complexity pruning (Breiman et al. 1984, chapter 3), also called weakest-link pruning.

For a price α of a leaf, the best subtree minimises cost + α × leaves. As α rises, the split that
saves least for each leaf goes first, so one path of ever smaller trees holds the best for every α.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dtviz.kernels import Flags, Floats, Longs, Records, kernel, runner
from dtviz.tree.arrays import Stop, Tree
from dtviz.tree.splits import Chooser


@dataclass(frozen=True, eq=False)
class PruningPath:
    tree: Tree
    root_cost: float
    savings: Floats  # by how much each split alone lowers the cost

    @classmethod
    def by_cost(cls, tree: Tree, cost: str) -> PruningPath:
        """``cost`` is "errors" or "impurity"."""
        costs = tree.nodes[cost].copy()
        return cls(tree, float(costs[0]), costs - tree.sum_over_children(costs))

    @classmethod
    def by_gain(cls, tree: Tree) -> PruningPath:
        """By impurity, with each split's penalty taken off what it saves."""
        return cls(tree, float(tree.nodes["impurity"][0]), tree.nodes["gain"] * tree.growth_weights)

    @cached_property
    def alphas(self) -> Floats:
        """The price at which each node's split goes."""
        size = len(self.tree)
        alphas = np.zeros(size)
        runner(_collapse_prices, 2 * size)(
            *(self.tree.nodes, self.savings, protected_nodes(self.tree), alphas),
            *(np.zeros((2, size)), np.full((3, size), -1, np.int64)),
        )
        return alphas

    @cached_property
    def order(self) -> Longs:
        """The splits that save something, from the last to be pruned to the first."""
        splits = np.flatnonzero(~self.tree.is_leaf & (self.alphas > self._tolerance))
        return splits[np.argsort(-self.alphas[splits], kind="stable")]

    @cached_property
    def sizes(self) -> Longs:
        """The leaves of each tree of the path, from the smallest on."""
        added = self.tree.nodes["n_children"][self.order] - 1
        return np.asarray(1 + np.append(0, added.cumsum())[self._n_splits], np.int64)

    @property
    def steps(self) -> pd.DataFrame:
        """Each tree of the path: the least α that gives it, its leaves and its cost."""
        costs = self.root_cost - np.append(0.0, self.savings[self.order].cumsum())[self._n_splits]
        alphas = self._prices[self._n_splits]
        return pd.DataFrame({"alpha": alphas, "leaves": self.sizes, "cost": np.maximum(costs, 0.0)})

    def at(self, alpha: float, stop: Stop = Stop.COST_PRUNED) -> Tree:
        """The smallest subtree that minimises cost + α × leaves."""
        goes = self.alphas <= alpha + self._tolerance
        return self.tree.cut(goes, stop, self.alphas, np.full(len(self.tree), alpha))

    def within(self, max_leaves: int, stop: Stop = Stop.MAX_LEAVES) -> Tree:
        if self.tree.n_leaves <= max_leaves:
            return self.tree
        return self.at(float(self._prices[self.n_splits_within(np.array(max_leaves))]), stop)

    def n_splits_within(self, max_leaves: Longs) -> Longs:
        """How many splits of ``order`` are in the largest tree within each number of leaves."""
        return self._n_splits[np.maximum(np.searchsorted(self.sizes, max_leaves, "right") - 1, 0)]

    def answering_nodes(self, max_leaves: int) -> Longs:
        """For each node, the one that answers for it in the largest tree within that size."""
        kept, parents = np.zeros(len(self.tree), bool), self.tree.nodes["parent"]
        kept[self.order[: self.n_splits_within(np.array(max_leaves))]] = True
        # A row steps from a node's number to its child's only where the split is kept.
        steps = (np.arange(len(self.tree)) - parents) * kept[parents]
        steps[0] = 0
        return self.tree.sum_along_paths(steps).astype(np.int64)

    @property
    def _tolerance(self) -> float:
        return 1e-9 * self.root_cost

    @cached_property
    def _prices(self) -> Floats:
        """The least α at which only so many splits of ``order`` are left."""
        return np.append(self.alphas[self.order], 0.0)

    @cached_property
    def _n_splits(self) -> Longs:
        """For each tree of the path. Splits of the same price go together."""
        prices = self._prices
        is_new = np.append(np.inf, prices[:-1]) > prices + self._tolerance
        return np.flatnonzero(np.isfinite(prices) & is_new)


def protected_nodes(tree: Tree) -> Flags:
    """Pruning leaves alone the nodes chosen by hand, and so the nodes above them too."""
    protected = np.zeros(len(tree), bool)
    for node in np.flatnonzero(tree.nodes["chosen_by"] == Chooser.HAND):
        protected[tree.lineage(int(node))] = True
    return protected


def _collapse_prices(
    nodes: Records, savings: Floats, protected: Flags, alphas: Floats, sums: Floats, links: Longs
) -> None:
    """A split's price is the cost it saves per leaf it adds, together with those splits below
    it that are worth more, since they can only go when it does.

    From the leaves up, each node keeps a heap of the splits below it not yet counted.
    """
    saved, added, heaps = sums[0], sums[1], links[2]
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        if node["n_children"] == 0:
            continue
        heap = links[0, index]
        for child in range(node["first_child"], node["first_child"] + node["n_children"]):
            heap = _meld(heap, heaps[child], alphas, links)
        saved[index] = math.inf if protected[index] else savings[index]
        added[index] = node["n_children"] - 1
        while heap >= 0 and alphas[heap] > saved[index] / added[index]:
            saved[index] += saved[heap]
            added[index] += added[heap]
            heap = _meld(links[0, heap], links[1, heap], alphas, links)
        alphas[index] = saved[index] / added[index]
        links[0, index], heaps[index] = heap, index
    for index in range(1, len(nodes)):
        alphas[index] = min(alphas[index], alphas[nodes[index]["parent"]])


@kernel
def _meld(one: int, other: int, keys: Floats, links: Longs) -> int:
    """Joins two skew heaps, the largest key on top."""
    if one < 0 or (other >= 0 and keys[other] > keys[one]):
        one, other = other, one
    top = one
    while other >= 0:
        following = links[1, one]
        if following < 0 or keys[other] > keys[following]:
            following, other = other, following
        links[1, one], links[0, one] = links[0, one], following
        one = following
    return top
