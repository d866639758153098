"""The scores that features can be ranked by, and which of them a fit goes by."""

from dataclasses import dataclass

import pandas as pd

from dtviz.analysis.explaining.explanation import Explanation
from dtviz.i18n import Message
from dtviz.learn.fitting import Fit
from dtviz.tree.numbers import told_apart


@dataclass(frozen=True)
class Measure:
    name: str
    criterion: str
    column: str = "gain"  # of Explanation.features

    @property
    def title(self) -> Message:
        return Message(f"term.measure.{self.name}")

    @property
    def word(self) -> Message:
        """Its name inside a sentence."""
        return Message(f"term.word.{self.name}")


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("gain", "entropy"),
        Measure("gain_ratio", "entropy", "gain_ratio"),
        Measure("gini", "gini"),
        Measure("variance", "variance"),
    )
}


def own_measure(fit: Fit) -> Measure:
    if fit.config.by_ratio:
        return MEASURES["gain_ratio"]
    return gain_under(fit.options.criterion)


def gain_under(criterion: str) -> Measure:
    return next(measure for measure in MEASURES.values() if measure.criterion == criterion)


def measures_for(fit: Fit) -> list[Measure]:
    regression = fit.options.criterion == "variance"
    return [m for m in MEASURES.values() if (m.criterion == "variance") == regression]


def ranking(why: Explanation, measure: Measure | None = None) -> pd.DataFrame:
    """The features from the highest ``score`` down, each with its ``text``.

    Equal scores keep their column order.
    """
    measure = measure or own_measure(why.fit)
    features = why.under(measure.criterion)
    scores = features[measure.column]
    order = -(scores / (scores.abs().max() or 1)).round(9).to_numpy()
    return features.assign(score=scores, text=told_apart(scores.tolist())).iloc[
        order.argsort(kind="stable")
    ]
