"""A dataset in the form that the kernels take: facts about its features, and its rows sorted."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from dtviz.dataset.encoding import Dataset
from dtviz.kernels import Floats, Longs, Records
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine.buffers import FEATURE, Data, NodeRows, Request
from dtviz.learn.engine.sorted_lists import keep_branch
from dtviz.learn.engine.sorting import first_rows, sort_features
from dtviz.learn.engine.subtree import GrowingSubtree

WORTH_A_THREAD = 100_000  # cells
_MOST_REUSED = 500_000  # cells; for more, each thread would hold too much memory between fits
_TINY_RANGE = 1e-3


class SortedTable:
    """Sorts a dataset once, for any number of trees that are grown on parts of it."""

    def __init__(self, dataset: Dataset, threads: int = 1) -> None:
        self._positions, self._lists = dataset.positions, np.empty(dataset.x.shape, np.int64)
        _sort(dataset.x, self._lists, threads)
        self._own = threading.local()

    def lists_for(self, part: Dataset) -> Longs:
        """``part`` has some of the rows, in the same order. The next call may reuse the array."""
        places = np.zeros(self._positions[-1] + 1, np.int32)  # as if `part` were a second branch
        places[part.positions] = 2 * np.arange(part.n_rows) + 1
        kept = self._reused("lists", part)
        keep_branch(self._lists.ravel(), places[self._positions], 1, kept)
        return kept

    def spare_for(self, part: Dataset) -> NodeRows:
        """Room for the root's children."""
        return NodeRows.empty(part.n_rows, 0)._replace(lists=self._reused("spare", part))

    def _reused(self, name: str, part: Dataset) -> Longs:
        """Fresh memory would first be cleared by the system, which takes a tenth of a fit."""
        if self._lists.size > _MOST_REUSED:
            return np.empty(part.x.size, np.int64)
        if not hasattr(self._own, name):
            setattr(self._own, name, np.empty(self._lists.size, np.int64))
        words: Longs = getattr(self._own, name)
        return words[: part.x.size]


class TrainingRows:
    """``costs`` are taken as weights on the classes."""

    def __init__(
        self, dataset: Dataset, config: GrowthConfig, costs: Floats | None, threads: int
    ) -> None:
        self.dataset, self.costs = dataset, costs
        self.threads = threads if dataset.x.size > WORTH_A_THREAD else 1
        self.n_values = max(len(dataset.schema.classes), 1)
        counts = np.empty(0) if dataset.counts is None else dataset.counts
        self.data = Data(dataset.x, counts, _features(dataset, config), np.empty(0, np.int32))
        self._snaps = config.snap_thresholds

    @cached_property
    def weights(self) -> Floats:
        return self.dataset.weights_with(self.costs)

    def root(self, table: SortedTable | None = None) -> NodeRows:
        """All the rows. Notes their distinct values too, if thresholds are to be among them."""
        ids = np.arange(self.dataset.n_rows)
        rows = self._rows(ids, 1.0, table.lists_for(self.dataset) if table else None)
        lists = rows.lists.reshape(self.dataset.x.shape)
        if table is None:
            _sort(self.dataset.x, lists, self.threads)
        if self._snaps:
            firsts, starts = first_rows(lists)
            features = self.data.features
            features["first_start"], features["first_end"] = starts[:-1], starts[1:]
            self.data = self.data._replace(first_rows=firsts)
        return rows

    def part(self, ids: Longs, fractions: Floats, feature: int | None = None) -> NodeRows:
        """Some of the rows. Given a feature, only its list is filled."""
        wanted = slice(None) if feature is None else slice(feature, feature + 1)
        rows, x = self._rows(ids, fractions, None), self.dataset.x[wanted]
        lists = rows.lists.reshape(len(self.dataset.x), len(ids))[wanted]
        _sort(x if len(ids) == x.shape[1] else x.take(ids, axis=1), lists, self.threads)
        return rows

    def search(
        self, rows: NodeRows, config: GrowthConfig, feature: int = -1, curves: Floats | None = None
    ) -> GrowingSubtree:
        """Runs the search on one node's rows, for all features or one, and splits nothing."""
        request = Request(one_split=True, explain=True, feature=feature)
        subtree = GrowingSubtree(self.data, config, self.n_values, rows, request)
        subtree.advance(curves)
        return subtree

    def _rows(self, ids: Longs, fractions: Floats | float, lists: Longs | None) -> NodeRows:
        if lists is None:
            lists = np.empty(len(ids) * len(self.dataset.x), np.int64)
        return NodeRows(
            ids.astype(np.int32), self.weights[ids] * fractions, self.dataset.y[ids], lists
        )


def _features(dataset: Dataset, config: GrowthConfig) -> Records:
    features = np.zeros(len(dataset.x), FEATURE)
    features["n_categories"] = dataset.n_categories
    features["ordered"] = [column.ordered for column in dataset.schema.features]
    many = dataset.n_categories > config.many_valued * dataset.n_cases - config.epsilon
    features["in_average"], features["scale"] = ~many | many.all(), 1.0
    if config.min_gap:
        # J48 never parts values within 1e-5, and so could not cut a column of tiny values at all.
        with np.errstate(all="ignore"):
            ranges = np.fmax.reduce(dataset.x, axis=1) - np.fmin.reduce(dataset.x, axis=1)
        tiny = (ranges > 0) & (ranges < _TINY_RANGE)
        features["scale"][tiny] = 10 ** np.floor(np.log10(ranges[tiny]))
    return features


def _sort(x: Floats, lists: Longs, threads: int) -> None:
    if threads == 1 or len(x) == 1 or x.size <= WORTH_A_THREAD:
        sort_features(x, lists)
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(sort_features, np.array_split(x, threads), np.array_split(lists, threads)))
