"""Arranges the boxes of the tree picture, and finds how many fit on a screen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from dtviz.render.picture.folding import Folding, VisibleNode
from dtviz.render.picture.folding import cards as cards_of
from dtviz.render.picture.layout import place
from dtviz.render.picture.node_labels import ANSWER_HEIGHT, NodeLabel, NodeLabeler
from dtviz.tree.arrays import Path, Tree

_BELOW = 12  # room under a box for its fold button
_SLIMMEST = 74  # of the boxes, with the gap beside it
_EVER_SMALLER = (
    *(Folding(leaves=leaves) for leaves in (10, 8, 7, 6)),
    *(Folding(leaves=5, levels=levels) for levels in (4, 3, 2)),
    Folding(leaves=4, levels=2),
    Folding(leaves=3, levels=1),
    *(Folding(leaves=3, levels=1, branches=branches) for branches in range(6, 0, -1)),
)


class Room(NamedTuple):
    """How large a picture may be before it is scaled down to the page."""

    width: int
    height: int = 760
    narrow: bool = False  # with shorter words, on more lines


def arrange(
    cards: Sequence[VisibleNode], written: Sequence[NodeLabel]
) -> tuple[list[tuple[float, float]], list[float], float, float]:
    """Where each card's answer begins, where its box does, and the whole width and height."""
    # The answers of one level share a band above its boxes.
    levels = [len(card.path) + bool(card.more) for card in cards]
    bands = dict.fromkeys(levels, 0)
    for level, face in zip(levels, written, strict=True):
        bands[level] = max(bands[level], ANSWER_HEIGHT * len(face.answer) + 10 if level else 0)
    boxes = tuple(
        (card.parent, max(f.width, f.answer_width, f.fold_width), bands[level] + f.height + _BELOW)
        for card, f, level in zip(cards, written, levels, strict=True)
    )
    places = place(boxes)
    right = max(x + box[1] / 2 for (x, _), box in zip(places, boxes, strict=True))
    bottom = max(y + box[2] for (_, y), box in zip(places, boxes, strict=True))
    tops = [y + bands[level] for (_, y), level in zip(places, levels, strict=True)]
    return places, tops, right, bottom


def readable(
    tree: Tree, language: str, room: Room, reveal: Path = (), grown: Tree | None = None
) -> Folding:
    """The most open view that can be read in the room without zooming."""
    writer = NodeLabeler("entropy", language, room.narrow)

    def size(folding: Folding, grown: Tree | None = None) -> tuple[float, float]:
        view = cards_of(tree, folding, reveal, grown)
        return arrange(view, writer.faces(view, [None] * len(view)))[2:]

    # The way to a deep node may be higher than the room, however little else is shown.
    tallest = max(room.height, 1.1 * size(_EVER_SMALLER[-1])[1]) if reveal else room.height

    def fits(folding: Folding, grown: Tree | None = None) -> bool:
        wide, high = size(folding, grown)
        return wide <= room.width and high <= tallest

    likely = (folding for folding in _EVER_SMALLER if folding.leaves <= room.width / _SLIMMEST)
    folding = next(filter(fits, likely), _EVER_SMALLER[-1])
    if grown is None:
        return folding
    # What pruning cut gets the room that is left.
    ways = (replace(folding, with_cut=most) for most in range(room.width // _SLIMMEST, 1, -1))
    return next((way for way in ways if fits(way, grown)), replace(folding, with_cut=0))
