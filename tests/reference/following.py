"""Compares a tree with that of a program that settles exact ties in its own way.

Where the other program's split differs but gains just as much, the comparison follows it: our
tree is grown again on the rows of each of its children. Any other difference fails.
"""

from dataclasses import dataclass, field

import pytest

import dtviz
from tests.learn import slow


@dataclass
class TheirNode:
    rows: list  # positions in the table
    split: slow.SlowSplit | None = None
    children: list = field(default_factory=list)
    surrogates: list = field(default_factory=list)
    answer: str | None = None  # its class


def count_ties(frame, root, **options):
    """How many ties had to be followed: none if the trees are identical."""
    rows, ties = slow.records(frame), 0
    for row in rows:
        row["w"] *= options.get("costs", {}).get(row["y"], 1)
    todo = [(None, None, root, 0)]
    while todo:
        model, node, theirs, depth = todo.pop()
        if model is None:
            deepest = options["max_depth"] - depth
            model = dtviz.fit(frame.iloc[theirs.rows], "y", **options | {"max_depth": deepest})
            node = model.root
        here, criterion = [rows[row] for row in theirs.rows], model.options.criterion
        assert node.record["size"] == len(here)
        if theirs.answer is not None and node.prediction != theirs.answer:
            totals = slow.class_weights(here)
            assert totals[node.prediction] == pytest.approx(totals[theirs.answer])
        assert node.impurity == pytest.approx(slow.impurity(here, criterion), rel=1e-9, abs=1e-12)
        assert node.is_leaf == (theirs.split is None)
        if node.is_leaf:
            continue
        their_gain = slow.gain(theirs.split, here, criterion)
        assert node.gain == pytest.approx(their_gain, abs=2e-9 * node.impurity)
        children = _matching_children(node, theirs, here)
        ties += children is None
        for number, their_child in enumerate(theirs.children):
            ours = (model, children[number]) if children else (None, None)
            todo.append((*ours, their_child, depth + 1))
    return ties


def _matching_children(node, theirs, rows):
    """Our children in the order of theirs, or None at a tie."""
    if node.feature != theirs.split.feature:
        return None
    flipped = _is_flipped(node.branches, theirs.split)
    if flipped is None:
        return None
    if [(s.feature, s.agreement) for s in node.surrogates] != [
        (s.feature, pytest.approx(s.score)) for s in theirs.surrogates
    ]:
        raise AssertionError(f"other surrogates: {node.surrogates}, {theirs.surrogates}")
    for ours, other in zip(node.surrogates, theirs.surrogates, strict=True):
        if _is_flipped(ours.branches, other) != flipped:
            # Only a category that ties in every way, with both sides of one mean, may differ.
            assert other.groups
            assert _means_tie(theirs.split, rows, list(node.class_weights))
            return None
    if sum(len(child.rows) for child in theirs.children) < len(rows):
        first, second = map(slow.weight, theirs.split.parts(rows))
        assert first == second  # with no larger side, rpart leaves a row at the node
        return None
    return node.children[::-1] if flipped else node.children


def _is_flipped(branches, split):
    """Whether the same test has its branches the other way round; None if it is another test."""
    if split.groups is None:
        bound = branches[0].high or branches[0].low
        same = bound.value == pytest.approx(split.threshold, rel=1e-12, abs=1e-12)
        return (branches[0].high is None) != split.flipped if same else None
    groups = [[side.column.categories[code] for code in side.codes] for side in branches]
    return False if groups == split.groups else True if groups[::-1] == split.groups else None


def _means_tie(split, rows, classes):
    first, second = (
        sum(classes.index(row["y"]) if classes else row["y"] for row in part) / len(part)
        for part in split.parts(rows)
    )
    return first == pytest.approx(second)
