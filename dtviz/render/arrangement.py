"""Arranges the boxes of the tree picture, and finds how many fit on a screen."""

from collections.abc import Sequence

from dtviz.render.faces import ANSWER_HEIGHT, Face, Signwriter
from dtviz.render.folding import Card, Folding
from dtviz.render.folding import cards as cards_of
from dtviz.render.layout import place
from dtviz.tree.arrays import Tree

_BELOW = 12  # room under a box for its fold button
_READABLE_WIDTH = 780


def arrange(
    cards: Sequence[Card], written: Sequence[Face]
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


def readable(tree: Tree, language: str) -> Folding:
    """The most open view that is narrow enough to be read without zooming."""
    writer = Signwriter("entropy", language)
    for leaves in (10, 8):
        view = cards_of(tree, folding := Folding(leaves=leaves))
        if arrange(view, writer.faces(view, [False] * len(view)))[2] <= _READABLE_WIDTH:
            return folding
    return Folding(leaves=6)
