"""Judges whether a drafted table makes a fair exercise: one in which every choice is clear.

The search tries thousands of drafts, and a fit of each would take seconds in all. So this follows
the textbook on plain tuples, and gives up at the first unclear choice. Nothing that it computes is
shown: the sheets print a real fit, and the tests check that the two agree.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from dtviz.exercises.request import REGRESSION_DEPTH, Request

MARGIN = 0.02  # the least lead of a winner, so that rounding to two decimals cannot change it
MOST_DEPTH = 3


class Row(NamedTuple):
    cells: tuple[int | None, ...]  # each a position among its feature's values
    target: int  # 0 or 1 for the two classes, or the number itself
    weight: float = 1.0


class Feature(NamedTuple):
    key: str  # in a theme's catalogue
    n_values: int
    is_numeric: bool = False


class Candidate(NamedTuple):
    score: float  # what the algorithm ranks features by
    gain: float
    feature: int
    groups: Sequence[Sequence[int]]  # the values of each branch


@dataclass(frozen=True)
class Draft:
    """A node of the tree that a student would grow."""

    rows: Sequence[Row]
    split: Candidate | None = None
    children: Sequence[Draft] = ()

    def splits(self) -> Iterator[tuple[Draft, Candidate]]:
        if self.split:
            yield self, self.split
        for child in self.children:
            yield from child.splits()


class UnclearError(Exception):
    """A student could not be sure of the answer, or the books would differ on it."""


@dataclass(frozen=True)
class Screen:
    request: Request
    features: Sequence[Feature]
    algorithm: str

    def grow(self, rows: Sequence[Row], depth: int = 0) -> Draft:
        is_pure = len({row.target for row in rows}) == 1
        if is_pure or (self.request.regression and depth == REGRESSION_DEPTH):
            return Draft(rows)
        need(depth < MOST_DEPTH and len(rows) > 2)
        split = self.winner(rows)
        parts = _parts(rows, split.feature, split.groups)
        need(all(parts))  # the books label an empty branch in different ways
        gaps = [row for row in rows if row.cells[split.feature] is None]
        need(not gaps or self.algorithm != "cart")  # surrogate splits are too much work by hand
        known = _weight(rows) - _weight(gaps)
        for part in parts:
            share = _weight(part) / known
            part += [row._replace(weight=row.weight * share) for row in gaps]
        return Draft(rows, split, [self.grow(part, depth + 1) for part in parts])

    def winner(self, rows: Sequence[Row]) -> Candidate:
        margin = MARGIN * max(self._impurity(rows), 1) if self.request.regression else MARGIN
        rivals, clear_cuts = [], {}
        for feature in range(len(self.features)):
            if candidates := sorted(self._candidates(rows, feature), key=lambda one: -one.gain):
                rivals.append(candidates[0])
                clear_cuts[feature] = _leads([one.gain for one in candidates], margin)
        rivals.sort(key=lambda one: -one.score)
        need(_leads([*(one.score for one in rivals), 0.0], margin) and bool(rivals))
        best = rivals[0]
        need(clear_cuts[best.feature])
        if self.algorithm == "c45":
            # A loser's ratio depends on its cut. Zhou also asks the winner for an average gain.
            average = math.fsum(one.gain for one in rivals) / len(rivals)
            need(all(clear_cuts.values()) and _leads([best.gain, average], 0))
        return best

    def prunes_clearly(self, root: Draft, held_out: Sequence[Row]) -> bool:
        """Whether pruning removes some splits but not all, with no tie on the way."""
        pruned: list[Draft] = []

        def loss(node: Draft, rows: Sequence[Row]) -> float:
            mean = _mean(node.rows)
            if self.request.regression:
                as_leaf = math.fsum((row.target - mean) ** 2 for row in rows)
            else:
                need(abs(mean - 0.5) > MARGIN)
                as_leaf = sum(row.target != round(mean) for row in rows)
            if not node.split:
                return as_leaf
            parts = _parts(rows, node.split.feature, node.split.groups)
            need(sum(map(len, parts)) == len(rows))  # each has a value that this split has met
            as_subtree = math.fsum(map(loss, node.children, parts, strict=True))
            need(_leads(sorted([as_leaf, as_subtree], reverse=True), 0.5))
            if as_leaf < as_subtree:
                pruned.append(node)
            return min(as_leaf, as_subtree)

        try:
            loss(root, held_out)
        except UnclearError:
            return False
        return bool(pruned) and pruned[-1] is not root

    def _candidates(self, rows: Sequence[Row], feature: int) -> Iterator[Candidate]:
        known = [row for row in rows if row.cells[feature] is not None]
        before, total = _weight(known) * self._impurity(known), _weight(rows)
        for groups in self._groupings(sorted({row.cells[feature] or 0 for row in known}), feature):
            parts = [part for part in _parts(known, feature, groups) if part]
            gain = (before - math.fsum(_weight(p) * self._impurity(p) for p in parts)) / total
            sizes = [*map(_weight, parts), total - _weight(known)]
            score = gain / _entropy(sizes) if self.algorithm == "c45" else gain
            yield Candidate(score, gain, feature, groups)

    def _groupings(self, present: list[int], feature: int) -> list[Sequence[Sequence[int]]]:
        _, n_values, is_numeric = self.features[feature]
        if len(present) < 2:
            return []
        if is_numeric:  # a value that lies on a cut is in neither group
            return [
                [range((a + b + 1) // 2), range((a + b) // 2 + 1, n_values)]
                for a, b in pairwise(present)
            ]
        if self.algorithm != "cart":
            return [[[value] for value in range(n_values)]]
        # Three categories at most, so each grouping is one of them against the rest.
        alone = present if len(present) > 2 else present[:1]
        return [[[value], [other for other in present if other != value]] for value in alone]

    def _impurity(self, rows: Sequence[Row]) -> float:
        if not rows:
            return 0.0
        mean = _mean(rows)
        if self.request.regression:
            return math.fsum([(row.target - mean) ** 2 for row in rows]) / len(rows)
        return 2 * mean * (1 - mean) if self.algorithm == "cart" else _entropy([mean, 1 - mean])


def need(condition: bool) -> None:
    if not condition:
        raise UnclearError


def _leads(scores: Sequence[float], margin: float) -> bool:
    """Whether the first leads the second. Rounded, so that every machine decides alike."""
    return len(scores) < 2 or round(scores[0] - scores[1] - margin, 9) >= 0


def _parts(rows: Sequence[Row], feature: int, groups: Sequence[Sequence[int]]) -> list[list[Row]]:
    return [[row for row in rows if row.cells[feature] in group] for group in groups]


def _weight(rows: Sequence[Row]) -> float:
    return math.fsum([row.weight for row in rows])


def _mean(rows: Sequence[Row]) -> float:
    """For classes, the share of the second."""
    return math.fsum([row.weight * row.target for row in rows]) / _weight(rows)


def _entropy(amounts: Sequence[float]) -> float:
    total = math.fsum(amounts)
    return -math.fsum([part / total * math.log2(part / total) for part in amounts if part > 1e-9])
