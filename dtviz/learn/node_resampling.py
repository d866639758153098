"""Searches one node of a fit again and again, on resamples of its rows."""

from dataclasses import replace

import numpy as np

from dtviz.dataset.encoding import Dataset
from dtviz.kernels import Floats, Records
from dtviz.learn.candidates import Verdict
from dtviz.learn.engine.training_rows import SortedTable, TrainingRows
from dtviz.learn.fitting import Fit


class NodeResampler:
    """``rows`` are those of the fit that reach the node. They are sorted only once."""

    def __init__(self, fit: Fit, rows: Dataset, fractions: Floats) -> None:
        if (fractions < 1).any():
            rows = replace(rows, weights=fractions * rows.row_weights / rows.row_counts)
        self._rows, self._config, self._costs = rows, fit.config, fit.training.costs
        self._table = SortedTable(rows, fit.threads)

    def search(self, counts: Floats) -> tuple[int, Floats]:
        """With each row taken so many times: the feature that wins, or -1 if none does, and each
        feature's best threshold, or NaN if it has none."""
        candidates = self._candidates(self._rows.with_counts(counts))
        chosen = np.flatnonzero(candidates["verdict"] == Verdict.CHOSEN)
        return int(chosen[0]) if len(chosen) else -1, candidates["threshold"].copy()

    def best_gain(self, targets: Floats) -> float:
        """Of any feature, if the rows had these targets."""
        return float(self._candidates(replace(self._rows, y=targets))["gain"].max())

    def _candidates(self, rows: Dataset) -> Records:
        training = TrainingRows(rows, self._config, self._costs, 1)
        return training.search(training.root(self._table), self._config).out.candidates
