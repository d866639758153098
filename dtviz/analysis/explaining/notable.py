"""Finds the leaves that stand out, and the leaves that a reader looks for."""

import numpy as np

from dtviz.kernels import Flags, Floats, Longs
from dtviz.tree.arrays import Tree

_FOR_EACH_CLASS, _MOST_CLASSES = 3, 24


def notable_leaves(tree: Tree) -> list[int]:
    """The best leaf of each class, the rarest class first; then each second best, and so on.

    For a numeric target, the leaves far above and far below the mean take the classes' place.
    """
    leaves = np.flatnonzero(tree.is_leaf)
    excess = _excess(tree, leaves)
    if tree.schema.classes:
        shares = tree.outputs[0]
        largest = np.argsort(-shares, kind="stable")[:_MOST_CLASSES].tolist()
        order = sorted(largest, key=lambda code: (code != tree.schema.positive, shares[code]))
        sides = [excess[:, code] for code in order]
    else:
        sides = [excess[:, 0], -excess[:, 0]]
    ranked = [
        (rank, place, int(leaves[best]))
        for place, side in enumerate(sides)
        for rank, best in enumerate(np.argsort(-side, kind="stable")[:_FOR_EACH_CLASS])
        if side[best] > 0
    ]
    return list(dict.fromkeys(leaf for *_, leaf in sorted(ranked)))


def marks_class(tree: Tree, code: int) -> Flags:
    """Which nodes predict the class. For a rare class, those where its rate is above average."""
    if code == tree.rare_class:
        return np.asarray(tree.outputs[:, code] > tree.outputs[0, code])
    return np.asarray(tree.answers == code)


def leaves_of_class(tree: Tree, code: int) -> list[int]:
    """Those that stand out most come first."""
    leaves = np.flatnonzero(tree.is_leaf & marks_class(tree, code))
    return list(leaves[np.argsort(-_excess(tree, leaves)[:, code], kind="stable")].tolist())


def branches_on(tree: Tree, feature: int) -> list[int]:
    """The nodes just below each split on the feature, from the root down."""
    return list(
        (1 + np.flatnonzero(tree.nodes["feature"][tree.nodes["parent"][1:]] == feature)).tolist()
    )


def _excess(tree: Tree, nodes: Longs) -> Floats:
    """How far each estimate is above the root's, in proportion to its standard error."""
    gaps = tree.outputs[nodes] / 2 - tree.outputs[0] / 2  # halved, so that it cannot overflow
    return np.asarray(
        gaps / (np.abs(gaps).max(initial=0) or 1) * np.sqrt(tree.nodes["weight"][nodes, None])
    )
