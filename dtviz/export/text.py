"""A tree as text: the textbooks' nested dictionary, an indented outline, and rules."""

from collections.abc import Iterator
from typing import Any

from dtviz.i18n import Message
from dtviz.render.text_layout import printable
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
    return "".join(dict_pieces(tree))


def dict_pieces(tree: Tree) -> Iterator[str]:
    todo: list[str | Node] = [Node(tree, 0)]
    while todo:
        if isinstance(item := todo.pop(), str):
            yield item
        elif item.is_leaf:
            yield repr(item.prediction)
        else:
            yield f"{{{item.feature!r}: "
            todo.append("}}")
            for place, (branch, child) in reversed(
                [*enumerate(zip(item.branches, item.children, strict=True))]
            ):
                todo += [child, f"{', ' if place else '{'}{_key(branch)!r}: "]


def to_outline(tree: Tree, language: str = "en") -> str:
    return "".join(outline_lines(tree, language)).removesuffix("\n")


def outline_lines(tree: Tree, language: str) -> Iterator[str]:
    """One line a branch, indented by depth."""
    for index in tree.preorder():
        node = Node(tree, index)
        parts = [condition.text(language=language)] if (condition := node.condition) else []
        if node.is_leaf:
            parts.append(f"{prediction_text(node)} ({leaf_support(node).text(language)})")
        if parts:
            indent = "|   " * min(node.depth - 1, _DEEPEST_INDENT)
            depth = f"[{node.depth}] " if node.depth - 1 > _DEEPEST_INDENT else ""
            yield printable(indent + depth + ": ".join(parts)) + "\n"


def to_rules(tree: Tree, language: str = "en") -> str:
    return "".join(rule_lines(tree, language)).removesuffix("\n")


def rule_lines(tree: Tree, language: str) -> Iterator[str]:
    """One line a leaf, with the conditions on its path merged."""
    for leaf, rule in leaf_rules(tree):
        line = Message(
            "tree.rule_line" if rule else "tree.rule_always",
            rule=rule_message(rule),
            target=tree.schema.target.name,
            prediction=prediction_text(leaf),
            support=leaf_support(leaf),
        )
        yield line.text(language, printable) + "\n"


def _key(condition: Condition) -> Any:
    if condition.gaps or not (condition.codes or condition.low or condition.high):
        return condition.answer()
    if len(condition.codes) == 1:
        return condition.column.categories[condition.codes[0]]
    if condition.codes:
        return f"{{{', '.join(condition.labels)}}}"
    ends = ((">", condition.low), ("<", condition.high))
    return " and ".join(f"{sign}{'=' * end.closed}{end.text}" for sign, end in ends if end)
