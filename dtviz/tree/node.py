"""A node as a Python object: a view of the tree's arrays, made when it is asked for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dtviz.dataset.cells import label
from dtviz.dataset.encoding import decode_date
from dtviz.kernels import Flags, Record
from dtviz.tree.arrays import Path, Stop, Tree
from dtviz.tree.conditions import (
    Condition,
    edge_condition,
    merge,
    path_conditions,
    split_conditions,
)
from dtviz.tree.splits import Chooser, Split, read_split


@dataclass(frozen=True)
class Surrogate:
    """A split on another feature that is followed when a node's own feature is missing."""

    branches: tuple[Condition, Condition]  # what sends a row down the first and second branch
    agreement: float

    @property
    def feature(self) -> str:
        return self.branches[0].column.name


@dataclass(frozen=True, repr=False)
class Node:
    tree: Tree
    index: int

    @property
    def record(self) -> Record:
        return self.tree.nodes[self.index]

    @property
    def is_leaf(self) -> bool:
        return not self.record["n_children"]

    @property
    def children(self) -> list[Node]:
        return [Node(self.tree, child) for child in self.tree.children(self.index)]

    @property
    def parent(self) -> Node | None:
        return Node(self.tree, int(self.record["parent"])) if self.index else None

    @property
    def path(self) -> Path:
        return self.tree.path(self.index)

    @property
    def depth(self) -> int:
        return int(self.record["depth"])

    @property
    def split(self) -> Split | None:
        return None if self.is_leaf else self.tree.split(self.index)

    @property
    def feature(self) -> str | None:
        return None if self.is_leaf else self.tree.schema.features[self.record["feature"]].name

    @property
    def thresholds(self) -> list[float | pd.Timestamp]:
        """The cuts of a split on a number or a date, in ascending order."""
        if (split := self.split) is None:
            return []
        is_date = self.tree.schema.features[split.feature].kind == "date"
        return [decode_date(cut) if is_date else cut for cut in split.cuts]

    @property
    def threshold(self) -> float | pd.Timestamp | None:
        """The cut of a split that has exactly one."""
        return cuts[0] if len(cuts := self.thresholds) == 1 else None

    @property
    def categories(self) -> list[list[Any]] | None:
        """For a categorical split, the categories of each branch."""
        if (split := self.split) is None or not split.groups:
            return None
        column = self.tree.schema.features[split.feature]
        return [[column.categories[code] for code in column.named(group)] for group in split.groups]

    @property
    def branches(self) -> list[Condition]:
        if (split := self.split) and self.tree.schema.features[split.feature].ordered:
            return [edge_condition(self.tree, child) for child in self.tree.children(self.index)]
        return split_conditions(self.tree.schema, split) if split else []

    @property
    def condition(self) -> Condition | None:
        """What leads here from the parent."""
        return edge_condition(self.tree, self.index) if self.index else None

    @property
    def rule(self) -> list[Condition]:
        """What leads here from the root, merged into one condition for each feature."""
        return path_conditions(self.tree, self.index)

    @property
    def surrogates(self) -> list[Surrogate]:
        if self.is_leaf:
            return []
        return [_surrogate(self.tree, record) for record in self.tree.surrogates_of(self.index)]

    @property
    def weight(self) -> float:
        return float(self.record["weight"])

    @property
    def class_weights(self) -> dict[Any, float]:
        classes = self.tree.schema.classes
        return dict(zip(classes, self.tree.values[self.index].tolist(), strict=False))

    @property
    def prediction(self) -> Any:
        answer, classes = self.tree.answers[self.index], self.tree.schema.classes
        return classes[int(answer)] if classes else float(answer)

    @property
    def growth_weight(self) -> float:
        """The weight as the grower saw it, with any costs as weights on the classes."""
        return float(self.tree.growth_weights[self.index])

    @property
    def impurity(self) -> float:
        """Entropy, Gini or variance."""
        return float(self.record["impurity"]) / self.growth_weight if self.weight else 0.0

    @property
    def gain(self) -> float | None:
        return None if self.is_leaf else float(self.record["gain"])

    @property
    def n_ties(self) -> int:
        """How many other features scored as well as the one taken."""
        return 0 if self.is_leaf else int(self.record["ties"])

    @property
    def by_hand(self) -> bool:
        return bool(self.record["chosen_by"] == Chooser.HAND)

    @property
    def stop(self) -> str | None:
        """Why a leaf is one: ``"pure"``, ``"max_depth"``, ``"error_pruned"`` and so on."""
        return Stop(self.record["stop"]).name.lower() if self.is_leaf else None

    def __repr__(self) -> str:
        what = f"predicts {label(self.prediction)}" if self.is_leaf else f"splits on {self.feature}"
        return f"<Node {self.path} {what}, weight {self.weight:g}>"


def _surrogate(tree: Tree, record: Record) -> Surrogate:
    one, other = split_conditions(tree.schema, read_split(record, tree.entries, 2))
    return Surrogate(
        (other, one) if record["flipped"] else (one, other), float(record["agreement"])
    )


def leaf_rules(tree: Tree, only: Flags | None = None) -> Iterator[tuple[Node, list[Condition]]]:
    """The leaves from left to right with their rules, each built from its parent's."""
    wanted = tree.leaves_below if only is None else tree.sum_over_leaves(only.astype(float))
    todo: list[tuple[Node, list[Condition]]] = [(Node(tree, 0), [])]
    while todo:
        node, rule = todo.pop()
        if node.is_leaf:
            yield node, rule
        for child, condition in reversed(list(zip(node.children, node.branches, strict=True))):
            if wanted[child.index]:
                todo.append((child, merge([*rule, condition])))
