"""Segments in words and as a table, the same on their page, in the report and in Python."""

import math
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from dtviz.analysis.segments.finding import Finding
from dtviz.analysis.segments.gains_curve import Reach
from dtviz.analysis.segments.leaves import FEW_ROWS, Segments
from dtviz.i18n import Message, sentences, translate
from dtviz.kernels import Floats
from dtviz.render.palette import ACCENT, class_colours
from dtviz.render.text_layout import markup, shorten, width
from dtviz.render.wording import rule_in_words, target_text
from dtviz.tree.arrays import path_text
from dtviz.tree.node import Node
from dtviz.tree.numbers import amount, percent

STYLE = Path(__file__).with_suffix(".css").read_text("utf-8")  # of the table

_LONGEST_NAME = 90  # pixels, of a class in a column's title
_LONGEST_RANGE = 12  # characters, on one line

Tested = tuple[Floats, Floats]  # each segment's rows and rate in a test file


def subject(segments: Segments) -> str:
    """The class of interest, or the numeric target."""
    schema = segments.tree.schema
    return schema.target.name if segments.code is None else schema.class_names[segments.code]


def kind_of(segments: Segments) -> str:
    return "mean" if segments.code is None else "rate"


def colour_of(segments: Segments) -> str:
    return ACCENT if segments.code is None else class_colours(segments.tree.schema)[segments.code]


def rate_text(segments: Segments, value: float) -> str:
    if math.isnan(value):
        return "–"
    if segments.code is None:
        return target_text(segments.tree, value)
    return percent(value, int(segments.overall < 0.05 and 0 < value < 0.0995))


def finding_sentence(finding: Finding) -> Message:
    """It claims nothing that held-out rows do not bear out."""
    segments, verdict = finding.segments, finding.verdict
    kind, count = kind_of(segments), segments.n_top
    facts = {"name": subject(segments), "overall": rate_text(segments, segments.overall)}
    if verdict in ("one_leaf", "chance"):
        return Message(f"segments.{verdict}.{kind}", **facts)

    def value(reach: Reach) -> str:
        return rate_text(segments, reach.rate) if kind == "mean" else percent(reach.captured)

    held = Message(
        f"segments.held.{kind}",
        top=Message("segments.top" if count > 1 else "segments.top_one", count=count),
        rows=percent(segments.depth_of(count)),
        value=value(finding.in_training(count)),
        **facts,
    )
    expected = finding.expected(count)
    if expected and kind == "mean" and 0 < (spread := segments.tree.spread) < math.inf:
        rough = round(expected.rate, 2 - math.floor(math.log10(spread)))  # it is only an estimate
        expected = expected._replace(rate=rough)
    return Message(f"segments.{verdict}", held=held, expected=value(expected) if expected else "")


def leaf_range(segments: Segments, leaf: Node) -> Message | None:
    """How widely the values behind a predicted number are spread."""
    if not segments.quartiles or leaf.weight < 2:
        return None
    place = int(np.argmax(segments.leaves == leaf.index))
    least, low, _, high, most = (rate_text(segments, ends[place]) for ends in segments.quartiles)
    code = "segments.leaf_range" if least != most else "segments.leaf_alike"
    return Message(code, rows=amount(leaf.weight), least=least, low=low, high=high, most=most)


def reach_table(finding: Finding, count: int, language: str) -> tuple[list[str], list[list[str]]]:
    """What the first so many segments hold, and what as many new rows would: a header and rows."""
    segments, kind = finding.segments, kind_of(finding.segments)
    own, columns = finding.in_training(count), ["training"]
    reaches = [own]
    if (expected := finding.expected(count)) and finding.evaluation:
        reaches.append(expected)
        columns.append(finding.evaluation.method)

    def row(code: str, cells: list[str]) -> list[str]:
        name = shorten(subject(segments), 14, 110)
        return [translate(language, f"segments.reach.{code}", name=name), *cells]

    def with_share(number: float, share: float) -> str:
        return f"{number:,.0f} ({percent(share)})"

    rows = [row("rows", [with_share(one.rows, one.depth) for one in reaches])]
    if kind == "rate":
        rows.append(row("found", [with_share(one.found, one.captured) for one in reaches]))
    elif segments.has_total:
        rows.append(row("total", [percent(one.captured) for one in reaches]))
    rows.append(row(kind, [rate_text(segments, one.rate) for one in reaches]))
    if segments.class_costs is not None:
        rows.append(row("cost", [f"{one.cost:,.0f}" for one in reaches]))
    return ["", *(translate(language, f"segments.chart.{name}") for name in columns)], rows


def as_frame(
    segments: Segments, tested: Tested | None = None, language: str = "en"
) -> pd.DataFrame:
    """Indexed by each leaf's path."""
    places, kind = range(len(segments.leaves)), kind_of(segments)
    columns = {
        "rule": [rule_in_words(segments.rule(place), None).text(language) for place in places],
        "rows": segments.weights,
        kind: segments.rates,
        **dict(zip(("low", "high"), segments.interval, strict=True)),
        **dict(zip(("lower_quartile", "upper_quartile"), segments.middle_half or (), strict=False)),
        "lift": segments.lift,
        "captured": segments.captured,
        **({"indirect_rows": segments.indirect} if segments.indirect.any() else {}),
        **dict(zip(("test_rows", "test_rate"), tested or (), strict=False)),
    }
    paths = [path_text(segments.node(place).path) for place in places]
    return pd.DataFrame(columns, pd.Index(paths, name="leaf"))


class SegmentTable:
    """The first ``most`` segments as HTML. It needs ``STYLE``."""

    def __init__(
        self,
        segments: Segments,
        language: str,
        most: int,
        tested: Tested | None = None,
        *,
        is_brief: bool = False,
    ) -> None:
        """A brief one leaves out the middle half of the values."""
        self._middle_half = None if is_brief else segments.middle_half
        self._segments, self._language, self._tested = segments, language, tested
        self._places = range(min(most, len(segments.leaves)))
        self._with_lift = segments.has_total and not segments.is_textbook_size
        low, high = (ends[: len(self._places)] for ends in segments.interval)
        marks = np.concatenate([segments.rates[: len(self._places)], [segments.overall]])
        # The interval of a mean of two or three rows would leave no room for the others.
        ends = np.concatenate([marks, low, high]) if segments.code is not None else marks
        margin = 0.0 if segments.code is not None else 0.2 * (np.nanmax(ends) - np.nanmin(ends))
        start = 0.0 if segments.code is not None else float(np.nanmin(ends) - margin)
        self._scale = start, float(np.nanmax(ends) + margin)

    def html(self, n_chosen: int, selected: Collection[int] = ()) -> str:
        """``selected`` are nodes of the tree."""
        cells = [self._cells(place) for place in self._places]
        head = "".join(f'<th scope="col" class="{c}">{self._title(c)}</th>' for c in cells[0])
        lines = []
        for place, row in zip(self._places, cells, strict=True):
            looks = {
                "chosen": place < n_chosen,
                "selected": int(self._segments.leaves[place]) in selected,
                "weak": self._is_weak(place),
            }
            classes = " ".join(name for name, applies in looks.items() if applies)
            body = "".join(f'<td class="{name}">{cell}</td>' for name, cell in row.items())
            lines.append(f'<tr class="{classes}" data-place="{place}">{body}</tr>')
        return (
            f'<table class="segments" style="--mark:{colour_of(self._segments)}">'
            f"<thead><tr>{head}</tr></thead><tbody>{''.join(lines)}</tbody></table>"
        )

    @property
    def note(self) -> Message:
        """How to read the table."""
        segments, shown = self._segments, len(self._places)
        overall, total = rate_text(segments, segments.overall), len(segments.leaves)
        is_weighted = segments.rows is not None and segments.rows.weights is not None
        return sentences(
            Message("segments.first", shown=shown, total=total) if shown < total else None,
            Message(f"segments.note.{kind_of(segments)}", overall=overall),
            Message("segments.note.lift") if self._with_lift else None,
            Message("segments.note.weak", few=FEW_ROWS)
            if any(map(self._is_weak, self._places))
            else None,
            Message("segments.note.weighted") if is_weighted else None,
        )

    def _is_weak(self, place: int) -> bool:
        return bool(self._segments.is_small[place] or self._segments.is_uncertain[place])

    def _say(self, code: str, **values: object) -> str:
        return markup(Message(f"segments.{code}", **values).text(self._language))

    def _title(self, column: str) -> str:
        name = subject(self._segments)
        if column == "rate" and self._segments.code is not None and width(name, 13) > _LONGEST_NAME:
            return markup(translate(self._language, "segments.reach.rate"))
        if column in ("rate", "test_rate"):
            return self._say(f"column.{column.replace('rate', kind_of(self._segments))}", name=name)
        return "" if column in ("number", "mark") else self._say(f"column.{column}")

    def _cells(self, place: int) -> dict[str, str]:
        segments = self._segments
        cells = {
            "number": str(place + 1),
            "rule": markup(rule_in_words(segments.rule(place)).text(self._language)),
            "rows": amount(segments.weights[place]),
            "rate": markup(rate_text(segments, segments.rates[place])),
            "mark": self._mark(place),
            "interval": self._range(segments.interval, place),
        }
        if indirect := segments.indirect[place]:
            way = "fractions" if segments.tree.fractional else "surrogate"
            direct = amount(max(segments.weights[place] - indirect, 0.0))
            remark = self._say(f"indirect.{way}", direct=direct, count=amount(indirect))
            cells["rule"] += f"<small>{remark}</small>"
        if self._middle_half:
            cells["middle_half"] = self._range(self._middle_half, place)
        if self._with_lift:
            lift = segments.lift[place]
            cells["lift"] = "–" if math.isnan(lift) else f"{lift:.{1 + (segments.code is None)}f}×"
        if segments.has_total:
            cells["captured"] = percent(segments.captured[place])
        if self._tested:
            cells["test_rows"] = amount(self._tested[0][place])
            cells["test_rate"] = markup(rate_text(segments, self._tested[1][place]))
        return cells

    def _range(self, ends: tuple[Floats, Floats], place: int) -> str:
        if math.isnan(ends[0][place]):
            return "–"
        low, high = (rate_text(self._segments, end[place]) for end in ends)
        text = self._say("range", low=low, high=high)
        # Long numbers would leave the rule no room.
        return (
            text.replace(f" {markup(high)}", f"<br>{markup(high)}")
            if len(low + high) > _LONGEST_RANGE
            else text
        )

    def _mark(self, place: int) -> str:
        """A dot on its interval, and a line at the overall rate."""
        segments, (start, end) = self._segments, self._scale
        if math.isnan(rate := segments.rates[place]):
            return ""
        low, high = (ends[place] for ends in segments.interval)
        values = np.array([low, high, rate, segments.overall])
        places = np.clip((values - start) / (end - start or 1), 0, 1)
        low, high, rate, overall = np.where(np.isnan(places), [0, 1, 0, 0], places).tolist()
        return (
            f'<div><u style="left:{overall:.1%}"></u>'
            f'<s style="left:{low:.1%};width:{high - low:.1%}"></s>'
            f'<i style="left:{rate:.1%}"></i></div>'
        )
