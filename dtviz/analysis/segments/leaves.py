"""A tree's leaves as segments: highest rate or mean first, each with its interval."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtviz.analysis.evaluating.evaluation import class_of_interest
from dtviz.analysis.segments import intervals
from dtviz.analysis.segments.gains_curve import GainsCurve
from dtviz.analysis.segments.rules import PlainRules
from dtviz.dataset.encoding import Dataset
from dtviz.kernels import Flags, Floats, Longs
from dtviz.learn.fitting import Fit
from dtviz.learn.recipes import PRACTICAL_FROM
from dtviz.tree import routing
from dtviz.tree.arrays import Tree
from dtviz.tree.conditions import Condition
from dtviz.tree.node import Node

FEW_ROWS = 30  # a segment of fewer is small
_MOST_ROWS = 1 / 3


class _Arrivals(NamedTuple):
    """An entry for each row in each leaf. A fractional row has several."""

    rows: Longs
    places: Longs  # of the leaves among the segments
    fractions: Floats
    weights: Floats


class Segments:
    """Every array has an entry for each leaf, in the order of ``leaves``.

    ``rows`` are those that the tree was grown from, which a model from a file does not have.
    """

    def __init__(self, tree: Tree, rows: Dataset | None = None) -> None:
        self.tree, self.rows = tree, rows
        self.as_fitted = tree  # the one that predicts; see `of`
        self.code = class_of_interest(tree)  # None for a numeric target
        leaves = np.flatnonzero(tree.is_leaf)
        weights, observed = tree.nodes["weight"][leaves], tree.observed[:, self.code or 0]
        rates = np.where(weights > 0, observed[leaves], np.nan)
        order = np.lexsort((-weights, -(rates if self.code is None else rates.round(12))))
        self.leaves: Longs = leaves[order]
        self.weights: Floats = weights[order]
        self.rates: Floats = rates[order]  # or means; NaN for a leaf without rows
        self.overall = float(observed[0])
        self.n_filled = int(np.count_nonzero(weights))  # the leaves without rows come last
        self.rules = PlainRules(rows)

    @classmethod
    def of(cls, fit: Fit) -> Segments:
        """Those of an imported tree are counted on the given rows, which may not be its own."""
        if not fit.origin:
            return cls(fit.tree, fit.dataset)
        has_rows = fit.grown.nodes["weight"][:, None] > 0
        values = np.where(has_rows, fit.grown.values, fit.tree.values)
        segments = cls(replace(fit.grown, values=values), fit.dataset)
        segments.as_fitted = fit.tree
        return segments

    def node(self, place: int) -> Node:
        return Node(self.tree, int(self.leaves[place]))

    def rule(self, place: int) -> list[Condition]:
        return self.rules.of(self.node(place))

    def values_of(self, rows: Dataset) -> Floats:
        """What a rate or a mean is the average of."""
        return rows.y if self.code is None else (rows.y == self.code).astype(float)

    @cached_property
    def sizes(self) -> Floats:
        """How many cases the evidence is worth: with unequal weights, (Σ w)² / Σ w²."""
        if self.rows is None or self.rows.weights is None:
            return self.weights
        arrivals = self._arrivals
        squares = self._sum(arrivals, arrivals.weights * self.rows.weights[arrivals.rows])
        return np.asarray(
            self._sum(arrivals, arrivals.weights) ** 2 / np.where(squares, squares, 1)
        )

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        if self.code is not None:
            return intervals.wilson(self.rates, self.sizes)
        variances = self.tree.nodes["errors"][self.leaves] / np.where(self.weights, self.weights, 1)
        return intervals.around_mean(self.rates, variances, self.sizes)

    @property
    def middle_half(self) -> tuple[Floats, Floats] | None:
        return (self.quartiles[1], self.quartiles[3]) if self.quartiles else None

    @cached_property
    def quartiles(self) -> list[Floats] | None:
        """Of the values of a numeric target: all five, from the least to the greatest."""
        if self.rows is None or self.code is not None:
            return None
        rows, places, fractions, weights = arrivals = self._arrivals
        cases = self._sum(arrivals, fractions * self.rows.row_counts[rows])
        return intervals.quartiles(places, self.rows.y[rows], weights, cases)

    @cached_property
    def has_total(self) -> bool:
        """Lift and shares of the total mean nothing where some values are negative."""
        values = self.rates[: self.n_filled] if self.rows is None else self.values_of(self.rows)
        return bool(values.min() >= 0 and self.overall > 0)

    @cached_property
    def lift(self) -> Floats:
        return self.rates / (self.overall if self.has_total else np.nan)

    @cached_property
    def captured(self) -> Floats:
        """By each segment and those above it."""
        found = np.nancumsum(self.weights * self.rates)
        return np.asarray(found / (found[-1] if self.has_total else np.nan))

    @cached_property
    def is_small(self) -> Flags:
        return self.sizes < FEW_ROWS

    @cached_property
    def is_uncertain(self) -> Flags:
        """Its interval includes the rate or mean of all the rows."""
        low, high = self.interval
        return ~((low > self.overall) | (high < self.overall)) & (self.n_filled > 1)

    @cached_property
    def n_top(self) -> int:
        """How many segments the finding is about: down to the last one that is clearly above the
        overall rate or, if none is, above it at all. They stop at about a third of the rows, or
        at the share of a class that is larger than that."""
        depths = self.curve.depths
        most = max(_MOST_ROWS, 0.0 if self.code is None else self.overall)
        n_within = np.count_nonzero(depths[:-1] + depths[1:] <= 2 * most)
        clear = np.flatnonzero(self.interval[0][:n_within] > self.overall)
        above = np.count_nonzero(self.rates[:n_within] > self.overall)
        return max(min(int(clear[-1] + 1 if len(clear) else above), self.n_filled - 1), 1)

    @property
    def is_textbook_size(self) -> bool:
        """Such a table is shown without lift, and with its gains chart folded away."""
        return bool(self.tree.nodes["weight"][0] < PRACTICAL_FROM)

    @cached_property
    def class_costs(self) -> Floats | None:
        """Of missing a row of each class, where the cheapest costs 1."""
        return None if self.tree.costs is None else self.tree.costs / self.tree.costs.min()

    @cached_property
    def curve(self) -> GainsCurve:
        """Of the training rows, with a corner after each segment."""
        weights, rates = self.weights[: self.n_filled], self.rates[: self.n_filled]
        if self.class_costs is None or self.code is None:
            return GainsCurve.of_steps(weights, weights * rates, np.zeros(len(weights)), 0.0)
        costs = self.tree.values[self.leaves[: self.n_filled]] * self.class_costs
        missed = costs[:, self.code]
        steps = costs.sum(axis=1) - 2 * missed
        return GainsCurve.of_steps(weights, weights * rates, steps, missed.sum())

    def depth_of(self, count: int) -> float:
        """The share of the rows that the first so many segments hold."""
        return float(self.curve.depths[count])

    @cached_property
    def indirect(self) -> Floats:
        """The rows that the rule does not find, since they came by surrogate or in fractions."""
        if self.rows is None:
            return np.zeros(len(self.leaves))
        is_unplaced = ~self.tree.is_leaf[routing.descend(self.tree, self.rows.x)]
        if not is_unplaced.any():
            return np.zeros(len(self.leaves))
        return self._sum(self._arrivals, self._arrivals.weights * is_unplaced[self._arrivals.rows])

    def on(self, test: Dataset) -> tuple[Floats, Floats]:
        """Each segment's rows and rate among other rows."""
        arrivals = self._arrive(test, training=False)
        weights = self._sum(arrivals, arrivals.weights)
        found = self._sum(arrivals, arrivals.weights * self.values_of(test)[arrivals.rows])
        return weights, found / np.where(weights, weights, np.nan)

    def members(self, count: int) -> pd.DataFrame:
        """The rows of the first so many segments, each once, indexed by their numbers in the file.

        ``share`` is how much of the row lies in them, and ``segment`` counts from 1.
        """
        assert self.rows is not None
        rows, places, fractions, _ = self._arrivals
        chosen = places < count
        rows, places, fractions = rows[chosen], places[chosen], fractions[chosen]
        heaviest = np.lexsort((places, -fractions, rows))
        heaviest = heaviest[np.diff(rows[heaviest], prepend=-1) > 0]
        heaviest = heaviest[np.argsort(places[heaviest], kind="stable")]
        shares = np.bincount(rows, fractions)[rows[heaviest]].round(9)
        columns = {"segment": places[heaviest] + 1, "share": shares}
        return pd.DataFrame(columns, self.rows.numbers[rows[heaviest]])

    @cached_property
    def _arrivals(self) -> _Arrivals:
        assert self.rows is not None
        return self._arrive(self.rows, training=True)

    def _arrive(self, rows: Dataset, *, training: bool) -> _Arrivals:
        batches = routing.visits(self.tree, rows.x, training=training)
        ends = np.concatenate([batch[self.tree.is_leaf[batch["node"]]] for batch in batches])
        places = np.zeros(len(self.tree), np.int64)
        places[self.leaves] = np.arange(len(self.leaves))
        ids, fractions = ends["row"].astype(np.int64), ends["weight"].copy()
        return _Arrivals(ids, places[ends["node"]], fractions, fractions * rows.row_weights[ids])

    def _sum(self, arrivals: _Arrivals, amounts: Floats) -> Floats:
        return np.bincount(arrivals.places, amounts, len(self.leaves)).astype(float)
