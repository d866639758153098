"""Breiman's weakest-link pruning: the best subtree for every price α of a leaf."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dtviz.kernels import Flags, Floats, Longs, Records, kernel, runner
from dtviz.tree.arrays import Stop, Tree


@dataclass(frozen=True, eq=False)
class PruningPath:
    tree: Tree
    costs: Floats  # of each node as a leaf
    protected: Flags

    @property
    def root_cost(self) -> float:
        return float(self.costs[0])

    @cached_property
    def alphas(self) -> Floats:
        """The price at which each node's split goes."""
        size = len(self.tree)
        alphas = np.zeros(size)
        runner(_collapse_prices, 2 * size)(
            *(self.tree.nodes, self._savings, self.protected, alphas),
            *(np.zeros((2, size)), np.full((3, size), -1, np.int64)),
        )
        return alphas

    @cached_property
    def steps(self) -> pd.DataFrame:
        """Each tree of the path from the smallest on: the least α that gives it, leaves, cost."""
        splits = np.flatnonzero(~self.tree.is_leaf & (self.alphas > self._tolerance))
        splits = splits[np.argsort(-self.alphas[splits], kind="stable")]
        alphas = np.append(self.alphas[splits], 0.0)
        leaves = 1 + np.cumsum([0, *(self.tree.nodes["n_children"][splits] - 1).tolist()])
        costs = self.root_cost - np.append(0.0, self._savings[splits].cumsum())
        distinct = np.isfinite(alphas) & (np.append(np.inf, alphas[:-1]) > alphas + self._tolerance)
        steps = {"alpha": alphas, "leaves": leaves, "cost": np.maximum(costs, 0.0)}
        return pd.DataFrame({name: column[distinct] for name, column in steps.items()})

    def at(self, alpha: float, stop: Stop = Stop.COST_PRUNED) -> Tree:
        """The smallest subtree that minimises cost + α × leaves."""
        goes = self.alphas <= alpha + self._tolerance
        return self.tree.cut(goes, stop, self.alphas, np.full(len(self.tree), alpha))

    def within(self, max_leaves: int) -> Tree:
        if self.tree.n_leaves <= max_leaves:
            return self.tree
        step = max(int((self.steps["leaves"] <= max_leaves).sum()) - 1, 0)
        return self.at(float(self.steps["alpha"].iloc[step]), Stop.MAX_LEAVES)

    @property
    def _tolerance(self) -> float:
        return 1e-9 * self.root_cost

    @cached_property
    def _savings(self) -> Floats:
        """By how much each split alone lowers the cost."""
        below = np.bincount(self.tree.nodes["parent"][1:], self.costs[1:], len(self.tree))
        return np.where(self.tree.is_leaf, 0.0, self.costs - below)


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
