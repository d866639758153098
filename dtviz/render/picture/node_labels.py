"""What is written on each box of the tree picture, and how large that makes it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from dtviz.analysis.explaining.distribution import CutHistogram
from dtviz.dataset.cells import label
from dtviz.dataset.schema import Column
from dtviz.i18n import Message
from dtviz.render.picture.folding import VisibleNode
from dtviz.render.text_layout import shorten, tell_apart, width, wrap
from dtviz.render.wording import (
    MOST_CATEGORIES,
    leaf_support,
    prediction_text,
    row_count,
    rule_message,
)
from dtviz.tree.conditions import Condition, merge
from dtviz.tree.numbers import score

TITLE_SIZE, NOTE_SIZE, ANSWER_SIZE, END_SIZE = 15, 11.5, 13, 10
LINE_HEIGHT, ANSWER_HEIGHT, HISTOGRAM_HEIGHT = 18, 15, 50
_PADDING = 9


@dataclass(frozen=True)
class NodeLabel:
    answer: list[str]  # on the edge that leads here
    title: list[str]
    note: str
    badge: str  # on the corner: a tie, or a choice by hand
    fold: str  # under the box: how much is folded away
    hint: str  # on hover
    histogram: float = 0  # its width, if there is one

    @property
    def width(self) -> int:
        texts = [1.04 * width(line, TITLE_SIZE) for line in self.title]
        least = max(self.histogram, 54)
        return math.ceil(max(*texts, width(self.note, NOTE_SIZE), least)) + 2 * _PADDING

    @property
    def height(self) -> int:
        return 37 + LINE_HEIGHT * len(self.title) + HISTOGRAM_HEIGHT * bool(self.histogram)

    @property
    def answer_width(self) -> int:
        return math.ceil(max((width(line, ANSWER_SIZE) for line in self.answer), default=0)) + 12

    @property
    def fold_width(self) -> int:
        return math.ceil(width(self.fold, NOTE_SIZE)) + 14


@dataclass(frozen=True)
class NodeLabeler:
    criterion: str
    language: str
    narrow: bool = False  # for trees side by side: shorter words, on more lines
    _categories: dict[str, dict[str, str]] = field(default_factory=dict, init=False)

    def faces(
        self, cards: Sequence[VisibleNode], histograms: Sequence[CutHistogram | None]
    ) -> list[NodeLabel]:
        rules: list[list[Condition]] = []
        schema, faces = cards[0].node.tree.schema, []
        titles = self._told_apart(schema.names) | self._told_apart(schema.class_names)
        for card, histogram in zip(cards, histograms, strict=True):
            condition = None if card.more else card.node.condition
            rules.append(merge([*rules[card.parent], condition]) if condition else [])
            if card.more:
                more, hint = self._say("tree.more", count=card.more), self._say("tree.more_hint")
                faces.append(NodeLabel([], ["…"], more, "", "", hint))
            else:
                faces.append(self._face(card, condition, rules[-1], titles, histogram))
        return faces

    def _face(
        self,
        card: VisibleNode,
        condition: Condition | None,
        rule: list[Condition],
        titles: dict[str, str],
        histogram: CutHistogram | None,
    ) -> NodeLabel:
        node, (widest, n_lines) = card.node, self._room
        answers = self._answer(condition) if condition else []
        note = (leaf_support(node) if node.is_leaf else row_count(node.weight)).text(self.language)
        if not node.is_leaf and node.tree.schema.task == "regression":
            note = self._say("tree.mean_of", mean=prediction_text(node), rows=note)
        title = prediction_text(node) if node.feature is None else node.feature
        hints = [
            rule_message(rule, MOST_CATEGORIES).text(self.language),
            f"{title} · {note}",
            f"{self._say(f'term.{self.criterion}')} {score(node.impurity)}",
        ]
        title = titles.get(title, title)
        badge = self._say("tree.by_hand") if node.by_hand else ""
        if node.n_ties and not badge:
            badge = self._say("tree.tie")
            hints.append(self._say("tree.tie_hint", count=node.n_ties))
        if node.is_leaf and node.tree.schema.classes and title.isdigit() and not self.narrow:
            # A bare 0 or 1 would read as a count.
            title = f"{shorten(node.tree.schema.target.name, TITLE_SIZE, 90)} = {title}"
        if self.narrow:
            note = row_count(node.weight).text(self.language)
        leaves = self._say("tree.folded", leaves=int(node.tree.leaves_below[node.index]))
        is_number = node.is_leaf and node.tree.schema.task == "regression"
        return NodeLabel(
            answers,
            [title] if is_number else wrap(title, TITLE_SIZE, widest + 8, n_lines),
            note,
            badge,
            f"+ {leaves}" if card.folded else "",
            "\n".join(hints),
            self._width_of(histogram) if histogram else 0,
        )

    def _answer(self, condition: Condition) -> list[str]:
        widest, n_lines = self._room
        if not condition.codes:  # a threshold is never shortened
            return [condition.answer()]
        for most in (MOST_CATEGORIES, 3):
            lines = wrap(text := condition.answer(most), ANSWER_SIZE, widest, n_lines)
            if len(condition.codes) > 1 and text.endswith(lines[-1]):
                return lines
        labels = condition.labels
        if width(labels[0], ANSWER_SIZE) > widest:
            labels = [self._answers(condition.column)[name] for name in labels]
        if len(labels) == 1:
            return wrap(labels[0], ANSWER_SIZE, widest, n_lines)
        # A line for each, so that the first long one hides none of the others.
        if len(labels) > n_lines:
            labels[n_lines - 1 :] = [f"… +{len(labels) - n_lines + 1}"]
        *others, last = (shorten(name, ANSWER_SIZE, widest) for name in labels)
        return [*(f"{name}," for name in others), last]

    def _width_of(self, histogram: CutHistogram) -> float:
        return max(88 if self.narrow else 124, width(histogram.low + histogram.high, END_SIZE) + 8)

    @property
    def _room(self) -> tuple[int, int]:
        """The width and number of the lines."""
        return (76, 3) if self.narrow else (132, 2)

    def _told_apart(self, names: Sequence[str]) -> dict[str, str]:
        widest, n_lines = self._room  # lines that break between words are seldom full
        return dict(zip(names, tell_apart(names, TITLE_SIZE, 0.7 * widest * n_lines), strict=True))

    def _answers(self, column: Column) -> dict[str, str]:
        if column.name not in self._categories:
            self._categories[column.name] = self._told_apart(list(map(label, column.categories)))
        return self._categories[column.name]

    def _say(self, code: str, **values: object) -> str:
        return Message(code, **values).text(self.language)
