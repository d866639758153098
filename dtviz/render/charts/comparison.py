"""The charts of a comparison: mistakes and feature importance."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dtviz.analysis.evaluating.evaluation import Evaluation
from dtviz.i18n import translate
from dtviz.render.charts import style
from dtviz.render.charts.style import Figure, Spec, axis, escaped, figure, name_axis
from dtviz.render.palette import ACCENT, ACCENT_SOFT, MUTED
from dtviz.tree.numbers import amount

_MOST_CLASSES = 30
_MOST_FEATURES = 15


def mistakes(evaluation: Evaluation, language: str = "en") -> Figure:
    """The confusion matrix, or predicted against actual for a numeric target."""
    predicted_title, actual_title = (
        translate(language, f"score.{side}") for side in ("predicted", "actual")
    )
    actual, predicted = evaluation.actual, evaluation.predicted
    if not (classes := evaluation.rows.schema.class_names):
        shown, ends = style.some_of(len(actual), 1500), [float(actual.min()), float(actual.max())]
        dots: Spec = {"type": "scatter", "mode": "markers", "hoverinfo": "x+y"}
        dots |= {"x": actual[shown].tolist(), "y": predicted[shown].tolist()}
        dots["marker"] = {"color": ACCENT, "size": 6, "opacity": 0.5}
        perfect: Spec = {"type": "scatter", "mode": "lines", "x": ends, "y": ends}
        perfect |= {"line": {"color": MUTED, "dash": "dash"}, "hoverinfo": "skip"}
        return figure([perfect, dots], 320, xaxis=axis(actual_title), yaxis=axis(predicted_title))

    counts = evaluation.confusion
    kept = np.sort(np.argsort(-counts[: len(classes)].sum(axis=1), kind="stable")[:_MOST_CLASSES])
    unseen = range(len(classes), len(counts))
    counts, names = counts[np.ix_([*kept, *unseen], kept)], [classes[index] for index in kept]
    actual_names = names + [translate(language, "score.unseen_classes")] * len(unseen)
    cells = {
        "type": "heatmap",
        "z": (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).tolist(),
        "text": [[amount(count) for count in row] for row in counts.tolist()],
        "hovertemplate": "%{y} → %{x}: %{text}<extra></extra>",
        "texttemplate": "%{text}" if len(kept) <= 12 else "",
        "colorscale": [[0, "#EEEEFB"], [1, ACCENT]],
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    return figure(
        [cells],
        min(200 + 28 * len(kept), 760),
        xaxis=name_axis(
            names, 90, title=predicted_title, tickangle=-90 if sum(map(len, names)) > 24 else 0
        ),
        yaxis=name_axis(actual_names, 90, title=actual_title, autorange="reversed"),
    )


def importance_bars(importance: pd.DataFrame, titles: Sequence[str]) -> Figure:
    """A bar for each tree under each feature."""
    order = importance.mean(axis=1).sort_values(ascending=False, kind="stable").index
    shown, traces = importance.loc[order[:_MOST_FEATURES]], []
    for place, (title, (_, shares)) in enumerate(zip(titles, shown.items(), strict=True)):
        colour = (ACCENT, ACCENT_SOFT, MUTED)[place % 3]
        bars: Spec = {"type": "bar", "orientation": "h", "name": escaped(title, 300)}
        bars |= {"x": shares.tolist(), "y": list(range(len(shown))), "hoverinfo": "name"}
        bars |= {"texttemplate": "%{x:.0%}", "textposition": "outside", "constraintext": "none"}
        bars["marker"] = {"color": colour, "pattern": style.hatching(place)}
        traces.append(bars | {"cliponaxis": False, "textfont": {"size": 12}})
    height, rows = style.bar_rows(shown.index.tolist(), 15 * len(titles), 14)
    across = axis(range=[0, shown.to_numpy().max() or 1], showgrid=False, showticklabels=False)
    return figure(traces, 70 + height, right=44, showlegend=True, xaxis=across, **rows)
