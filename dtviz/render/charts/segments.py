"""The cumulative gains chart, and the ROC curve of the same ranking."""

import numpy as np

from dtviz.analysis.segments.finding import Finding
from dtviz.analysis.segments.gains_curve import GainsCurve
from dtviz.i18n import translate
from dtviz.kernels import Floats
from dtviz.render.charts import style
from dtviz.render.charts.style import Figure, Spec, axis, escaped
from dtviz.render.palette import ACCENT, MUTED
from dtviz.render.segments import subject

_MOST_POINTS = 400


def gains_chart(finding: Finding, count: int, language: str = "en", *, roc: bool = False) -> Figure:
    """A dot marks the first ``count`` segments. A target with negative values has no total to
    take shares of, so the chart shows the mean of the rows reached."""
    segments = finding.segments
    shares = {"tickformat": ".0%", "range": [-0.01, 1.03], "fixedrange": True}

    def say(code: str) -> str:
        return translate(language, f"segments.chart.{code}", name=escaped(subject(segments), 110))

    def points(curve: GainsCurve) -> tuple[Floats, Floats]:
        across = curve.false_alarms if roc else curve.depths
        return across, curve.captured if segments.has_total else curve.rates

    def traces(curve: GainsCurve, depth: float, name: str, colour: str, width: float) -> list[Spec]:
        (x, y), shown = points(curve), style.some_of(len(curve.depths), _MOST_POINTS)
        hover = "%{x:.0%}: %{y:.0%}" if segments.has_total else "%{x:.0%}: %{y:,.4~r}"
        line: Spec = {"type": "scatter", "mode": "lines", "name": name, "hovertemplate": hover}
        dot = line | {"mode": "markers", "showlegend": False}
        dot["marker"] = {"color": colour, "size": 11}
        dot["x"], dot["y"] = ([float(np.interp(depth, curve.depths, one))] for one in (x, y))
        line |= {"x": x[shown].tolist(), "y": y[shown].tolist()}
        return [line | {"line": {"color": colour, "width": width}}, dot]

    chance: Spec = {"type": "scatter", "mode": "lines", "name": say("chance"), "x": [0, 1]}
    chance["y"] = [0, 1] if segments.has_total else [segments.overall] * 2
    chance |= {"line": {"color": MUTED, "dash": "dot", "width": 1.5}, "hoverinfo": "skip"}
    drawn = traces(segments.curve, segments.depth_of(count), say("training"), MUTED, 2)
    if (expected := finding.expected(count)) and finding.held_out and finding.evaluation:
        name = say(finding.evaluation.method)
        drawn += traces(finding.held_out.curve, expected.depth, name, ACCENT, 3)
    up = axis(say("mean"))
    if segments.has_total:
        up = axis(say("total" if segments.code is None else "found"), **shares)
    across = axis(say("false_alarms" if roc else "reached"), showgrid=True, **shares)
    return style.figure([*drawn, chance], 340, showlegend=True, xaxis=across, yaxis=up)
