"""Scores a way of fitting on rows that the tree has not seen."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from dtviz.analysis.evaluating import metrics
from dtviz.dataset.encoding import Dataset
from dtviz.dataset.schema import Task
from dtviz.dataset.weights import mean_and_error
from dtviz.errors import DataError
from dtviz.i18n import Message, verbatim
from dtviz.kernels import Flags, Floats, Longs
from dtviz.learn.fitting import Fit, Refitter
from dtviz.learn.folds import Folds, deal
from dtviz.learn.progress import Progress, part_of
from dtviz.tree.arrays import Tree
from dtviz.tree.numbers import in_unit, percent, score
from dtviz.tree.routing import descend, predict, predict_outputs

FOLDS = 5
LEAVE_ONE_OUT_UP_TO = 30  # cases


@dataclass(frozen=True, eq=False)
class Evaluation:
    method: Literal["folds", "leave_one_out", "test"]
    tree: Tree  # as fitted on all the training rows
    rows: Dataset  # those that were predicted; a counted row may stand here once for each fold
    predicted: Floats
    estimates: Floats  # the probability of `class_of_interest`, or the predicted number
    groups: Longs  # each row's fold
    guess: float  # the answer without any tree: the commonest or costliest class, or the mean
    is_plain: bool = False  # the main score is accuracy, whatever the classes and the costs

    @property
    def task(self) -> Task:
        return self.rows.schema.task

    @property
    def actual(self) -> Floats:
        return self.rows.y

    @property
    def n_groups(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def plain_metric(self) -> str:
        """Accuracy, or the RMSE."""
        return metrics.METRICS[self.task][0]

    @property
    def headline(self) -> str:
        """The main score. Accuracy says little about a rare class, and nothing about costs."""
        if self.is_plain:
            return self.plain_metric
        if self.tree.rare_class is not None and self._is_positive is not None:
            return "auc"
        return self.plain_metric if self.tree.costs is None else "cost"

    @property
    def aim(self) -> Hashable:
        """Main scores can be compared only where this is equal."""
        if self.headline == "cost" and self.tree.costs is not None:
            return tuple((self.tree.costs / self.tree.costs.min()).round(9))
        return self.headline, self.tree.schema.positive if self.headline == "auc" else None

    @cached_property
    def scores(self) -> dict[str, float]:
        scores = metrics.measure(self.actual, self.predicted, self.task, self.rows.row_weights)
        if self._is_positive is not None:
            scores["auc"] = 1 - self._mean_loss("auc")[0]
        return scores if self.tree.costs is None else scores | {"cost": self._mean_loss("cost")[0]}

    @property
    def loss(self) -> float:
        """The main score, turned so that lower is better."""
        value = self.scores[self.headline]
        return value if self.headline in ("rmse", "cost") else 1 - value

    @property
    def text(self) -> str:
        return self.score_text(self.headline, self.scores[self.headline])

    def score_text(self, metric: str, value: float) -> str:
        if metric in ("rmse", "mae"):
            return in_unit(value, self.baselines["rmse"] / 10, self.rows.schema.target.format)
        return (
            percent(value, 1) if "accuracy" in metric or metric == "r2" else score(round(value, 3))
        )

    def gap_text(self, other: float) -> Message:
        """How far the main score is from another value, as both are printed. A gap in accuracy
        is in percentage points."""
        own = self.scores[self.headline]
        gap = own - other if self.headline == "rmse" else round(own, 3) - round(other, 3)
        text = self.score_text(self.headline, abs(gap))
        if self.headline == "accuracy":
            return Message("score.points", name=text.removesuffix("%"))
        return verbatim(text)

    @cached_property
    def spreads(self) -> dict[str, float]:
        """Standard errors. A mean loss has its own over the rows, as on the pruning curve."""
        weights = self.rows.row_weights
        spreads = metrics.standard_errors(
            self.actual, self.predicted, self.task, weights, self.groups
        )
        for metric in self.baselines:
            loss = self._mean_loss(metric)
            spreads[metric] = metrics.root_of(*loss)[1] if metric == "rmse" else loss[1]
        return spreads

    @cached_property
    def baselines(self) -> dict[str, float]:
        """The scores of always giving the same answer."""
        guesses, weights = np.full(self.rows.n_rows, self.guess), self.rows.row_weights
        plain = metrics.measure(self.actual, guesses, self.task, weights)[self.plain_metric]
        baselines = {self.plain_metric: plain} | ({} if self._is_positive is None else {"auc": 0.5})
        if self.tree.costs is not None:
            baselines["cost"] = float(
                np.average(self._costs * (self.actual != guesses), None, weights)
            )
        return baselines

    @property
    def baseline(self) -> float:
        return self.baselines[self.headline]

    @cached_property
    def confusion(self) -> Floats:
        n_classes, weights = len(self.rows.schema.classes), self.rows.row_weights
        return metrics.confusion(self.actual, self.predicted, n_classes, weights)

    @property
    def is_too_small(self) -> bool:
        """Whether there are too few rows to tell a lead from noise."""
        return self.method == "leave_one_out" or self.rows.n_cases <= LEAVE_ONE_OUT_UP_TO

    def beats(self, other: Evaluation) -> bool:
        """Whether its lead on the same rows is more than twice the noise."""
        if self.is_too_small:
            return False
        (mine, weights), (theirs, _) = (one._losses(self.headline) for one in (self, other))
        lead, noise = mean_and_error(theirs - mine, weights, self.rows.row_counts)
        noise *= self._noise_factor(self.headline)
        if self.method == "folds":
            # Folds share training rows, which Nadeau and Bengio's factor allows for.
            totals, k = np.bincount(self.groups, (theirs - mine) * weights), self.n_groups
            by_fold = totals / np.bincount(self.groups, weights)
            noise = max(noise, by_fold.std(ddof=1) * math.sqrt(1 / k + 1 / (k - 1)))
        return bool(lead > 2 * noise)

    @cached_property
    def _is_positive(self) -> Flags | None:
        """None where there is no AUC. Left out alone, a row's own class always ranks too low."""
        if self.tree.schema.positive is None or self.method == "leave_one_out":
            return None
        is_positive: Flags = self.actual == self.tree.schema.positive
        return is_positive if is_positive.any() and not is_positive.all() else None

    @cached_property
    def _costs(self) -> Floats:
        """Of missing each row, where the cheapest class costs 1."""
        costs = self.tree.costs
        return (
            self.rows.weights_with(None if costs is None else costs / costs.min())
            / self.rows.row_weights
        )

    def _losses(self, metric: str) -> tuple[Floats, Floats]:
        """Each row's loss and weight. The score is their weighted mean, or follows from it."""
        weights, is_positive = self.rows.row_weights, self._is_positive
        if metric != "auc" or is_positive is None:
            losses = metrics.losses(self.actual, self.predicted, self.task)
            return losses * self._costs if metric == "cost" else losses, weights
        ranks = np.unique(self.estimates.round(12), return_inverse=True)[1]
        of_class = np.where(is_positive, weights[is_positive].sum(), weights[~is_positive].sum())
        return metrics.misranked(is_positive, ranks, weights), weights / of_class

    def _mean_loss(self, metric: str) -> tuple[float, float]:
        mean, error = mean_and_error(*self._losses(metric), self.rows.row_counts)
        return mean, error * self._noise_factor(metric)

    @staticmethod
    def _noise_factor(metric: str) -> float:
        """The AUC's variance is the sum of the two classes' own (DeLong et al. 1988)."""
        return 2.0 if metric == "auc" else 1.0


def cross_validate(fit: Fit, progress: Progress | None = None, folds: int = FOLDS) -> Evaluation:
    """Fits again by the same options, pruning and tuning included, without each fold in turn."""
    dealt, code = folds_of(fit.source, folds), class_of_interest(fit.tree)
    cases, answers = dealt.cases, np.empty((2, len(dealt.rows)))
    for left_out, fold_fit in fold_fits(fit, dealt, progress):
        answers[:, left_out] = _answers(fold_fit.tree, cases.x.take(left_out, axis=1), code)
        if code is not None and len(fold_fit.tree) == 1:
            # A single leaf ranks nothing. Its own rate is lowest where the fold has most cases.
            answers[1, left_out] = fit.tree.outputs[0, code]
    method: Literal["folds", "leave_one_out"] = "folds"
    if len(dealt) == fit.source.n_cases or len(dealt) > folds:
        method = "leave_one_out"
    return Evaluation(method, fit.tree, cases, answers[0], answers[1], dealt.numbers, guess_of(fit))


def score_on(fit: Fit, test: Dataset) -> Evaluation:
    groups = np.random.RandomState(0).permutation(test.n_rows) % min(test.n_rows, 10)
    answers = _answers(fit.tree, test.x, class_of_interest(fit.tree))
    return Evaluation("test", fit.tree, test, *answers, groups, guess_of(fit))


def class_of_interest(tree: Tree) -> int | None:
    """The one that was named, or else the rarest. A numeric target has none."""
    if tree.schema.positive is not None or tree.schema.task == "regression":
        return tree.schema.positive
    return int(np.where(tree.values[0] > 0, tree.values[0], np.inf).argmin())


def row_losses(tree: Tree, rows: Dataset) -> Floats:
    """Each row's 1 for a wrong class or its squared error, when the tree predicts it.

    That is not what the leaves count, where rows with gaps were divided among them.
    """
    return metrics.losses(rows.y, predict(tree, rows.x), rows.schema.task)


def training_score(fit: Fit) -> float:
    """The accuracy or the RMSE."""
    loss = float(np.average(row_losses(fit.tree, fit.dataset), weights=fit.dataset.row_weights))
    return math.sqrt(loss) if fit.tree.schema.task == "regression" else 1 - loss


def folds_of(dataset: Dataset, folds: int = FOLDS) -> Folds:
    if dataset.n_cases < 2:
        raise DataError("score.too_few_rows")
    tiny = dataset.n_cases <= LEAVE_ONE_OUT_UP_TO
    return deal(dataset, dataset.n_cases if tiny else min(folds, dataset.n_cases))


def fold_fits(fit: Fit, dealt: Folds, progress: Progress | None) -> Iterator[tuple[Longs, Fit]]:
    """For each fold, its positions in ``dealt.cases`` and the fit made without them."""
    refitter = Refitter(fit)
    for fold in range(len(dealt)):
        step = part_of(progress, fold, len(dealt))
        yield dealt.held_out(fold), refitter.fit(dealt.training(fold), step)


def _answers(tree: Tree, x: Floats, code: int | None) -> tuple[Floats, Floats]:
    """Each row's answer and estimate, without a table of every row's every class."""
    ends = descend(tree, x)
    answers, estimates = tree.answers[ends], tree.outputs[ends, code or 0]
    if len(unplaced := np.flatnonzero(~tree.is_leaf[ends])):
        outputs = predict_outputs(tree, x.take(unplaced, axis=1))
        answers[unplaced], estimates[unplaced] = tree.decide(outputs), outputs[:, code or 0]
    return answers, estimates


def guess_of(fit: Fit) -> float:
    """The answer without any tree."""
    dataset = fit.source
    if dataset.schema.task == "regression":
        return float(np.average(dataset.y, weights=dataset.row_weights))
    return float(fit.tree.decide(dataset.class_totals[None] / dataset.class_totals.sum())[0])
