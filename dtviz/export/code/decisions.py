"""A tree's tests and answers as plain values, for the writers of SQL and Python."""

import datetime as dt
import math
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dtviz.dataset.numbers import as_typed
from dtviz.kernels import Floats, Records
from dtviz.tree.arrays import Tree, majority

_EPOCH, _MICROSECOND = dt.datetime(1970, 1, 1), dt.timedelta(microseconds=1)
_FIRST, _LAST = ((moment - _EPOCH) // _MICROSECOND for moment in (dt.datetime.min, dt.datetime.max))


class Question(NamedTuple):
    """A node's own test, or a surrogate."""

    feature: int
    threshold: float  # NaN for categories
    start: int
    size: int  # of its run in the tree's groups
    flipped: bool  # the lower side, or the first group, takes the second branch


class Decisions:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree = tree.with_surrogates
        self.columns = tree.schema.features
        self.signs = ("<", ">=") if tree.strict else ("<=", ">")
        self.shares: list[float] = tree.nodes["share"].tolist()
        self.questions = self._questions(tree.nodes, [False] * len(tree))
        self._surrogates = self._questions(tree.surrogates, tree.surrogates["flipped"].tolist())
        self._runs = tree.nodes[["surrogate_start", "surrogate_count"]].tolist()
        self._weights: list[float] = tree.nodes["weight"].tolist()
        families = tree.nodes[["first_child", "n_children"]].tolist()
        self.children = [range(first, first + count) for first, count in families]

    @cached_property
    def answers(self) -> list[Any]:
        """Each node's class code, or its number."""
        outputs = self.tree.outputs
        return list((majority(outputs) if self.tree.schema.classes else outputs[:, 0]).tolist())

    def cuts(self, feature: int) -> list[float]:
        tests = (self.tree.nodes[~self.tree.is_leaf], self.tree.surrogates)
        cuts = np.concatenate([test["threshold"][test["feature"] == feature] for test in tests])
        return list(np.unique(cuts[~np.isnan(cuts)]).tolist())

    def asked_at(self, node: int) -> list[Question]:
        """The node's own test, then its surrogates in the order that they are tried."""
        start, count = self._runs[node]
        return [self.questions[node], *self._surrogates[start : start + max(count, 0)]]

    def larger_side(self, node: int) -> int:
        """The branch of a row that no test can place, where rows are not blended."""
        first, second = self.children[node]
        return int(self._weights[second] > self._weights[first])

    def codes(self, question: Question, branch: int) -> list[int]:
        """The categories that take this branch."""
        if not question.size:
            return [branch]
        entries = self.tree.groups[question.start : question.start + question.size].tolist()
        return [entry >> 1 for entry in entries if entry & 1 == branch ^ question.flipped]

    def sign(self, question: Question, branch: int) -> str:
        return self.signs[branch ^ question.flipped]

    def microseconds(self, threshold: float) -> int:
        """The moment that divides whole microseconds just as a threshold in seconds does."""
        near = round(min(max(threshold * 1e6, _FIRST), _LAST))
        ticks = range(max(near - 128, _FIRST), min(near + 128, _LAST) + 1)
        if self.tree.strict:
            place = bisect_left(ticks, threshold, key=lambda tick: tick / 1e6)
        else:
            place = bisect_right(ticks, threshold, key=lambda tick: tick / 1e6) - 1
        return ticks[min(max(place, 0), len(ticks) - 1)]

    def moment(self, threshold: float) -> str:
        stamp = _EPOCH + self.microseconds(threshold) * _MICROSECOND
        return stamp.isoformat(" ").removesuffix(" 00:00:00")

    def _questions(self, records: Records, flipped: list[bool]) -> list[Question]:
        thresholds = records["threshold"].copy()
        singles = [feature for feature, column in enumerate(self.columns) if column.format.single]
        rounded = np.isin(records["feature"], singles) & np.isfinite(thresholds)
        thresholds[rounded] = _before_rounding(thresholds[rounded], self.tree.strict)
        fields = records["feature"], thresholds, records["group_start"], records["group_count"]
        return list(map(Question, *(field.tolist() for field in fields), flipped))


def is_cut(question: Question) -> bool:
    return not math.isnan(question.threshold)


def _before_rounding(thresholds: Floats, strict: bool) -> Floats:
    """The thresholds that divide any numbers as these divide them once rounded to 32 bits."""
    with np.errstate(over="ignore"):
        near = thresholds.astype(np.float32)
        is_lower = as_typed(near) < thresholds if strict else as_typed(near) <= thresholds
        other = np.nextafter(near, np.where(is_lower, np.inf, -np.inf).astype(np.float32))
        middle = (near.astype(np.float64) + other) / 2
        # Halfway between two, a number may round either way.
        rounds_down = middle.astype(np.float32) == np.minimum(near, other)
    nudged = np.nextafter(middle, np.inf if strict else -np.inf)
    return np.where(rounds_down == strict, nudged, middle)
