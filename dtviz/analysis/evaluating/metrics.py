"""How good predictions are. Classes are codes from 0, and -1 is a class the tree never saw."""

import math

import numpy as np

from dtviz.dataset.schema import Task
from dtviz.kernels import Floats, Longs

METRICS = {
    "classification": ("accuracy", "balanced_accuracy", "macro_f1"),
    "regression": ("rmse", "mae", "r2"),
}


def losses(actual: Floats, predicted: Floats, task: Task) -> Floats:
    """For each row, 1 for a wrong class, or the squared error."""
    with np.errstate(over="ignore"):
        return (actual - predicted) ** 2 if task == "regression" else (actual != predicted) * 1.0


def measure(actual: Floats, predicted: Floats, task: Task) -> dict[str, float]:
    if task == "regression":
        scale = float(np.abs(actual).max()) or 1.0  # keeps the squares of extreme values finite
        scale = scale if not 1e-100 < scale < 1e100 else 1.0
        errors = actual / scale - predicted / scale
        squared, variance = float(np.mean(errors**2)), float(np.var(actual / scale))
        r2 = 1 - squared / variance if variance else float(squared == 0)
        values = math.sqrt(squared) * scale, float(np.abs(errors).mean()) * scale, r2
    else:
        size = int(max(actual.max(), predicted.max())) + 2
        rows, guesses, hits = (
            np.bincount(codes.astype(int) + 1, minlength=size)
            for codes in (actual, predicted, actual[actual == predicted])
        )
        met, named = rows > 0, rows + guesses > 0
        f1 = 2 * hits[named] / (rows + guesses)[named]
        values = hits.sum() / len(actual), (hits[met] / rows[met]).mean(), f1.mean()
    return dict(zip(METRICS[task], map(float, values), strict=True))


def mean_loss(total: float, squares: float, rows: int) -> tuple[float, float]:
    """From the sums of the rows' losses and of their squares: the mean and its standard error."""
    return total / rows, math.sqrt(max(squares - total * total / rows, 0)) / rows


def root_of(mean: float, error: float) -> tuple[float, float]:
    """From a mean squared error and its standard error to the same for the RMSE."""
    return math.sqrt(mean), error / (2 * math.sqrt(mean)) if mean else 0.0


def standard_errors(
    actual: Floats, predicted: Floats, task: Task, groups: Longs
) -> dict[str, float]:
    """By the jackknife: how far each score moves when one group of rows is left out."""
    count = int(groups.max()) + 1
    if count < 2:
        return dict.fromkeys(METRICS[task], math.nan)
    without = [measure(actual[groups != g], predicted[groups != g], task) for g in range(count)]
    with np.errstate(all="ignore"):
        return {
            name: float(np.std([scores[name] for scores in without]) * math.sqrt(count - 1))
            for name in METRICS[task]
        }


def confusion(actual: Floats, predicted: Floats, n_classes: int) -> Longs:
    """Actual classes down, predicted ones across. A last row holds any unseen classes."""
    cells = (np.where(actual < 0, n_classes, actual) * n_classes + predicted).astype(int)
    size = n_classes * (n_classes + bool((actual < 0).any()))
    return np.bincount(cells, minlength=size).reshape(-1, n_classes).astype(np.int64)
