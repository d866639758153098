"""A tree's splits and answers as plain values, for the writers of SQL and Python."""

import datetime as dt
from bisect import bisect_left, bisect_right
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dtviz.dataset.numbers import as_typed
from dtviz.kernels import Floats, Record
from dtviz.tree.arrays import Tree
from dtviz.tree.routing import largest_branch
from dtviz.tree.splits import Split, read_split

_EPOCH, _MICROSECOND = dt.datetime(1970, 1, 1), dt.timedelta(microseconds=1)
_FIRST, _LAST = ((moment - _EPOCH) // _MICROSECOND for moment in (dt.datetime.min, dt.datetime.max))


class TriedSplit(NamedTuple):
    """A node's own split, or a surrogate."""

    split: Split
    flipped: bool = False  # its first branch leads to the node's second

    def codes(self, branch: int) -> tuple[int, ...]:
        """The categories that take this branch of the node."""
        return self.split.groups[branch ^ self.flipped]

    def bounds(self, branch: int) -> list[tuple[str, float]]:
        """The comparisons that a value must pass to take this branch of the node."""
        band, cuts = branch ^ self.flipped, self.split.cuts
        above, below = (">=", "<") if self.split.strict else (">", "<=")
        ends = ((above, band - 1), (below, band))
        return [(sign, cuts[place]) for sign, place in ends if 0 <= place < len(cuts)]


class Decisions:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.columns = tree, tree.schema.features
        self.shares: list[float] = tree.nodes["share"].tolist()
        families = tree.nodes[["first_child", "n_children"]].tolist()
        self.children = [range(first, first + count) for first, count in families]
        self._sizes = tree.nodes["size"].copy()

    @cached_property
    def answers(self) -> list[Any]:
        """Each node's class code, or its number."""
        answers = self.tree.answers
        return list((answers.astype(int) if self.tree.schema.classes else answers).tolist())

    @cached_property
    def votes(self) -> Floats:
        """What each node adds to each class, for a row that ends in several leaves."""
        return self.tree.outputs * (1.0 if self.tree.costs is None else self.tree.costs)

    @cached_property
    def tried_at(self) -> dict[int, list[TriedSplit]]:
        """For each inner node, its own split and then its surrogates, in the order of trial."""
        tree = self.tree
        return {
            node: [
                TriedSplit(self._split(tree.nodes[node], len(self.children[node]))),
                *(
                    TriedSplit(self._split(s, 2), bool(s["flipped"]))
                    for s in tree.surrogates_of(node)
                ),
            ]
            for node in np.flatnonzero(~tree.is_leaf).tolist()
        }

    def cuts(self, feature: int) -> list[float]:
        return sorted(self._cuts.get(feature, ()))

    def largest_branch(self, node: int) -> int:
        """That of a row which no split can place, where rows are not fractional."""
        children = self.children[node]
        return largest_branch(self._sizes[children.start : children.stop])

    @cached_property
    def _cuts(self) -> dict[int, set[float]]:
        cuts: dict[int, set[float]] = {}
        for tried in self.tried_at.values():
            for split, _ in tried:
                cuts.setdefault(split.feature, set()).update(split.cuts)
        return cuts

    def _split(self, record: Record, n_branches: int) -> Split:
        split = read_split(record, self.tree.entries, n_branches)
        if not (self.columns[split.feature].format.single and np.isfinite(split.cuts).all()):
            return split
        cuts = _before_rounding(np.array(split.cuts), split.strict)
        return replace(split, cuts=tuple(cuts.tolist()))


def microseconds(threshold: float, strict: bool) -> int:
    """The moment that divides whole microseconds just as a threshold in seconds does."""
    near = round(min(max(threshold * 1e6, _FIRST), _LAST))
    ticks = range(max(near - 128, _FIRST), min(near + 128, _LAST) + 1)
    if strict:
        place = bisect_left(ticks, threshold, key=lambda tick: tick / 1e6)
    else:
        place = bisect_right(ticks, threshold, key=lambda tick: tick / 1e6) - 1
    return ticks[min(max(place, 0), len(ticks) - 1)]


def moment(threshold: float, strict: bool) -> str:
    stamp = _EPOCH + microseconds(threshold, strict) * _MICROSECOND
    return stamp.isoformat(" ").removesuffix(" 00:00:00")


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
