"""Lays the tree out from left to right, with a line for each leaf.

The leaves stand in one column. Each split stands between the lines of its branches, where nothing
else lies to its right, so a long name takes no room from the levels below it.
"""

from collections.abc import Sequence
from enum import IntEnum

from dtviz.render.picture import shapes
from dtviz.render.picture.folding import VisibleNode
from dtviz.render.picture.legend import Legend
from dtviz.render.picture.node_labels import TEXT_SIZE, NodeLabeler
from dtviz.render.picture.shapes import BLANK, BOLD, END, START, rect, text
from dtviz.render.text_layout import markup, width

LINE = 28  # from one leaf to the next, at least
_ROOMY_LINE, _DOUBLE_LINE = 38, 44
_SPLIT_HEIGHT, _LEAF_HEIGHT, _PADDING, _BAR = 17, 22, 6, 36
_STEM, _STEP = 8, 9  # from a split's left edge to its branches, and from there to the next split
_MOST_INDENT = 36  # added to each level if there is room
_BASELINE = 4.2
_BOLDER = 1.05


class Squeeze(IntEnum):
    """Each is narrower than the one before."""

    NONE = 0  # a split names its feature, and its branches their values
    YES_NO = 1  # a two-way split is a whole condition, and its branches are yes and no
    TIGHT = 2  # no yes or no before a split if the other branch, a leaf, says which it is
    BRIEF = 3  # the leaves have no bar, and a shorter note
    DOUBLE_SPACED = 4  # the splits may reach in between the leaves
    SHORT_NAMES = 5
    NO_NOTES = 6  # the rows of a leaf show only on hover


class LeftToRight:
    direction = "right"

    def __init__(
        self,
        view: Sequence[VisibleNode],
        labeler: NodeLabeler,
        room: tuple[float, float],
        squeeze: Squeeze,
    ) -> None:
        """The lines are spread out, and lists of categories lengthened, to fill the ``room``."""
        self.view, self.labeler, self.labels = view, labeler, labeler.labels(view)
        self.squeeze, self.is_double_spaced = squeeze, squeeze >= Squeeze.DOUBLE_SPACED
        self.children: list[list[int]] = [[] for _ in view]
        for at, box in enumerate(view[1:], 1):
            self.children[box.parent].append(at)
        self.splits = [at for at, below in enumerate(self.children) if below]
        self.tips = [at for at, below in enumerate(self.children) if not below]
        self._set_heights(room[1])
        self._set_words(
            min(280, 0.55 * room[0]) if squeeze < Squeeze.SHORT_NAMES else 0.36 * room[0]
        )
        self._set_leaf_column()
        # The lists of categories begin short, and then take the room that is left.
        self._set_widths()
        self._lengthen_comparisons(max(self.width, room[0]))
        self._set_widths()
        depth = max(len(view[at].path) for at in self.splits or [0])
        self._set_widths(min(max(room[0] - self.width, 0) / max(depth, 1), _MOST_INDENT))

    def fits(self, wide: float, high: float) -> bool:
        return self.width <= wide and self.height <= high

    def draw(self, legend: Legend, interactive: bool) -> str:
        edges = [self._edge(at, legend) for at in range(1, len(self.view))]
        nodes = [
            self._split(at, legend, interactive) if below else self._tip(at, legend)
            for at, below in enumerate(self.children)
        ]
        return "".join(edges + nodes)

    def _set_heights(self, room: float) -> None:
        n_lines = [1] * len(self.view)
        for at in reversed(self.splits):
            n_lines[at] = sum(n_lines[child] for child in self.children[at])
        line = _DOUBLE_LINE if self.is_double_spaced else LINE
        line = max(line, min(_ROOMY_LINE, int(min(room, 1e6) / n_lines[0])))
        first = [0] * len(self.view)
        self.rows = [0.5] * len(self.view)  # whole numbers are between two lines
        for at in self.splits:
            row, below = first[at], self.children[at]
            for child in below:
                first[child], self.rows[child] = row, row + 0.5
                row += n_lines[child]
            self.rows[at] = first[below[len(below) // 2]]
        self.line, self.height = line, line * n_lines[0]

    def _set_words(self, widest: float) -> None:
        names = self.view[0].node.tree.schema.names
        self.names = [
            self.labeler.short_name(label.feature, names, _BOLDER * TEXT_SIZE, widest)
            or label.outcome
            for label in self.labels
        ]
        self.answers = [""] * len(self.view)  # on the branch that leads to each node
        self.comparisons = dict.fromkeys(self.splits, "")  # after the name of the feature
        self.yes_branches: dict[int, int] = {}  # of each split that is a whole condition
        for at in self.splits:
            below = self.children[at]
            conditions = {n: c for n in below if (c := self.labels[n].condition)}
            is_two_way = len(conditions) == len(below) == 2
            if self.squeeze and is_two_way and self.labels[at].feature:
                yes = self.yes_branches[at] = min(
                    below, key=lambda n: (conditions[n].values, len(conditions[n].codes))
                )
                self.comparisons[at] = self._comparison(yes, 0.4 * widest)
                for child, other in (below, below[::-1]):
                    is_plain = self.children[child] and not self.children[other]
                    if self.squeeze < Squeeze.TIGHT or not is_plain:
                        self.answers[child] = self.labeler.say(
                            f"picture.{'yes' if child == yes else 'no'}"
                        )
                continue
            for child, condition in conditions.items():
                self.answers[child] = self.labeler.answer(
                    condition, widest * (0.6 if self.squeeze else 1)
                )

    def _comparison(self, yes: int, most: float) -> str:
        condition = self.labels[yes].condition
        answer = self.labeler.answer(condition, most) if condition else ""
        has_sign = condition and (condition.low or condition.high or answer[:1] in "≤≥")
        return f" {answer}" if has_sign else f" = {answer}"

    def _lengthen_comparisons(self, total: float) -> None:
        spare = total - self.width
        for at, yes in self.yes_branches.items():
            end = self.width - 12 if self.is_double_spaced else self.column - self._after(at)
            free = end + spare - self.lefts[at] - self._split_width(at)
            now = width(self.comparisons[at], TEXT_SIZE)
            longer = self._comparison(yes, min(now + free - 14, 420))
            if now < width(longer, TEXT_SIZE) <= now + free:
                self.comparisons[at] = longer

    def _set_leaf_column(self) -> None:
        is_brief = self.squeeze >= Squeeze.BRIEF
        self.titles, self.notes = {}, {}
        for at in self.tips:
            label = self.labels[at]
            is_short = self.squeeze >= Squeeze.SHORT_NAMES
            self.titles[at] = label.folded or (label.short_outcome if is_short else label.outcome)
            note = label.short_note if is_brief or label.folded else label.note
            self.notes[at] = note if self.squeeze < Squeeze.NO_NOTES else ""
        titles = [_BOLDER * width(title, TEXT_SIZE) for title in self.titles.values()]
        notes = [width(note, TEXT_SIZE) for note in self.notes.values()]
        self.bar_left = None if is_brief else max(titles) + 2 * _PADDING
        if self.bar_left is None:
            self.leaf_width = max(map(sum, zip(titles, notes, strict=True))) + 2.5 * _PADDING
        else:
            self.leaf_width = self.bar_left + _BAR + max(notes) + 1.5 * _PADDING

    def _set_widths(self, indent: float = 0) -> None:
        self.lefts = [0.0] * len(self.view)
        for at in self.splits[1:]:
            step = max(_STEP, self._answer_width(at) + 8)
            self.lefts[at] = self.lefts[self.view[at].parent] + _STEM + step + indent
        rights = {self.rows[at]: self.lefts[at] + self._split_width(at) for at in self.splits}
        # A leaf's answer comes after the splits beside it. If need be, yes and no fit in between.
        self.answer_lefts, clear = {}, {}
        for at in self.tips:
            start = self.lefts[self.view[at].parent] + _STEM + 6
            beside = [rights.get(self.rows[at] + side, 0) + 2 for side in (-0.5, 0.5)]
            clear[at] = max(start, *beside)
            self.answer_lefts[at] = start if self._fits_between(at) else clear[at]
        ends = [self.answer_lefts[at] + self._answer_width(at) + 5 for at in self.tips if at]
        widest = max(rights.values(), default=0) + 4
        self.column = max([*ends, 0 if self.is_double_spaced else widest])
        self.width = max(self.column + self.leaf_width + 2, widest)
        self.column = self.width - self.leaf_width - 2
        for at in self.tips:
            self.lefts[at] = self.column
            is_cramped = self.line < _SPLIT_HEIGHT + 16
            if is_cramped and clear[at] + self._answer_width(at) + 5 <= self.column:
                self.answer_lefts[at] = clear[at]

    def _after(self, at: int) -> float:
        """The room that the answers beside a split need."""
        beside = (n for n in self.tips if abs(self.rows[n] - self.rows[at]) < 1)
        return 8 + max(
            (self._answer_width(n) for n in beside if not self._fits_between(n)), default=0
        )

    def _fits_between(self, at: int) -> bool:
        return self.view[at].parent in self.yes_branches or self.line >= _SPLIT_HEIGHT + 16

    def _answer_width(self, at: int) -> float:
        return width(self.answers[at], TEXT_SIZE) + 4 if self.answers[at] else 0

    def _figure(self, at: int) -> str:
        label = self.labels[at]
        is_wanted = (
            label.feature
            and self.squeeze < Squeeze.BRIEF
            and self.view[at].node.tree.schema.classes
        )
        return f"   {label.figure}" if is_wanted and label.figure else ""

    def _split_width(self, at: int) -> float:
        words = _BOLDER * width(self.names[at], TEXT_SIZE)
        words += width(self.comparisons[at] + self._figure(at), TEXT_SIZE)
        return words + 2 * _PADDING + shapes.badge_width(self.labels[at].badge)

    def _edge(self, at: int, legend: Legend) -> str:
        box = self.view[at]
        x, y0 = self.lefts[box.parent] + _STEM, self.rows[box.parent] * self.line
        y = self.rows[at] * self.line
        bend = 5 if y > y0 else -5
        route = f"M{x:.1f},{y0:.1f}V{y - bend:.1f}q0,{bend} 5,{bend}H{self.lefts[at]:.1f}"
        body = ""
        if wide := self._answer_width(at):
            left = self.answer_lefts.get(at, (x + self.lefts[at] - wide) / 2 + 1)
            style = "soft" if box.parent in self.yes_branches else "ink"
            baseline = y + _BASELINE - self.answers[at].islower()
            body = rect(left, y - 5, wide, 10, BLANK)
            body += text(left + wide / 2, baseline, self.answers[at], style)
        thickness = 1.2 + 5 * box.node.weight / self.view[0].node.weight
        return shapes.edge_group(box, route, thickness, legend, body)

    def _split(self, at: int, legend: Legend, interactive: bool) -> str:
        box, label, wide = self.view[at], self.labels[at], self._split_width(at)
        badge = wide - shapes.badge_width(label.badge) - 2
        words = (
            f"<tspan{BOLD}>{markup(self.names[at])}</tspan>{markup(self.comparisons[at])}</text>"
        )
        parts = [
            shapes.frame(box, legend, 0, -_SPLIT_HEIGHT / 2, wide, _SPLIT_HEIGHT),
            '<g class="decided">',
            text(_PADDING, _BASELINE, "", extra=START).replace("</text>", words),
            text(badge - 4, _BASELINE, figure.strip(), "soft", END)
            if (figure := self._figure(at))
            else "",
            "</g>",
            shapes.question_mark(14, 5),
            shapes.badge(label.badge, badge, -7.5),
        ]
        if interactive and not (box.is_tip or box.pruned):
            parts.append(shapes.button("fold", "−", self.labeler.say("tree.fold"), wide + 8, -8))
        body = f'<g class="split">{"".join(parts)}</g>'
        return shapes.node_group(box, label, self.lefts[at], self.rows[at] * self.line, body)

    def _tip(self, at: int, legend: Legend) -> str:
        box, label = self.view[at], self.labels[at]
        title = text(
            _PADDING, _BASELINE, self.titles[at], extra=START + ("" if box.folded else BOLD)
        )
        parts = [
            shapes.frame(box, legend, 0, -_LEAF_HEIGHT / 2, self.leaf_width, _LEAF_HEIGHT),
            f'<g class="decided">{title}</g>',
            shapes.question_mark(14, 5),
            text(self.leaf_width - _PADDING, _BASELINE, self.notes[at], "soft", END),
        ]
        if self.bar_left and not box.more:
            parts.append(shapes.bar(box.node, self.bar_left, -3, _BAR, legend))
        return shapes.node_group(box, label, self.column, self.rows[at] * self.line, "".join(parts))
