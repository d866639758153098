"""The scores that features can be ranked by, and which of them a fit goes by."""

from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

from dtviz.analysis.explaining.explanation import Explanation, FeatureScore
from dtviz.i18n import Message
from dtviz.learn.fitting import Fit
from dtviz.tree.numbers import percent, score, told_apart


@dataclass(frozen=True)
class Measure:
    name: str
    criterion: str
    column: str = "gain"  # of FeatureScore

    @property
    def title(self) -> Message:
        return Message(f"term.measure.{self.name}")

    @property
    def axis_title(self) -> Message:
        """For figures written by ``gain_text``."""
        return Message("term.explained") if self.name == "variance" else self.title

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


def gain_unit(why: Explanation) -> float:
    """A variance has a squared unit and may have ten digits, so its reduction is shown as a share
    of the node's own. Other gains are shown as they are."""
    return (why.as_grown.impurity if why.criterion == "variance" else 0.0) or 1.0


def gain_text(why: Explanation, gain: float, more: int = 0) -> str:
    """``more`` asks for that many further digits."""
    if why.criterion != "variance":
        return score(gain, more)
    return percent(round(gain / gain_unit(why), 12) + 0.0, 1 + more)


@dataclass(frozen=True)
class RankedFeature(FeatureScore):
    name: str
    score: float  # by the measure that ranks
    text: str  # the score, with enough digits to tell it from the others


# A node's sentence, bars and chart all ask for the same ranking.
_rankings: WeakKeyDictionary[Explanation, dict[tuple[Measure, bool], dict[str, RankedFeature]]]
_rankings = WeakKeyDictionary()


def ranking(
    why: Explanation, measure: Measure | None = None, *, usual: bool = False
) -> dict[str, RankedFeature]:
    """The features from the highest score down. Equal scores keep their column order.

    With ``usual``, a split made by hand gives way to its feature's best.
    """
    key, known = (measure or own_measure(why.fit), usual), _rankings.setdefault(why, {})
    if key not in known:
        known[key] = _ranking(why, *key)
    return dict(known[key])


def _ranking(why: Explanation, measure: Measure, usual: bool) -> dict[str, RankedFeature]:
    features = (why.usual_scores if usual else why.scores)(measure.criterion)
    scores = [float(getattr(one, measure.column)) for one in features.values()]
    rows = zip(features.items(), scores, told_apart(scores, partial(gain_text, why)), strict=True)
    ranked = [RankedFeature(**vars(one), name=n, score=s, text=t) for (n, one), s, t in rows]
    largest = max(map(abs, scores)) or 1
    return {one.name: one for one in sorted(ranked, key=lambda one: -round(one.score / largest, 9))}


def algorithms_choice(why: Explanation) -> RankedFeature | None:
    """The winner of the search, whatever became of it. None if no feature may split the node."""
    won = ("chosen", "overruled", "stopped", "pruned")
    return next((one for one in ranking(why, usual=True).values() if one.reason in won), None)


def leading(ranked: dict[str, RankedFeature], most: int | None) -> list[RankedFeature]:
    """The first so many, and the chosen feature wherever it ranks."""
    return [one for n, one in enumerate(ranked.values()) if one.chosen or not most or n < most]
