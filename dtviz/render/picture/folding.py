"""Picks the nodes to draw, so that a large tree opens folded to what can be read."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from dtviz.tree.arrays import Path, Tree
from dtviz.tree.node import Node

MOST_CARDS = 300  # laying out more would keep every other visitor waiting
BRANCHES_AT_A_TIME = 8


@dataclass(frozen=True)
class Folding:
    """What the user has opened and closed. The rest opens as far as ``leaves`` allows."""

    is_open: Mapping[Path, bool] = field(default_factory=dict)
    n_branches: Mapping[Path, int] = field(default_factory=dict)
    leaves: int = 10  # how many boxes may stand side by side
    with_cut: int = 14  # and how many, once the branches that pruning cut are added
    levels: int = 6
    branches: int = BRANCHES_AT_A_TIME
    most_cards: int = MOST_CARDS

    @classmethod
    def none(cls, most_cards: int = MOST_CARDS) -> "Folding":
        return cls(
            leaves=most_cards, levels=most_cards, branches=most_cards - 3, most_cards=most_cards
        )

    def set(self, path: Path, is_open: bool) -> "Folding":
        return replace(self, is_open={**self.is_open, path: is_open})

    def keeping_open(self, view: Sequence["VisibleNode"]) -> "Folding":
        opened = {view[card.parent].path: True for card in view[1:] if not card.faint}
        return replace(self, is_open={**self.is_open, **opened})

    def with_more_branches(self, path: Path) -> "Folding":
        shown = self.n_branches.get(path, self.branches)
        return replace(self, n_branches={**self.n_branches, path: shown + BRANCHES_AT_A_TIME})


@dataclass(frozen=True)
class VisibleNode:
    """One box of the picture."""

    node: Node
    path: Path
    parent: int  # its place among the cards; -1 for the root
    folded: bool = False
    more: int = 0  # the box stands for this many branches of `node` that are not drawn
    faint: bool = False  # a branch that pruning cut off


def cards(
    tree: Tree, folding: Folding, reveal: Path = (), grown: Tree | None = None
) -> list[VisibleNode]:
    """The boxes, parents first. Given the ``grown`` tree, what pruning cut is added faintly."""
    usual, on_the_way = _usually_open(tree, folding), set(tree.lineage(tree.nearest(reveal)))
    drawn, waiting = [VisibleNode(Node(tree, 0), (), -1)], deque([0])
    while waiting:
        place = waiting.popleft()
        card = drawn[place]
        if card.node.is_leaf:
            continue
        index = card.node.index
        leads_on = index in on_the_way and len(card.path) < len(reveal)
        shown = _branches_shown(tree, index, folding, card.path, on_the_way)
        wanted = leads_on or folding.is_open.get(card.path, index in usual)
        if not wanted or len(drawn) + len(shown) > folding.most_cards + (100 if leads_on else 0):
            drawn[place] = replace(card, folded=True)
            continue
        for child in shown:
            waiting.append(len(drawn))
            drawn.append(VisibleNode(Node(tree, child), (*card.path, tree.branch(child)), place))
        if hidden := len(tree.children(index)) - len(shown):
            drawn.append(VisibleNode(card.node, card.path, place, more=hidden))
    return drawn if grown is None else _with_cut_branches(drawn, grown, folding)


def _branches_shown(
    tree: Tree, node: int, folding: Folding, path: Path, on_the_way: set[int]
) -> list[int]:
    """Of very many branches, the heaviest."""
    children = tree.children(node)
    most = folding.n_branches.get(path, folding.branches)
    if len(children) <= most + 2:
        return list(children)
    heaviest = (-tree.nodes["weight"][children.start : children.stop]).argsort(kind="stable")[:most]
    return sorted({*(children.start + heaviest).tolist(), *on_the_way.intersection(children)})


def _usually_open(tree: Tree, folding: Folding) -> set[int]:
    """Whole levels while they fit, then the heaviest nodes of the next one."""
    opened: set[int] = set()
    level, across = [0], 1
    widest = folding.branches + 2
    # A tree that nearly fits is better seen whole.
    room = folding.leaves * (1.2 if tree.n_leaves <= 1.2 * folding.leaves else 0.85)
    for _ in range(folding.levels):
        following: list[int] = []
        for node in sorted(level, key=lambda node: -tree.nodes["weight"][node]):
            added = min(len(tree.children(node)), widest) - 1
            if added > 0 and (across + added <= room or node == 0):
                opened.add(node)
                following += _branches_shown(tree, node, folding, (-1,), set())
                across += added
        level = following
    return opened


def _with_cut_branches(
    drawn: list[VisibleNode], grown: Tree, folding: Folding
) -> list[VisibleNode]:
    across = sum(card.folded or card.node.is_leaf for card in drawn)
    for place, card in enumerate(drawn):  # the list grows, so cut branches get theirs in turn
        if card.more or not (card.faint or card.node.is_leaf):
            continue
        children = Node(grown, int(card.node.record["origin"])).children
        if not children or across + len(children) - 1 > folding.with_cut:
            continue
        across += len(children) - 1
        drawn[place] = replace(card, folded=False)
        for branch, child in enumerate(children):
            drawn.append(
                VisibleNode(child, (*card.path, branch), place, not child.is_leaf, faint=True)
            )
    return drawn
