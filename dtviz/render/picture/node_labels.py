"""What is written on each node of the tree picture, whichever way it is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass

from dtviz.dataset.cells import label
from dtviz.i18n import Message
from dtviz.render.picture.folding import VisibleNode
from dtviz.render.picture.legend import PREDICTED
from dtviz.render.text_layout import shorten, tell_apart, width
from dtviz.render.wording import (
    MOST_CATEGORIES,
    class_count,
    class_estimate,
    class_rate,
    leaf_support,
    prediction_text,
    row_count,
    rule_message,
    shrinkage_note,
    target_text,
)
from dtviz.tree.arrays import Path
from dtviz.tree.conditions import Condition, merge
from dtviz.tree.node import Node
from dtviz.tree.numbers import score

TEXT_SIZE = 12  # no text of the picture is smaller


@dataclass(frozen=True)
class NodeLabel:
    condition: Condition | None  # on the branch that leads here
    rule: list[Condition]
    feature: str  # empty for a leaf
    outcome: str  # the class, the mean, or the rate of a rare class
    short_outcome: str
    note: str  # the rows behind it
    short_note: str
    figure: str  # the rate of a rare class or the mean, for a node that is split
    badge: str  # a tie, or a choice by hand
    folded: str  # how much is folded away
    hint: str  # on hover


class NodeLabeler:
    """Keeps each label, since several layouts are tried."""

    def __init__(self, criterion: str, language: str) -> None:
        self.criterion, self.language = criterion, language
        self._labels: dict[tuple[Path, bool, int], NodeLabel] = {}
        self._short_names: dict[tuple[str, float], dict[str, str]] = {}

    def labels(self, view: Sequence[VisibleNode]) -> list[NodeLabel]:
        labels: list[NodeLabel] = []
        for box in view:
            if (key := (box.path, box.folded, box.more)) not in self._labels:
                self._labels[key] = self._label(box, labels[box.parent].rule if labels else [])
            labels.append(self._labels[key])
        return labels

    def say(self, code: str, **values: object) -> str:
        return Message(code, **values).text(self.language)

    def short_name(self, name: str, among: Sequence[str], size: float, most: float) -> str:
        """A name that is too wide loses the part that it shares with the others, or its end."""
        if width(name[:200], size) <= most:
            return name
        if name not in (names := self._short_names.get((among[0], most / size), {})):
            names = dict(zip(among, tell_apart(among, size, most), strict=True))
            self._short_names[among[0], most / size] = names
        return shorten(names.get(name, name), size, most)

    def answer(self, condition: Condition, most: float) -> str:
        """On one line, with as many categories as fit. A threshold is never shortened."""
        for count in range(min(len(condition.codes), MOST_CATEGORIES), 1, -1):
            if width(text := condition.answer(count, self.language), TEXT_SIZE) <= most:
                return text
        text = condition.answer(2, self.language)
        if not condition.codes or width(text[:200], TEXT_SIZE) <= most:
            return text
        names = [label(category) for category in condition.column.categories]
        for name in condition.labels[:2]:
            if name in text:
                share = max(most / min(len(condition.codes), 2), 70)
                text = text.replace(name, self.short_name(name, names, TEXT_SIZE, share), 1)
        return text

    def _label(self, box: VisibleNode, above: list[Condition]) -> NodeLabel:
        if box.more:
            more, hint = self.say("tree.more", count=box.more), self.say("tree.more_hint")
            return NodeLabel(None, above, "", "…", "…", more, more, "", "", "", hint)
        node, condition = box.node, box.node.condition
        rule = merge([*above, condition]) if condition else []
        outcome, note, short_note, figure = self._contents(node, 150)
        short_outcome = self._contents(node, 70)[0] if width(outcome, TEXT_SIZE) > 70 else outcome
        hints = [rule_message(rule, MOST_CATEGORIES).text(self.language)]
        if node.is_leaf:
            support = leaf_support(node).text(self.language)
            hints.append(f"{prediction_text(node)} · {support}")
            hints += [shrunk.text(self.language)] if (shrunk := shrinkage_note(node)) else []
        else:
            hints.append(f"{node.feature} · {note}")
        if node.tree.schema.classes:
            hints.append(f"{self.say(f'term.{self.criterion}')} {score(node.impurity)}")
        else:
            hints.append(f"{self.say('term.spread')} {target_text(node.tree, node.impurity**0.5)}")
        badge = self.say("tree.by_hand") if node.by_hand else ""
        if node.n_ties and not badge:
            badge = self.say("tree.tie")
            hints.append(self.say("tree.tie_hint", count=node.n_ties))
        folded = ""
        if box.folded:
            folded = "+ " + self.say("tree.folded", leaves=int(node.tree.leaves_below[node.index]))
        feature, hint = node.feature or "", "\n".join(hints)
        return NodeLabel(
            condition,
            rule,
            feature,
            outcome,
            short_outcome,
            note,
            short_note,
            figure,
            badge,
            folded,
            hint,
        )

    def _contents(self, node: Node, widest_name: float) -> tuple[str, str, str, str]:
        """The outcome, note, short note and figure."""
        tree, rows = node.tree, row_count(node.weight).text(self.language)
        if not tree.schema.classes:
            mean = prediction_text(node)
            note = rows if node.is_leaf else self.say("tree.mean_of", mean=mean, rows=rows)
            return mean, note, rows, mean
        rare = tree.rare_class
        code = int(tree.answers[node.index]) if rare is None else rare
        names = tree.schema.class_names
        name = self.short_name(names[code], names, TEXT_SIZE, widest_name)
        if name.isdigit():  # a bare 0 or 1 would read as a count
            name = f"{shorten(tree.schema.target.name, TEXT_SIZE, 80)} = {name}"
        if not node.weight:
            return name, self.say("tree.no_rows"), self.say("tree.no_rows"), ""
        count = class_count(node, code).text(self.language)
        if rare is not None:
            rate = class_rate(node, code, name).text(self.language)
            note = count if node.is_leaf else self.say("tree.support", share=rate, count=count)
            if node.is_leaf and tree.answers[node.index] == rare:
                rate += f" {PREDICTED}"
            return rate, note, count, class_estimate(node, code)
        if node.is_leaf:
            return name, leaf_support(node).text(self.language), count, ""
        return name, rows, rows, ""
