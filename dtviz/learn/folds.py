"""Divides cases at random, the same way on every run and with the classes in proportion.

A row with a count stands for that many cases, which are dealt one by one. Copies of a row stay
in one fold, or a tree would be scored on rows that it was grown from.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtviz.dataset.copies import EqualRows
from dtviz.dataset.encoding import Dataset
from dtviz.kernels import Floats, Longs

_MOST_LISTED = 2_000_000  # counted cases; more are shared out by binomial draws


@dataclass(frozen=True, eq=False)
class Folds:
    """Each entry is a row, or the part of a counted row that lies in one fold."""

    dataset: Dataset
    numbers: Longs  # each entry's fold
    rows: Longs
    counts: Floats

    def __len__(self) -> int:
        return int(self.numbers.max()) + 1

    @cached_property
    def cases(self) -> Dataset:
        """The dataset with a row for each entry."""
        if len(self.rows) == self.dataset.n_rows:
            return self.dataset
        return replace(self.dataset.take(self.rows), counts=self.counts)

    def held_out(self, fold: int) -> Longs:
        """Positions in ``cases``."""
        return np.flatnonzero(self.numbers == fold)

    def training(self, fold: int) -> Dataset:
        counts = np.bincount(self.rows, self.counts * (self.numbers != fold), self.dataset.n_rows)
        return self.dataset.with_counts(counts.astype(float))


def deal(dataset: Dataset, n_folds: int, seed: int = 0) -> Folds:
    """Into ``n_folds``, or fewer if there are not enough cases."""
    equal, every = EqualRows(dataset), np.arange(dataset.n_rows)
    if equal.are_copies and len(equal.firsts) > 1:
        numbers = _dealt(dataset, equal.firsts, n_folds, seed)[equal.groups]
        return Folds(dataset, numbers, every, dataset.row_counts)
    if dataset.counts is None:
        numbers, cases = np.empty(dataset.n_rows, np.int64), equal.in_groups
        numbers[cases] = _dealt(dataset, cases, n_folds, seed)
        return Folds(dataset, numbers, every, dataset.row_counts)
    table = np.zeros((dataset.n_rows, n_folds))
    if dataset.n_cases > _MOST_LISTED:
        shares, counts = np.full(n_folds, 1 / n_folds), dataset.counts.astype(np.int64)
        table[:] = np.random.default_rng(seed).multinomial(counts, shares)
    else:  # listed as the repeated rows would be, so that both give the same folds
        cases = np.repeat(equal.in_groups, dataset.counts[equal.in_groups].astype(np.int64))
        np.add.at(table, (cases, _dealt(dataset, cases, n_folds, seed)), 1)
    rows, numbers = np.nonzero(table)
    return Folds(dataset, numbers, rows, table[rows, numbers])


def random_share(dataset: Dataset, share: float, seed: int = 0) -> Floats:
    """How many of each row's cases are picked."""
    counts = dataset.row_counts.astype(np.int64)
    if dataset.counts is not None and dataset.n_cases > _MOST_LISTED:
        return np.asarray(np.random.default_rng(seed).binomial(counts, share), float)
    cases = np.repeat(np.arange(dataset.n_rows), counts)
    count = min(max(round(share * len(cases)), 1), len(cases) - 1)
    places = (np.arange(count) + 0.5) * len(cases) / max(count, 1)
    picked = cases[_dealing_order(dataset, cases, seed)[places.astype(int)]]
    return np.bincount(picked, minlength=dataset.n_rows).astype(float)


def _dealt(dataset: Dataset, cases: Longs, n_folds: int, seed: int) -> Longs:
    """Each case's fold. ``cases`` are rows, which may repeat."""
    folds = np.empty(len(cases), np.int64)
    folds[_dealing_order(dataset, cases, seed)] = np.arange(len(cases)) % n_folds
    return folds


def _dealing_order(dataset: Dataset, cases: Longs, seed: int) -> Longs:
    # RandomState's stream is frozen across NumPy versions, so a shared link keeps its tree.
    order = np.random.RandomState(seed).permutation(len(cases)).astype(np.int64)
    if dataset.schema.task == "regression":
        return order
    return order[np.argsort(dataset.y[cases[order]].astype(np.int16), kind="stable")]
