"""Several ways of fitting one table, scored on the same held-out rows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from dtviz.analysis.evaluating.evaluation import Evaluation, training_score
from dtviz.analysis.explaining.difference import Difference, Name, first_difference
from dtviz.dataset.encoding import Dataset
from dtviz.i18n import Message, sentences
from dtviz.learn.fitting import Fit
from dtviz.learn.options import preset_for
from dtviz.learn.recipes import PRACTICAL_FROM, RECIPES
from dtviz.tree.arrays import Tree

FitArguments = Mapping[str, Any]  # the keyword arguments of `fit`


@dataclass(frozen=True, eq=False)
class Contender:
    title: Name
    fit: Fit
    seconds: float
    evaluation: Evaluation


@dataclass(frozen=True, eq=False)
class Comparison:
    contenders: Mapping[str, Contender]
    failures: Mapping[str, Message] = field(default_factory=dict)  # of those that could not run

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row a contender. Each held-out score has its standard error as ``…_spread``."""
        rows = {}
        for name, contender in self.contenders.items():
            evaluation, tree = contender.evaluation, contender.fit.tree
            rows[name] = {
                **evaluation.scores,
                "baseline": evaluation.baselines[evaluation.plain_metric],
                f"training_{evaluation.plain_metric}": training_score(contender.fit),
                "leaves": tree.n_leaves,
                "depth": tree.depth,
                "seconds": contender.seconds,
                **{f"{metric}_spread": error for metric, error in evaluation.spreads.items()},
            }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("algorithm")

    @cached_property
    def evaluations(self) -> dict[str, Evaluation]:
        """All with one main score. Trees with different aims are ranked by accuracy."""
        own = {name: contender.evaluation for name, contender in self.contenders.items()}
        if len({one.aim for one in own.values()}) == 1:
            return own
        return {name: replace(one, is_plain=True) for name, one in own.items()}

    @cached_property
    def winner(self) -> str | None:
        """The one that is ahead of all the others by more than the noise, if any is."""
        for name, evaluation in self.evaluations.items():
            others = [other for other in self.evaluations.values() if other is not evaluation]
            if others and all(map(evaluation.beats, others)):
                return name
        return None

    @property
    def verdict(self) -> Message:
        """Who leads and by how much, and whether that can be believed."""
        titled = [(self.contenders[name].title, one) for name, one in self.evaluations.items()]
        ranked = sorted(titled, key=lambda pair: pair[1].loss)
        best = ranked[0][1]
        leaders = [title for title, one in ranked if math.isclose(one.loss, best.loss)]
        facts = {"metric": Message(f"score.word.{best.headline}"), "value": best.text}
        few = Message("score.proves_little", rows=best.rows.n_cases) if best.is_too_small else None
        if not (others := ranked[len(leaders) :]):
            return sentences(Message("score.all_alike", **facts), few)
        rival, second = others[0]
        lead = Message(
            "score.lead_shared" if leaders[1:] else "score.lead",
            names=leaders,
            gap=best.gap_text(second.scores[best.headline]),
            rival=rival,
            rival_value=second.text,
            **facts,
        )
        close = [title for title, other in others if not best.beats(other)]
        doubt = (
            Message("score.within_noise", names=close) if close else Message("score.beyond_noise")
        )
        return sentences(lead, few or doubt)

    @property
    def notices(self) -> list[Message]:
        """How the test rows were read, and which were left out of the scores or count as wrong."""
        return [*next(iter(self.contenders.values())).evaluation.rows.notices]

    @property
    def differences(self) -> dict[tuple[str, str], Difference]:
        return {pair: self.difference(*pair) for pair in combinations(self.contenders, 2)}

    def difference(self, one: str, other: str) -> Difference:
        a, b = self.contenders[one], self.contenders[other]
        return first_difference(a.fit, b.fit, (a.title, b.title))

    @property
    def importance(self) -> pd.DataFrame:
        """One row a feature, one column a contender."""
        return pd.DataFrame({name: importance(c.fit.tree) for name, c in self.contenders.items()})

    @cached_property
    def disagreements(self) -> pd.DataFrame:
        """The held-out predictions that differ, indexed by the row's number from 1.

        Predicted numbers nearly always differ, so those come with the widest gap first.
        """
        evaluations = [contender.evaluation for contender in self.contenders.values()]
        rows = evaluations[0].rows
        predicted = np.array([evaluation.predicted for evaluation in evaluations])
        gaps = predicted.max(axis=0) / 2 - predicted.min(axis=0) / 2
        differing = np.flatnonzero(gaps)
        differing = differing[np.unique(rows.numbers[differing], return_index=True)[1]]
        if classes := rows.schema.classes:
            cells = np.array(classes, dtype=object)[predicted[:, differing].astype(int)]
        else:
            differing = differing[np.argsort(-gaps[differing], kind="stable")]
            cells = predicted[:, differing]
        return pd.DataFrame(cells.T, rows.numbers[differing], list(self.contenders))


def usual_contenders(dataset: Dataset, preset: str = "auto") -> dict[str, FitArguments]:
    """The three algorithms or, since only CART predicts numbers, three sizes of CART."""
    if dataset.schema.task == "classification":
        return {
            algorithm: {"algorithm": algorithm, "preset": preset_for(recipe, preset)}
            for algorithm, recipe in RECIPES.items()
        }
    cart = {"algorithm": "cart", "preset": preset}
    contenders: dict[str, FitArguments] = {"cart": cart, "cart-depth-2": cart | {"max_depth": 2}}
    if preset == "textbook" or (preset == "auto" and dataset.n_cases < PRACTICAL_FROM):
        return contenders | {"cart-depth-1": cart | {"max_depth": 1}}
    return contenders | {"cart-unpruned": cart | {"preset": "practical", "prune": None}}


def importance(tree: Tree) -> pd.Series[float]:
    """Each feature's share of the impurity that the tree's splits remove."""
    nodes, splits = tree.nodes, ~tree.is_leaf
    left = tree.sum_over_children(nodes["impurity"])
    removed = np.maximum(nodes["impurity"] - left, 0)[splits]
    totals = np.bincount(nodes["feature"][splits], removed, len(tree.schema.features))
    return pd.Series(totals / (totals.sum() or 1), tree.schema.names)
