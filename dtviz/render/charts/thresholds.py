"""Gain against every candidate threshold of a numeric feature, over the rows on the same axis."""

import numpy as np
import pandas as pd

from dtviz.analysis.explaining.distribution import histogram
from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import gain_text, gain_under, gain_unit
from dtviz.analysis.explaining.split_table import SplitTable
from dtviz.dataset.schema import Column
from dtviz.i18n import translate
from dtviz.kernels import Longs
from dtviz.render.charts import style
from dtviz.render.charts.style import Figure, Spec, axis, escaped, on_axis
from dtviz.render.palette import ACCENT, MUTED, class_colour, class_colours, translucent
from dtviz.tree.conditions import threshold_text

_ONE_DOT_A_ROW, _MOST_IN_LEGEND = 60, 16


def drawn_cuts(curve: pd.DataFrame) -> Longs:
    """The rows of a curve that are drawn: all of a short one, and always the best."""
    kept = style.thinned(curve["threshold"].to_numpy(), curve["gain"].to_numpy(), 120)
    return np.union1d(kept, np.flatnonzero(curve["best"]))


def cut_texts(why: Explanation, feature: str, cuts: pd.DataFrame) -> list[str]:
    column, strict = why.column(feature), why.fit.config.strict
    ends = cuts[["threshold", "below", "above"]].to_numpy().tolist()
    return [threshold_text(column, at, below, above, strict) for at, below, above in ends]


def gain_curve(
    why: Explanation,
    feature: str,
    language: str = "en",
    at: SplitTable | None = None,
    band: tuple[float, float] | None = None,
) -> Figure:
    """``at`` is the split to draw, if not the best. A point's custom data begins with its row of
    ``why.curve``. ``band`` is where resamples put the threshold."""
    column, curve = why.column(feature), why.curve(feature)
    cuts = curve.iloc[drawn_cuts(curve)]
    cuts = cuts.assign(x=on_axis(column, cuts["threshold"]), text=cut_texts(why, feature, cuts))
    measure, unit = gain_under(why.criterion).axis_title.text(language), gain_unit(why)
    is_share = why.criterion == "variance"
    digits = ".1%" if is_share else ".3f"
    marks = "lines+markers" if len(cuts) <= 80 else "lines"

    def points(some: pd.DataFrame, mode: str, colour: str, name: str, **marker: object) -> Spec:
        return {
            "type": "scatter",
            "mode": mode,
            "x": some["x"].tolist(),
            "y": (some["gain"] / unit).tolist(),
            "customdata": [
                list(pair) for pair in zip(some.index.tolist(), some["text"], strict=True)
            ],
            "hovertemplate": "%{customdata[1]}: %{y:" + digits + "}<extra></extra>",
            "line": {"color": colour, "width": 2},
            "marker": {"color": colour, "size": 7, **marker},
            "unselected": {"marker": {"opacity": 1}},
            "name": name,
            "showlegend": bool(name),
        }

    traces = []
    if not cuts["allowed"].all():
        name = translate(language, "thresholds.not_allowed")
        traces.append(points(cuts, marks, MUTED, name, symbol="circle-open"))
        traces[0]["line"] |= {"dash": "dot", "width": 1.5}
    traces.append(points(cuts[cuts["allowed"]], marks, ACCENT, ""))
    best = cuts[cuts["best"]]
    traces.append(points(best, "markers", ACCENT, "", symbol="star", size=20))
    middle = cuts["x"].iloc[0] / 2 + cuts["x"].iloc[-1] / 2
    notes = [
        {
            "x": x,
            "y": gain / unit,
            "text": translate(language, "thresholds.best_at", cut=text, gain=gain_text(why, gain)),
            "showarrow": False,
            "xanchor": "left" if x < middle else "right",
            "xshift": 6 if x < middle else -6,
            "yshift": 17,
        }
        for x, gain, text in best[["x", "gain", "text"]].to_numpy().tolist()
    ]
    at = at or why.split_table(feature)
    bound = at.conditions[0].high if at else None
    rows, rows_axis = (_targets if why.criterion == "variance" else _classes)(
        why, column, at, language
    )
    up = axis(measure, domain=[0.42, 1], range=[0, 1.22 * (cuts["gain"].max() / unit or 1)])
    shapes = [style.vertical_line(on_axis(column, bound.value), MUTED, "dash")] if bound else []
    shapes += [_band(column, band, language)] if band and np.isfinite(band).all() else []
    has_legend = len(rows) <= _MOST_IN_LEGEND
    return style.figure(
        [*traces, *rows],
        440 + has_legend * 20 * (len(rows) // 3),
        showlegend=has_legend,
        barmode="stack",
        bargap=0.05,
        hovermode="closest",
        hoverdistance=40,
        xaxis=style.feature_axis(column, _title(why, feature), anchor="y2", showgrid=True),
        yaxis=up | ({"tickformat": ".1~%"} if is_share else {}),
        yaxis2=rows_axis | {"domain": [0, 0.35]},
        shapes=shapes,
        annotations=notes,
    )


def _band(column: Column, ends: tuple[float, float], language: str) -> Spec:
    """Its outline keeps it in view when every resample has the same threshold."""
    colour = translucent(ACCENT, 0.13)
    shape = style.vertical_line(on_axis(column, ends[0]), colour)
    shape |= {"type": "rect", "x1": on_axis(column, ends[1]), "fillcolor": colour, "layer": "below"}
    return shape | {"name": translate(language, "stability.band_name"), "showlegend": True}


def _title(why: Explanation, feature: str) -> str:
    names = why.fit.tree.schema.names
    return style.all_escaped(names, 280)[names.index(feature)]


def _classes(why: Explanation, column: Column, _: object, language: str) -> tuple[list[Spec], Spec]:
    """A dot for each of a few rows, or a histogram of many."""
    cells, targets, weights = why.values(column.name)
    classes = why.fit.tree.schema.classes
    present = np.flatnonzero(np.bincount(targets.astype(int), minlength=1)).tolist()
    is_plain = why.fit.dataset.counts is None and why.fit.dataset.weights is None
    dots, traces = is_plain and len(cells) <= _ONE_DOT_A_ROW and len(present) <= 6, []
    edges, counts = histogram(cells, targets, weights, len(classes), 60)
    names = why.fit.tree.schema.class_names
    colours = class_colours(why.fit.tree.schema)
    in_legend = style.all_escaped(names, 210 if len(classes) <= 4 else 100)
    for place, code in enumerate(present):
        trace: Spec = {"yaxis": "y2", "name": in_legend[code]}
        trace["marker"] = {"color": colours[code]}
        trace["unselected"] = {"marker": {"opacity": 0.85}}
        if dots:
            own = cells[targets == code]
            # Rows of equal value pile up instead of hiding each other.
            piled = np.arange(len(own)) - np.searchsorted(own, own)
            heights = place - piled * min(0.16, 0.6 / max(piled.max(), 1))
            trace["marker"] |= {"size": 11, "opacity": 0.85, "symbol": style.SYMBOLS[place]}
            trace |= {
                "type": "scatter",
                "mode": "markers",
                "showlegend": False,
                "y": heights.tolist(),
            }
            trace |= {"x": on_axis(column, own).tolist(), "hovertemplate": "%{x}"}
        else:
            middles = on_axis(column, edges[:-1] / 2 + edges[1:] / 2)
            trace |= {"type": "bar", "x": middles.tolist(), "y": counts[:, code].tolist()}
            trace["hovertemplate"] = "%{y:,.6~r}"
            trace["marker"]["pattern"] = style.hatching(code)
        traces.append(trace)
    if dots:
        names = [names[code] for code in present]
        return traces, style.name_axis(names, 90, range=[len(present) - 0.5, -0.8])
    return traces, axis(translate(language, "term.rows"))


def _targets(
    why: Explanation, column: Column, at: SplitTable | None, language: str
) -> tuple[list[Spec], Spec]:
    """The target against the feature, with the mean on each side of the threshold."""
    cells, targets, _ = why.values(column.name)
    shown, few = style.some_of(len(cells), 1000), len(cells) < 200
    scatter: Spec = {"type": "scatter", "mode": "markers", "yaxis": "y2", "showlegend": False}
    scatter |= {"x": on_axis(column, cells[shown]).tolist(), "y": targets[shown].tolist()}
    scatter["marker"] = {"color": class_colour(0), "size": 8 if few else 4, "opacity": 0.6}
    traces = [scatter | {"hoverinfo": "x+y", "unselected": {"marker": {"opacity": 0.6}}}]
    if at and len(at.branches) == 2 and (bound := at.conditions[0].high):
        low, cut, high = (on_axis(column, float(x)) for x in (cells[0], bound.value, cells[-1]))
        left, right = (branch.mean for branch in at.branches)
        means: Spec = {"x": [low, cut, None, cut, high], "y": [left, left, None, right, right]}
        means |= {"type": "scatter", "mode": "lines", "yaxis": "y2", "hoverinfo": "y"}
        means["line"] = {"color": class_colour(4), "width": 3}
        traces.append(means | {"name": translate(language, "thresholds.means")})
    return traces, axis(escaped(why.fit.tree.schema.target.name, 130))
