"""What working a tree by hand goes through: every candidate split, and each pruning decision."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.split_table import SplitTable
from dtviz.dataset.cells import label
from dtviz.learn.fitting import Fit
from dtviz.tree.node import Node

MOST_ROWS = 100  # that anyone would work through by hand
MOST_GROUPED = 6  # categories, which can be put into two groups in 31 ways


@dataclass(frozen=True)
class Candidates:
    """The ways in which one feature can split a node."""

    best: SplitTable
    listed: Sequence[SplitTable]  # all of them, or else only the best
    is_complete: bool

    def is_best(self, split: SplitTable) -> bool:
        """Whether it divides the rows as the best does, in whatever order of branches."""
        if split is self.best:
            return True
        own, best = split.row_branches.tolist(), self.best.row_branches.tolist()
        return len(set(zip(own, best, strict=True))) == len(set(own)) == len(set(best))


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
    splits = (why.split_table(feature) for feature in why.fit.tree.schema.names)
    return [_candidates(why, best) for best in splits if best]


def _candidates(why: Explanation, best: SplitTable) -> Candidates:
    """A split chosen by hand, or one that places gaps, may be none of the usual candidates."""
    if len(best.row_branches) <= MOST_ROWS and best.split.gap_branch is None:
        found = Candidates(best, list(_every_split(why, best)), is_complete=True)
        if any(map(found.is_best, found.listed)):
            return found
    return Candidates(best, [best], is_complete=False)


def _every_split(why: Explanation, best: SplitTable) -> Iterator[SplitTable]:
    column, feature = best.conditions[0].column, best.feature
    if column.kind != "categorical":
        cuts = why.curve(feature)
        thresholds = cuts["threshold"][cuts["allowed"]].tolist()
        yield from filter(None, (why.split_table(feature, at) for at in thresholds))
    elif not why.fit.config.subsets:
        yield best
    else:
        codes = np.unique(why.values(feature)[0])
        present = tuple(label(column.categories[int(code)]) for code in codes)
        least = why.fit.options.min_samples_leaf or 0
        for groups in _two_groups(present, column.ordered):
            split = why.try_out((feature, groups))
            if split and all(branch.weight >= least for branch in split.branches):
                yield split


def _two_groups(items: tuple[str, ...], is_ordered: bool) -> Iterator[tuple[tuple[str, ...], ...]]:
    """Each way once. A scale is only cut in two."""
    if is_ordered:
        yield from ((items[:size], items[size:]) for size in range(1, len(items)))
    elif len(items) <= MOST_GROUPED:
        for size in range(1, len(items) // 2 + 1):
            for some in combinations(items, size):
                if 2 * size < len(items) or some[0] == items[0]:
                    yield some, tuple(item for item in items if item not in some)
