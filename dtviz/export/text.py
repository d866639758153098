"""A tree as text: the textbooks' nested dictionary, an indented outline, and rules."""

from typing import Any

from dtviz.i18n import Message
from dtviz.render.lettering import printable
from dtviz.render.wording import leaf_support, prediction_text, rule_message
from dtviz.tree.arrays import Tree
from dtviz.tree.conditions import Condition
from dtviz.tree.node import Node, leaf_rules

_DEEPEST_INDENT = 40


def to_dict(tree: Tree) -> Any:
    """``{feature: {answer: subtree or prediction}}``; just the prediction for a single leaf."""
    forms: list[Any] = [None] * len(tree)
    for index in reversed(range(len(tree))):
        node = Node(tree, index)
        if node.is_leaf:
            forms[index] = node.prediction
        else:
            children = (forms[child] for child in tree.children(index))
            forms[index] = {
                node.feature: dict(zip(map(_key, node.branches), children, strict=True))
            }
    return forms[0]


def dict_text(tree: Tree) -> str:
    """``repr(to_dict(tree))``, which Python cannot print for a very deep tree."""
    parts, todo = [], [(False, to_dict(tree))]
    while todo:
        is_text, item = todo.pop()
        if is_text or not isinstance(item, dict):
            parts.append(item if is_text else repr(item))
            continue
        todo.append((True, "}"))
        for place, (key, value) in reversed(list(enumerate(item.items()))):
            todo += [(False, value), (True, f"{', ' if place else '{'}{key!r}: ")]
    return "".join(parts)


def to_outline(tree: Tree, language: str = "en") -> str:
    """One line a branch, indented by depth."""
    lines = []
    for index in tree.preorder():
        node = Node(tree, index)
        parts = [condition.text()] if (condition := node.condition) else []
        if node.is_leaf:
            parts.append(f"{prediction_text(node)} ({leaf_support(node).text(language)})")
        if parts:
            indent = "|   " * min(node.depth - 1, _DEEPEST_INDENT)
            depth = f"[{node.depth}] " if node.depth - 1 > _DEEPEST_INDENT else ""
            lines.append(indent + depth + ": ".join(parts))
    return "\n".join(map(printable, lines))


def to_rules(tree: Tree, language: str = "en") -> str:
    """One line a leaf, with the conditions on its path merged."""
    target = tree.schema.target.name
    return "\n".join(
        Message(
            "tree.rule_line" if rule else "tree.rule_always",
            rule=rule_message(rule),
            target=target,
            prediction=prediction_text(leaf),
            support=leaf_support(leaf),
        ).text(language, printable)
        for leaf, rule in leaf_rules(tree)
    )


def _key(condition: Condition) -> Any:
    if len(condition.codes) == 1:
        return condition.column.categories[condition.codes[0]]
    if condition.codes:
        return f"{{{condition.answer()}}}"
    sign, threshold = condition.answer().split(" ", 1)
    return sign.replace("≤", "<=").replace("≥", ">=") + threshold
