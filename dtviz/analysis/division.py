"""One split as a textbook tabulates it: its branches against the classes."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dtviz.dataset.encoding import Dataset
from dtviz.kernels import Floats, Longs
from dtviz.learn.impurity import class_impurity
from dtviz.learn.piece import Piece
from dtviz.learn.rules import IMPURITIES, Rules
from dtviz.tree.arrays import Tree
from dtviz.tree.conditions import Condition, branch_condition


@dataclass(frozen=True, eq=False)
class Group:
    """Some of a node's rows."""

    weight: float
    class_weights: Floats  # empty for a numeric target
    mean: float  # NaN for classes
    impurity: float
    targets: tuple[float, ...] = ()  # of a numeric target, if they are few enough to write out


@dataclass(frozen=True, eq=False)
class Division:
    """The scores are those that the search recorded; the groups are the terms behind them."""

    feature: str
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
    n_cuts: int
    split_info: float
    gain_ratio: float

    def against_the_rest(self) -> list[tuple[Group, Group, float]]:
        """Li Hang's CART: each branch, all the others, and the weighted impurity of the two."""
        pairs = []
        for one in self.branches:
            rest = class_group(self.known.class_weights - one.class_weights, self.criterion)
            after = (one.weight * one.impurity + rest.weight * rest.impurity) / self.known.weight
            pairs.append((one, rest, after))
        return pairs


def divide(searched: Piece, dataset: Dataset, tree: Tree, criterion: str) -> Division:
    """Tabulates the split that a search for one feature has just found."""
    node, rows = searched.out.nodes[0], searched.stacks[0]
    scores, squared_unit = searched.scratch.candidates[node["feature"]], dataset.unit * dataset.unit
    tree = replace(tree, groups=searched.out.groups)
    conditions = [branch_condition(tree, node, branch) for branch in range(node["n_children"])]
    branch_of = _branches(dataset.x[node["feature"], rows.ids], conditions)
    known = branch_of >= 0

    def groups(numbers: Longs, count: int) -> list[Group]:
        weights, targets = rows.weights[known], rows.targets[known]
        if n_classes := len(dataset.schema.classes):
            cells = np.bincount(
                numbers * n_classes + targets.astype(int), weights, count * n_classes
            )
            table = cells.astype(float).reshape(count, n_classes)
            return [class_group(totals, criterion) for totals in table]
        sides = (numbers == number for number in range(count))
        return [number_group(targets[side], weights[side], dataset.unit) for side in sides]

    fall = (scores["gain"] + scores["penalty"]) * node["weight"]
    return Division(
        feature=conditions[0].column.name,
        criterion=criterion,
        classes=dataset.schema.classes,
        conditions=conditions,
        branches=groups(branch_of[known], len(conditions)),
        known=groups(np.zeros(known.sum(), np.int64), 1)[0],
        weight=float(node["weight"]),
        missing=float(rows.weights[~known].sum()),
        row_branches=branch_of,
        impurity_after=max(float((scores["known_impurity"] - fall) / scores["known"]), 0)
        * squared_unit,
        gain=float(scores["gain"]) * squared_unit,
        penalty=float(scores["penalty"]),
        n_cuts=int(scores["n_cuts"]),
        split_info=float(scores["split_info"]),
        gain_ratio=float(scores["gain_ratio"]) * squared_unit,
    )


def class_group(totals: Floats, criterion: str) -> Group:
    weight = float(totals.sum())
    total = class_impurity(totals, weight, Rules(IMPURITIES[criterion]), np.empty(0))
    return Group(weight, totals, math.nan, max(float(total) / weight, 0.0) if weight > 0 else 0.0)


def number_group(targets: Floats, weights: Floats, unit: float) -> Group:
    mean = float(np.average(targets, weights=weights))
    variance = float(np.average((targets - mean) ** 2, weights=weights))
    listed = tuple((targets * unit).tolist()) if len(targets) < 20 else ()
    return Group(float(weights.sum()), np.empty(0), mean * unit, variance * unit * unit, listed)


def _branches(cells: Floats, conditions: list[Condition]) -> Longs:
    first = conditions[0]
    if first.high:
        above = cells >= first.high.value if first.strict else cells > first.high.value
        return np.where(np.isnan(cells), -1, above).astype(np.int64)
    branch_of = np.full(len(first.column.categories) + 1, -1)
    for branch, condition in enumerate(conditions):
        branch_of[list(condition.codes)] = branch
    return branch_of.take(np.nan_to_num(cells, nan=-1).astype(int))
