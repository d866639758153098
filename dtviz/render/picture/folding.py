"""Picks the nodes to draw, so that a large tree opens folded to what can be read."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass, replace

from dtviz.analysis.explaining.notable import notable_leaves
from dtviz.tree.arrays import Path, Tree
from dtviz.tree.node import Node

MOST_NODES = 300  # drawing more would keep every other visitor waiting
BRANCHES_AT_A_TIME = 8


@dataclass(frozen=True)
class VisibleNode:
    """One box of the picture."""

    node: Node
    path: Path
    parent: int  # its place among the visible nodes; -1 for the root
    folded: bool = False
    more: int = 0  # the box stands for this many branches of `node` that are not drawn
    pruned: bool = False  # it is on a branch that pruning cut off

    @property
    def is_tip(self) -> bool:
        """Nothing of the tree in use is drawn below it."""
        return self.node.is_leaf or self.folded or bool(self.more)

    @property
    def is_faint(self) -> bool:
        return self.pruned or not self.node.weight


@dataclass(frozen=True)
class Folding:
    """Which nodes of a tree are drawn. The parent of a drawn node is always drawn."""

    tree: Tree
    shown: frozenset[int] = frozenset([0])

    @classmethod
    def of(cls, tree: Tree, most_tips: int, wanted: Iterable[int] = ()) -> Folding:
        """At most so many leaves and folded nodes.

        The ``wanted`` nodes come first, then the leaves that stand out, and then the splits
        that do most to reduce the impurity.
        """
        if tree.n_leaves <= most_tips:
            return cls(tree, frozenset(range(len(tree))))
        folding = cls(tree).opened(0, min(BRANCHES_AT_A_TIME, most_tips - 1))
        for node in (*wanted, *notable_leaves(tree)):
            if (wider := folding.revealing(node)).n_tips <= most_tips:
                folding = wider
        return folding._filled(most_tips)

    @classmethod
    def whole(cls, tree: Tree, most_nodes: int = MOST_NODES) -> Folding:
        return cls.of(tree, len(tree) if len(tree) <= most_nodes else (most_nodes + 1) // 2)

    @property
    def n_tips(self) -> int:
        """Each node counts once if any of its branches is hidden, or if it has none."""
        return sum(self.tree.is_leaf[node] or self._n_hidden(node) > 0 for node in self.shown)

    def opened(self, node: int, most: int = BRANCHES_AT_A_TIME) -> Folding:
        """With the node's branches. Of very many, the next few by weight."""
        hidden = [child for child in self.tree.children(node) if child not in self.shown]
        if len(hidden) > most + 1:
            heaviest = (-self.tree.nodes["weight"][hidden]).argsort(kind="stable")[:most]
            hidden = [hidden[place] for place in heaviest]
        return replace(self, shown=self.shown.union(hidden))

    def closed(self, node: int) -> Folding:
        kept = (other for other in self.shown if node not in self.tree.lineage(other)[:-1])
        return replace(self, shown=frozenset(kept))

    def revealing(self, node: int) -> Folding:
        """With the path from the root to the node."""
        if node in self.shown:
            return self
        folding, lineage = self, self.tree.lineage(node)
        for step in lineage[:-1]:
            if folding._is_folded(step):
                folding = folding.opened(step)
        return replace(folding, shown=folding.shown.union(lineage))

    def visible(self, grown: Tree | None = None, most_tips: int = 0) -> list[VisibleNode]:
        """The boxes, parents first.

        Given the ``grown`` tree, the branches that pruning cut are added up to ``most_tips``.
        """
        view = [VisibleNode(Node(self.tree, 0), (), -1, self._is_folded(0))]
        for place, box in enumerate(view):  # the list grows on the way
            if box.is_tip:
                continue
            children = self.tree.children(box.node.index)
            for child in sorted(self.shown.intersection(children)):
                path = (*box.path, child - children.start)
                view.append(
                    VisibleNode(Node(self.tree, child), path, place, self._is_folded(child))
                )
            if hidden := self._n_hidden(box.node.index):
                view.append(VisibleNode(box.node, box.path, place, more=hidden))
        return view if grown is None else _with_pruned_branches(view, grown, most_tips)

    def _n_hidden(self, node: int) -> int:
        children = self.tree.children(node)
        return len(children) - len(self.shown.intersection(children))

    def _is_folded(self, node: int) -> bool:
        children = self.tree.children(node)
        return bool(children) and self.shown.isdisjoint(children)

    def _filled(self, most_tips: int) -> Folding:
        impurity = self.tree.nodes["impurity"]
        decrease = impurity - self.tree.sum_over_leaves(impurity)
        folding, n_tips = self, self.n_tips
        waiting = sorted((-decrease[node], node) for node in self.shown if self._is_folded(node))
        while waiting and n_tips < most_tips:
            node = heapq.heappop(waiting)[1]
            wider = folding.opened(node)
            children = wider.shown - folding.shown
            if (added := len(children) - (not wider._n_hidden(node))) + n_tips <= most_tips:
                folding, n_tips = wider, n_tips + added
                for child in children:
                    if not self.tree.is_leaf[child]:
                        heapq.heappush(waiting, (-decrease[child], child))
        return folding


def _with_pruned_branches(
    view: list[VisibleNode], grown: Tree, most_tips: int
) -> list[VisibleNode]:
    n_tips = sum(box.is_tip for box in view)
    for place, box in enumerate(view):  # the list grows, so pruned branches get theirs in turn
        if box.more or not (box.pruned or box.node.is_leaf):
            continue
        children = Node(grown, int(box.node.record["origin"])).children
        if not children or n_tips + len(children) - 1 > most_tips:
            continue
        n_tips += len(children) - 1
        view[place] = replace(box, folded=False)
        for branch, child in enumerate(children):
            view.append(
                VisibleNode(child, (*box.path, branch), place, not child.is_leaf, pruned=True)
            )
    return view
