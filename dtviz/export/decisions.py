"""A tree's tests and answers as plain values, for the writers of SQL and Python."""

import datetime as dt
import math
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dtviz.kernels import Records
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
        self.questions = _questions(tree.nodes, [False] * len(tree))
        self._surrogates = _questions(tree.surrogates, tree.surrogates["flipped"].tolist())
        self._runs = tree.nodes[["surrogate_start", "surrogate_count"]].tolist()
        self._weights: list[float] = tree.nodes["weight"].tolist()
        families = tree.nodes[["first_child", "n_children"]].tolist()
        self.children = [range(first, first + count) for first, count in families]

    @cached_property
    def answers(self) -> list[Any]:
        """Each node's class code, or its number."""
        outputs = self.tree.outputs
        return list((majority(outputs) if self.tree.schema.classes else outputs[:, 0]).tolist())

    @cached_property
    def used(self) -> list[int]:
        """The features that some test asks about, in the order of the table."""
        inner = np.flatnonzero(~self.tree.is_leaf).tolist()
        return sorted({question.feature for node in inner for question in self.asked_at(node)})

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


def is_cut(question: Question) -> bool:
    return not math.isnan(question.threshold)


def _questions(records: Records, flipped: list[bool]) -> list[Question]:
    fields = ("feature", "threshold", "group_start", "group_count")
    return list(map(Question, *(records[field].tolist() for field in fields), flipped))
