"""Lays the tree out from the top down, as the textbooks draw it."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from dtviz.analysis.explaining.distribution import CutHistogram
from dtviz.render.palette import INK, MUTED
from dtviz.render.picture import shapes
from dtviz.render.picture.folding import VisibleNode
from dtviz.render.picture.layout import place
from dtviz.render.picture.legend import Legend
from dtviz.render.picture.node_labels import TEXT_SIZE, NodeLabel, NodeLabeler
from dtviz.render.picture.shapes import BLANK, BOLD, END, START, rect, text
from dtviz.render.text_layout import width, wrap
from dtviz.tree.conditions import Condition

_TITLE_SIZE = 14
_LINE, _ANSWER_LINE, _HISTOGRAM = 18, 15, 52  # heights
_PADDING, _BELOW = 7, 12  # the second is for the fold button
_WIDEST_LINE = 130


class _Box(NamedTuple):
    answer: list[str]
    title: list[str]
    note: str
    histogram: CutHistogram | None
    width: int
    answer_width: int
    outer_width: int  # with the answer and the fold button

    @property
    def height(self) -> int:
        return 37 + _LINE * len(self.title) + _HISTOGRAM * bool(self.histogram)


class TopDown:
    direction = "down"

    def __init__(
        self,
        view: Sequence[VisibleNode],
        labeler: NodeLabeler,
        histograms: Mapping[int, CutHistogram],
        *,
        brief: bool = False,
    ) -> None:
        self.view, self.labeler, self.labels = view, labeler, labeler.labels(view)
        self.levels = [len(box.path) + bool(box.more) for box in view]
        self.boxes = [
            self._box(
                box,
                label,
                None if box.more or box.pruned else histograms.get(box.node.index),
                brief,
            )
            for box, label in zip(view, self.labels, strict=True)
        ]
        # The answers of one level share a band above its boxes.
        self.bands = dict.fromkeys(self.levels, 0)
        for level, box in zip(self.levels[1:], self.boxes[1:], strict=True):
            self.bands[level] = max(self.bands[level], _ANSWER_LINE * len(box.answer) + 13)

    def fits(self, wide: float, high: float) -> bool:
        totals: Counter[int] = Counter()
        for level, box in zip(self.levels, self.boxes, strict=True):
            totals[level] += box.outer_width
        # The first check rules out most large trees without laying them out.
        return max(totals.values()) <= wide and self.width <= wide and self.height <= high

    @cached_property
    def width(self) -> float:
        places = zip(self._places, self.boxes, strict=True)
        return max(x + box.outer_width / 2 for (x, _), box in places)

    @cached_property
    def height(self) -> float:
        return (
            max(top + box.height for top, box in zip(self._tops, self.boxes, strict=True)) + _BELOW
        )

    def draw(self, legend: Legend, interactive: bool) -> str:
        edges = [self._edge(at, legend) for at in range(1, len(self.view))]
        return "".join(
            [*edges, *(self._node(at, legend, interactive) for at in range(len(self.view)))]
        )

    @cached_property
    def _places(self) -> list[tuple[float, float]]:
        return place(
            tuple(
                (node.parent, box.outer_width, self.bands[level] + box.height)
                for node, box, level in zip(self.view, self.boxes, self.levels, strict=True)
            )
        )

    @cached_property
    def _tops(self) -> list[float]:
        return [y + self.bands[n] for (_, y), n in zip(self._places, self.levels, strict=True)]

    def _box(
        self, node: VisibleNode, label: NodeLabel, histogram: CutHistogram | None, brief: bool
    ) -> _Box:
        names = node.node.tree.schema.names
        name = self.labeler.short_name(label.feature, names, _TITLE_SIZE, 1.7 * _WIDEST_LINE)
        title = wrap(name or label.outcome, _TITLE_SIZE, _WIDEST_LINE, 3)
        note = label.short_note if brief and not (label.feature and label.figure) else label.note
        answer = self._answer(label.condition) if label.condition else []
        widths = [44, width(note, TEXT_SIZE), *(1.04 * width(line, _TITLE_SIZE) for line in title)]
        if histogram:
            widths += [124, width(histogram.low + histogram.high, TEXT_SIZE) + 8]
        wide = math.ceil(max(widths)) + 2 * _PADDING
        answer_width = math.ceil(max((width(line, TEXT_SIZE) for line in answer), default=0)) + 8
        outer = max(wide, answer_width, math.ceil(width(label.folded, TEXT_SIZE)) + 12)
        return _Box(answer, title, note, histogram, wide, answer_width, outer)

    def _answer(self, condition: Condition) -> list[str]:
        answer = self.labeler.answer(condition, 2.2 * _WIDEST_LINE)
        return wrap(answer, TEXT_SIZE, _WIDEST_LINE, 5) if condition.codes else [answer]

    def _edge(self, at: int, legend: Legend) -> str:
        node, box, top = self.view[at], self.boxes[at], self._tops[at]
        x0, y0 = (
            self._places[node.parent][0],
            self._tops[node.parent] + self.boxes[node.parent].height,
        )
        x, band = self._places[at]
        middle = (y0 + band) / 2
        route = f"M{x0:.1f},{y0:.1f}C{x0:.1f},{middle:.1f} {x:.1f},{middle:.1f} {x:.1f},{band:.1f}"
        route += f"V{top:.1f}"
        high = _ANSWER_LINE * len(box.answer) + 4
        y = top - high - 7
        parts = [text(x, y + 14 + n * _ANSWER_LINE, line) for n, line in enumerate(box.answer)]
        if parts:
            parts.insert(0, rect(x - box.answer_width / 2, y, box.answer_width, high, BLANK, 6))
        thickness = 14 * node.node.weight / self.view[0].node.weight
        return shapes.edge_group(node, route, thickness, legend, "".join(parts))

    def _node(self, at: int, legend: Legend, interactive: bool) -> str:
        node, label, box = self.view[at], self.labels[at], self.boxes[at]
        left, inner = -box.width / 2, box.width - 2 * _PADDING
        title = (
            text(0, 20 + n * _LINE, line, "ink", BOLD, _TITLE_SIZE)
            for n, line in enumerate(box.title)
        )
        parts = [shapes.frame(node, legend, left, 0, box.width, box.height)]
        parts += ['<g class="decided">', *title, "</g>", shapes.question_mark(0, 20)]
        y = 9 + _LINE * len(box.title)
        if box.histogram:
            parts.append(_histogram(box.histogram, left + _PADDING, y, inner, legend))
            y += _HISTOGRAM
        if not node.more:
            parts.append(shapes.bar(node.node, left + _PADDING, y, inner, legend))
        parts.append(text(0, y + 21, box.note, "soft"))
        parts.append(shapes.badge(label.badge, 6 - left - shapes.badge_width(label.badge), -8))
        if node.folded:
            hint = self.labeler.say("tree.unfold")
            parts.append(shapes.button("unfold", label.folded, hint, 0, box.height - 2))
        elif interactive and not (node.is_tip or node.pruned):
            parts.append(
                shapes.button("fold", "−", self.labeler.say("tree.fold"), 0, box.height - 2)
            )
        return shapes.node_group(node, label, self._places[at][0], self._tops[at], "".join(parts))


def _histogram(chart: CutHistogram, x: float, y: float, wide: float, legend: Legend) -> str:
    high, step = 32, wide / len(chart.counts)
    tallest, parts = chart.counts.sum(axis=1).max(), []
    for number, counts in enumerate(chart.counts):
        base = y + high
        for code in counts.nonzero()[0]:
            size = high * counts[code] / tallest
            base -= size
            colour = legend.class_colours[code] if legend.class_colours else MUTED
            parts.append(rect(x + number * step, base, step - 0.6, size, f'fill="{colour}"'))
    at = x + wide * chart.cut
    parts.append(rect(at - 0.75, y - 1, 1.5, high + 4, f'class="ink" fill="{INK}"'))
    parts.append(text(x, y + high + 14, chart.low, "soft", START))
    parts.append(text(x + wide, y + high + 14, chart.high, "soft", END))
    return f'<g class="decided">{"".join(parts)}</g>'
