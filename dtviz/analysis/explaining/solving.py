"""What working a tree by hand goes through: every candidate split, and each pruning decision."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.split_table import Group, SplitTable, class_group
from dtviz.learn.fitting import Fit
from dtviz.tree.node import Node

MOST_CUTS, MOST_GROUPED = 100, 6  # six categories can be put into two groups in 31 ways


@dataclass(frozen=True)
class Candidates:
    """The ways in which one feature can split a node."""

    best: SplitTable
    listed: Sequence[SplitTable]  # all of them, or if they are too many, only the best
    is_complete: bool

    def is_best(self, split: SplitTable) -> bool:
        return set(split.conditions) == set(self.best.conditions)


@dataclass(frozen=True)
class PruningStep:
    """The losses are the whole tree's errors, or squared error, on the held-out rows."""

    node: Node
    loss_with_split: float
    loss_as_leaf: float
    is_pruned: bool


def as_grown(fit: Fit) -> Fit:
    """Holdout pruning is a second part of the work, so the first part is the tree before it."""
    return fit if fit.decisions is None else replace(fit, tree=fit.grown)


def pruning_steps(fit: Fit) -> list[PruningStep]:
    return [
        PruningStep(
            Node(fit.grown, int(step["node"])),
            max(float(step["as_subtree"]), 0.0),
            max(float(step["as_leaf"]), 0.0),
            bool(step["cut"]),
        )
        for step in (() if fit.decisions is None else fit.decisions)
    ]


def splits_in_order(fit: Fit) -> list[Node]:
    """Depth first, as a textbook grows them."""
    nodes = (Node(fit.tree, index) for index in fit.tree.preorder())
    return [node for node in nodes if not node.is_leaf]


def candidates_at(why: Explanation) -> list[Candidates]:
    """For each feature that varies among the node's rows, in column order."""
    splits = (why.division(feature) for feature in why.fit.tree.schema.names)
    return [_candidates(why, best) for best in splits if best]


def _candidates(why: Explanation, best: SplitTable) -> Candidates:
    if best.conditions[0].column.kind != "categorical":
        cuts = why.curve(best.feature)
        thresholds = cuts["threshold"][cuts["allowed"]].tolist()
        if len(thresholds) > MOST_CUTS:
            return Candidates(best, [best], is_complete=False)
        listed = [split for at in thresholds if (split := why.division(best.feature, at))]
    elif why.fit.config.subsets and (each := why.division(best.feature, subsets=False)):
        present = [branch for branch, group in enumerate(each.branches) if group.weight]
        if len(present) > MOST_GROUPED:
            return Candidates(best, [best], is_complete=False)
        least = why.fit.options.min_samples_leaf or 0
        listed = [_regrouped(each, sides, best.penalty) for sides in _two_groups(present)]
        listed = [one for one in listed if all(side.weight >= least for side in one.branches)]
    else:
        listed = [best]
    found = Candidates(best, listed, is_complete=True)
    # A split that was chosen by hand need not be among those that the search tries.
    return found if any(map(found.is_best, listed)) else replace(found, listed=[best, *listed])


def _two_groups(items: Sequence[int]) -> Iterator[list[Sequence[int]]]:
    """Each way once, with the smaller group first."""
    for size in range(1, len(items) // 2 + 1):
        for some in combinations(items, size):
            if 2 * size < len(items) or some[0] == items[0]:
                yield [some, [item for item in items if item not in some]]


def _regrouped(each: SplitTable, sides: Sequence[Sequence[int]], penalty: float) -> SplitTable:
    """From the split with a branch for each category."""
    branches = [_joined([each.branches[at] for at in side], each.criterion) for side in sides]
    after = sum(branch.weight * branch.impurity for branch in branches) / each.known.weight
    gain = each.known.weight / each.weight * max(each.known.impurity - after, 0.0)
    return replace(
        each,
        conditions=[replace(each.conditions[0], codes=tuple(side)) for side in sides],
        branches=branches,
        impurity_after=after,
        gain=gain - penalty,
        penalty=penalty,
    )


def _joined(groups: Sequence[Group], criterion: str) -> Group:
    if criterion != "variance":
        return class_group(
            sum((g.class_weights for g in groups[1:]), groups[0].class_weights), criterion
        )
    weight = math.fsum(group.weight for group in groups)
    mean = math.fsum(group.weight * group.mean for group in groups) / weight
    squares = math.fsum(g.weight * (g.impurity + (g.mean - mean) ** 2) for g in groups)
    targets = tuple(target for group in groups for target in group.targets)
    listed = targets if len(targets) == weight else ()
    return Group(weight, groups[0].class_weights, mean, squares / weight, listed)
