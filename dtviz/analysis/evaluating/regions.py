"""How a tree divides the plane of two features, or the line of one."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dtviz.analysis.evaluating.comparison import importance
from dtviz.dataset.encoding import Dataset
from dtviz.dataset.schema import Column, Schema
from dtviz.errors import DataError
from dtviz.kernels import Flags, Floats, Records
from dtviz.learn.fitting import Fit
from dtviz.tree.arrays import Tree
from dtviz.tree.conditions import Condition
from dtviz.tree.node import Node
from dtviz.tree.routing import visits

MOST_CATEGORIES = 30  # on an axis
_MOST_REGIONS, _MOST_ROWS = 150, 600

Span = tuple[float, float]
Area = tuple[list[Span], list[Span]]  # across and up; a group of categories may be several spans


class Cut(NamedTuple):
    node: int
    axis: int  # 0 cuts the feature across, and so is an upright line
    at: float
    span: Span  # along the other axis
    text: str  # the threshold; empty between two categories


class Sample(NamedTuple):
    """Evenly spaced rows of the table, and the nodes that they reach."""

    rows: Dataset
    arrivals: Records

    @classmethod
    def of(cls, fit: Fit) -> Sample:
        count = fit.dataset.n_rows
        rows = fit.dataset.take(np.linspace(0, count - 1, min(count, _MOST_ROWS)).astype(np.int64))
        return cls(rows, np.concatenate(list(visits(fit.tree, rows.x, training=True))))


@dataclass(frozen=True, eq=False)
class Regions:
    tree: Tree
    columns: tuple[Column, Column]  # with one feature, the second is the target
    areas: dict[int, Area]  # of each node that is on the plane; the root's is the whole plane
    ends: list[int]  # the nodes that are not divided further, whose areas fill the plane
    cuts: list[Cut]
    followed: list[Condition]  # the branch that was taken at each split on another feature
    is_complete: bool  # false if there were too many regions to draw
    cells: tuple[Floats, Floats]  # of some rows
    targets: Floats
    inside: Flags  # which of those rows take the branches followed

    @property
    def has_one_feature(self) -> bool:
        return self.columns[1] is self.tree.schema.target

    @property
    def other_features(self) -> list[str]:
        return list(dict.fromkeys(condition.column.name for condition in self.followed))


def possible_axes(tree: Tree) -> list[str]:
    """The features that can be an axis, the most important first."""
    shares = importance(tree)
    columns = [c for c in tree.schema.features if len(c.categories) <= MOST_CATEGORIES]
    columns.sort(key=lambda column: (-shares[column.name], bool(column.categories)))
    return [column.name for column in columns]


def decision_regions(
    fit: Fit,
    across: str,
    up: str | None = None,
    *,
    selected: int = 0,
    is_split: Callable[[int], bool] = lambda _: True,
    sample: Sample | None = None,
) -> Regions:
    """A split on another feature cannot be drawn. There the regions are those of one branch:
    the one towards the ``selected`` node, or else the largest.

    ``is_split`` says which nodes have been split so far.
    """
    tree, schema, sample = fit.tree, fit.tree.schema, sample or Sample.of(fit)
    features = [_feature(schema, name) for name in dict.fromkeys((across, up)) if name is not None]
    columns = *(schema.features[feature] for feature in features), schema.target
    cells = *(sample.rows.x[feature] for feature in features), sample.rows.y
    whole = *(fit.dataset.x[feature] for feature in features), fit.dataset.y
    areas: dict[int, Area] = {0: ([_range(columns[0], whole[0])], [_range(columns[1], whole[1])])}
    ends: list[int] = []
    cuts: list[Cut] = []
    followed: list[Condition] = []
    on_the_way, waiting, is_complete = set(tree.lineage(selected)), deque([Node(tree, 0)]), True
    while waiting:
        node = waiting.popleft()
        area, has_room = areas[node.index], len(ends) + len(waiting) < _MOST_REGIONS
        if node.is_leaf or not is_split(node.index):
            ends.append(node.index)
        elif not has_room and node.index not in on_the_way:
            ends.append(node.index)
            is_complete = False
        elif (feature := int(node.record["feature"])) in features:
            axis = features.index(feature)
            parts = {child: _within(area[axis], child.condition) for child in node.children}
            cuts += _cuts(node, axis, parts, area[1 - axis])
            for child, spans in parts.items():
                if spans:
                    areas[child.index] = (area[0], spans) if axis else (spans, area[1])
                    waiting.append(child)
        else:
            child = max(node.children, key=lambda c: (c.index in on_the_way, c.weight))
            areas[child.index] = area
            followed += [child.condition] if child.condition else []
            waiting.append(child)
    inside = np.zeros(sample.rows.n_rows, bool)
    inside[sample.arrivals["row"][np.isin(sample.arrivals["node"], ends)]] = True
    return Regions(
        tree, (columns[0], columns[1]), areas, ends, cuts, followed, is_complete,
        (cells[0], cells[1]), sample.rows.y, inside,
    )  # fmt: skip


def _feature(schema: Schema, name: str) -> int:
    if name not in schema.names:
        raise DataError("fit.no_such_feature", name=name)
    if len(schema.features[feature := schema.names.index(name)].categories) > MOST_CATEGORIES:
        raise DataError("regions.too_many_categories", name=name, most=MOST_CATEGORIES)
    return feature


def _range(column: Column, cells: Floats) -> Span:
    """A little more than the values. A category is a band of width 1 around its code."""
    if column.categories:
        return -0.5, len(column.categories) - 0.5
    if not len(finite := cells[np.isfinite(cells)]):
        raise DataError("score.no_values", name=column.name)
    low, high = float(finite.min()), float(finite.max())
    margin = high / 25 - low / 25 or max(abs(low) / 25, 0.5)
    return low - margin, high + margin


def _within(spans: list[Span], condition: Condition | None) -> list[Span]:
    if condition is None:
        return spans
    if not condition.values:  # only empty cells take this branch
        return []
    allowed: list[Span] = []
    for code in sorted(condition.codes):
        start = allowed.pop()[0] if allowed and allowed[-1][1] == code - 0.5 else code - 0.5
        allowed.append((start, code + 0.5))
    if not allowed:
        low, high = condition.low, condition.high
        allowed = [(low.value if low else -math.inf, high.value if high else math.inf)]
    shared = ((max(a, c), min(b, d)) for a, b in spans for c, d in allowed)
    return [(start, end) for start, end in shared if start < end]


def _cuts(node: Node, axis: int, parts: dict[Node, list[Span]], along: list[Span]) -> Iterator[Cut]:
    """The borders between the node's branches."""
    pieces = sorted((span, child.index) for child, spans in parts.items() for span in spans)
    for ((_, end), child), ((start, _), _) in pairwise(pieces):
        if end == start:
            condition = Node(node.tree, child).condition
            text = condition.high.text if condition and condition.high else ""
            yield from (Cut(node.index, axis, end, span, text) for span in along)
