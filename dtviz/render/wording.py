"""The few words and numbers that stand for a node, the same in every picture and text."""

from collections.abc import Sequence
from dataclasses import replace

from dtviz.dataset.cells import label
from dtviz.i18n import Message
from dtviz.tree.arrays import Tree
from dtviz.tree.conditions import Condition
from dtviz.tree.node import Node
from dtviz.tree.numbers import amount, in_unit, percent, score

MOST_CATEGORIES = 12  # named in one condition, where it is shown rather than exported
_ONE_SIDED = (("over", "from"), ("under", "up_to"))


def prediction_text(node: Node) -> str:
    if node.tree.schema.task == "classification":
        return label(node.prediction)
    estimate = target_text(node.tree, node.prediction)
    return estimate if estimate == mean_text(node) else f"≈{estimate}"


def mean_text(node: Node) -> str:
    """The mean of the node's own rows. Shrinkage can make its prediction differ."""
    return target_text(node.tree, float(node.tree.observed[node.index, 0]))


def shrinkage_note(node: Node) -> Message | None:
    if not (node.tree.shrinkage and node.index and node.weight):
        return None
    if is_overruled(node):
        return Message("picture.shrunken_answer", answer=prediction_text(node))
    if node.tree.schema.classes:
        return Message("picture.shrunken_share")
    return Message("picture.shrunken_mean", mean=mean_text(node))


def is_overruled(node: Node) -> bool:
    """Whether shrinkage gives the node another class than its own rows would."""
    tree, at = node.tree, [node.index]
    return bool(tree.schema.classes and tree.decide(tree.observed[at]) != tree.answers[at])


def target_text(tree: Tree, value: float) -> str:
    return in_unit(value, tree.spread, tree.schema.target.format)


def row_count(weight: float) -> Message:
    return Message("tree.one_row" if amount(weight) == "1" else "tree.rows", count=amount(weight))


def rows_and_impurity(weight: float, criterion: str, impurity: float) -> Message:
    """A variance is left out. Its root, in the target's own unit, stands with the mean."""
    if criterion == "variance":
        return row_count(weight)
    name = Message(f"term.{criterion}")
    return Message("node.facts", rows=row_count(weight), impurity=name, value=score(impurity))


def mean_and_spread(tree: Tree, mean: float, variance: float) -> Message:
    spread = target_text(tree, max(variance, 0.0) ** 0.5)
    return Message("node.mean", mean=target_text(tree, mean), spread=spread)


def class_estimate(node: Node, code: int) -> str:
    """The class's estimated share, marked with ≈ where shrinkage makes it differ from the count."""
    estimate = percent(node.tree.outputs[node.index, code])
    observed = percent(node.tree.values[node.index, code] / node.weight)
    return estimate if estimate == observed else f"≈{estimate}"


def class_rate(node: Node, code: int, name: str) -> Message:
    """``37% Yes``."""
    return Message("tree.rate", share=class_estimate(node, code), name=name)


def class_count(node: Node, code: int) -> Message:
    """``44 of 118``."""
    count = amount(node.tree.values[node.index, code])
    return Message("tree.count", count=count, rows=amount(node.weight))


def leaf_support(node: Node) -> Message:
    """``95%, 161 of 170``, or where a class is rare, ``37% Yes, 44 of 118``."""
    tree = node.tree
    if not node.weight:
        return Message("tree.no_rows")
    if tree.schema.task == "regression":
        rows, mean = row_count(node.weight), mean_text(node)
        is_shrunken = mean != prediction_text(node)
        return Message("tree.rows_with_mean", rows=rows, mean=mean) if is_shrunken else rows
    if (rare := tree.rare_class) is not None:
        rate = class_rate(node, rare, label(tree.schema.classes[rare]))
        return Message("tree.support", share=rate, count=class_count(node, rare))
    code = int(tree.answers[node.index])
    return Message("tree.support", share=class_estimate(node, code), count=class_count(node, code))


def rule_message(rule: Sequence[Condition], most: int | None = None) -> Message:
    if not rule:
        return Message("tree.all_rows")
    return Message("tree.all_of", conditions=[condition.message(most) for condition in rule])


def rule_in_words(rule: Sequence[Condition], most: int | None = MOST_CATEGORIES) -> Message:
    """``age is 30 or more``, for readers who would rather not meet symbols."""
    if not rule:
        return Message("tree.all_rows")
    return Message("rule.all_of", conditions=[_in_words(condition, most) for condition in rule])


def _in_words(condition: Condition, most: int | None) -> Message:
    if not (condition.codes or condition.low or condition.high):
        return condition.message()
    words = _categories_in_words(condition, most) if condition.codes else _range_in_words(condition)
    if (
        condition.gaps and words.code == "rule.is_not"
    ):  # "or empty" would read as one more exception
        return Message("rule.empty_or_not", **words.values)
    return Message("rule.or_empty", values=words) if condition.gaps else words


def _categories_in_words(condition: Condition, most: int | None) -> Message:
    column, labels, code = condition.column, condition.labels, "rule.is"
    if len(labels) == len(column.categories) > 1:
        return Message("condition.named.not_empty", name=column.name)
    if len(labels) > 2 and (ends := condition.scale_ends):
        side = "between" if None not in ends else "up_to" if ends[0] is None else "from"
        return Message(f"rule.scale.{side}", name=column.name, low=ends[0], high=ends[1])
    if len(labels) > max(len(column.categories) - len(labels) + 1, 2):
        others = sorted(set(range(len(column.categories))) - set(condition.codes))
        labels, code = replace(condition, codes=tuple(others)).labels, "rule.is_not"
    if most and len(labels) > most + 1:
        listed = Message("rule.among", labels=labels[:most], more=len(labels) - most)
    else:
        listed = Message("rule.either", labels=labels[:-1], last=labels[-1])
    return Message(code, name=column.name, labels=listed if labels[1:] else labels[0])


def _range_in_words(condition: Condition) -> Message:
    name, low, high = condition.column.name, condition.low, condition.high
    kind = "date" if condition.column.kind == "date" else "number"
    if low and high and low.closed and high.closed:
        if low.text == high.text:
            return Message("rule.is", name=name, labels=low.text)
        return Message("rule.scale.between", name=name, low=low.text, high=high.text)
    sides = (("over", "at_least"), ("under", "at_most")) if low and high else _ONE_SIDED
    limits = [
        Message(f"rule.{kind}.{side[bound.closed]}", value=bound.text)
        for side, bound in zip(sides, (low, high), strict=True)
        if bound
    ]
    return Message("rule.within", name=name, limits=limits)
