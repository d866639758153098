"""What is written on each box of the tree picture, and how large that makes it."""

import math
from dataclasses import dataclass

from dtviz.i18n import Message
from dtviz.render.folding import Card
from dtviz.render.lettering import shorten, width, wrap
from dtviz.render.wording import (
    MOST_CATEGORIES,
    leaf_support,
    prediction_text,
    row_count,
    rule_message,
)
from dtviz.tree.numbers import score

TITLE_SIZE, NOTE_SIZE, ANSWER_SIZE = 15, 11.5, 13
LINE_HEIGHT, ANSWER_HEIGHT, HISTOGRAM_HEIGHT = 18, 15, 50
_WIDEST_TEXT, _PADDING = 150, 9


@dataclass(frozen=True)
class Face:
    answer: list[str]  # on the edge that leads here
    title: list[str]
    note: str
    badge: str  # on the corner: a tie, or a choice by hand
    fold: str  # under the box: how much is folded away
    hint: str  # on hover
    has_histogram: bool

    @property
    def width(self) -> int:
        texts = [1.04 * width(line, TITLE_SIZE) for line in self.title]
        least = 124 if self.has_histogram else 54
        return math.ceil(max(*texts, width(self.note, NOTE_SIZE), least)) + 2 * _PADDING

    @property
    def height(self) -> int:
        return 37 + LINE_HEIGHT * len(self.title) + HISTOGRAM_HEIGHT * self.has_histogram

    @property
    def answer_width(self) -> int:
        return math.ceil(max((width(line, ANSWER_SIZE) for line in self.answer), default=0)) + 12

    @property
    def fold_width(self) -> int:
        return math.ceil(width(self.fold, NOTE_SIZE)) + 14


def face(card: Card, criterion: str, language: str, has_histogram: bool) -> Face:
    def say(code: str, **values: object) -> str:
        return Message(code, **values).text(language)

    node = card.node
    if card.more:
        return Face(
            [], ["…"], say("tree.more", count=card.more), "", "", say("tree.more_hint"), False
        )
    answer = condition.answer(MOST_CATEGORIES) if (condition := node.condition) else ""
    if condition and width(answer, ANSWER_SIZE) > 1.8 * _WIDEST_TEXT:
        answer = condition.answer(3)
    note = (leaf_support(node) if node.is_leaf else row_count(node.weight)).text(language)
    if not node.is_leaf and node.tree.schema.task == "regression":
        note = say("tree.mean_of", mean=prediction_text(node), rows=row_count(node.weight))
    title = prediction_text(node) if node.feature is None else node.feature
    hints = [
        rule_message(node.rule, MOST_CATEGORIES).text(language),
        f"{title} · {note}",
        f"{say(f'term.{criterion}')} {score(node.impurity)}",
    ]
    badge = ""
    if node.by_hand:
        badge = say("tree.by_hand")
    elif node.n_ties:
        badge = say("tree.tie")
        hints.append(say("tree.tie_hint", count=node.n_ties))
    leaves = int(node.tree.leaves_below[node.index])
    return Face(
        wrap(answer, ANSWER_SIZE, _WIDEST_TEXT) if condition else [],
        wrap(title, TITLE_SIZE, _WIDEST_TEXT),
        shorten(note, NOTE_SIZE, 1.3 * _WIDEST_TEXT),
        badge,
        "+ " + say("tree.folded", leaves=leaves) if card.folded else "",
        "\n".join(hints),
        has_histogram,
    )
