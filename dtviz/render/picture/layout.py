"""Places boxes of known sizes as a tree, with the Graphviz that comes inside pygraphviz."""

from collections import defaultdict
from functools import lru_cache

lazy import pygraphviz

Boxes = tuple[tuple[int, int, int], ...]

_POINTS = 72  # to the inch
_GAP_ACROSS, _GAP_DOWN = 8, 34


@lru_cache(maxsize=64)
def place(boxes: Boxes) -> list[tuple[float, float]]:
    """From each box's parent, width and height to the middle of its top edge.

    Only sizes go in, never text, so the cache holds nothing of any visitor's.
    """
    # Built node by node, since pygraphviz reads DOT text through a temporary file.
    graph = pygraphviz.AGraph(
        directed=True, ordering="out", splines="false", nodesep=_GAP_ACROSS / _POINTS
    )
    graph.node_attr.update(shape="box", fixedsize="true", label="")
    depths: list[int] = []
    for index, (parent, width, _) in enumerate(boxes):
        graph.add_node(index, width=f"{width / _POINTS:.3f}")
        depths.append(depths[parent] + 1 if index else 0)
        if index:
            graph.add_edge(parent, index)
    plain = graph.draw(format="plain", prog="dot").decode()
    lines = (line.split() for line in plain.splitlines() if line.startswith("node"))
    across = {int(words[1]): float(words[2]) * _POINTS for words in lines}

    _centre_parents(boxes, depths, across)

    # Graphviz centres the boxes of a level on one line; their tops line up better.
    tops = [0.0] * (max(depths) + 2)
    for depth, (_, _, height) in sorted(zip(depths, boxes, strict=True)):
        tops[depth + 1] = max(tops[depth + 1], tops[depth] + height + _GAP_DOWN)
    left = min(across[index] - box[1] / 2 for index, box in enumerate(boxes))
    return [(across[index] - left, tops[depth]) for index, depth in enumerate(depths)]


def _centre_parents(boxes: Boxes, depths: list[int], across: dict[int, float]) -> None:
    """Graphviz may put a parent over one of its children. This centres it, where there is room."""
    children: dict[int, list[int]] = defaultdict(list)
    levels: dict[int, list[int]] = defaultdict(list)
    for index in sorted(across, key=across.__getitem__):
        children[boxes[index][0]].append(index)
        levels[depths[index]].append(index)

    def room(one: int, other: int) -> float:
        return (boxes[one][1] + boxes[other][1]) / 2 + _GAP_ACROSS

    for depth in sorted(levels, reverse=True):
        level = levels[depth]
        for place in [*range(len(level)), *reversed(range(len(level)))]:
            if not (below := children[index := level[place]]):
                continue
            x = (across[below[0]] + across[below[-1]]) / 2
            for left in level[max(place - 1, 0) : place]:
                x = max(x, across[left] + room(left, index))
            for right in level[place + 1 : place + 2]:
                x = min(x, across[right] - room(index, right))
            across[index] = x
