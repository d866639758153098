"""Grows a whole tree: sorts the rows, shares subtrees among threads and joins them up."""

from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtviz.dataset.encoding import Dataset
from dtviz.kernels import Floats, Longs
from dtviz.learn.config import VARIANCE, GrowthConfig
from dtviz.learn.engine.buffers import Data, Request, Rows
from dtviz.learn.engine.joining import FinishedSubtrees
from dtviz.learn.engine.sorting import first_rows, sort_features
from dtviz.learn.engine.subtree import GrowingSubtree
from dtviz.learn.impurity import class_impurity, errors_of
from dtviz.learn.progress import Progress
from dtviz.tree.arrays import Path, Stop, Tree

Forced = Mapping[Path, tuple[int, float] | None]  # a feature and a threshold or NaN; None stops

_WORTH_A_THREAD = 100_000  # cells


@dataclass
class _Job:
    path: Path
    subtree: GrowingSubtree
    slot: tuple[int, int]  # the finished part, and the node in it, that this subtree replaces
    by_hand: bool


class Grower:
    """Grows one dataset by one configuration, and can search any of its nodes again."""

    def __init__(
        self, dataset: Dataset, config: GrowthConfig, forced: Forced, threads: int = 1
    ) -> None:
        self.dataset, self.forced = dataset, forced
        self.threads = threads if dataset.x.size > _WORTH_A_THREAD else 1
        self.n_values = max(len(dataset.schema.classes), 1)
        if config.leaf_price > 0:
            config = config._replace(leaf_price=config.leaf_price * self._root_cost(config))
        self.config = config
        n_categories = dataset.n_categories
        # A job for each of thousands of branches would cost more than the threads save.
        self._can_share = self.threads > 1 and (config.subsets or int(n_categories.max()) <= 100)
        many = n_categories > config.many_valued * dataset.n_rows - config.epsilon
        no_rows, no_starts = np.empty(0, np.int32), np.empty(0, np.int64)
        self.data = Data(dataset.x, n_categories, ~many | many.all(), no_rows, no_starts)

    def grow(self, progress: Progress | None = None) -> Tree:
        tree = self._grow(self.config, progress)
        lazy = self.config.max_surrogates and not self.config.all_surrogates
        return replace(tree, regrow=self.with_all_surrogates) if lazy else tree

    def with_all_surrogates(self) -> Tree:
        return self._complete_tree

    @cached_property
    def _complete_tree(self) -> Tree:
        return self._grow(self.config._replace(all_surrogates=True), None)

    def sorted_rows(
        self, ids: Longs | None, weights: Floats | None = None, feature: int | None = None
    ) -> Rows:
        """These rows, or all, with their sorted lists. Given a feature, only its list is filled."""
        wanted = slice(None) if feature is None else slice(feature, feature + 1)
        x, y = self.dataset.x[wanted], self.dataset.y
        if ids is not None:
            x, y = x.take(ids, axis=1), y[ids]
        rows = Rows.empty(len(y), len(self.dataset.x))
        rows.ids[:] = np.arange(len(y)) if ids is None else ids
        rows.weights[:], rows.targets[:] = 1.0 if weights is None else weights, y
        lists = rows.lists.reshape(len(self.dataset.x), len(y))[wanted]
        if self.threads == 1 or len(x) == 1 or x.size <= _WORTH_A_THREAD:
            sort_features(x, lists)
        else:
            shares = np.array_split(x, self.threads), np.array_split(lists, self.threads)
            with ThreadPoolExecutor(self.threads) as pool:
                list(pool.map(sort_features, *shares))
        return rows

    def search(
        self,
        rows: Rows,
        config: GrowthConfig,
        feature: int = -1,
        threshold: float = np.nan,
        curve: Floats | None = None,
    ) -> GrowingSubtree:
        """Runs the search on one node's rows, for all features or one, and splits nothing."""
        request = Request(True, True, feature, threshold)
        subtree = GrowingSubtree(self.data, config, self.n_values, rows, request)
        subtree.advance(curve)
        return subtree

    def _config_for(self, rows: Rows, feature: int, threshold: float) -> GrowthConfig | None:
        """What a split chosen by hand can be made under: the size limits yield to it."""
        for config in (self.config, self.config.without_size_limits()):
            if self.search(rows, config, feature, threshold).out.nodes[0]["n_children"]:
                return config
        return None

    def _grow(self, config: GrowthConfig, progress: Progress | None) -> Tree:
        finished = FinishedSubtrees(self.dataset, config)
        todo = [self._job((), self._root_rows(), None, config, (-1, 0))]
        running: dict[Future[None], _Job] = {}
        with ThreadPoolExecutor(self.threads) as pool:
            while todo or running:
                todo += [
                    following
                    for job in self._take_turns(todo, running, pool)
                    for following in self._after_turn(job, config, finished)
                ]
                subtrees = [job.subtree for job in (*todo, *running.values())]
                finished.check_limits(subtrees)
                if progress:
                    waiting = sum(subtree.waiting_weight for subtree in subtrees)
                    progress(max(0.0, 1 - waiting / self.dataset.n_rows))
        return finished.join()

    def _root_rows(self) -> Rows:
        """Sorts the table, and notes its distinct values if thresholds are to be among them."""
        rows, x = self.sorted_rows(None), self.dataset.x
        if self.config.snap_thresholds:
            firsts, starts = first_rows(rows.lists.reshape(x.shape))
            self.data = self.data._replace(first_rows=firsts, first_starts=starts)
        return rows

    def _take_turns(
        self, todo: list[_Job], running: dict[Future[None], _Job], pool: ThreadPoolExecutor
    ) -> list[_Job]:
        """Starts waiting jobs, the largest first, and returns those whose turn is over."""
        if self.threads == 1:
            todo[-1].subtree.advance()
            return [todo.pop()]
        todo.sort(key=lambda job: job.subtree.size)
        while todo and len(running) <= self.threads:
            job = todo.pop()
            running[pool.submit(job.subtree.advance)] = job
        over = wait(running, return_when=FIRST_COMPLETED).done
        for future in over:
            future.result()  # raises what the thread raised
        return [running.pop(future) for future in over]

    def _job(
        self,
        path: Path,
        rows: Rows,
        spare: Rows | None,
        config: GrowthConfig,
        slot: tuple[int, int],
    ) -> _Job:
        """Large nodes, and those on the way to an override, are split one at a time."""
        large = len(rows.lists) > max(_WORTH_A_THREAD, self.dataset.x.size / (4 * self.threads))
        request = Request(alone=self._can_share and large and len(path) < 12)
        if any(target[: len(path)] == path for target in self.forced):
            request, config = Request(alone=True), config._replace(leaf_price=-1.0)
        by_hand = False
        if path in self.forced:
            if (choice := self.forced[path]) is None:
                by_hand, config = True, config._replace(max_depth=0)
            elif obeying := self._config_for(rows, *choice):
                by_hand, request = True, Request(True, False, *choice)
                config = obeying._replace(all_surrogates=config.all_surrogates)
        subtree = GrowingSubtree(
            self.data, config, self.n_values, rows, request, depth=len(path), spare=spare
        )
        return _Job(path, subtree, slot, by_hand)

    def _after_turn(
        self, job: _Job, config: GrowthConfig, finished: FinishedSubtrees
    ) -> list[_Job]:
        """The jobs that follow from this one."""
        if not job.subtree.finished:
            return [job]
        root = job.subtree.out.nodes[0]
        root["forced"] = job.by_hand
        if job.by_hand and not root["n_children"]:
            root["stop"] = Stop.BY_HAND
        part = finished.add(job.subtree, job.slot)
        return [
            self._job((*job.path, node - 1), rows, spare, config, (part, node))
            for node, rows, spare in job.subtree.children()
        ]

    def _root_cost(self, config: GrowthConfig) -> float:
        y = self.dataset.y
        if config.impurity == VARIANCE:
            return float(y.var() * len(y))
        totals = np.bincount(y.astype(np.int64)).astype(float)
        if config.cost_is_impurity:
            return class_impurity(totals, float(len(y)), config, np.empty(0))
        return float(errors_of(totals))
