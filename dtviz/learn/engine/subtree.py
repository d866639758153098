"""One subtree in growth: owns the arrays that the grower's loop needs, and enlarges them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtviz.errors import DataError
from dtviz.kernels import Floats, runner
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine.buffers import PENDING, TALLY, Data, Output, Request, Rows, Scratch
from dtviz.learn.engine.partition import block
from dtviz.learn.grow import grow_nodes
from dtviz.limits import limits
from dtviz.tree.arrays import NODE, SURROGATE


class GrowingSubtree:
    def __init__(
        self,
        data: Data,
        config: GrowthConfig,
        n_values: int,
        rows: Rows,
        request: Request,
        *,
        depth: int = 0,
        spare: Rows | None = None,
    ) -> None:
        self.data, self.config, self.request = data, config, request
        self.size = size = len(rows.ids)
        self.stacks = (rows, spare or Rows.empty(0 if request.explain else size, len(data.x)))
        self._weight = float(rows.weights.sum())
        self.tops = np.array([size, 0])
        self.scratch = Scratch.sized(data, config, size, n_values)
        self.tallies = np.zeros(1, TALLY)
        self.tally = self.tallies[0]
        self.tally["nodes"] = self.tally["pending"] = 1
        widest = self.scratch.counts.shape[1]
        room = 1 + widest + (0 if request.alone else min(2 * size, (1 << 20) // n_values))
        self.out = Output(
            np.zeros(room, NODE),
            np.zeros((room, n_values)),
            np.zeros(int(data.n_categories.sum()) + room, np.int32),
            np.zeros(config.max_surrogates, SURROGATE),
            np.zeros(widest + 256, PENDING),
        )
        self.out.nodes["depth"][0], self.out.nodes["share"][0] = depth, 1.0
        self.out.pending[0] = (0, 0, 0, size, 0)

    @property
    def finished(self) -> bool:
        has_split = self.tally["nodes"] > 1
        return bool(self.tally["pending"] == 0 or (self.request.alone and has_split))

    @property
    def waiting_weight(self) -> float:
        if self.tally["nodes"] == 1:
            return self._weight
        return float(self.out.nodes["weight"][self._pending["node"]].sum())

    @property
    def tree_bytes(self) -> int:
        return int(self.tally["nodes"] * (NODE.itemsize + self.out.values[0].nbytes))

    def advance(self, curve: Floats | None = None) -> None:
        """Grows for a fraction of a second."""
        self._make_room()
        levels = 1 if self.request.alone else min(self.size.bit_length(), self.config.max_depth)
        steps = self.size * len(self.data.x) * levels * (1 + self.scratch.sums.shape[1] // 8)
        if self.request.feature >= 0 and self.request.explain:
            steps = self.size
        if self.tally["nodes"] > 1:  # it is outgrowing the estimate
            steps *= 8
        runner(grow_nodes, steps)(
            *(self.data, self.config, self.request, self.stacks, self.tops),
            *(self.out, self.tallies, self.scratch, np.empty(0) if curve is None else curve),
        )

    def children(self) -> list[tuple[int, Rows, Rows | None]]:
        """After one split: each child's node, its rows, and free space for its own children."""
        used, free = self.stacks[1], self.stacks[0]
        n_features = len(self.data.x)
        return [
            (
                node,
                block(used, start, size, n_features),
                block(free, start, size, n_features) if start + size <= len(free.ids) else None,
            )
            for node, _, start, size, _ in self._pending.tolist()
        ]

    def result(self) -> Output:
        n_nodes, out = self.tally["nodes"], self.out
        groups, surrogates = self.tally["groups"], self.tally["surrogates"]
        return Output(
            out.nodes[:n_nodes],
            out.values[:n_nodes],
            out.groups[:groups],
            out.surrogates[:surrogates],
            out.pending[:0].copy(),
        )

    @property
    def _pending(self) -> NDArray[Any]:
        return self.out.pending[: self.tally["pending"]]

    def _make_room(self) -> None:
        """For one more split, however many branches, groups and surrogates it may have."""
        tally, out, widest = self.tally, self.out, self.scratch.counts.shape[1]
        # Doubling is quickest, but near the limit on a tree's size it would overshoot by far.
        growth = 2.0 if self.tree_bytes < 2e8 else 1.3
        self.out = Output(
            _at_least(out.nodes, tally["nodes"] + widest, growth),
            _at_least(out.values, tally["nodes"] + widest, growth),
            _at_least(out.groups, tally["groups"] + self.data.n_categories.sum()),
            _at_least(out.surrogates, tally["surrogates"] + self.config.max_surrogates),
            _at_least(out.pending, tally["pending"] + widest),
        )
        if needed := int(tally["rows_needed"]):
            tally["rows_needed"] = 0
            self._enlarge_stack(1 - self._pending[-1]["side"], needed)

    def _enlarge_stack(self, side: int, needed: int) -> None:
        n_features = len(self.data.x)
        if (needed - 2 * self.size) * (n_features + 3) * 8 > limits().tree_mb * 1e6 / 2:
            raise DataError("fit.too_many_fractions")
        larger, in_use = Rows.empty(needed + needed // 2, n_features), self.tops[side]
        for new, old in zip(larger, block(self.stacks[side], 0, in_use, n_features), strict=True):
            np.asarray(new)[: np.size(old)] = old  # type: ignore[arg-type]
        self.stacks = (self.stacks[0], larger) if side else (larger, self.stacks[1])


def _at_least(array: NDArray[Any], length: int, growth: float = 2.0) -> NDArray[Any]:
    if length <= len(array):
        return array
    larger = np.zeros((max(int(length * growth), 4096), *array.shape[1:]), array.dtype)
    larger.view(np.uint8)[: len(array.view(np.uint8))] = array.view(np.uint8)
    return larger
