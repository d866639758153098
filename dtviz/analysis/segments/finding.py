"""What the top segments hold, and what to expect of them on new rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from dtviz.analysis.evaluating.evaluation import Evaluation
from dtviz.analysis.segments.gains_curve import HeldOutGains, Reach
from dtviz.analysis.segments.leaves import Segments
from dtviz.errors import DataError
from dtviz.kernels import Longs
from dtviz.tree import routing

# In standard errors. Folds share training rows, which can double the variance of their sum.
_CONVINCING = {"test": 2.0, "folds": 3.5}


@dataclass(frozen=True, eq=False)
class Finding:
    segments: Segments
    evaluation: Evaluation | None  # None if the tree has not been scored

    @classmethod
    def of(cls, segments: Segments, evaluate: Callable[[], Evaluation]) -> Finding:
        """``evaluate`` may refuse, as it does for a model without its rows."""
        try:
            return cls(segments, evaluate())
        except DataError:
            return cls(segments, None)

    @cached_property
    def held_out(self) -> HeldOutGains | None:
        """None if there are too few held-out rows to rank, or they are all alike."""
        segments, evaluation = self.segments, self.evaluation
        if evaluation is None or evaluation.is_too_small:
            return None
        rows, estimates, folds = evaluation.rows, evaluation.estimates, evaluation.groups
        if not np.ptp(values := segments.values_of(rows)):
            return None
        if evaluation.method == "test":  # its rows are ranked as the table ranks their segments
            estimates, folds = -self._test_places.astype(float), np.zeros_like(folds)
        costs = rows.weights_with(segments.class_costs) / rows.row_weights
        return HeldOutGains(rows, values, costs * (segments.code is not None), estimates, folds)

    @cached_property
    def verdict(self) -> Literal["one_leaf", "unscored", "too_few", "chance", "holds"]:
        if self.segments.n_filled == 1:
            return "one_leaf"
        if self.evaluation is None:
            return "unscored"
        if self.held_out is None:
            return "too_few"
        lead = self.held_out.lead(self._held_out_depth(self.segments.n_top))
        return "holds" if lead > _CONVINCING[self.evaluation.method] else "chance"

    def in_training(self, count: int) -> Reach:
        """Of the first so many segments."""
        return self.segments.curve.at(self.segments.depth_of(count))

    def expected(self, count: int) -> Reach | None:
        return self.held_out.curve.at(self._held_out_depth(count)) if self.held_out else None

    def _held_out_depth(self, count: int) -> float:
        """A test file's rows fall into these very segments. Each fold has a tree of its own, so
        there the same share of the rows is taken."""
        if self.evaluation is None or self.evaluation.method != "test":
            return self.segments.depth_of(count)
        weights = self.evaluation.rows.row_weights
        return float(np.average(self._test_places < count, weights=weights))

    @cached_property
    def _test_places(self) -> Longs:
        """Of each test row's segment in the list."""
        assert self.evaluation is not None
        leaves, places = self.segments.leaves, np.argsort(self.segments.leaves)
        reached = routing.main_leaves(self.segments.tree, self.evaluation.rows.x)[0]
        return places[np.searchsorted(leaves[places], reached)]
