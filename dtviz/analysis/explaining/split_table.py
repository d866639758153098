"""One split as a textbook tabulates it: its branches against the classes."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dtviz.dataset.encoding import Dataset
from dtviz.kernels import Floats, Longs
from dtviz.learn.config import IMPURITIES, GrowthConfig
from dtviz.learn.hand_splits import ScoredSplit
from dtviz.learn.impurity import class_impurity
from dtviz.learn.penalties import chance_factor
from dtviz.tree.conditions import Condition, split_conditions
from dtviz.tree.splits import Split


@dataclass(frozen=True, eq=False)
class Group:
    """Some of a node's rows."""

    weight: float
    class_weights: Floats  # empty for a numeric target
    mean: float  # NaN for classes
    impurity: float
    targets: tuple[float, ...] = ()  # of a numeric target, if they are few enough to write out


@dataclass(frozen=True, eq=False)
class SplitTable:
    """The scores are those that the search recorded; the groups are the terms behind them."""

    feature: str
    split: Split
    criterion: str
    classes: tuple[Any, ...]
    conditions: list[Condition]
    branches: list[Group]  # of the rows whose value is known
    known: Group
    weight: float  # of all the node's rows
    missing: float
    row_branches: Longs  # -1 where the value is missing
    impurity_after: float  # of the branches, weighted: conditional entropy or the Gini index
    gain: float  # after the penalty
    penalty: float
    n_cuts: int  # or the number of categories, if the penalty is for those
    chance_factor: float  # if the penalty is the one for chance, and otherwise 0
    node_impurity: float
    split_info: float
    gain_ratio: float
    costs: Floats | None  # each class's factor, which all the weights above include
    missing_rows: float  # `missing`, without those

    def counted(self, group: Group) -> Group:
        """With the rows as they are, not weighted by the costs."""
        if self.costs is None:
            return group
        counts = group.class_weights / self.costs
        return replace(group, weight=float(counts.sum()), class_weights=counts)

    def against_the_rest(self) -> list[tuple[Group, Group, float]]:
        """Li Hang's CART: each branch, all the others, and the weighted impurity of the two."""
        pairs = []
        for one in self.branches:
            rest = class_group(self.known.class_weights - one.class_weights, self.criterion)
            after = (one.weight * one.impurity + rest.weight * rest.impurity) / self.known.weight
            pairs.append((one, rest, after))
        return pairs


def tabulate(
    found: ScoredSplit,
    dataset: Dataset,
    rows: tuple[Longs, Floats],
    config: GrowthConfig,
    costs: Floats | None = None,
) -> SplitTable:
    """``rows`` are the node's, with their weights."""
    scores, conditions = found.candidate, split_conditions(dataset.schema, found.split)
    branch_of = found.split.branches_of(dataset.x[found.split.feature, rows[0]])
    known, criterion = branch_of >= 0, list(IMPURITIES)[config.impurity]
    column = dataset.schema.features[found.split.feature]
    factor = chance_factor(scores.n_ways, column.kind != "categorical" or column.ordered)

    def groups(numbers: Longs, count: int) -> list[Group]:
        """A row whose number is negative is in no group."""
        inside = numbers >= 0
        numbers, weights, targets = numbers[inside], rows[1][inside], dataset.y[rows[0][inside]]
        if n_classes := len(dataset.schema.classes):
            cells = np.bincount(
                numbers * n_classes + targets.astype(int), weights, count * n_classes
            )
            table = cells.astype(float).reshape(count, n_classes)
            return [class_group(totals, criterion) for totals in table]
        sides = (numbers == number for number in range(count))
        return [number_group(targets[side], weights[side]) for side in sides]

    factors = 1.0 if costs is None else costs[dataset.y[rows[0][~known]].astype(int)]
    return SplitTable(
        feature=conditions[0].column.name,
        split=found.split,
        criterion=criterion,
        classes=dataset.schema.classes,
        conditions=conditions,
        branches=groups(branch_of, len(conditions)),
        known=groups(np.minimum(branch_of, 0), 1)[0],
        weight=float(rows[1].sum()),
        missing=float(rows[1][~known].sum()),
        row_branches=branch_of,
        impurity_after=scores.impurity_after,
        gain=scores.gain,
        penalty=scores.penalty,
        n_cuts=scores.n_ways,
        chance_factor=factor if config.split_penalty else 0.0,
        node_impurity=groups(np.zeros_like(branch_of), 1)[0].impurity,
        split_info=scores.split_info,
        gain_ratio=scores.gain_ratio,
        costs=costs,
        missing_rows=float((rows[1][~known] / factors).sum()),
    )


def class_group(totals: Floats, criterion: str) -> Group:
    weight = float(totals.sum())
    total = class_impurity(totals, weight, GrowthConfig(IMPURITIES[criterion]), np.empty(0))
    return Group(weight, totals, math.nan, max(float(total) / weight, 0.0) if weight > 0 else 0.0)


def number_group(targets: Floats, weights: Floats) -> Group:
    if not len(targets):
        return Group(0.0, np.empty(0), math.nan, 0.0)
    mean = float(np.average(targets, weights=weights))
    variance = float(np.average((targets - mean) ** 2, weights=weights))
    listed = tuple(targets.tolist()) if len(targets) < 20 and (weights == 1).all() else ()
    return Group(float(weights.sum()), np.empty(0), mean, variance, listed)
