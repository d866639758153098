"""Collects the finished subtrees, holds them to the limits and joins them up."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtviz.dataset.encoding import Dataset
from dtviz.errors import DataError
from dtviz.kernels import Floats, Records
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine.subtree import GrowingSubtree
from dtviz.limits import limits
from dtviz.tree.arrays import Tree
from dtviz.tree.builder import assemble


class FinishedSubtrees:
    def __init__(self, dataset: Dataset, config: GrowthConfig) -> None:
        self.dataset, self.config = dataset, config
        self.outputs: list[tuple[Records, Floats, Records, Records]] = []
        self.slots: list[tuple[int, int]] = []  # the part, and the node in it, that each replaces
        self.tree_bytes, self.fractional_cells, self.limits = 0, 0.0, limits()

    def add(self, subtree: GrowingSubtree, slot: tuple[int, int]) -> int:
        """Returns the part's number."""
        self.outputs.append(subtree.result())
        self.slots.append(slot)
        self.tree_bytes += subtree.tree_bytes
        self.fractional_cells += subtree.tally["fractional_cells"]
        return len(self.outputs) - 1

    def check_limits(self, growing: list[GrowingSubtree]) -> None:
        cells = self.fractional_cells + sum(
            subtree.tally["fractional_cells"] for subtree in growing
        )
        if cells > self._most_fractional_cells:
            raise DataError("fit.too_many_fractions")
        if (
            self.tree_bytes + sum(subtree.tree_bytes for subtree in growing)
            > self.limits.tree_mb * 1e6
        ):
            raise DataError("fit.tree_too_large", limit=self.limits.tree_mb)

    def join(self) -> Tree:
        n_nodes = n_entries = n_surrogates = 0
        roots: list[int] = []
        for nodes, _, entries, surrogates in self.outputs:
            if roots:
                nodes["first_child"] += n_nodes
                nodes["first_entry"] += n_entries
                nodes["first_surrogate"] += n_surrogates
                surrogates["first_entry"] += n_entries
            roots.append(n_nodes)
            n_nodes += len(nodes)
            n_entries += len(entries)
            n_surrogates += len(surrogates)
        nodes, values, entries, surrogates = map(_joined, zip(*self.outputs, strict=True))
        self.outputs.clear()
        for root, (part, node) in zip(roots[1:], self.slots[1:], strict=True):
            slot = roots[part] + node
            nodes["share"][root] = nodes["share"][slot]
            nodes[slot] = nodes[root]
        schema, fractional = self.dataset.schema, self.config.fractional
        return assemble(Tree(schema, nodes, values, entries.copy(), surrogates.copy(), fractional))

    @property
    def _most_fractional_cells(self) -> float:
        """With no least size of a leaf, ever smaller fractions are split off for ever longer.

        Such growth is given up on sooner, since it would seldom end within the limit anyway.
        """
        most = self.limits.fractional_cells
        return most if self.config.min_leaf else min(most, most / 10 + 10 * self.dataset.x.size)


def _joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    if len(arrays) == 1:
        return arrays[0]
    # As bytes, since NumPy would copy records field by field.
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)
