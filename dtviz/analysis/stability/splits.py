"""How often each feature wins one node when its rows are resampled, and where it is cut."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from dtviz.analysis.explaining.cautions import copied_rows
from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.stability.bootstrap import Bootstrap, Resampling
from dtviz.errors import DataError, require
from dtviz.kernels import Floats
from dtviz.learn.node_resampling import NodeResampler
from dtviz.learn.overrides import is_whole
from dtviz.tree.routing import rows_at

RESAMPLES = 200
_OUTSIDE = 0.025  # of the thresholds, on either side of their band
_WORTH_THREADS = 100_000  # cells


class SplitStability(Resampling[tuple[int, Floats]]):
    """The splits above the node stay as they are. Given a ``feature``, only that one is searched,
    on the same resamples."""

    def __init__(
        self, why: Explanation, resamples: int = RESAMPLES, feature: str | None = None
    ) -> None:
        require("resamples", resamples, is_whole(resamples) and resamples >= 1, "whole", least=1)
        if not why.as_grown.weight:
            raise DataError("stability.no_rows")
        self._fit, self._node = why.fit, why.as_grown.index
        self.features = [feature] if feature else why.fit.tree.schema.names
        n_cells = min(why.as_grown.weight, why.fit.dataset.n_rows) * len(self.features)
        super().__init__(int(resamples), why.fit.threads if n_cells > _WORTH_THREADS else 1)
        self._results: list[tuple[int, Floats]] = []

    @property
    def table(self) -> pd.DataFrame:
        """One row a feature, the most frequent winner first. ``low`` and ``high`` enclose 95% of
        its best thresholds. Resamples in which no split gains anything have no winner."""
        winners, cuts = map(np.array, zip(*self._results, strict=True))
        wins = np.bincount(winners + 1, minlength=len(self.features) + 1)[1:] / len(winners)
        cuts = np.sort(cuts, axis=0)  # NaN comes last
        last = np.maximum((~np.isnan(cuts)).sum(axis=0) - 1, 0)
        outside, each = (last * _OUTSIDE).round().astype(int), np.arange(len(wins))
        columns = {"wins": wins, "low": cuts[outside, each], "high": cuts[last - outside, each]}
        table = pd.DataFrame(columns, pd.Index(self.features, name="feature"))
        return table.sort_values("wins", ascending=False, kind="stable")

    def band(self, feature: str) -> tuple[float, float] | None:
        low, high = (float(ends[feature]) for _, ends in self.table[["low", "high"]].items())
        return None if np.isnan(low) else (low, high)

    def _prepare(self) -> Callable[[int], tuple[int, Floats]]:
        dataset = self._fit.dataset
        ids, fractions = rows_at(self._fit.grown, dataset.x, self._node)
        rows = dataset.take(ids) if len(ids) < dataset.n_rows else dataset
        bootstrap = Bootstrap(rows, copies_together=bool(copied_rows(self._fit.source)))
        if self.features != dataset.schema.names:
            rows = rows.only([dataset.schema.names.index(name) for name in self.features])
        resampler = NodeResampler(self._fit, rows, fractions)
        return lambda number: resampler.search(bootstrap.draw(number)[0])

    def _add(self, result: tuple[int, Floats]) -> None:
        self._results.append(result)
