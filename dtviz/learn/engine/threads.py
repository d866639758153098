"""Grows a whole tree: shares its subtrees among threads, and joins them up."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np

from dtviz.dataset.weights import weighted_sum
from dtviz.learn.config import NO_LIMIT, GrowthConfig
from dtviz.learn.engine.buffers import NodeRows, Request
from dtviz.learn.engine.joining import FinishedSubtrees
from dtviz.learn.engine.subtree import GrowingSubtree
from dtviz.learn.engine.training_rows import WORTH_A_THREAD, SortedTable, TrainingRows
from dtviz.learn.hand_splits import HandChoices, split_by_hand
from dtviz.learn.impurity import class_impurity, errors_of
from dtviz.learn.progress import Progress
from dtviz.tree.arrays import Path, Stop, Tree
from dtviz.tree.builder import without_cost_weights
from dtviz.tree.splits import Chooser


@dataclass
class _Job:
    path: Path
    subtree: GrowingSubtree
    slot: tuple[int, int]  # the finished part, and the node in it, that this subtree replaces


class Grower:
    def __init__(self, training: TrainingRows, config: GrowthConfig, by_hand: HandChoices) -> None:
        self._training, self._by_hand = training, by_hand
        if config.leaf_price > 0:
            config = config._replace(leaf_price=config.leaf_price * _root_cost(training, config))
        self._config = config
        # A job for each of thousands of branches would cost more than the threads save.
        few_branches = config.subsets or int(training.dataset.n_categories.max()) <= 100
        self._threads = training.threads if few_branches and config.max_leaves == NO_LIMIT else 1

    def grow(self, progress: Progress | None = None, table: SortedTable | None = None) -> Tree:
        finished = FinishedSubtrees(self._training.dataset, self._config)
        spare = table.spare_for(self._training.dataset) if table else None
        todo = [self._job((), self._training.root(table), spare, (-1, 0))]
        running: dict[Future[None], _Job] = {}
        total, done = todo[0].subtree.waiting_weight, 0.0
        with ThreadPoolExecutor(self._threads) as pool:
            while todo or running:
                todo += [
                    following
                    for job in self._take_turns(todo, running, pool)
                    for following in self._after_turn(job, finished)
                ]
                subtrees = [job.subtree for job in (*todo, *running.values())]
                finished.check_limits(subtrees)
                if progress:
                    done = max(done, 1 - sum(one.waiting_weight for one in subtrees) / total)
                    progress(done)
        return without_cost_weights(finished.join(), self._training.costs)

    def _take_turns(
        self, todo: list[_Job], running: dict[Future[None], _Job], pool: ThreadPoolExecutor
    ) -> list[_Job]:
        """Starts waiting jobs, the largest first, and returns those whose turn is over."""
        if self._threads == 1 or (len(todo) == 1 and not running):
            todo[-1].subtree.advance()
            return [todo.pop()]
        todo.sort(key=lambda job: job.subtree.size)
        while todo and len(running) <= self._threads:
            job = todo.pop()
            running[pool.submit(job.subtree.advance)] = job
        over = wait(running, return_when=FIRST_COMPLETED).done
        for future in over:
            future.result()  # raises what the thread raised
        return [running.pop(future) for future in over]

    def _job(
        self, path: Path, rows: NodeRows, spare: NodeRows | None, slot: tuple[int, int]
    ) -> _Job:
        """Large nodes, and those on the way to a choice made by hand, are split one at a time."""
        training, config, given = self._training, self._config, None
        large = len(rows.lists) > max(WORTH_A_THREAD, training.dataset.x.size / (4 * self._threads))
        alone = self._threads > 1 and large and len(path) < 12
        if any(target[: len(path)] == path for target in self._by_hand):
            alone, config = True, config._replace(leaf_price=-1.0)
        stops = path in self._by_hand and self._by_hand[path] is None
        if stops:
            config = config._replace(max_depth=0)
        elif (choice := self._by_hand.get(path)) is not None:
            given = split_by_hand(choice, rows, training, config)
        subtree = GrowingSubtree(
            training.data, config, training.n_values, rows, Request(alone), spare
        )
        subtree.root["depth"] = len(path)
        subtree.root["chosen_by"] = Chooser.HAND if stops or given else Chooser.ALGORITHM
        if given:
            subtree.start_with(given.split, given.candidate.gain)
        return _Job(path, subtree, slot)

    def _after_turn(self, job: _Job, finished: FinishedSubtrees) -> list[_Job]:
        """The jobs that follow from this one."""
        if not job.subtree.finished:
            return [job]
        root = job.subtree.root
        if root["chosen_by"] == Chooser.HAND and not root["n_children"]:
            root["stop"] = Stop.BY_HAND
        part = finished.add(job.subtree, job.slot)
        return [
            self._job((*job.path, node - 1), rows, spare, (part, node))
            for node, rows, spare in job.subtree.children()
        ]


def _root_cost(training: TrainingRows, config: GrowthConfig) -> float:
    y, weights = training.dataset.y, training.weights
    if training.dataset.schema.task == "regression":
        return weighted_sum((y - np.average(y, weights=weights)) ** 2, weights)
    totals = np.bincount(y.astype(np.int64), weights).astype(float)
    if config.cost_is_impurity:
        return class_impurity(totals, float(totals.sum()), config, np.empty(0))
    return float(errors_of(totals))
