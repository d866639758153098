"""Finds the first node at which two trees differ, and says why from the recorded scores."""

import math
from collections import deque
from dataclasses import dataclass

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import own_measure, ranking
from dtviz.analysis.explaining.reasons import why_leaf, why_lost
from dtviz.i18n import Message, sentences
from dtviz.learn.fitting import Fit
from dtviz.tree.node import Node

Name = str | Message


@dataclass(frozen=True, eq=False)
class Difference:
    kind: str  # identical, stop, cut, grouping, by_hand, tie, ratio, barred or measure
    sentence: Message
    explanations: tuple[Explanation, ...] = ()  # of that node in each tree

    def __str__(self) -> str:
        return str(self.sentence)


def first_difference(one: Fit, other: Fit, names: tuple[Name, Name]) -> Difference:
    """The shallowest, and of those the leftmost."""
    pairs, same_rows = deque([(Node(one.tree, 0), Node(other.tree, 0))]), True
    while pairs:
        a, b = pairs.popleft()
        same_rows &= math.isclose(a.weight, b.weight)
        matched = _matching_children(a, b)
        if matched is None:
            whys = Explanation(one, a.path), Explanation(other, b.path)
            kind, sentence = _explain(*zip(names, whys, strict=True))
            rule = [condition.message(4) for condition in a.rule]
            place = Message("difference.below", rule=rule) if rule else Message("difference.root")
            return Difference(kind, sentences(place, sentence), whys)
        pairs.extend(matched)
    code = "difference.identical" if same_rows else "difference.same_splits"
    return Difference("identical", Message(code, a=names[0], b=names[1]))


def _matching_children(a: Node, b: Node) -> list[tuple[Node, Node]] | None:
    """The children that hold the same rows, or None if the two nodes divide theirs differently."""
    if a.feature != b.feature:
        return None
    if a.is_leaf:
        return []
    if a.categories is None or b.categories is None:
        same = a.split == b.split or _divide_alike(a, b) or _divide_alike(b, a)
        return list(zip(a.children, b.children, strict=True)) if same else None
    ours, theirs = (
        {
            (one.codes, one.gaps): c
            for one, c in zip(n.branches, n.children, strict=True)
            if c.weight
        }
        for n in (a, b)
    )
    return [(ours[key], theirs[key]) for key in ours] if ours.keys() == theirs.keys() else None


def _divide_alike(a: Node, b: Node) -> bool:
    """Whether the second's threshold lies between the same two values as the first's."""
    below, above, at = a.record["below"], a.record["above"], b.record["threshold"]
    is_between = below < at <= above if b.record["strict"] else below <= at < above
    return bool(is_between and a.record["gap_branch"] == b.record["gap_branch"])


def _explain(*sides: tuple[Name, Explanation]) -> tuple[str, Message]:
    for (name, why), (other_name, other) in (sides, sides[::-1]):
        if why.node.is_leaf:
            reason = why_leaf(why.fit, why.node)
            facts = {"a": other_name, "b": name, "feature": other.node.feature, "reason": reason}
            return "stop", Message("difference.stop", **facts)

    (a, first), (b, second) = sides
    if first.node.by_hand or second.node.by_hand:
        return "by_hand", Message("difference.by_hand", **_facts(*sides), **_splits(first, second))
    if first.node.feature == second.node.feature:
        kind = "grouping" if first.node.categories else "cut"
        return kind, Message(f"difference.{kind}", **_facts(*sides), **_splits(first, second))

    # Each tree has a reason for not taking the other's feature. The more specific one is told.
    found = [_passed_over(*sides), _passed_over(*sides[::-1])]
    order = ("tie", "barred", "ratio", "measure")
    kind, sentence = min(found, key=lambda entry: order.index(entry[0]))
    if kind == "measure" and first.fit.config.subsets != second.fit.config.subsets:
        columns = first.node.branches[0].column, second.node.branches[0].column
        if any(len(column.categories) > 2 for column in columns):
            name = a if first.fit.config.subsets else b
            sentence = sentences(sentence, Message("difference.two_way", name=name))
    moved = [name for name, why in sides if why.moved]
    return kind, sentences(sentence, Message("difference.moved", name=moved[0]) if moved else None)


def _passed_over(
    one: tuple[Name, Explanation], other: tuple[Name, Explanation]
) -> tuple[str, Message]:
    """Why the second tree did not take the first one's feature."""
    why, facts = other[1], _facts(one, other)
    passed, taken = (ranking(why)[str(side.node.feature)] for side in (one[1], why))
    facts["passed_score"] = passed.text
    kind = "measure"
    if passed.tied:
        kind = "tie"
    elif passed.reason == "lower_ratio" and passed.gain > taken.gain:
        kind = "ratio"
    elif not passed.reason.startswith("lower"):
        kind, facts["reason"] = "barred", why_lost(why, str(one[1].node.feature))
    return kind, Message(f"difference.{kind}", **facts)


def _facts(*sides: tuple[Name, Explanation]) -> dict[str, object]:
    facts: dict[str, object] = {}
    for letter, (name, why) in zip("ab", sides, strict=True):
        feature = str(why.node.feature)
        facts[letter], facts[f"{letter}_feature"] = name, feature
        facts[f"{letter}_measure"] = own_measure(why.fit).word
        facts[f"{letter}_score"] = ranking(why)[feature].text
    return facts


def _splits(*whys: Explanation) -> dict[str, object]:
    splits: dict[str, object] = {}
    for letter, why in zip("ab", whys, strict=True):
        branches = why.node.branches
        splits[f"{letter}_split"] = branches[0].message(4)
        splits[f"{letter}_groups"] = (
            Message("difference.groups", one=branches[0].edge(4), other=branches[1].edge(4))
            if why.fit.config.subsets
            else Message("difference.each", count=len(branches))
        )
    return splits
