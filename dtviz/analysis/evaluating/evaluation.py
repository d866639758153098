"""Scores a way of fitting on rows that the tree has not seen."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from dtviz.analysis.evaluating import metrics
from dtviz.dataset.encoding import Dataset
from dtviz.dataset.schema import Task
from dtviz.errors import DataError
from dtviz.kernels import Floats, Longs
from dtviz.learn.fitting import Fit, learn
from dtviz.learn.folds import fold_numbers
from dtviz.learn.progress import Progress
from dtviz.tree.arrays import Tree
from dtviz.tree.numbers import percent, quantity, score
from dtviz.tree.routing import predict

FOLDS = 5
LEAVE_ONE_OUT_UP_TO = 30  # rows


@dataclass(frozen=True, eq=False)
class Evaluation:
    method: Literal["folds", "leave_one_out", "test"]
    rows: Dataset  # those that were predicted
    predicted: Floats
    groups: Longs  # each row's fold
    guess: float  # the commonest class or the mean: the answer without any tree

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
    def headline(self) -> str:
        """The name of the main score."""
        return metrics.METRICS[self.task][0]

    @cached_property
    def scores(self) -> dict[str, float]:
        return metrics.measure(self.actual, self.predicted, self.task)

    @property
    def loss(self) -> float:
        """The main score, turned so that lower is better."""
        return self.scores["rmse"] if self.task == "regression" else 1 - self.scores["accuracy"]

    @property
    def text(self) -> str:
        return self.score_text(self.headline, self.scores[self.headline])

    def score_text(self, metric: str, value: float) -> str:
        if metric in ("rmse", "mae"):
            return quantity(value, self.baseline / 10)
        return percent(value, 1) if "accuracy" in metric else score(round(value, 3))

    @cached_property
    def spreads(self) -> dict[str, float]:
        """The main score's is taken over the rows, as on the pruning curve."""
        spreads = metrics.standard_errors(self.actual, self.predicted, self.task, self.groups)
        each = metrics.losses(self.rows.y, self.predicted, self.task)
        loss = metrics.mean_loss(float(each.sum()), float(each @ each), len(each))
        error = metrics.root_of(*loss)[1] if self.task == "regression" else loss[1]
        return spreads | {self.headline: error}

    @cached_property
    def baseline(self) -> float:
        guesses = np.full(len(self.predicted), self.guess)
        return metrics.measure(self.actual, guesses, self.task)[self.headline]

    @cached_property
    def rare_class(self) -> tuple[int, int, int, int] | None:
        """Of two uneven classes: the smaller, its rows, the rows called so, and those rightly."""
        if len(self.rows.schema.classes) != 2 or self.method == "leave_one_out":
            return None
        table, rare = metrics.confusion(self.actual, self.predicted, 2), 1 - int(self.guess)
        rows, called = int(table[rare].sum()), int(table[:, rare].sum())
        return (rare, rows, called, int(table[rare, rare])) if 0 < 3 * rows < table.sum() else None

    @property
    def is_too_small(self) -> bool:
        """Whether there are too few rows to tell a lead from noise."""
        return self.method == "leave_one_out" or self.rows.n_rows <= LEAVE_ONE_OUT_UP_TO

    def beats(self, other: "Evaluation") -> bool:
        """Whether its lead on the same rows is more than twice the noise."""
        mine = metrics.losses(self.actual, self.predicted, self.task)
        lead = metrics.losses(self.actual, other.predicted, self.task) - mine
        if self.is_too_small:
            return False
        noise = lead.std(ddof=1) / math.sqrt(len(lead))
        if self.method == "folds":
            # Folds share training rows, which Nadeau and Bengio's factor allows for.
            by_fold, k = np.bincount(self.groups, lead) / np.bincount(self.groups), self.n_groups
            noise = max(noise, by_fold.std(ddof=1) * math.sqrt(1 / k + 1 / (k - 1)))
        return bool(lead.mean() > 2 * noise)


def cross_validate(fit: Fit, progress: Progress | None = None, folds: int = FOLDS) -> Evaluation:
    """Fits again by the same options, pruning included, without each fold in turn."""
    dataset = fit.source
    numbers, predicted = assign_folds(dataset, folds), np.empty(dataset.n_rows)
    for left_out, fold_fit in fold_fits(fit, numbers, progress):
        predicted[left_out] = predict(fold_fit.tree, dataset.x.take(left_out, axis=1))
    method: Literal["folds", "leave_one_out"] = "folds"
    if numbers.max() + 1 == dataset.n_rows:
        method = "leave_one_out"
    return Evaluation(method, dataset, predicted, numbers, _guess(dataset))


def score_on(fit: Fit, test: Dataset) -> Evaluation:
    groups = fold_numbers(test, min(test.n_rows, 10))
    return Evaluation("test", test, predict(fit.tree, test.x), groups, _guess(fit.source))


def row_losses(tree: Tree, rows: Dataset) -> Floats:
    """Each row's 1 for a wrong class or its squared error, when the tree predicts it.

    That is not what the leaves count, where rows with gaps were divided among them.
    """
    return metrics.losses(rows.y, predict(tree, rows.x), rows.schema.task)


def training_score(fit: Fit) -> float:
    """The accuracy or the RMSE."""
    loss = float(row_losses(fit.tree, fit.dataset).mean())
    return math.sqrt(loss) if fit.tree.schema.task == "regression" else 1 - loss


def assign_folds(dataset: Dataset, folds: int = FOLDS) -> Longs:
    if dataset.n_rows < 2:
        raise DataError("score.too_few_rows")
    tiny = dataset.n_rows <= LEAVE_ONE_OUT_UP_TO
    return fold_numbers(dataset, dataset.n_rows if tiny else min(folds, dataset.n_rows))


def fold_fits(fit: Fit, numbers: Longs, progress: Progress | None) -> Iterator[tuple[Longs, Fit]]:
    """For each fold, its rows and the fit made without them."""
    count = int(numbers.max()) + 1
    for fold in range(count):
        training = fit.source.take(np.flatnonzero(numbers != fold))
        step = part_of(progress, fold, count)
        yield np.flatnonzero(numbers == fold), learn(training, fit.options, step)


def part_of(progress: Progress | None, part: int, parts: int) -> Progress | None:
    """Reports one of several equal pieces of work as progress of the whole."""
    return progress and (lambda done: progress((part + done) / parts))


def _guess(dataset: Dataset) -> float:
    if dataset.schema.task == "regression":
        return float(dataset.y.mean())
    return float(np.bincount(dataset.y.astype(int)).argmax())
