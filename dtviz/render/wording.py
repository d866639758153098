"""The few words and numbers that stand for a node, the same in every picture and text."""

from collections.abc import Sequence

from dtviz.dataset.cells import label
from dtviz.i18n import Message
from dtviz.tree.conditions import Condition
from dtviz.tree.node import Node
from dtviz.tree.numbers import amount, percent, quantity, score

MOST_CATEGORIES = 12  # named in one condition, where it is shown rather than exported


def prediction_text(node: Node) -> str:
    if node.tree.schema.task == "classification":
        return label(node.prediction)
    return quantity(node.prediction, node.tree.spread)


def row_count(weight: float) -> Message:
    return Message("tree.one_row" if amount(weight) == "1" else "tree.rows", count=amount(weight))


def rows_and_impurity(weight: float, criterion: str, impurity: float) -> Message:
    name = Message(f"term.{criterion}")
    return Message("node.facts", rows=row_count(weight), impurity=name, value=score(impurity))


def leaf_support(node: Node) -> Message:
    """``95%, 161 of 170``."""
    if not node.weight:
        return Message("tree.no_rows")
    if node.tree.schema.task == "regression":
        return row_count(node.weight)
    right = node.weight - float(node.record["errors"])
    share = percent(right / node.weight)
    return Message("tree.support", share=share, right=amount(right), rows=amount(node.weight))


def rule_message(rule: Sequence[Condition], most: int | None = None) -> Message:
    if not rule:
        return Message("tree.all_rows")
    return Message("tree.all_of", conditions=[condition.text(most) for condition in rule])


def rule_in_words(rule: Sequence[Condition]) -> Message:
    """``age is over 30 and at most 45``, for readers who would rather not meet symbols."""
    if not rule:
        return Message("tree.all_rows")
    return Message("report.all_of", conditions=[_in_words(condition) for condition in rule])


def _in_words(condition: Condition) -> Message:
    name, labels = condition.column.name, condition.labels
    if labels:
        if len(labels) > MOST_CATEGORIES:
            more = len(labels) - MOST_CATEGORIES
            return Message("report.is_among", name=name, labels=labels[:MOST_CATEGORIES], more=more)
        return Message("report.is", name=name, labels=labels)
    kind = "date" if condition.column.kind == "date" else "number"
    sides = ("from", "under") if condition.strict else ("over", "up_to")
    limits = [
        Message(f"report.{kind}.{side}", value=bound.text)
        for side, bound in zip(sides, (condition.low, condition.high), strict=True)
        if bound
    ]
    return Message("report.within", name=name, limits=limits)
