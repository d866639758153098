"""One subtree in growth: owns the arrays that the grower's loop needs, and enlarges them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtviz.errors import DataError
from dtviz.kernels import Floats, Records, is_compiled, runner
from dtviz.learn.candidates import CANDIDATE
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine.buffers import (
    TALLY,
    TURN,
    Buffers,
    Context,
    Data,
    NodeRows,
    Output,
    Request,
    Stacks,
)
from dtviz.learn.engine.partition import block
from dtviz.learn.grow import grow_nodes
from dtviz.limits import limits
from dtviz.tree.arrays import NODE, SURROGATE
from dtviz.tree.splits import ENTRY, Split, read_split, write_split

# Then Python gets a turn, to show progress, give up, or change to the compiled form.
_CELLS_PER_CALL, _CELLS_INTERPRETED = 20_000_000, 20_000


class GrowingSubtree:
    def __init__(
        self,
        data: Data,
        config: GrowthConfig,
        n_values: int,
        rows: NodeRows,
        request: Request,
        spare: NodeRows | None = None,
    ) -> None:
        self.size = size = len(rows.ids)
        self._context = Context(data, config, request, Buffers.sized(data, config, size, n_values))
        spare = spare or NodeRows.empty(0 if request.explain else size, len(data.x))
        self._stacks = Stacks((rows, spare), np.array([size, 0]))
        self._weight = float(rows.weights.sum())
        tallies = np.zeros(1, TALLY)
        self.tally = tallies[0]
        self.tally["nodes"] = self.tally["leaves"] = self.tally["waiting"] = 1
        self.tally["most_entries"] = data.features["n_categories"].sum() + 1
        likely_leaves = size // 6 + 1 if n_values == 2 else size  # the room grows if need be
        most_nodes = 2 * min(likely_leaves, config.max_leaves, 2 ** min(config.max_depth, 30))
        room = (
            1 + self._widest + (0 if request.one_split else min(most_nodes, (1 << 20) // n_values))
        )
        self.out = Output(
            np.zeros(room, NODE),
            np.zeros((room, n_values)),
            np.zeros(2 * self.tally["most_entries"] + min(room, 256), ENTRY),
            np.zeros(config.max_surrogates * min(room, 1024), SURROGATE),
            np.zeros(self._widest + 256, TURN),
            tallies,
            np.zeros(len(data.x), CANDIDATE),
            np.empty((2, 0)),
        )
        self.root["share"], self.out.turns[0]["length"] = 1.0, size

    @property
    def root(self) -> Any:
        return self.out.nodes[0]

    @property
    def root_split(self) -> Split | None:
        n_branches = int(self.root["n_children"])
        return read_split(self.root, self.out.entries, n_branches) if n_branches else None

    @property
    def finished(self) -> bool:
        has_split = self.tally["nodes"] > 1
        return bool(self.tally["waiting"] == 0 or (self._context.request.one_split and has_split))

    @property
    def waiting_weight(self) -> float:
        if self.tally["nodes"] == 1:
            return self._weight
        return float(self.out.nodes["weight"][self._turns["node"]].sum())

    @property
    def tree_bytes(self) -> int:
        nodes = self.tally["nodes"] * (NODE.itemsize + self.out.values[0].nbytes)
        surrogates = self.tally["surrogates"] * SURROGATE.itemsize
        return int(nodes + surrogates + self.tally["entries"] * ENTRY.itemsize)

    def start_with(self, split: Split, gain: float) -> None:
        """Gives the root a split, in place of the one that a search would find."""
        data, config, _, buffers = self._context
        sized = Buffers.sized(data, config, self.size, buffers.sums.shape[1], split.n_branches)
        self._context = self._context._replace(buffers=sized)
        entries = write_split(split, self.root, 0)
        self.root["n_children"], self.root["gain"] = split.n_branches, gain
        self.out = self.out._replace(entries=entries)
        self.tally["entries"], self.out.turns[0]["searched"] = len(entries), True

    def advance(self, curves: Floats | None = None) -> None:
        """Grows for a fraction of a second."""
        self._make_room()
        data, request = self._context.data, self._context.request
        out = self.out if curves is None else self.out._replace(curves=curves)
        # The work of the first node alone. If the rest takes long, the runner will notice.
        steps = self.size * (len(data.x) if request.feature < 0 else 1)
        budget = (
            _CELLS_PER_CALL if is_compiled(grow_nodes, steps, is_large=True) else _CELLS_INTERPRETED
        )
        runner(grow_nodes, steps, is_large=True)(self._context, self._stacks, out, budget)

    def children(self) -> list[tuple[int, NodeRows, NodeRows | None]]:
        """After one split: each child's node, its rows, and free space for its own children."""
        (free, used), n_features = self._stacks.sides, len(self._context.data.x)
        return [
            (
                node,
                block(used, start, length, n_features),
                block(free, start, length, n_features) if start + length <= len(free.ids) else None,
            )
            for node, start, length in self._turns[["node", "start", "length"]].tolist()
        ]

    def result(self) -> tuple[Records, Floats, Records, Records]:
        """The nodes, their values, the entries and the surrogates."""
        out, (n_nodes, n_entries, n_surrogates) = self.out, map(int, self._in_use)
        entries, surrogates = out.entries[:n_entries], out.surrogates[:n_surrogates]
        return out.nodes[:n_nodes], out.values[:n_nodes], entries, surrogates

    @property
    def _in_use(self) -> tuple[int, int, int]:
        return self.tally["nodes"], self.tally["entries"], self.tally["surrogates"]

    @property
    def _widest(self) -> int:
        return len(self._context.buffers.children)

    @property
    def _turns(self) -> Records:
        return self.out.turns[: self.tally["waiting"]]

    def _make_room(self) -> None:
        tally, out, (n_nodes, n_entries, n_surrogates) = self.tally, self.out, self._in_use
        # Doubling is quickest, but near the limit on a tree's size it would overshoot by far.
        growth = 2.0 if self.tree_bytes < 2e8 else 1.3
        n_surrogates += self._context.config.max_surrogates
        self.out = out._replace(
            nodes=_at_least(out.nodes, n_nodes + self._widest, growth),
            values=_at_least(out.values, n_nodes + self._widest, growth),
            entries=_at_least(out.entries, n_entries + tally["most_entries"], growth),
            surrogates=_at_least(out.surrogates, n_surrogates, growth),
            turns=_at_least(out.turns, tally["waiting"] + self._widest + 1, growth),
        )
        if needed := int(tally["rows_needed"]):
            tally["rows_needed"] = 0
            self._enlarge_stack(1 - self._turns[-1]["side"], needed)

    def _enlarge_stack(self, side: int, needed: int) -> None:
        n_features, (sides, tops) = len(self._context.data.x), self._stacks
        if (needed - 2 * self.size) * (n_features + 3) * 8 > limits().tree_mb * 1e6 / 2:
            raise DataError("fit.too_many_fractions")
        larger = NodeRows.empty(needed + needed // 2, n_features)
        for new, old in zip(larger, block(sides[side], 0, tops[side], n_features), strict=True):
            np.asarray(new)[: np.size(old)] = old  # type: ignore[arg-type]
        self._stacks = Stacks((sides[0], larger) if side else (larger, sides[1]), tops)


def _at_least(array: NDArray[Any], length: int, growth: float) -> NDArray[Any]:
    if length <= len(array):
        return array
    larger = np.zeros((max(int(length * growth), 4096), *array.shape[1:]), array.dtype)
    larger.view(np.uint8)[: len(array.view(np.uint8))] = array.view(np.uint8)
    return larger
