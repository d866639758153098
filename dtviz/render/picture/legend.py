"""Gives each node its colour, and says what the colours mean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dtviz.render.palette import class_colour, scale_colour
from dtviz.render.picture.folding import VisibleNode
from dtviz.render.text_layout import shorten_all
from dtviz.tree.arrays import Tree, majority
from dtviz.tree.node import Node
from dtviz.tree.numbers import quantity

_ALWAYS_LISTED = 12  # classes


@dataclass(frozen=True)
class Legend:
    title: str
    entries: tuple[tuple[str, str], ...]  # text and colour
    low: float = 0.0  # the ends of a numeric target's scale
    high: float = 0.0
    unlisted: int = 0

    @classmethod
    def of(cls, *trees: Tree) -> "Legend":
        """One legend for all the trees, which share their target."""
        target = trees[0].schema.target
        if target.categories:
            names = trees[0].schema.class_names
            classes = enumerate(shorten_all(names, 14, 240 if len(names) <= 4 else 150))
            return cls(target.name, tuple((name, class_colour(code)) for code, name in classes))
        # A few extreme leaves should not squeeze all the others into one colour.
        means = np.concatenate([tree.outputs[tree.is_leaf, 0] for tree in trees])
        weights = np.concatenate([tree.nodes["weight"][tree.is_leaf] for tree in trees])
        ends = np.quantile(means, [0.01, 0.99], weights=weights, method="inverted_cdf")
        low, high = ends.tolist()
        places = (0.0, 1.0) if high > low else (0.5,)
        entries = tuple(
            (quantity(low * (1 - place) + high * place, trees[0].spread), scale_colour(place))
            for place in places
        )
        return cls(target.name, entries, low, high)

    def of_classes_in(self, view: Sequence[VisibleNode]) -> "Legend":
        """Of very many classes, only those that fill a tenth of some box."""
        tree = view[0].node.tree
        if len(tree.schema.classes) <= _ALWAYS_LISTED:
            return self
        shares = tree.outputs[[card.node.index for card in view]]
        seen = sorted({*np.flatnonzero(shares.max(axis=0) >= 0.1), *majority(shares)})
        entries = tuple(self.entries[code] for code in seen)
        return replace(self, entries=entries, unlisted=len(self.entries) - len(entries))

    @property
    def is_scale(self) -> bool:
        return self.high > self.low

    def position(self, mean: float) -> float:
        if not self.is_scale:
            return 0.5
        return min(max((mean / 2 - self.low / 2) / (self.high / 2 - self.low / 2), 0.0), 1.0)

    def colour(self, node: Node) -> str:
        output = node.tree.outputs[node.index]
        if node.tree.schema.classes:
            return class_colour(int(majority(output)))
        return scale_colour(self.position(float(output[0])))
