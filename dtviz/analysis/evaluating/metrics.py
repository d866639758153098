"""How good predictions are. Classes are codes from 0, and -1 is a class the tree never saw.

Every score is a weighted one. Without counts or weights, each row's weight is 1.
"""

import math

import numpy as np

from dtviz.dataset.schema import Task
from dtviz.dataset.weights import weighted_sum
from dtviz.kernels import Flags, Floats, Longs

METRICS = {
    "classification": ("accuracy", "balanced_accuracy", "macro_f1"),
    "regression": ("rmse", "mae", "r2"),
}


def losses(actual: Floats, predicted: Floats, task: Task) -> Floats:
    """For each row, 1 for a wrong class, or the squared error."""
    with np.errstate(over="ignore"):
        return (actual - predicted) ** 2 if task == "regression" else (actual != predicted) * 1.0


def measure(actual: Floats, predicted: Floats, task: Task, weights: Floats) -> dict[str, float]:
    shares = weights / weights.sum()
    if task == "regression":
        squared = weighted_sum(losses(actual, predicted, task), shares)
        variance = weighted_sum((actual - np.average(actual, weights=weights)) ** 2, shares)
        r2 = 1 - squared / variance if variance else float(squared == 0)
        values = math.sqrt(squared), weighted_sum(np.abs(actual - predicted), shares), r2
    else:
        size, right = int(max(actual.max(), predicted.max())) + 2, actual == predicted
        rows, guesses, hits = (
            np.bincount(codes.astype(int) + 1, amounts, size)
            for codes, amounts in (
                (actual, weights),
                (predicted, weights),
                (actual, weights * right),
            )
        )
        met, named = rows > 0, rows + guesses > 0
        f1 = 2 * hits[named] / (rows + guesses)[named]
        values = hits.sum() / rows.sum(), (hits[met] / rows[met]).mean(), f1.mean()
    return dict(zip(METRICS[task], map(float, values), strict=True))


def misranked(is_positive: Flags, ranks: Longs, weights: Floats) -> Floats:
    """For each row, the share of the other class that is ranked on the wrong side of it.

    A tie counts half. Over the rows of either class, the mean of this is 1 − AUC.
    """
    positives, negatives = (
        np.bincount(ranks, weights * side / weights[side].sum())
        for side in (is_positive, ~is_positive)
    )
    negatives_above = 1 - negatives.cumsum() + negatives / 2
    positives_below = positives.cumsum() - positives / 2
    return np.asarray(np.where(is_positive, negatives_above[ranks], positives_below[ranks]), float)


def root_of(mean: float, error: float) -> tuple[float, float]:
    """From a mean squared error and its standard error to the same for the RMSE."""
    return math.sqrt(mean), error / (2 * math.sqrt(mean)) if mean else 0.0


def standard_errors(
    actual: Floats, predicted: Floats, task: Task, weights: Floats, groups: Longs
) -> dict[str, float]:
    """By the jackknife: how far each score moves when one group of rows is left out."""
    count = int(groups.max()) + 1
    if count < 2:
        return dict.fromkeys(METRICS[task], math.nan)
    without = [measure(actual, predicted, task, weights * (groups != g)) for g in range(count)]
    with np.errstate(all="ignore"):
        return {
            name: float(np.std([scores[name] for scores in without]) * math.sqrt(count - 1))
            for name in METRICS[task]
        }


def confusion(actual: Floats, predicted: Floats, n_classes: int, weights: Floats) -> Floats:
    """Actual classes down, predicted ones across. A last row holds any unseen classes."""
    cells = (np.where(actual < 0, n_classes, actual) * n_classes + predicted).astype(int)
    size = n_classes * (n_classes + bool((actual < 0).any()))
    return np.bincount(cells, weights, size).reshape(-1, n_classes).astype(float)
