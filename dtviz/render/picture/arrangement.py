"""Chooses the layout, and how much of the tree to open, for the room that the picture has."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dtviz.analysis.explaining.distribution import CutHistogram
from dtviz.render.picture.folding import MOST_NODES, Folding, VisibleNode
from dtviz.render.picture.left_to_right import LINE, LeftToRight, Squeeze
from dtviz.render.picture.node_labels import TEXT_SIZE, NodeLabeler
from dtviz.render.picture.top_down import TopDown
from dtviz.tree.arrays import Tree

DIRECTIONS = ("down", "right")
MARGIN = 10
SMALLEST_SCALE = 11.05 / TEXT_SIZE  # the text is then 11 pixels high
_NARROW = 400  # pixels: a phone, or one of three columns
_MOST_PRUNED = 6  # more leaves of pruned branches would hide the tree itself

Layout = TopDown | LeftToRight


class Room(NamedTuple):
    """In pixels."""

    width: float
    height: float

    @property
    def inside(self) -> tuple[float, float]:
        """How large the tree may be drawn, if it is then shown at the smallest scale."""
        return (
            self.width / SMALLEST_SCALE - 2 * MARGIN - 1,
            self.height / SMALLEST_SCALE - 2 * MARGIN - 1,
        )

    @property
    def at_full_size(self) -> tuple[float, float]:
        return self.width - 2 * MARGIN, self.height - 2 * MARGIN

    @property
    def n_lines(self) -> int:
        return max(2, int(min(self.inside[1] / LINE, MOST_NODES / 2)))


FILE = Room(1000, math.inf)
PAGE = Room(760, 680)  # of the report, or of a notebook


def lay_out(
    view: Sequence[VisibleNode],
    labeler: NodeLabeler,
    room: Room,
    direction: str | None = None,
    histograms: Mapping[int, CutHistogram] | None = None,
) -> Layout:
    """Top-down if that fits, else left to right. Histograms need the top-down layout."""
    if histograms and direction != "right":
        return TopDown(view, labeler, histograms)
    wide, high = room.inside
    tried: list[Layout] = []
    for layout in _layouts(view, labeler, room, direction):
        if layout.fits(wide, high):
            return layout
        tried.append(layout)
    # The picture has to be moved to be read, which is easier up and down than both ways.
    tried = [layout for layout in tried if layout.direction == (direction or "right")]
    return min(tried, key=lambda layout: max(layout.width, wide))


def fold_to_fit(
    tree: Tree, labeler: NodeLabeler, room: Room, wanted: Sequence[int] = ()
) -> Folding:
    """As much of the tree as can be read in the room."""
    most = min(room.n_lines, tree.n_leaves)
    while True:
        folding = Folding.of(tree, most, wanted)
        if most <= 3 or _fits(folding.visible(), labeler, room):
            return folding
        most = min(most - 1, int(0.85 * most))


def with_pruned_branches(
    folding: Folding, grown: Tree, labeler: NodeLabeler, room: Room
) -> list[VisibleNode]:
    """With some of what pruning cut, if there is room left."""
    for most in range(min(room.n_lines, folding.n_tips + _MOST_PRUNED), folding.n_tips, -2):
        view = folding.visible(grown, most)
        if _fits(view, labeler, room):
            return view
    return folding.visible()


def _fits(view: Sequence[VisibleNode], labeler: NodeLabeler, room: Room) -> bool:
    """Tries only the narrowest forms: single spaced, double spaced and top-down. Fewer nodes are
    better than leaves without their rows, so those stay."""
    for squeeze in (Squeeze.BRIEF, Squeeze.SHORT_NAMES):
        if LeftToRight(view, labeler, room.at_full_size, squeeze).fits(*room.inside):
            return True
    return TopDown(view, labeler, {}, brief=True).fits(*room.inside)


def _layouts(
    view: Sequence[VisibleNode], labeler: NodeLabeler, room: Room, direction: str | None
) -> Iterator[Layout]:
    if direction != "right":
        yield TopDown(view, labeler, {})
        yield TopDown(view, labeler, {}, brief=True)
    if direction != "down":
        tightest = Squeeze.NO_NOTES if room.width < _NARROW else Squeeze.SHORT_NAMES
        for squeeze in list(Squeeze)[: tightest + 1]:
            yield LeftToRight(view, labeler, room.at_full_size, squeeze)
