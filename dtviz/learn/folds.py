"""Divides rows at random, the same way on every run and with the classes in proportion."""

import numpy as np

from dtviz.dataset.encoding import Dataset
from dtviz.kernels import Flags, Longs


def fold_numbers(dataset: Dataset, n_folds: int, seed: int = 0) -> Longs:
    """Each row's fold."""
    folds = np.empty(dataset.n_rows, np.int64)
    folds[_dealing_order(dataset, seed)] = np.arange(dataset.n_rows) % n_folds
    return folds


def random_share(dataset: Dataset, share: float, seed: int = 0) -> Flags:
    count = min(max(round(share * dataset.n_rows), 1), dataset.n_rows - 1)
    places = (np.arange(count) + 0.5) * dataset.n_rows / max(count, 1)
    picked = np.zeros(dataset.n_rows, bool)
    picked[_dealing_order(dataset, seed)[places.astype(int)]] = True
    return picked


def _dealing_order(dataset: Dataset, seed: int) -> Longs:
    # RandomState's stream is frozen across NumPy versions, so a shared link keeps its tree.
    order = np.random.RandomState(seed).permutation(dataset.n_rows).astype(np.int64)
    if dataset.schema.task == "regression":
        return order
    return order[np.argsort(dataset.y[order].astype(np.int16), kind="stable")]
