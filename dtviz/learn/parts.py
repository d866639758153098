"""Collects the finished pieces of a tree, holds them to the limits and joins them up."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtviz.dataset.encoding import Dataset
from dtviz.errors import DataError
from dtviz.learn.piece import Piece
from dtviz.learn.rules import Rules
from dtviz.learn.workspace import Output
from dtviz.limits import limits
from dtviz.tree.arrays import Tree


class Parts:
    def __init__(self, dataset: Dataset, rules: Rules) -> None:
        self.dataset, self.rules = dataset, rules
        self.outputs: list[Output] = []
        self.slots: list[tuple[int, int]] = []  # the part, and the node in it, that each replaces
        self.tree_bytes, self.fractional_cells, self.limits = 0, 0.0, limits()

    def add(self, piece: Piece, slot: tuple[int, int]) -> int:
        """Returns the part's number."""
        self.outputs.append(piece.result())
        self.slots.append(slot)
        self.tree_bytes += piece.tree_bytes
        self.fractional_cells += piece.tally["fractional_cells"]
        return len(self.outputs) - 1

    def check_limits(self, growing: list[Piece]) -> None:
        cells = self.fractional_cells + sum(piece.tally["fractional_cells"] for piece in growing)
        if cells > self._most_fractional_cells:
            raise DataError("fit.too_many_fractions")
        if self.tree_bytes + sum(piece.tree_bytes for piece in growing) > self.limits.tree_mb * 1e6:
            raise DataError("fit.tree_too_large", limit=self.limits.tree_mb)

    def join(self) -> Tree:
        n_nodes = n_groups = n_surrogates = 0
        roots: list[int] = []
        for out in self.outputs:
            if roots:
                out.nodes["first_child"] += n_nodes
                out.nodes["group_start"] += n_groups
                out.nodes["surrogate_start"] += n_surrogates
                out.surrogates["group_start"] += n_groups
            roots.append(n_nodes)
            n_nodes += len(out.nodes)
            n_groups += len(out.groups)
            n_surrogates += len(out.surrogates)
        nodes, values, groups, surrogates, _ = map(_joined, zip(*self.outputs, strict=True))
        self.outputs.clear()
        for root, (part, node) in zip(roots[1:], self.slots[1:], strict=True):
            slot = roots[part] + node
            nodes["share"][root] = nodes["share"][slot]
            nodes[slot] = nodes[root]
        tree = Tree(
            *(self.dataset.schema, nodes, values, groups.copy(), surrogates.copy()),
            *(self.rules.strict, self.rules.fractional, self.dataset.unit),
        ).in_level_order()
        tree.nodes["origin"] = np.arange(len(tree))
        return tree

    @property
    def _most_fractional_cells(self) -> float:
        """With no least size of a leaf, ever smaller fractions are split off for ever longer.

        Such growth is given up on sooner, since it would seldom end within the limit anyway.
        """
        most = self.limits.fractional_cells
        return most if self.rules.min_leaf else min(most, most / 10 + 10 * self.dataset.x.size)


def _joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    if len(arrays) == 1:
        return arrays[0]
    # As bytes, since NumPy would copy records field by field.
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)
