"""Whole trees on resamples: grown like the real one to compare, or in full to be averaged."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from dtviz.analysis.evaluating.evaluation import Evaluation, class_of_interest, guess_of
from dtviz.analysis.explaining.cautions import copied_rows
from dtviz.analysis.stability.bootstrap import Bootstrap, Resampling
from dtviz.dataset.copies import EqualRows
from dtviz.dataset.encoding import Dataset
from dtviz.kernels import Floats, Longs
from dtviz.learn.fitting import Fit, Refitter
from dtviz.learn.options import Options
from dtviz.tree.arrays import Tree
from dtviz.tree.routing import predict_outputs

N_TREES, N_EXAMPLES = 100, 5
_SCORED_AT = (1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 75)  # trees, and at every hundred


class ResampledTrees(Resampling[Tree]):
    """Trees by the fit's own settings. Only the first few are kept."""

    def __init__(self, fit: Fit, n_trees: int = N_TREES) -> None:
        super().__init__(n_trees, fit.threads)
        self._fit, self._uses = fit, np.zeros(len(fit.tree.schema.features))
        self.examples: list[Tree] = []

    @property
    def used(self) -> pd.Series[float]:
        """For each feature, the share of the trees that split on it. The highest comes first."""
        shares = pd.Series(self._uses / self.done, self._fit.tree.schema.names)
        return shares.sort_values(ascending=False, kind="stable")

    @property
    def has_fixed_size(self) -> bool:
        """A resample repeats rows, so rows held out of it could not choose a size fairly."""
        return self._fit.options.prune in ("cross-validation", "holdout", "holdout-pre")

    def _prepare(self) -> Callable[[int], Tree]:
        fit, options = self._fit, _on_one_thread(self._fit)
        if self.has_fixed_size:
            options = replace(options, prune=None, validation=None, max_leaves=fit.tree.n_leaves)
        bootstrap = Bootstrap(fit.source, copies_together=bool(copied_rows(fit.source)))
        refitter = Refitter(fit)

        def grow(number: int) -> Tree:
            rows = fit.source.with_counts(bootstrap.draw(number)[0])
            return replace(refitter.fit(rows, options=options).tree, shrinkage=fit.tree.shrinkage)

        return grow

    def _add(self, result: Tree) -> None:
        self._uses[result.asked] += 1
        if len(self.examples) < N_EXAMPLES:
            self.examples.append(result)


class Bagging(Resampling[tuple[Longs, Floats]]):
    """Averages full trees, and scores each case by the trees whose resample left it out.

    A tree is dropped once it has predicted, so the memory does not grow with their number.
    """

    def __init__(self, fit: Fit, n_trees: int = N_TREES) -> None:
        super().__init__(n_trees, fit.threads)
        # By the rule of the folds, since this score stands beside a cross-validated one.
        together = EqualRows(fit.source).are_copies
        self._fit, self._bootstrap = fit, Bootstrap(fit.source, copies_together=together)
        n_cases = len(self._bootstrap.rows)
        self._sums, self._votes = np.zeros((n_cases, fit.tree.values.shape[1])), np.zeros(n_cases)
        self.scores: dict[int, dict[str, float]] = {}  # out of bag, by the number of trees
        self.evaluation: Evaluation | None = None  # behind the last of those

    def _prepare(self) -> Callable[[int], tuple[Longs, Floats]]:
        source, bootstrap, refitter = self._fit.source, self._bootstrap, Refitter(self._fit)
        options = full_tree_options(self._fit)

        def predict_left_out(number: int) -> tuple[Longs, Floats]:
            counts, is_left_out = bootstrap.draw(number)
            tree = refitter.fit(source.with_counts(counts), options=options, by_hand={}).tree
            cases = np.flatnonzero(is_left_out)
            return cases, predict_outputs(tree, source.x.take(bootstrap.rows[cases], axis=1))

        return predict_left_out

    def _add(self, result: tuple[Longs, Floats]) -> None:
        cases, outputs = result
        self._sums[cases] = self._sums.take(cases, axis=0) + outputs  # quicker than +=
        self._votes[cases] += 1
        count = self.done + 1
        if (count in _SCORED_AT or count % 100 == 0 or count == self.total) and self._votes.any():
            self.evaluation = self._evaluate()
            self.scores = self.scores | {count: self.evaluation.scores}

    def _evaluate(self) -> Evaluation:
        tree, cases = self._fit.tree, np.flatnonzero(self._votes)
        outputs = self._sums[cases] / self._votes[cases, None]
        rows: Dataset = self._fit.source.only([]).take(self._bootstrap.rows[cases])
        rows = replace(rows, counts=self._bootstrap.counts[cases])
        answers = tree.decide(outputs), outputs[:, class_of_interest(tree) or 0].copy()
        groups = np.zeros(len(cases), np.int64)
        return Evaluation("test", tree, rows, *answers, groups, guess_of(self._fit))


def full_tree_options(fit: Fit) -> Options:
    """The fit's algorithm, with no pruning and no limit on size."""
    return replace(
        _on_one_thread(fit),
        prune=None,
        validation=None,
        collapse=False,
        split_penalty=False,
        max_depth=None,
        max_leaves=None,
        min_gain=None,
        min_samples_split=2,
        # Fractional rows could be divided without end.
        min_samples_leaf=min(fit.options.min_samples_leaf or 1, 1 + fit.config.fractional),
    )


def _on_one_thread(fit: Fit) -> Options:
    """The trees share the threads among them. Without gaps they need no surrogates."""
    surrogates = fit.options.max_surrogates if np.isnan(fit.source.x).any() else 0
    return replace(fit.options, threads=1, max_surrogates=surrogates)
