"""Places boxes of known sizes as a tree, with the Graphviz that comes inside pygraphviz."""

from functools import lru_cache

import graphviz
import pygraphviz

_POINTS = 72  # to the inch
_GAP_ACROSS, _GAP_DOWN = 10, 34


@lru_cache(maxsize=64)
def place(boxes: tuple[tuple[int, int, int], ...]) -> list[tuple[float, float]]:
    """From each box's parent, width and height to the middle of its top edge.

    Only sizes go in, never text, so the cache holds nothing of any visitor's.
    """
    graph = graphviz.Digraph(
        graph_attr={"ordering": "out", "splines": "false", "nodesep": f"{_GAP_ACROSS / _POINTS}"},
        node_attr={"shape": "box", "fixedsize": "true", "label": ""},
    )
    depths: list[int] = []
    for index, (parent, width, _) in enumerate(boxes):
        graph.node(str(index), width=f"{width / _POINTS:.3f}")
        depths.append(depths[parent] + 1 if index else 0)
        if index:
            graph.edge(str(parent), str(index))
    plain = pygraphviz.AGraph(string=graph.source).draw(format="plain", prog="dot").decode()
    lines = (line.split() for line in plain.splitlines() if line.startswith("node"))
    across = {int(words[1]): float(words[2]) * _POINTS for words in lines}

    # Graphviz centres the boxes of a level on one line; their tops line up better.
    tops = [0.0] * (max(depths) + 2)
    for depth, (_, _, height) in sorted(zip(depths, boxes, strict=True)):
        tops[depth + 1] = max(tops[depth + 1], tops[depth] + height + _GAP_DOWN)
    return [(across[index], tops[depth]) for index, depth in enumerate(depths)]
