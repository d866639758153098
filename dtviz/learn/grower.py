"""Grows a whole tree: sorts the rows, shares subtrees among threads and joins them up."""

from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtviz.dataset.encoding import Dataset
from dtviz.kernels import Floats, Longs
from dtviz.learn.impurity import class_impurity, errors_of
from dtviz.learn.parts import Parts
from dtviz.learn.piece import Piece
from dtviz.learn.rules import VARIANCE, Rules
from dtviz.learn.sorting import first_rows, sort_features
from dtviz.learn.workspace import Data, Request, Rows
from dtviz.tree.arrays import Path, Stop, Tree

Progress = Callable[[float], None]  # told the share of the work done; it may raise to give up
Forced = Mapping[Path, tuple[int, float] | None]  # a feature and a threshold or NaN; None stops

_WORTH_A_THREAD = 100_000  # cells


@dataclass
class _Job:
    path: Path
    piece: Piece
    slot: tuple[int, int]  # the finished part, and the node in it, that this subtree replaces
    by_hand: bool


class Grower:
    """Grows one dataset by one set of rules, and can search any of its nodes again."""

    def __init__(self, dataset: Dataset, rules: Rules, forced: Forced, threads: int = 1) -> None:
        self.dataset, self.forced = dataset, forced
        self.threads = threads if dataset.x.size > _WORTH_A_THREAD else 1
        self.n_values = max(len(dataset.schema.classes), 1)
        if rules.leaf_price > 0:
            rules = rules._replace(leaf_price=rules.leaf_price * self._root_cost(rules))
        self.rules = rules
        n_categories = dataset.n_categories
        # A piece for each of thousands of branches would cost more than the threads save.
        self._can_share = self.threads > 1 and (rules.subsets or int(n_categories.max()) <= 100)
        many = n_categories > rules.many_valued * dataset.n_rows - rules.epsilon
        no_rows, no_starts = np.empty(0, np.int32), np.empty(0, np.int64)
        self.data = Data(dataset.x, n_categories, ~many | many.all(), no_rows, no_starts)

    def grow(self, progress: Progress | None = None) -> Tree:
        tree = self._grow(self.rules, progress)
        lazy = self.rules.max_surrogates and not self.rules.all_surrogates
        return replace(tree, regrow=self.with_all_surrogates) if lazy else tree

    def with_all_surrogates(self) -> Tree:
        return self._complete_tree

    @cached_property
    def _complete_tree(self) -> Tree:
        return self._grow(self.rules._replace(all_surrogates=True), None)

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
        rules: Rules,
        feature: int = -1,
        threshold: float = np.nan,
        curve: Floats | None = None,
    ) -> Piece:
        """Runs the search on one node's rows, for all features or one, and splits nothing."""
        request = Request(True, True, feature, threshold)
        piece = Piece(self.data, rules, self.n_values, rows, request)
        piece.advance(curve)
        return piece

    def rules_for(self, rows: Rows, feature: int, threshold: float) -> Rules | None:
        """The rules under which a split chosen by hand can be made: size limits yield to it."""
        for rules in (self.rules, unlimited(self.rules)):
            if self.search(rows, rules, feature, threshold).out.nodes[0]["n_children"]:
                return rules
        return None

    def _grow(self, rules: Rules, progress: Progress | None) -> Tree:
        parts = Parts(self.dataset, rules)
        todo = [self._job((), self._root_rows(), None, rules, (-1, 0))]
        running: dict[Future[None], _Job] = {}
        with ThreadPoolExecutor(self.threads) as pool:
            while todo or running:
                todo += [
                    following
                    for job in self._take_turns(todo, running, pool)
                    for following in self._after_turn(job, rules, parts)
                ]
                pieces = [job.piece for job in (*todo, *running.values())]
                parts.check_limits(pieces)
                if progress:
                    waiting = sum(piece.waiting_weight for piece in pieces)
                    progress(max(0.0, 1 - waiting / self.dataset.n_rows))
        return parts.join()

    def _root_rows(self) -> Rows:
        """Sorts the table, and notes its distinct values if thresholds are to be among them."""
        rows, x = self.sorted_rows(None), self.dataset.x
        if self.rules.snap_thresholds:
            firsts, starts = first_rows(rows.lists.reshape(x.shape))
            self.data = self.data._replace(first_rows=firsts, first_starts=starts)
        return rows

    def _take_turns(
        self, todo: list[_Job], running: dict[Future[None], _Job], pool: ThreadPoolExecutor
    ) -> list[_Job]:
        """Starts waiting jobs, the largest first, and returns those whose turn is over."""
        if self.threads == 1:
            todo[-1].piece.advance()
            return [todo.pop()]
        todo.sort(key=lambda job: job.piece.size)
        while todo and len(running) <= self.threads:
            job = todo.pop()
            running[pool.submit(job.piece.advance)] = job
        over = wait(running, return_when=FIRST_COMPLETED).done
        for future in over:
            future.result()  # raises what the thread raised
        return [running.pop(future) for future in over]

    def _job(
        self, path: Path, rows: Rows, spare: Rows | None, rules: Rules, slot: tuple[int, int]
    ) -> _Job:
        """Large nodes, and those on the way to an override, are split one at a time."""
        large = len(rows.lists) > max(_WORTH_A_THREAD, self.dataset.x.size / (4 * self.threads))
        request = Request(alone=self._can_share and large and len(path) < 12)
        if any(target[: len(path)] == path for target in self.forced):
            request, rules = Request(alone=True), rules._replace(leaf_price=-1.0)
        by_hand = False
        if path in self.forced:
            if (choice := self.forced[path]) is None:
                by_hand, rules = True, rules._replace(max_depth=0)
            elif obeying := self.rules_for(rows, *choice):
                by_hand, request = True, Request(True, False, *choice)
                rules = obeying._replace(all_surrogates=rules.all_surrogates)
        piece = Piece(self.data, rules, self.n_values, rows, request, depth=len(path), spare=spare)
        return _Job(path, piece, slot, by_hand)

    def _after_turn(self, job: _Job, rules: Rules, parts: Parts) -> list[_Job]:
        """The jobs that follow from this one."""
        if not job.piece.finished:
            return [job]
        root = job.piece.out.nodes[0]
        root["forced"] = job.by_hand
        if job.by_hand and not root["n_children"]:
            root["stop"] = Stop.BY_HAND
        part = parts.add(job.piece, job.slot)
        return [
            self._job((*job.path, node - 1), rows, spare, rules, (part, node))
            for node, rows, spare in job.piece.children()
        ]

    def _root_cost(self, rules: Rules) -> float:
        y = self.dataset.y
        if rules.impurity == VARIANCE:
            return float(y.var() * len(y))
        totals = np.bincount(y.astype(np.int64)).astype(float)
        if rules.cost_is_impurity:
            return class_impurity(totals, float(len(y)), rules, np.empty(0))
        return float(errors_of(totals))


def unlimited(rules: Rules) -> Rules:
    """The same measures, with every cut allowed."""
    return rules._replace(min_leaf=0.0, side_share=0.0, min_gap=0.0)
