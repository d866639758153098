"""Searches one node of a fit again, with the code that grew it, and returns plain values."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtviz.kernels import Flags, Floats, Longs, runner
from dtviz.learn.candidates import Candidate
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine.buffers import Output, Rows
from dtviz.learn.engine.sorting import ROW, count_known
from dtviz.learn.fitting import Fit
from dtviz.learn.thresholds import midpoints
from dtviz.tree.conditions import Condition, branch_condition
from dtviz.tree.routing import descend, rows_at


@dataclass(frozen=True)
class NodeScores:
    candidates: list[Candidate]  # in column order
    average_gain: float  # under the average-gain rule; NaN if no feature counts towards it


@dataclass(frozen=True, eq=False)
class FoundSplit:
    candidate: Candidate
    conditions: list[Condition]  # one for each branch
    row_branches: Longs  # for each of the node's rows; -1 where its value is missing


@dataclass(frozen=True, eq=False)
class Cuts:
    """The candidate cuts of a numeric feature, in ascending order."""

    threshold: Floats
    gain: Floats  # before any penalty
    left_weight: Floats
    right_weight: Floats
    allowed: Flags  # by the size limits
    best: Flags
    below: Floats
    above: Floats


class NodeSearch:
    """``node`` is one of the tree as grown, before any pruning."""

    def __init__(self, fit: Fit, node: int) -> None:
        self._fit, self._node, self._grower = fit, node, fit.grower
        self._weight = float(fit.grown.nodes["weight"][node])
        self._scores: dict[GrowthConfig, NodeScores] = {}
        self._last_sorted: dict[int, Rows] = {}  # as long as the node's rows, so only one is kept

    @cached_property
    def rows(self) -> tuple[Longs, Floats]:
        """The node's rows, as positions in the dataset, and their weights there."""
        return rows_at(self._fit.grown, self._fit.dataset.x, self._node)

    def scores(self, config: GrowthConfig) -> NodeScores:
        """Every feature's best split."""
        if not self._weight:
            return NodeScores([Candidate()] * len(self._fit.dataset.x), math.nan)
        if config not in self._scores:
            searched = self._grower.search(self._sorted(None), config)
            candidates = [Candidate.of(one, self._weight) for one in searched.scratch.candidates]
            self._scores[config] = NodeScores(candidates, float(searched.tally["average_gain"]))
        return self._scores[config]

    def split(
        self, feature: int, config: GrowthConfig, threshold: float | None = None
    ) -> FoundSplit | None:
        """A feature's best split, or its split at a threshold. Size limits yield if they must."""
        tries, at = [config, config.without_size_limits()], math.nan
        if threshold is not None:
            tries, at = [tries[1]._replace(cut_penalty=False)], threshold
        for trial in tries if self._weight else ():
            searched = self._grower.search(self._sorted_by(feature), trial, feature, at)
            if searched.out.nodes[0]["n_children"]:
                candidate = Candidate.of(searched.scratch.candidates[feature], self._weight)
                if threshold is not None and config.cut_penalty:
                    candidate = candidate.with_penalty_of(self.scores(config).candidates[feature])
                return FoundSplit(candidate, *self._branches(searched.out, feature))
        return None

    def sorted_values(self, feature: int) -> tuple[Floats, Floats, Floats]:
        """The known values of a feature in ascending order, with their targets and weights."""
        rows = self._sorted_by(feature)
        column = rows.lists[feature * len(rows.ids) :][: len(rows.ids)]
        order = column[: count_known(column)] & ROW
        cells = self._fit.dataset.x[feature, rows.ids[order]]
        return cells, rows.targets[order], rows.weights[order]

    def cuts(self, feature: int, config: GrowthConfig) -> Cuts:
        cells, _, weights = self.sorted_values(feature)
        every, allowed = np.full((2, len(cells) + 1), np.nan)
        best, rows = -1, self._sorted_by(feature)
        if len(cells) > 1:
            self._grower.search(rows, config.without_size_limits(), feature, curve=every)
            searched = self._grower.search(rows, config, feature, curve=allowed)
            best = searched.scratch.candidates[feature]["cut"]
        at = np.flatnonzero(~np.isnan(every))
        below, above, left = cells[at - 1], cells[at], weights.cumsum()[at - 1]
        runner(midpoints, len(at))(below, above, config.strict, thresholds := np.empty(len(at)))
        return Cuts(
            threshold=thresholds,
            gain=np.maximum(every[at], 0) / self._weight,
            left_weight=left,
            right_weight=weights.sum() - left,
            allowed=~np.isnan(allowed[at]),
            best=at == best,
            below=below,
            above=above,
        )

    def _branches(self, found: Output, feature: int) -> tuple[list[Condition], Longs]:
        """Makes a tree of the one split, and sends the rows down it."""
        n_branches = int(found.nodes[0]["n_children"])
        nodes = found.nodes[: 1 + n_branches].copy()
        stump = replace(self._fit.grown, nodes=nodes, groups=found.groups)
        conditions = [branch_condition(stump, nodes[0], branch) for branch in range(n_branches)]
        nodes["feature"][0], nodes["first_child"][0], nodes["depth"][1:] = 0, 1, 1
        cells = self._fit.dataset.x[feature, self.rows[0]]
        return conditions, descend(stump, cells[None]).astype(np.int64) - 1

    def _sorted(self, feature: int | None) -> Rows:
        ids, weights = self.rows
        return self._grower.sorted_rows(ids if self._node else None, weights, feature)

    def _sorted_by(self, feature: int) -> Rows:
        if (rows := self._last_sorted.get(feature)) is None:
            self._last_sorted = {feature: (rows := self._sorted(feature))}
        return rows
