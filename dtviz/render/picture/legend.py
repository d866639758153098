"""Gives each node its colour, and says what the colours mean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dtviz.i18n import translate
from dtviz.render.palette import RATES, SEQUENTIAL, class_colours, scale_colour
from dtviz.render.picture.folding import VisibleNode
from dtviz.render.text_layout import shorten, shorten_all
from dtviz.render.wording import target_text
from dtviz.tree.arrays import Tree
from dtviz.tree.node import Node
from dtviz.tree.numbers import percent

PREDICTED = "▲"  # marks the leaves that predict a rare class
_ALWAYS_LISTED = 12  # classes


@dataclass(frozen=True)
class Legend:
    """A colour for each class, or a scale for a numeric target or the rate of a rare class."""

    target: str
    entries: tuple[tuple[str, str], ...]  # text and colour
    class_colours: tuple[str, ...] = ()
    scale: tuple[str, ...] = ()  # its colours
    low: float = 0.0  # its ends
    high: float = 0.0
    rare: int | None = None  # the class whose rate it shows
    rare_name: str = ""
    is_predicted: bool = False  # the rare class, by some leaf
    unlisted: int = 0
    is_shrunken: bool = False  # so that a leaf's estimate may differ from its counts

    @classmethod
    def of(cls, *trees: Tree) -> Legend:
        """One legend for all the trees, which share their target."""
        is_shrunken = any(each.shrinkage and len(each) > 1 for each in trees)
        return replace(cls._of_colours(trees), is_shrunken=is_shrunken)

    @classmethod
    def _of_colours(cls, trees: Sequence[Tree]) -> Legend:
        tree, schema = trees[0], trees[0].schema
        if (rare := tree.rare_class) is None and schema.classes:
            return cls.of_classes(tree)
        # A few extreme leaves should not squeeze all the others into one colour.
        values = np.concatenate([each.outputs[each.is_leaf, rare or 0] for each in trees])
        weights = np.concatenate([each.nodes["weight"][each.is_leaf] for each in trees])
        limits = np.quantile(values, [0.01, 0.99], weights=weights, method="inverted_cdf")
        low, high = limits.tolist()
        if rare is not None:
            high = min(float(np.ceil(10 * max(high, 2 * tree.outputs[0, rare]))) / 10, 1.0) or 0.1
            is_predicted = any(rare in each.answers[each.is_leaf] for each in trees)
            top = percent(high) + ("+" if values.max() > high else "")
            rates, name = ((percent(0), RATES[0]), (top, RATES[-1])), schema.class_names[rare]
            return cls(
                schema.target.name,
                rates,
                class_colours(schema),
                RATES,
                0.0,
                high,
                rare,
                name,
                is_predicted,
            )
        bottom = ("≤ " if values.min() < low else "") + target_text(tree, low)
        top = ("≥ " if values.max() > high else "") + target_text(tree, high)
        ends = ((bottom, 0.0), (top, 1.0)) if high > low else ((target_text(tree, low), 0.5),)
        entries = tuple((text, scale_colour(place)) for text, place in ends)
        return cls(schema.target.name, entries, (), SEQUENTIAL, low, high)

    @classmethod
    def of_classes(cls, tree: Tree) -> Legend:
        names, colours = tree.schema.class_names, class_colours(tree.schema)
        short = shorten_all(names, 14, 240 if len(names) <= 4 else 150)
        return cls(tree.schema.target.name, tuple(zip(short, colours, strict=True)), colours)

    def of_classes_in(self, view: Sequence[VisibleNode]) -> Legend:
        """Of very many classes, only those that fill a tenth of some box."""
        if len(self.entries) <= _ALWAYS_LISTED:
            return self
        tree, nodes = view[0].node.tree, [box.node.index for box in view if not box.pruned]
        common = np.flatnonzero(tree.outputs[nodes].max(axis=0) >= 0.1)
        seen = sorted({*common, *tree.answers[nodes].astype(int)})
        entries = tuple(self.entries[code] for code in seen)
        return replace(self, entries=entries, unlisted=len(self.entries) - len(entries))

    def title(self, language: str) -> str:
        if self.rare is None:
            return shorten(self.target, 14, 220)
        target, name = shorten(self.target, 14, 150), shorten(self.rare_name, 14, 110)
        return translate(language, "picture.rate_of", target=target, name=name)

    def notes(self, language: str) -> list[str]:
        """What the marks on the leaves mean."""
        name, notes = shorten(self.rare_name, 14, 110), []
        if self.is_predicted:
            notes.append(translate(language, "picture.predicts", mark=PREDICTED, name=name))
        if self.is_shrunken:
            notes.append(translate(language, "picture.estimate"))
        return notes

    @property
    def is_scale(self) -> bool:
        return self.high > self.low

    def position(self, value: float) -> float:
        if not self.is_scale:
            return 0.5
        return min(max((value / 2 - self.low / 2) / (self.high / 2 - self.low / 2), 0.0), 1.0)

    def colour_at(self, position: float) -> str:
        return scale_colour(position, self.scale)

    def colour(self, node: Node) -> str:
        if self.scale:
            return self.colour_at(self._position_of(node))
        return self.class_colours[int(node.tree.answers[node.index])]

    def shade(self, node: Node) -> float:
        """How strongly the node is filled with its colour."""
        if self.rare is not None:
            return 0.06 + 0.44 * self._position_of(node)
        return 0.16 if node.is_leaf else 0.0

    def bands(self, node: Node) -> list[tuple[float, str]]:
        """The share and the colour of each part of the node's bar."""
        shares = node.tree.outputs[node.index]
        if self.rare is not None:
            return [(shares[self.rare], self.class_colours[self.rare])]
        if self.scale:
            return [(max(0.04, self._position_of(node)), self.colour(node))]
        return [(shares[code], self.class_colours[code]) for code in shares.nonzero()[0]]

    def _position_of(self, node: Node) -> float:
        return self.position(float(node.tree.outputs[node.index, self.rare or 0]))
