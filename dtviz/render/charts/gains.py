"""A bar for each feature's score at a node."""

import re

import numpy as np

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import Measure, RankedFeature, leading, own_measure, ranking
from dtviz.i18n import translate
from dtviz.render.charts.style import Figure, Spec, axis, bar_rows, escaped, figure, vertical_line
from dtviz.render.palette import ACCENT, ACCENT_SOFT, MUTED
from dtviz.render.text_layout import width
from dtviz.tree.numbers import score

_TAGGED = ("below_average", "too_few_rows", "penalty", "chance", "constant", "overruled")


def gain_bars(
    why: Explanation, measure: Measure | None = None, language: str = "en", most: int | None = None
) -> Figure:
    """The highest ``most`` bars and the winner's. A bar's custom data begins with its place
    among the features."""
    measure, names = measure or own_measure(why.fit), why.fit.tree.schema.names
    ranked = leading(ranking(why, measure), most)
    own, labels, colours, details = measure == own_measure(why.fit), [], [], []
    for one in ranked:
        labels.append(_label(why, measure, one, language))
        colours.append(ACCENT if one.chosen else ACCENT_SOFT if one.tied and own else MUTED)
        cut = translate(language, "gains.cut_at", cut=one.cut) if one.cut else ""
        details.append([names.index(one.name), escaped(one.name), one.text, cut])

    lengths = np.array([one.score for one in ranked]).clip(0)
    places, title = list(range(len(ranked))), measure.axis_title.text(language)
    bars: Spec = {"type": "bar", "orientation": "h", "y": places, "customdata": details}
    bars["hovertemplate"] = "%{customdata[1]}: %{customdata[2]} %{customdata[3]}<extra></extra>"
    bars["unselected"] = {"marker": {"opacity": 1}}
    traces = [bars | {"x": lengths.tolist(), "marker": {"color": colours}, "showlegend": False}]
    layout: Spec = {}
    if measure.column == "gain" and any(one.penalty for one in ranked):
        subtracted = ([one.gain + one.penalty for one in ranked] - lengths).clip(0)
        hatched = {"color": "rgba(0,0,0,0)", "line": {"color": MUTED, "width": 1}}
        hatched["pattern"] = {"shape": "/", "fgcolor": MUTED, "size": 5}
        name = translate(
            language, "gains.chance" if why.fit.config.split_penalty else "gains.penalty"
        )
        traces.append(bars | {"x": subtracted.tolist(), "marker": hatched, "name": name})
        lengths, layout["showlegend"] = lengths + subtracted, True
    traces[-1] |= {"text": labels, "textposition": "outside", "cliponaxis": False}
    if measure.name == "gain" and (average := why.average_gain) is not None:
        name = translate(language, "gains.average", value=score(average))
        line = vertical_line(average, MUTED, "dash") | {"layer": "below"}
        layout |= {"shapes": [line | {"name": name, "showlegend": True}], "showlegend": True}
    longest = float(lengths.max()) or 1.0
    # Labels come after the ends of their bars, and even a narrow chart must have room for them.
    overhang = max(
        width(re.sub("</?b>", "", label), 12) - 100 * (1 - float(length) / longest)
        for label, length in zip(labels, lengths, strict=True)
    )
    height, rows = bar_rows(
        [one.name for one in ranked], *((22, 11) if len(ranked) <= 12 else (16, 8))
    )
    return figure(
        traces,
        80 + height,
        barmode="stack",
        right=overhang if 8 < overhang < 200 else 200,
        hovermode="y",
        xaxis=axis(
            title, range=[0, 1.02 * longest], fixedrange=True, showgrid=False, showticklabels=False
        ),
        **rows,
        **layout,
    )


def _label(why: Explanation, measure: Measure, one: RankedFeature, language: str) -> str:
    """The score, and a short note on why the feature won or lost."""
    parts = [f"<b>✓ {one.text}</b>" if one.chosen else one.text]
    tag = None
    if measure.name == "gini" and one.known_share:
        parts.append(translate(language, "gains.index", value=score(one.impurity_after)))
    elif one.chosen:
        tag = "by_hand" if why.node.by_hand else "chosen"
    if one.tied and not one.chosen and measure == own_measure(why.fit):
        tag = "tied"
    elif measure.criterion == why.criterion and one.reason in _TAGGED:
        tag = one.reason
    if tag in ("chance", "too_few_rows"):  # a phone has no room for the Gini index as well
        del parts[1:]
    return " " + "  ".join([*parts, translate(language, f"gains.tag.{tag}")] if tag else parts)
