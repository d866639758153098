"""Writes the tree in Graphviz's DOT language, for people to restyle or lay out themselves."""

from collections.abc import Sequence

import graphviz

from dtviz.i18n import translate
from dtviz.render.folding import Card
from dtviz.render.legend import Legend
from dtviz.render.lettering import printable
from dtviz.render.palette import INK, LINE, PAPER
from dtviz.render.wording import leaf_support, prediction_text, row_count
from dtviz.tree.arrays import Tree
from dtviz.tree.node import Node


def to_dot(tree: Tree, language: str = "en", view: Sequence[Card] | None = None) -> str:
    """The whole tree, or only the boxes of a view."""
    font = {"fontname": "Helvetica", "fontcolor": INK}
    graph = graphviz.Digraph(
        "tree",
        graph_attr={"ordering": "out"},
        node_attr={"shape": "box", "style": "rounded,filled", "fillcolor": PAPER, "color": LINE}
        | font,
        edge_attr={"arrowhead": "none", "color": LINE} | font,
    )
    legend, all_rows = Legend.of(tree), float(tree.nodes["weight"][0])
    folded = {card.node.index for card in view or () if card.folded}
    for card in view or ():
        if card.more:
            name = f"more{card.node.index}"
            graph.node(name, _label(translate(language, "tree.more", count=card.more)))
            graph.edge(f"n{card.node.index}", name, style="dashed")
    drawn = [card.node.index for card in view if not card.more] if view else range(len(tree))
    for index in drawn:
        node = Node(tree, index)
        if node.feature is None:
            colour = legend.colour(node)
            text = _label(prediction_text(node), leaf_support(node).text(language))
            graph.node(f"n{index}", text, color=colour, fillcolor=colour + "29")
        else:
            lines = [node.feature, row_count(node.weight).text(language)]
            if index in folded:
                leaves = int(tree.leaves_below[index])
                lines.append("+ " + translate(language, "tree.folded", leaves=leaves))
            graph.node(f"n{index}", _label(*lines))
        if condition := node.condition:
            thickness = f"{max(1.0, 8 * node.weight / all_rows):.1f}"
            ends = f"n{node.record['parent']}", f"n{index}"
            graph.edge(*ends, _label(f" {condition.answer(50)} "), penwidth=thickness)
    return str(graph.source)


def _label(*lines: str) -> str:
    """DOT reads backslashes and ampersands, and takes text in angle brackets for markup."""
    escaped = (printable(line).replace("\\", "\\\\").replace("&", "&amp;") for line in lines)
    return str(graphviz.nohtml("\\n".join(escaped)))
