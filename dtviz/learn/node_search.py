"""Searches one node of a fit again, with the code that grew it, and returns plain values."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtviz.kernels import Flags, Floats, Longs, runner
from dtviz.learn.candidates import Candidate
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine.buffers import NodeRows
from dtviz.learn.engine.sorted_feature import span
from dtviz.learn.engine.sorting import ROW, count_known
from dtviz.learn.fitting import Fit
from dtviz.learn.hand_splits import ScoredSplit, split_by_hand
from dtviz.learn.thresholds import midpoints
from dtviz.tree.routing import rows_at
from dtviz.tree.splits import Split


@dataclass(frozen=True)
class NodeScores:
    candidates: list[Candidate]  # in column order
    average_gain: float  # under the average-gain rule; NaN if no feature counts towards it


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
        self._fit, self._node, self._training = fit, node, fit.training
        self._weight = float(fit.grown.growth_weights[node])
        self._scores: dict[GrowthConfig, NodeScores] = {}
        self._last_sorted: dict[int, NodeRows] = {}  # as long as the node, so only one is kept

    @cached_property
    def _arrivals(self) -> tuple[Longs, Floats]:
        return rows_at(self._fit.grown, self._fit.dataset.x, self._node)

    @cached_property
    def rows(self) -> tuple[Longs, Floats]:
        """The node's rows, as positions in the dataset, and the weights that the search saw."""
        ids, fractions = self._arrivals
        return ids, fractions * self._training.weights[ids]

    def scores(self, config: GrowthConfig) -> NodeScores:
        """Every feature's best split."""
        if not self._weight:
            return NodeScores([Candidate()] * len(self._fit.dataset.x), math.nan)
        if config not in self._scores:
            searched = self._training.search(self._training.part(*self._arrivals), config)
            candidates = [Candidate.of(one, self._weight) for one in searched.out.candidates]
            self._scores[config] = NodeScores(candidates, float(searched.tally["average_gain"]))
        return self._scores[config]

    def split(self, choice: int | Split, config: GrowthConfig) -> ScoredSplit | None:
        """A feature's best split, or a given one; None if it cannot divide the rows."""
        if not self._weight:
            return None
        rows = self._sorted_by(choice.feature if isinstance(choice, Split) else choice)
        return split_by_hand(choice, rows, self._training, config)

    def sorted_values(self, feature: int) -> tuple[Floats, Floats, Floats]:
        """The known values of a feature in ascending order, with their targets and weights."""
        rows = self._sorted_by(feature)
        column = rows.lists[span(feature, rows)]
        order = column[: count_known(column)] & ROW
        cells = self._fit.dataset.x[feature, rows.ids[order]]
        return cells, rows.targets[order], rows.weights[order]

    def cuts(self, feature: int, config: GrowthConfig) -> Cuts:
        """Where gaps can be split on, each cut has the gain of their better side."""
        cells, _, weights = self.sorted_values(feature)
        best, rows = -1, self._sorted_by(feature)
        curves = np.full((2, 2, len(rows.ids) + 1), np.nan)
        if len(cells) > 1:
            self._training.search(rows, config.without_size_limits(), feature, curves[0])
            searched = self._training.search(rows, config, feature, curves[1])
            best = searched.out.candidates[feature]["choice"]
        n_gaps = len(rows.ids) - len(cells)
        every, allowed = np.fmax(curves[:, 0, : len(cells)], curves[:, 1, n_gaps:-1])
        at = np.flatnonzero(~np.isnan(every))
        below, above, left = cells[at - 1], cells[at], weights.cumsum()[at - 1]
        runner(midpoints, len(at))(below, above, config.strict, thresholds := np.empty(len(at)))
        return Cuts(
            threshold=thresholds,
            gain=np.maximum(np.where(np.isnan(allowed), every, allowed)[at], 0) / self._weight,
            left_weight=left,
            right_weight=weights.sum() - left,
            allowed=~np.isnan(allowed[at]),
            best=at == best,
            below=below,
            above=above,
        )

    def _sorted_by(self, feature: int) -> NodeRows:
        if (rows := self._last_sorted.get(feature)) is None:
            self._last_sorted = {feature: (rows := self._training.part(*self._arrivals, feature))}
        return rows
