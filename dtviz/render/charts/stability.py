"""The out-of-bag score against the number of trees."""

from dtviz.analysis.evaluating.evaluation import Evaluation
from dtviz.analysis.stability.trees import Bagging
from dtviz.i18n import translate
from dtviz.render.charts.style import Figure, Spec, axis, figure
from dtviz.render.palette import ACCENT, MUTED


def bagging_curve(bagging: Bagging, single: Evaluation, language: str = "en") -> Figure:
    """``single`` is the held-out evaluation of the tree in use."""
    metric = single.headline
    scores = {count: found[metric] for count, found in bagging.scores.items() if metric in found}
    many: Spec = {"type": "scatter", "mode": "lines+markers", "line": {"color": ACCENT}}
    many |= {"x": list(scores), "y": list(scores.values())}
    many["text"] = [single.score_text(metric, score) for score in scores.values()]
    many |= {"name": translate(language, "stability.averaged"), "hovertemplate": "%{x}: %{text}"}
    one: Spec = {"type": "scatter", "mode": "lines", "line": {"color": MUTED, "dash": "dash"}}
    one |= {"x": [0, bagging.total], "y": [single.scores[metric]] * 2, "hoverinfo": "skip"}
    one["name"] = translate(language, "stability.this_tree")
    up = axis(translate(language, f"score.column.{metric}"))
    up |= {"tickformat": ".1~%"} if metric == "accuracy" else {}
    if metric in ("accuracy", "auc"):  # a flat line at 100% would get an axis up to 200%
        up["autorangeoptions"] = {"clipmax": 1.02}
    across = axis(translate(language, "stability.n_trees"), range=[0, 1.02 * bagging.total])
    return figure([many, one], 290, showlegend=True, xaxis=across, yaxis=up)
