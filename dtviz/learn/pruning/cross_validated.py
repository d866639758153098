"""The tuned preset's pruning: cross-validation chooses the tree's size and its shrinkage.

A tree is grown without each fold, and cut back to every size along its pruning path. The size
with the lowest squared error on the folds wins. For classes that is the Brier score: the squared
error of the probabilities. It rewards a split that finds a rare class, as counting errors cannot.
A single leaf is kept unless the tree beats it by one standard error.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtviz.dataset.encoding import Dataset
from dtviz.dataset.weights import mean_and_error, weighted_sum
from dtviz.kernels import Floats, Ints, Longs
from dtviz.learn.folds import deal
from dtviz.learn.options import Options
from dtviz.learn.progress import Progress
from dtviz.learn.pruning.cost_complexity import PruningPath
from dtviz.tree.arrays import Stop, Tree
from dtviz.tree.routing import main_leaves

N_FOLDS = 5
SHRINKAGES = (0.0, 5.0, 15.0, 40.0)
# Shrinkage nearly always helps, and the folds are too few to show where it does not. So a tree goes
# without only if its error is then lower by this factor, as on a table without noise.
_TO_GO_WITHOUT = 1.1
NEARLY_AS_GOOD = 0.001  # of a single leaf's error; a smaller tree this close to the best wins
_MOST_CELLS_IN_THREADS = 5_000_000  # each thread holds a copy of the rows


@dataclass(frozen=True, eq=False)
class _Fold:
    """The tree grown without a fold, and the fold's own rows."""

    path: PruningPath
    leaves: Ints
    targets: Floats
    weights: Floats  # with the counts and the costs
    counts: Floats

    @classmethod
    def of(cls, path: PruningPath, cases: Dataset, rows: Longs, costs: Floats | None) -> _Fold:
        leaves, _ = main_leaves(path.tree, cases.x.take(rows, axis=1))
        weights = cases.weights_with(costs)[rows]
        return cls(path, leaves, cases.y[rows], weights, cases.row_counts[rows])

    def total_errors(self, sizes: Longs, shrinkages: Sequence[float]) -> Floats:
        """(sizes, shrinkages), for the largest tree of the path within each size."""
        estimates, (weights, sums, squares) = self._estimates(shrinkages), self._sums
        as_leaf = (estimates * (weights[:, None, None] * estimates - 2 * sums[:, None])).sum(axis=2)
        below = np.transpose([self.path.tree.sum_over_children(one) for one in as_leaf.T])
        changes = np.concatenate([squares + as_leaf[:1], (below - as_leaf)[self.path.order]])
        return np.asarray(changes.cumsum(axis=0)[self.path.n_splits_within(sizes)])

    def row_errors(self, sizes: Sequence[int], shrinkage: float) -> Floats:
        """(sizes, rows)"""
        nodes = np.array([self.path.answering_nodes(size) for size in sizes])
        estimates = self._estimates([shrinkage])[nodes, 0]
        if self.path.tree.schema.task == "regression":
            return np.asarray((self.targets - self._origin - estimates[:, self.leaves, 0]) ** 2)
        errors = 1 - 2 * estimates + (estimates**2).sum(axis=2, keepdims=True)
        return np.asarray(errors[:, self.leaves, self.targets.astype(int)])

    @property
    def _origin(self) -> float:
        """A numeric target is measured from its mean, so that a large mean costs no precision."""
        return float(self.path.tree.values[0, 0])

    def _estimates(self, shrinkages: Sequence[float]) -> Floats:
        tree = self.path.tree
        if tree.schema.task == "regression":
            return tree.shrunk(shrinkages) - self._origin
        return tree.weighted_by_cost(tree.shrunk(shrinkages))

    @cached_property
    def _sums(self) -> tuple[Floats, Floats, float]:
        """The rows' weight and their sum of targets at each node, and their sum of squares."""
        tree, weights = self.path.tree, self.weights
        if tree.schema.task == "regression":
            deviations = self.targets - self._origin
            sums = np.bincount(self.leaves, weights * deviations, len(tree))
            squares = weighted_sum(deviations**2, weights)
        else:
            places = self.leaves * tree.values.shape[1] + self.targets.astype(int)
            sums, squares = np.bincount(places, weights, tree.values.size), weights.sum()
        at_leaves = np.bincount(self.leaves, weights, len(tree)), sums.reshape(len(tree), -1)
        at_nodes, sums_at_nodes = (tree.sum_over_leaves(one.astype(float)) for one in at_leaves)
        return at_nodes, sums_at_nodes, float(squares)


@dataclass(frozen=True, eq=False)
class Tuning:
    path: PruningPath  # of the tree grown on all the rows
    dataset: Dataset
    folds: list[_Fold]

    def sizes(self, options: Options) -> Longs:
        """The numbers of leaves to choose from, ascending."""
        sizes = self.path.sizes
        return sizes[: max((sizes <= (options.max_leaves or sizes[-1])).sum(), 1)]

    def errors(self, sizes: Longs, shrinkages: Sequence[float]) -> Floats:
        """(shrinkages, sizes) of mean squared errors on the folds."""
        totals = sum(fold.total_errors(sizes, shrinkages) for fold in self.folds)
        return np.transpose(totals / self._weights.sum())

    def choice(self, options: Options) -> tuple[int, float]:
        """The number of leaves and the shrinkage. Either may be fixed by the options."""
        sizes = self.sizes(options)
        shrinkages = SHRINKAGES if options.shrinkage is None else (options.shrinkage,)
        errors = self.errors(sizes, shrinkages)
        margin = NEARLY_AS_GOOD * errors[0, 0]
        errors[0] *= _TO_GO_WITHOUT if options.shrinkage is None else 1.0
        step = int((errors.min(axis=0) <= errors.min() + margin).argmax())
        if options.leaves is not None:
            step = max(int((sizes <= options.leaves).sum()) - 1, 0)
        shrinkage = shrinkages[errors[:, step].argmin()]
        if options.leaves is None and step:
            lead, noise = self.lead_over(int(sizes[0]), int(sizes[step]), shrinkage)
            step = step if lead > noise else 0
        return int(sizes[step]), shrinkage if sizes[step] > 1 else 0.0

    def lead_over(self, smaller: int, size: int, shrinkage: float) -> tuple[float, float]:
        """By how much a size lowers the mean squared error, and the standard error of that."""
        before, after = np.hstack([f.row_errors((smaller, size), shrinkage) for f in self.folds])
        return mean_and_error(before - after, self._weights, self._counts)

    def error_of(self, size: int, shrinkage: float) -> tuple[float, float]:
        """The mean squared error on the folds, and its standard error."""
        errors = np.concatenate([fold.row_errors([size], shrinkage)[0] for fold in self.folds])
        return mean_and_error(errors, self._weights, self._counts)

    def training_errors(self, sizes: Longs, shrinkage: float) -> Floats:
        own = _Fold.of(
            self.path, self.dataset, np.arange(self.dataset.n_rows), self.path.tree.costs
        )
        return np.asarray(own.total_errors(sizes, [shrinkage])[:, 0] / own.weights.sum())

    def tree(self, options: Options) -> Tree:
        size, shrinkage = self.choice(options)
        stop = Stop.CROSS_VALIDATED if options.leaves is None else Stop.MAX_LEAVES
        return replace(self.path.within(size, stop), shrinkage=shrinkage)

    @cached_property
    def _weights(self) -> Floats:
        return np.concatenate([fold.weights for fold in self.folds])

    @cached_property
    def _counts(self) -> Floats:
        return np.concatenate([fold.counts for fold in self.folds])


def tune(
    grown: Tree,
    dataset: Dataset,
    grow: Callable[[Dataset], Tree],
    threads: int,
    progress: Progress | None,
) -> Tuning:
    """``grow`` gives the unpruned tree of some of the rows."""
    dealt = deal(dataset, N_FOLDS)

    def without(fold: int) -> _Fold:
        # A single leaf has only one size, so there is no need to grow the others.
        tree = grow(dealt.training(fold)) if len(grown) > 1 else grown
        return _Fold.of(PruningPath.by_gain(tree), dealt.cases, dealt.held_out(fold), grown.costs)

    folds: list[_Fold] = []
    in_threads = threads > 1 and dataset.x.size <= _MOST_CELLS_IN_THREADS
    with ThreadPoolExecutor(threads) as pool:
        for fold in (pool.map if in_threads else map)(without, range(len(dealt))):
            folds.append(fold)
            if progress:
                progress(len(folds) / len(dealt))
    return Tuning(PruningPath.by_gain(grown), dataset, folds)
