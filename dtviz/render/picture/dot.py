"""Writes the tree in Graphviz's DOT language, for people to restyle or lay out themselves."""

from collections.abc import Sequence

lazy import graphviz

from dtviz.i18n import translate
from dtviz.render.palette import INK, LINE, PAPER
from dtviz.render.picture.folding import VisibleNode
from dtviz.render.picture.legend import Legend
from dtviz.render.text_layout import printable
from dtviz.render.wording import leaf_support, prediction_text, row_count
from dtviz.tree.arrays import Tree
from dtviz.tree.node import Node

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def to_dot(tree: Tree, language: str = "en", view: Sequence[VisibleNode] | None = None) -> str:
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
    folded = {box.node.index for box in view or () if box.folded}
    # Written straight into the body: the package's own quoting would take most of the time.
    add = graph.body.append
    for box in view or ():
        if box.more:
            more, index = translate(language, "tree.more", count=box.more), box.node.index
            add(f"\tmore{index} [label={_label(more)}]\n\tn{index} -> more{index} [style=dashed]\n")
    drawn = [box.node.index for box in view if not box.more] if view else range(len(tree))
    for index in drawn:
        node = Node(tree, index)
        if node.feature is None:
            colour = legend.colour(node)
            text = _label(prediction_text(node), leaf_support(node).text(language))
            add(f'\tn{index} [label={text} color="{colour}" fillcolor="{colour}29"]\n')
        else:
            lines = [node.feature, row_count(node.weight).text(language)]
            if index in folded:
                leaves = int(tree.leaves_below[index])
                lines.append("+ " + translate(language, "tree.folded", leaves=leaves))
            add(f"\tn{index} [label={_label(*lines)}]\n")
        if condition := node.condition:
            answer, thickness = (
                _label(f" {condition.answer(50, language)} "),
                8 * node.weight / all_rows,
            )
            ends = f"n{node.record['parent']} -> n{index}"
            add(f"\t{ends} [label={answer} penwidth={max(1.0, thickness):.1f}]\n")
    return str(graph.source)


def _label(*lines: str) -> str:
    """In quotes, where DOT reads backslashes and ampersands."""
    return '"' + "\\n".join(printable(line).translate(_ESCAPES) for line in lines) + '"'
