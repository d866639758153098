"""The app's Plotly figures, for use from Python."""

from collections.abc import Sequence

from dtviz.analysis.evaluating.comparison import Comparison
from dtviz.analysis.evaluating.pruning_curve import curve_of
from dtviz.analysis.evaluating.regions import decision_regions
from dtviz.analysis.explaining.measures import measures_for
from dtviz.errors import DataError, one_of
from dtviz.i18n import translate
from dtviz.model import Model
from dtviz.render.charts import comparison as closer_looks
from dtviz.render.charts import gains, pruning, thresholds
from dtviz.render.charts.regions import region_map
from dtviz.render.charts.style import Figure, escaped


def gain_bars(
    model: Model, path: Sequence[int] = (), measure: str | None = None, language: str = "en"
) -> Figure:
    """Every feature at a node, by "gain", "gain_ratio", "gini" or "variance"."""
    measures = {entry.name: entry for entry in measures_for(model.fitted)}
    one_of("measure", measure, (None, *measures))
    return gains.gain_bars(model.explain(path), measures.get(measure or ""), language)


def gain_curve(
    model: Model, feature: str, path: Sequence[int] = (), language: str = "en"
) -> Figure:
    """Gain against every cut of a numeric feature at a node."""
    why = model.explain(path)
    if why.curve(feature).empty:
        raise DataError("thresholds.no_cuts", feature=feature)
    return thresholds.gain_curve(why, feature, language)


def error_curve(model: Model, language: str = "en") -> Figure:
    """Error against size: the curve that chose a tuned tree's size, or else over C4.5's
    confidence if the model is pruned by it, or else over cp."""
    return pruning.error_curve(curve_of(model.fitted, model.options.prune or ""), language)


def mistakes(comparison: Comparison, name: str, language: str = "en") -> Figure:
    """One contender's confusion matrix, or its predictions against the actual values."""
    one_of("name", name, comparison.contenders)
    return closer_looks.mistakes(comparison.contenders[name].evaluation, language)


def importance_bars(comparison: Comparison) -> Figure:
    titles = [str(contender.title) for contender in comparison.contenders.values()]
    return closer_looks.importance_bars(comparison.importance, titles)


def regions(model: Model, across: str, up: str | None = None, language: str = "en") -> Figure:
    """How the tree divides the plane of two features. With one, the target is the second axis.

    At a split on another feature, the largest branch is drawn, and a line above says so.
    """
    found = decision_regions(model.fitted, across, up)
    figure = region_map(found, language)
    if found.followed:
        branches = [condition.message(3) for condition in found.followed]
        note = escaped(translate(language, "regions.followed", branches=branches), 700)
        figure.update_layout(title={"text": note, "font": {"size": 13}}, margin={"t": 80})
    return figure
