"""Explains a node by running its rows again through the search that fitted it."""

import math
from functools import cached_property

import numpy as np
import pandas as pd

from dtviz.analysis.division import Division, Group, class_group, divide, number_group
from dtviz.errors import DataError, one_of
from dtviz.kernels import Floats, Longs, Record, Records
from dtviz.learn.fitting import Fit
from dtviz.learn.grower import unlimited
from dtviz.learn.rules import IMPURITIES, Rules
from dtviz.learn.sorting import ROW, count_known
from dtviz.learn.thresholds import midpoint
from dtviz.learn.workspace import CANDIDATE, Rows, Verdict
from dtviz.tree.arrays import Path, Stop
from dtviz.tree.conditions import threshold_text
from dtviz.tree.node import Node
from dtviz.tree.routing import rows_at


class Explanation:
    """Every feature's score at one node, and the reason that each one lost."""

    def __init__(self, fit: Fit, path: Path) -> None:
        self.fit = fit
        self.node = Node(fit.tree, fit.tree.find(path))
        # Pruning may have moved the node. Its split was chosen where it grew.
        self.as_grown = Node(fit.grown, int(self.node.record["origin"]))
        self.criterion = fit.options.criterion
        self._searches: dict[str, tuple[Records, float]] = {}
        self._scores: dict[str, pd.DataFrame] = {}
        # These two are as long as the node's rows, so only the last feature's are kept.
        self._curve: dict[tuple[str, str], pd.DataFrame] = {}
        self._list: dict[int, Rows] = {}

    @property
    def moved(self) -> bool:
        return self.as_grown.depth != self.node.depth

    @property
    def ranked_by(self) -> str:
        """The column of ``features`` that decides."""
        return "gain_ratio" if self.fit.grower.rules.by_ratio else "gain"

    @cached_property
    def searched_rows(self) -> tuple[Longs, Floats]:
        """The rows that the split was chosen on, as positions in the dataset, and their weights."""
        return rows_at(self.fit.grown, self.fit.dataset.x, self.as_grown.index)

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
        x = self.fit.dataset.x
        return rows_at(self.fit.tree, x, self.node.index) if self.moved else self.searched_rows

    @property
    def features(self) -> pd.DataFrame:
        """One row a feature, in column order. ``gain`` is after J48's penalty, if there is one."""
        return self.under(self.criterion)

    @property
    def average_gain(self) -> float | None:
        """The gain that a feature needs in order to compete, under C4.5's average-gain rule."""
        if not self.fit.options.average_gain or not self.as_grown.weight:
            return None
        average = self._search(self.criterion)[1]
        return None if math.isnan(average) else average

    def under(self, criterion: str) -> pd.DataFrame:
        """``features`` as another impurity would score them. ``chosen`` is still the tree's."""
        if criterion not in self._scores:
            self._scores[criterion] = self._score(criterion)
        return self._scores[criterion]

    def curve(self, feature: str, criterion: str | None = None) -> pd.DataFrame:
        """One row a candidate cut: its threshold and gain, and whether the rules allowed it."""
        key = feature, criterion or self.criterion
        if (curve := self._curve.get(key)) is None:
            self._curve = {key: (curve := self._trace(*key))}
        return curve

    def division(
        self,
        feature: str,
        threshold: float | None = None,
        criterion: str | None = None,
        subsets: bool | None = None,
    ) -> Division | None:
        """A feature's best split here, or its split at a threshold; None if it has none.

        ``subsets`` asks for two groups of categories, or one branch each, whatever the fit does.
        """
        index, criterion = self._index(feature), criterion or self.criterion
        if threshold is None and criterion == self.criterion and feature == self.as_grown.feature:
            threshold = self._forced_threshold
        rules = self._rules(criterion)
        rules = rules if subsets is None else rules._replace(subsets=subsets)
        for limits in (rules, unlimited(rules)) if self.as_grown.weight else ():
            at = math.nan if threshold is None else threshold
            if threshold is not None:
                limits = unlimited(rules)._replace(cut_penalty=False)
            searched = self.fit.grower.search(self._sorted_by(index), limits, index, at)
            if searched.out.nodes[0]["n_children"]:
                if threshold is not None:
                    self._charge_penalty(searched.scratch.candidates[index], index, criterion)
                return divide(searched, self.fit.dataset, self.fit.tree, criterion)
        return None

    def group(self, criterion: str | None = None) -> Group:
        """All the rows that were searched. There must be some."""
        dataset, (ids, weights) = self.fit.dataset, self.searched_rows
        if dataset.schema.task == "regression":
            return number_group(dataset.y[ids], weights, dataset.unit)
        return class_group(self.fit.grown.values[self.as_grown.index], criterion or self.criterion)

    def values(self, feature: str) -> tuple[Floats, Floats, Floats]:
        """The known values of a feature in ascending order, with their targets and weights."""
        rows = self._sorted_by(index := self._index(feature))
        column = rows.lists[index * len(rows.ids) :][: len(rows.ids)]
        order = column[: count_known(column)] & ROW
        cells = self.fit.dataset.x[index, rows.ids[order]]
        return cells, rows.targets[order] * self.fit.dataset.unit, rows.weights[order]

    def _charge_penalty(self, cut: Record, feature: int, criterion: str) -> None:
        """Any cut bears its feature's penalty, or it could seem to beat the best one."""
        if self._rules(criterion).cut_penalty:
            best = self._search(criterion)[0][feature]
            cut["gain"] += cut["penalty"] - best["penalty"]
            cut["penalty"], cut["n_cuts"] = best["penalty"], best["n_cuts"]
            cut["gain_ratio"] = cut["gain"] / cut["split_info"] if cut["split_info"] else 0.0

    def _sorted(self, feature: int | None) -> Rows:
        ids, weights = self.searched_rows
        return self.fit.grower.sorted_rows(ids if self.as_grown.index else None, weights, feature)

    def _sorted_by(self, feature: int) -> Rows:
        if (rows := self._list.get(feature)) is None:
            self._list = {feature: (rows := self._sorted(feature))}
        return rows

    @property
    def _forced_threshold(self) -> float | None:
        choice = self.fit.options.overrides.get(self.as_grown.path) if self.node.by_hand else None
        return choice[1] if isinstance(choice, tuple) else None

    def _index(self, feature: str) -> int:
        if feature not in (names := self.fit.tree.schema.names):
            raise DataError("fit.no_such_feature", name=feature)
        return names.index(feature)

    def _rules(self, criterion: str) -> Rules:
        rules = self.fit.grower.rules
        if criterion == self.criterion:
            return rules
        regression = self.criterion == "variance"
        one_of("criterion", criterion, ("variance",) if regression else ("entropy", "gini"))
        return rules._replace(
            impurity=IMPURITIES[criterion], by_ratio=False, average_gain=False, cut_penalty=False
        )

    def _search(self, criterion: str) -> tuple[Records, float]:
        """Each feature's best split, and their average gain."""
        if criterion not in self._searches:
            searched = self.fit.grower.search(self._sorted(None), self._rules(criterion))
            average = float(searched.tally["average_gain"])
            self._searches[criterion] = searched.scratch.candidates, average
        return self._searches[criterion]

    def _score(self, criterion: str) -> pd.DataFrame:
        schema, weight = self.fit.tree.schema, self.as_grown.weight
        found = np.zeros(len(schema.features), CANDIDATE)
        found["verdict"], found["threshold"] = Verdict.CONSTANT, np.nan
        if weight:
            found = self._search(criterion)[0].copy()
        reasons = [self._reason(candidate, criterion) for candidate in found]
        taken = self.as_grown.feature
        if taken is not None and self.node.by_hand and criterion == self.criterion:
            index, at = self._index(taken), self._forced_threshold
            at = math.nan if at is None else at
            if rules := self.fit.grower.rules_for(self._sorted_by(index), index, at):
                searched = self.fit.grower.search(self._sorted_by(index), rules, index, at)
                found[index], reasons[index] = searched.scratch.candidates[index], "by_hand"
                if not math.isnan(at):
                    self._charge_penalty(found[index], index, criterion)

        fall = (found["gain"] + found["penalty"]) * weight
        with np.errstate(all="ignore"):
            after = np.maximum((found["known_impurity"] - fall) / found["known"], 0)
            unit = self.fit.dataset.unit
            gains = {"gain": found["gain"], "gain_ratio": found["gain_ratio"], "after": after}
            gains = {name: scores * unit * unit for name, scores in gains.items()}
        cuts = zip(schema.features, found[["threshold", "below", "above"]].tolist(), strict=True)
        return pd.DataFrame(
            {
                "gain": gains["gain"],
                "split_info": found["split_info"],
                "gain_ratio": gains["gain_ratio"],
                "threshold": found["threshold"],
                "chosen": [name == self.node.feature for name in schema.names],
                "reason": reasons,
                "tied": found["verdict"] == Verdict.TIED,
                "impurity_after": gains["after"],
                "known_share": found["known"] / (weight or 1),
                "penalty": found["penalty"],
                "cut": [
                    ""
                    if math.isnan(at)
                    else threshold_text(column, at, low, high, self.fit.tree.strict)
                    for column, (at, low, high) in cuts
                ],
            },
            index=pd.Index(schema.names, name="feature"),
        )

    def _reason(self, candidate: Record, criterion: str) -> str:
        verdict, own = Verdict(int(candidate["verdict"])), criterion == self.criterion
        if verdict == Verdict.CHOSEN and own:
            if self.node.by_hand:
                return "overruled"
            if self.node.is_leaf:
                return "stopped" if self.as_grown.is_leaf else "pruned"
        if verdict != Verdict.LOWER:
            return verdict.name.lower()
        if candidate["gain"] <= 0:
            return "no_gain"
        if own and self.as_grown.record["stop"] == Stop.LOW_GAIN:
            return "below_min_gain"
        return "lower_ratio" if self._rules(criterion).by_ratio else "lower_gain"

    def _trace(self, feature: str, criterion: str) -> pd.DataFrame:
        index, rules = self._index(feature), self._rules(criterion)
        if self.fit.tree.schema.features[index].kind == "categorical":
            raise DataError("fit.not_a_number_feature", name=feature)
        cells, _, weights = self.values(feature)
        every, allowed = np.full((2, len(cells) + 1), np.nan)
        best = -1
        if len(cells) > 1:
            self.fit.grower.search(self._sorted_by(index), unlimited(rules), index, curve=every)
            searched = self.fit.grower.search(self._sorted_by(index), rules, index, curve=allowed)
            best = searched.scratch.candidates[index]["cut"]
        cuts = np.flatnonzero(~np.isnan(every))
        below, above, left = cells[cuts - 1], cells[cuts], weights.cumsum()[cuts - 1]
        with np.errstate(all="ignore"):
            thresholds = below / 2 + above / 2
            for odd in np.flatnonzero(~((below < thresholds) & (thresholds < above))):
                thresholds[odd] = midpoint(below[odd], above[odd], rules.strict)
            unit = self.fit.dataset.unit
            gains = np.maximum(every[cuts], 0) / self.as_grown.weight * unit * unit
        return pd.DataFrame(
            {
                "threshold": thresholds,
                "gain": gains,
                "left_weight": left,
                "right_weight": weights.sum() - left,
                "allowed": ~np.isnan(allowed[cuts]),
                "best": cuts == best,
                "below": below,
                "above": above,
            }
        )
