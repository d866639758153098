"""Explains a node by running its rows again through the search that fitted it."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtviz.analysis.explaining.split_table import (
    Group,
    SplitTable,
    class_group,
    number_group,
    tabulate,
)
from dtviz.dataset.schema import Column
from dtviz.errors import DataError, one_of
from dtviz.kernels import Floats, Longs
from dtviz.learn.candidates import Candidate, Verdict
from dtviz.learn.config import IMPURITIES, GrowthConfig
from dtviz.learn.fitting import Fit
from dtviz.learn.hand_splits import ScoredSplit
from dtviz.learn.node_search import Cuts, NodeSearch
from dtviz.learn.overrides import Override, checked_overrides, hand_choice
from dtviz.tree.arrays import Path, Stop
from dtviz.tree.conditions import threshold_text
from dtviz.tree.node import Node
from dtviz.tree.routing import rows_at
from dtviz.tree.splits import Chooser, Split
lazy from dtviz.analysis.explaining.reasons import verdict

_SAME_GAIN = 1e-7  # as a share of the node's impurity


@dataclass(frozen=True)
class FeatureScore:
    """One feature's best split at a node, and why it won or lost."""

    gain: float  # after the MDL correction, if there is one
    split_info: float
    gain_ratio: float
    threshold: float
    chosen: bool
    reason: str
    tied: bool
    impurity_after: float
    known_share: float
    penalty: float
    cut: str


class Explanation:
    """Every feature's score at one node, and the reason that each one lost."""

    def __init__(self, fit: Fit, path: Path) -> None:
        self.fit = fit
        self.node = Node(fit.tree, fit.tree.find(path))
        # Pruning may have moved the node. Its split was chosen where it grew.
        self.as_grown = Node(fit.grown, int(self.node.record["origin"]))
        self.criterion = fit.options.criterion
        self._search = NodeSearch(fit, self.as_grown.index)
        self._scores: dict[tuple[str, bool], dict[str, FeatureScore]] = {}
        # As long as the node's rows, so only the last feature's is kept.
        self._curve: dict[tuple[str, str], pd.DataFrame] = {}

    def text(self, language: str = "en") -> str:
        """Why the node is split as it is, or is a leaf, in a few sentences."""
        return verdict(self).unmarked(language)

    def __repr__(self) -> str:
        return self.text()

    @property
    def moved(self) -> bool:
        return self.as_grown.depth != self.node.depth

    @property
    def ranked_by(self) -> str:
        """The column of ``features`` that decides."""
        return "gain_ratio" if self.fit.config.by_ratio else "gain"

    @property
    def searched_rows(self) -> tuple[Longs, Floats]:
        """The rows that the split was chosen on, as positions in the dataset, and their weights."""
        return self._search.rows

    def rows(self, most: int | None = None) -> tuple[pd.DataFrame, Floats]:
        """The table's rows that reach the node, indexed from 1, and their weights."""
        dataset, (ids, weights) = self.fit.dataset, self._arrivals()
        rows = dataset.frame.iloc[dataset.positions[ids[:most]]]
        return rows.set_axis(dataset.numbers[ids[:most]]), weights[:most]

    def row_numbers(self) -> tuple[Longs, Floats]:
        """The same rows by their numbers in the file."""
        ids, weights = self._arrivals()
        return self.fit.dataset.numbers[ids], weights

    def _arrivals(self) -> tuple[Longs, Floats]:
        dataset = self.fit.dataset
        ids, fractions = rows_at(self.fit.tree, dataset.x, self.node.index)
        return ids, fractions * dataset.row_weights[ids]

    @property
    def features(self) -> pd.DataFrame:
        """One row a feature, in column order. ``gain`` is after the penalty, if there is one."""
        return self.under(self.criterion)

    @property
    def average_gain(self) -> float | None:
        """The gain that a feature needs in order to compete, under C4.5's average-gain rule."""
        if not self.fit.options.average_gain or not self.as_grown.weight:
            return None
        average = self._search.scores(self.fit.config).average_gain
        return None if math.isnan(average) else average

    def under(self, criterion: str) -> pd.DataFrame:
        """``features`` as another impurity would score them. ``chosen`` is still the tree's."""
        rows = [vars(one) for one in self.scores(criterion).values()]
        return pd.DataFrame(rows, pd.Index(self.fit.tree.schema.names, name="feature"))

    def scores(self, criterion: str | None = None) -> dict[str, FeatureScore]:
        """The same figures by feature, as plain values, which are far quicker to read."""
        return self._scored(criterion, self.as_grown.record["chosen_by"] != Chooser.ALGORITHM)

    def usual_scores(self, criterion: str | None = None) -> dict[str, FeatureScore]:
        """Every feature at its best split, also the one that was split by hand."""
        return self._scored(criterion, False)

    def _scored(self, criterion: str | None, as_given: bool) -> dict[str, FeatureScore]:
        if (key := (criterion or self.criterion, bool(as_given))) not in self._scores:
            self._scores[key] = self._score(*key)
        return self._scores[key]

    def has_gaps(self, feature: str) -> bool:
        """Whether some row here lacks the feature's value."""
        return len(self.values(feature)[0]) < len(self.searched_rows[0])

    def column(self, feature: str) -> Column:
        return self.fit.tree.schema.features[self._index(feature)]

    def curve(self, feature: str, criterion: str | None = None) -> pd.DataFrame:
        """One row a candidate cut: its threshold and gain, and whether the limits allow it."""
        key = feature, criterion or self.criterion
        if (curve := self._curve.get(key)) is None:
            self._curve = {key: (curve := pd.DataFrame(vars(self.cuts(*key))))}
        return curve

    def cuts(self, feature: str, criterion: str | None = None) -> Cuts:
        """The same as plain arrays."""
        index, config = self._index(feature), self._config(criterion or self.criterion)
        if self.fit.tree.schema.features[index].kind == "categorical":
            raise DataError("fit.not_a_number_feature", name=feature)
        return self._search.cuts(index, config)

    def split_table(
        self,
        feature: str,
        threshold: float | None = None,
        criterion: str | None = None,
        subsets: bool | None = None,
    ) -> SplitTable | None:
        """A feature's best split here, or its split at a threshold; None if it has none.

        ``subsets`` asks for two groups of categories, or one branch each, whatever the fit does.
        """
        index, criterion = self._index(feature), criterion or self.criterion
        config = self._config(criterion)
        choice: int | Split = index
        if threshold is not None:
            choice = Split(index, (float(threshold),), config.strict)
        elif subsets is None:
            choice = self._choice_of(index)
        config = config if subsets is None else config._replace(subsets=subsets)
        return self._table(self._search.split(choice, config), config)

    def group(self, criterion: str | None = None) -> Group:
        """All the rows that were searched. There must be some."""
        dataset, (ids, weights) = self.fit.dataset, self.searched_rows
        if dataset.schema.task == "regression":
            return number_group(dataset.y[ids], weights)
        grown = self.fit.grown
        totals = grown.values[self.as_grown.index] * (1.0 if grown.costs is None else grown.costs)
        return class_group(totals, criterion or self.criterion)

    def values(self, feature: str) -> tuple[Floats, Floats, Floats]:
        """The known values of a feature in ascending order, with their targets and weights.
        The weights are the rows' own, without any costs."""
        cells, targets, weights = self._search.sorted_values(self._index(feature))
        costs = self.fit.grown.costs
        return cells, targets, weights if costs is None else weights / costs[targets.astype(int)]

    def try_out(self, choice: Override) -> SplitTable | None:
        """What a choice of ``overrides`` would give here; None if it cannot divide the rows."""
        schema, config = self.fit.tree.schema, self.fit.config
        given = hand_choice(checked_overrides({(): choice}, schema)[()], schema, config.strict)
        return self._table(None if given is None else self._search.split(given, config), config)

    def _table(self, found: ScoredSplit | None, config: GrowthConfig) -> SplitTable | None:
        if found is None:
            return None
        return tabulate(found, self.fit.dataset, self.searched_rows, config, self.fit.grown.costs)

    def _choice_of(self, index: int) -> int | Split:
        """The node's own split, if it is on this feature and the algorithm did not choose it."""
        split = self.as_grown.split
        is_given = self.as_grown.record["chosen_by"] != Chooser.ALGORITHM
        return split if split and is_given and split.feature == index else index

    def _index(self, feature: str) -> int:
        if feature not in (names := self.fit.tree.schema.names):
            raise DataError("fit.no_such_feature", name=feature)
        return names.index(feature)

    def _config(self, criterion: str) -> GrowthConfig:
        config = self.fit.config
        if criterion == self.criterion:
            return config
        regression = self.criterion == "variance"
        one_of("criterion", criterion, ("variance",) if regression else ("entropy", "gini"))
        return config._replace(
            impurity=IMPURITIES[criterion], by_ratio=False, average_gain=False, cut_penalty=False
        )

    def _score(self, criterion: str, as_given: bool) -> dict[str, FeatureScore]:
        schema, config = self.fit.tree.schema, self._config(criterion)
        found = list(self._search.scores(config).candidates)
        reasons = [self._reason(candidate, criterion) for candidate in found]
        given = self.as_grown.split if as_given else None
        if given and (scored := self._search.split(given, config)):
            best, own = found[given.feature], scored.candidate
            is_best = best.verdict <= Verdict.TIED and math.isclose(best.gain, own.gain)
            if not is_best:  # a tie is with the algorithm's choice, not with this one
                reasons = ["tied_overruled" if one == "tied" else one for one in reasons]
            found[given.feature], reasons[given.feature] = own, "by_hand"
        elif given and self.fit.origin:  # it does not divide the given rows
            found[given.feature] = Candidate()
        if given and self.fit.origin:
            reasons = self._against_imported(found, reasons, given.feature, config)
        return {
            column.name: FeatureScore(
                gain=one.gain,
                split_info=one.split_info,
                gain_ratio=one.gain_ratio,
                threshold=one.threshold,
                chosen=column.name == self.node.feature,
                reason=reason,
                tied=reason in ("tied", "as_good"),
                impurity_after=one.impurity_after,
                known_share=one.known / (self.as_grown.growth_weight or 1),
                penalty=one.penalty,
                cut=""
                if math.isnan(one.threshold)
                else threshold_text(column, one.threshold, one.below, one.above, config.strict),
            )
            for column, one, reason in zip(schema.features, found, reasons, strict=True)
        }

    def best_gains(self) -> Floats:
        """Of each feature's best split that the limits allow, whatever split the node has."""
        return self._allowed_gains(self._search.scores(self.fit.config).candidates)

    @staticmethod
    def _allowed_gains(found: list[Candidate]) -> Floats:
        return np.array([one.gain if one.verdict <= Verdict.ELIGIBLE else 0.0 for one in found])

    def _against_imported(
        self, found: list[Candidate], reasons: list[str], own: int, config: GrowthConfig
    ) -> list[str]:
        """The other library's split takes the winner's place, though it may not be the best."""
        leads = self._allowed_gains(self._search.scores(config).candidates) - found[own].gain
        slack = _SAME_GAIN * self.as_grown.impurity
        reasons = list(reasons)
        for feature, (one, lead) in enumerate(zip(found, leads, strict=True)):
            if one.verdict <= Verdict.ELIGIBLE and lead >= -slack and one.gain > 0:
                reasons[feature] = "passed_over" if lead > slack else "as_good"
            elif one.verdict < Verdict.ELIGIBLE:
                reasons[feature] = "lower_gain"
        reasons[own] = "imported" if leads.max() > slack else "chosen"
        return reasons

    def _reason(self, candidate: Candidate, criterion: str) -> str:
        verdict, own = candidate.verdict, criterion == self.criterion
        if verdict == Verdict.CHOSEN and own:
            if self.node.by_hand:
                return "overruled"
            if self.node.is_leaf:
                return "stopped" if self.as_grown.is_leaf else "pruned"
        if verdict == Verdict.PENALTY and self.fit.config.split_penalty:
            return "chance"
        if verdict != Verdict.ELIGIBLE:
            return verdict.name.lower()
        if candidate.gain <= 0:
            return "no_gain"
        if own and self.as_grown.record["stop"] == Stop.LOW_GAIN:
            return "below_min_gain"
        return "lower_ratio" if self._config(criterion).by_ratio else "lower_gain"
