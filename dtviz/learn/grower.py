"""Grows a whole tree: sorts the rows, shares subtrees among threads and joins them up."""

from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtviz.errors import DataError
from dtviz.kernels import Floats, Longs
from dtviz.learn.impurity import class_impurity, errors_of
from dtviz.learn.piece import Piece
from dtviz.learn.rules import VARIANCE, Rules
from dtviz.learn.sorting import first_rows, sort_features
from dtviz.learn.workspace import Data, Output, Request, Rows
from dtviz.limits import limits
from dtviz.table.dataset import Dataset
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
        many = n_categories > rules.many_valued * dataset.n_rows - rules.epsilon
        no_rows = np.empty(0, np.int32), np.empty(0, np.int64)
        self.data = Data(dataset.x, n_categories, ~many | many.all(), *no_rows)

    def grow(self, progress: Progress | None = None) -> Tree:
        tree = self._grow(self.rules, progress)
        lazy = self.rules.max_surrogates and not self.rules.all_surrogates
        return replace(tree, regrow=self.with_all_surrogates) if lazy else tree

    def with_all_surrogates(self) -> Tree:
        return self._complete_tree

    @cached_property
    def _complete_tree(self) -> Tree:
        return self._grow(self.rules._replace(all_surrogates=True), None)

    def sorted_rows(self, ids: Longs | None, weights: Floats | None = None) -> Rows:
        """These rows, or all, with their sorted lists."""
        x, y = self.dataset.x, self.dataset.y
        if ids is not None:
            x, y = x.take(ids, axis=1), y[ids]
        rows = Rows.empty(len(y), len(x))
        rows.ids[:] = np.arange(len(y)) if ids is None else ids
        rows.weights[:], rows.targets[:] = 1.0 if weights is None else weights, y
        lists = rows.lists.reshape(x.shape)
        if self.threads == 1 or x.size <= _WORTH_A_THREAD:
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
        rows = self.sorted_rows(None)
        if rules.snap_thresholds:
            firsts, starts = first_rows(rows.lists.reshape(self.dataset.x.shape))
            self.data = self.data._replace(first_rows=firsts, first_starts=starts)
        todo, parts = [self._job((), rows, None, rules, (-1, 0))], _Parts()
        del rows  # so that the stacks are freed with the last piece
        running: dict[Future[None], _Job] = {}
        with ThreadPoolExecutor(self.threads) as pool:
            while todo or running:
                if self.threads == 1:
                    done = [todo.pop()]
                    done[0].piece.advance()
                else:
                    todo.sort(key=lambda job: job.piece.size)
                    while todo and len(running) <= self.threads:
                        job = todo.pop()
                        running[pool.submit(job.piece.advance)] = job
                    futures = wait(running, return_when=FIRST_COMPLETED).done
                    done = [future.result() or running.pop(future) for future in futures]
                while done:
                    todo += self._after_turn(done.pop(), rules, parts)
                pieces = [job.piece for job in (*todo, *running.values())]
                parts.check_limits(pieces)
                if progress:
                    waiting = sum(piece.waiting_weight or piece.size for piece in pieces)
                    progress(max(0.0, 1 - waiting / self.dataset.n_rows))
        return parts.join(self.dataset, rules)

    def _job(
        self, path: Path, rows: Rows, spare: Rows | None, rules: Rules, slot: tuple[int, int]
    ) -> _Job:
        """Large nodes, and those on the way to an override, are split one at a time."""
        large = len(rows.lists) > max(_WORTH_A_THREAD, self.dataset.x.size / (2 * self.threads))
        request = Request(alone=self.threads > 1 and large and len(path) < 12)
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

    def _after_turn(self, job: _Job, rules: Rules, parts: "_Parts") -> list[_Job]:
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


class _Parts:
    """The finished pieces of one tree."""

    def __init__(self) -> None:
        self.outputs: list[Output] = []
        self.slots: list[tuple[int, int]] = []
        self.tree_bytes, self.fractional_cells, self.limits = 0, 0.0, limits()

    def add(self, piece: Piece, slot: tuple[int, int]) -> int:
        self.outputs.append(piece.result())
        self.slots.append(slot)
        self.tree_bytes += piece.tree_bytes
        self.fractional_cells += piece.tally["fractional_cells"]
        return len(self.outputs) - 1

    def check_limits(self, growing: list[Piece]) -> None:
        cells = self.fractional_cells + sum(piece.tally["fractional_cells"] for piece in growing)
        if cells > self.limits.fractional_cells:
            raise DataError("fit.too_many_fractions")
        if self.tree_bytes + sum(piece.tree_bytes for piece in growing) > self.limits.tree_mb * 1e6:
            raise DataError("fit.tree_too_large", limit=self.limits.tree_mb)

    def join(self, dataset: Dataset, rules: Rules) -> Tree:
        starts = np.cumsum([[0] * 5, *([len(a) for a in out] for out in self.outputs)], axis=0)
        for out, (nodes_at, _, groups_at, surrogates_at, _) in zip(
            self.outputs[1:], starts[1:], strict=False
        ):
            out.nodes["first_child"] += nodes_at
            out.nodes["group_start"] += groups_at
            out.nodes["surrogate_start"] += surrogates_at
            out.surrogates["group_start"] += groups_at
        nodes, values, groups, surrogates, _ = (
            arrays[0] if len(arrays) == 1 else np.concatenate(arrays, dtype=arrays[0].dtype)
            for arrays in zip(*self.outputs, strict=True)
        )
        for start, (part, node) in zip(starts[1:, 0], self.slots[1:], strict=False):
            slot = starts[part, 0] + node
            nodes["share"][start] = nodes["share"][slot]
            nodes[slot] = nodes[start]
        tree = Tree(
            *(dataset.schema, nodes, values, groups.copy(), surrogates.copy()),
            *(rules.strict, rules.fractional, dataset.unit),
        ).in_level_order()
        tree.nodes["origin"] = np.arange(len(tree))
        return tree
