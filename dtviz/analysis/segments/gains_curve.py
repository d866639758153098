"""Cumulative gains: take rows from the highest estimate down, and count what they hold."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dtviz.dataset.copies import EqualRows
from dtviz.dataset.encoding import Dataset
from dtviz.dataset.weights import weighted_sum
from dtviz.kernels import Floats, Longs


class Reach(NamedTuple):
    """What the first rows of a ranking hold."""

    rows: float
    depth: float  # as a share of all
    found: float  # cases of the class of interest, or the sum of a numeric target
    captured: float  # as a share of all
    rate: float  # or the mean
    cost: float  # of the cases not reached, and of the other rows that were


@dataclass(frozen=True, eq=False)
class GainsCurve:
    """The corners of the curve. Between them it is straight, since tied rows have no order."""

    depths: Floats  # shares of the rows, from 0 to 1
    found: Floats
    costs: Floats
    weight: float  # of all the rows

    @classmethod
    def of_steps(cls, weights: Floats, found: Floats, costs: Floats, at_start: float) -> GainsCurve:
        """From what each step adds. ``at_start`` is the cost of reaching no row."""
        reached, found, costs = (np.append(0.0, one.cumsum()) for one in (weights, found, costs))
        return cls(reached / reached[-1], found, np.maximum(at_start + costs, 0), reached[-1])

    @property
    def captured(self) -> Floats:
        return np.asarray(self.found / (self.found[-1] or math.nan))

    @property
    def false_alarms(self) -> Floats:
        """The share of the other classes' rows that is reached: the x axis of the ROC curve."""
        others = self.depths * self.weight - self.found
        return np.asarray(others / (others[-1] or math.nan))

    @property
    def rates(self) -> Floats:
        """Of all the rows reached so far."""
        rates = self.found[1:] / (self.depths[1:] * self.weight)
        return np.append(rates[0], rates)

    def at(self, depth: float) -> Reach:
        found, captured, cost = (
            float(np.interp(depth, self.depths, one))
            for one in (self.found, self.captured, self.costs)
        )
        rows = depth * self.weight
        return Reach(rows, depth, found, captured, found / (rows or math.nan), cost)


class HeldOutGains:
    """Rows ranked by a tree that has not seen them.

    Each fold is ranked on its own, and the folds' curves are added up. Ranked all together, a fold
    with few cases would come first, because the tree grown without it saw more of them.
    """

    def __init__(
        self, rows: Dataset, values: Floats, costs: Floats, estimates: Floats, folds: Longs
    ) -> None:
        """``values`` are 1 for the class of interest, or the target; ``costs`` are of an error."""
        self._rows, self._values = rows, values
        # The depths at which each row's group of equal estimates begins and ends.
        self._spans, curves = np.empty((2, rows.n_rows)), []
        weights = rows.row_weights
        for fold in np.unique(folds):
            own = np.flatnonzero(folds == fold)
            steps = np.unique(-estimates[own], return_inverse=True)[1]
            found, missed = weights[own] * values[own], weights[own] * costs[own]
            amounts = weights[own], found, missed * (1 - 2 * values[own])
            weight, found, cost = (np.bincount(steps, one).astype(float) for one in amounts)
            curve = GainsCurve.of_steps(weight, found, cost, weighted_sum(values[own], missed))
            curves.append(curve)
            self._spans[:, own] = curve.depths[steps], curve.depths[steps + 1]
        depths = np.unique(np.concatenate([curve.depths for curve in curves]))
        self.curve = GainsCurve(
            depths,
            np.sum([np.interp(depths, one.depths, one.found) for one in curves], axis=0),
            np.sum([np.interp(depths, one.depths, one.costs) for one in curves], axis=0),
            float(weights.sum()),
        )

    def lead(self, depth: float) -> float:
        """The height above the diagonal here, in standard errors of a random ranking."""
        rows, (start, end) = self._rows, self._spans
        reached = np.clip((depth - start) / np.maximum(end - start, 1e-300), 0, 1)
        shares = rows.row_weights * (reached - depth)
        deviations = self._values - np.average(self._values, weights=rows.row_weights)
        variance = np.average(deviations**2, weights=rows.row_weights)
        variance *= (shares**2 / rows.row_counts).sum()
        if (equal := EqualRows(rows)).are_copies:  # a copy adds no evidence
            variance *= rows.n_cases / len(equal.firsts)
        return weighted_sum(deviations, shares) / math.sqrt(variance) if variance else 0.0
