"""Error against tree size, along the cost-complexity path or over C4.5's confidence."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from dtviz.analysis.evaluating.evaluation import fold_fits, folds_of, row_losses
from dtviz.analysis.evaluating.metrics import root_of
from dtviz.dataset.weights import weighted_sum
from dtviz.learn.fitting import Fit, learn, prune
from dtviz.learn.progress import Progress
from dtviz.learn.pruning.cost_complexity import PruningPath
from dtviz.learn.pruning.cross_validated import Tuning
from dtviz.learn.pruning.holdout import apply_decisions
from dtviz.tree.arrays import Tree

_MOST_STEPS = 48
_CONFIDENCES = (0.0001, 0.001, 0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.35, 0.5)


@dataclass(frozen=True, eq=False)
class PruningCurve:
    """``steps`` has a row for each tree from the smallest up: the option's ``value``, ``leaves``,
    and the ``training`` and ``held_out`` error per row, with the latter's ``standard_error``.

    Breiman's cross-validation gives every fold the same α for each row. A fit with that ``cp``
    takes α from its own root instead, and its held-out error is ``in_use``.
    """

    unpruned: Fit
    kind: str
    option: str
    steps: pd.DataFrame
    chosen: int | None = None  # the step that tuning took

    @property
    def is_tuning(self) -> bool:
        return self.chosen is not None

    @property
    def choice(self) -> int:
        """The one-standard-error rule: the smallest tree that is as good as the best, or nearly."""
        if self.chosen is not None:
            return self.chosen
        errors = self.steps["held_out"].to_numpy()
        bar = errors.min() + self.steps["standard_error"].iloc[errors.argmin()]
        return int((errors <= bar * (1 + 1e-12)).argmax())

    @property
    def readable_steps(self) -> pd.DataFrame:
        """With squared errors as their roots, in the target's own unit like every other score."""
        steps = self.steps
        if self.unpruned.tree.schema.task != "regression":
            return steps
        roots = steps.assign(training=steps["training"] ** 0.5, in_use=steps["in_use"] ** 0.5)
        roots[["held_out", "standard_error"]] = list(
            map(root_of, steps["held_out"], steps["standard_error"], strict=True)
        )
        return roots

    def options_at(self, step: int) -> dict[str, Any]:
        return {"prune": self.kind, self.option: self.steps["value"].iloc[step].item()}

    def fit_at(self, step: int) -> Fit:
        return prune(self.unpruned, replace(self.unpruned.options, **self.options_at(step)))


def curve_of(fit: Fit, kind: str, progress: Progress | None = None) -> PruningCurve:
    if kind == "cross-validation" and fit.tuning:
        return tuning_curve(fit, fit.tuning)
    trace = confidence_curve if kind == "error" else cost_complexity_curve
    return trace(without_pruning(fit, progress), progress)


def without_pruning(fit: Fit, progress: Progress | None = None) -> Fit:
    """The fit's tree in full, grown again only if pruning held its growth or some rows back."""
    options = replace(fit.options, prune=None, max_leaves=None, validation=None)
    if fit.options.config(len(fit.source.x)) != options.config(len(fit.source.x)) or fit.held_out:
        return learn(fit.source, options, progress)
    return prune(fit, options)


def cost_complexity_curve(unpruned: Fit, progress: Progress | None = None) -> PruningCurve:
    cost = unpruned.options.cost
    path = PruningPath.by_cost(unpruned.tree, cost)
    lowest = path.steps["alpha"].to_numpy()
    highest = np.append(10 * lowest[0], lowest[:-1])
    # A step's tree is the best over a range of α, and is judged at the middle of that range.
    middles = np.sqrt(lowest) * np.sqrt(highest)
    middles[0] = highest[0]
    kept = _spread_out(len(lowest))
    root_cost = path.root_cost or 1.0
    values = [_short_between(lowest[i] / root_cost, highest[i] / root_cost) for i in kept]

    def trees(fit: Fit) -> Iterator[Tree]:
        tree, share = fit.tree, fit.dataset.n_cases / unpruned.dataset.n_cases
        for step in kept[::-1]:
            alpha = lowest[step] if fit is unpruned else middles[step] * share
            yield (tree := PruningPath.by_cost(tree, cost).at(alpha))

    def in_use(fit: Fit) -> Iterator[Tree]:
        own = PruningPath.by_cost(fit.tree, cost)
        return (own.at(cp * own.root_cost) for cp in values[::-1])

    steps = _steps(unpruned, values, trees, progress, in_use)
    return PruningCurve(unpruned, "cost-complexity", "cp", steps)


def confidence_curve(unpruned: Fit, progress: Progress | None = None) -> PruningCurve:
    def trees(fit: Fit) -> Iterator[Tree]:
        ways = (replace(fit.options, prune="error", confidence=c) for c in _CONFIDENCES[::-1])
        with ThreadPoolExecutor(fit.threads) as pool:
            each = pool.map if fit.threads > 1 else map
            yield from (pruned.tree for pruned in each(partial(prune, fit), ways))

    steps = _steps(unpruned, _CONFIDENCES, trees, progress)
    # Of the values that give the same tree, the one nearest the usual 0.25 stands for them.
    nearest_first = steps.iloc[(steps["value"] - 0.25).abs().argsort(kind="stable")]
    steps = nearest_first.drop_duplicates(["leaves", "training"]).sort_values(["leaves", "value"])
    return PruningCurve(unpruned, "error", "confidence", steps.reset_index(drop=True))


def tuning_curve(fit: Fit, tuning: Tuning) -> PruningCurve:
    """The curve that chose a tuned tree's size. For classes, its error is the Brier score."""
    options = replace(fit.options, leaves=None)
    size, shrinkage = tuning.choice(options)
    sizes = tuning.sizes(options)
    sizes = np.union1d(sizes[_spread_out(len(sizes))], [size])
    held_out = [tuning.error_of(leaves, shrinkage) for leaves in sizes.tolist()]
    steps = pd.DataFrame(held_out, columns=["held_out", "standard_error"])
    steps["training"] = tuning.training_errors(sizes, shrinkage)
    steps = steps.assign(leaves=sizes, value=sizes, in_use=steps["held_out"])
    return PruningCurve(fit, "cross-validation", "leaves", steps, int(sizes.searchsorted(size)))


def first_decisions(fit: Fit, count: int) -> Tree:
    """The tree when holdout pruning has made only so many of its decisions."""
    if fit.decisions is None:
        return fit.tree
    tree = prune(fit, replace(fit.options, prune=None, max_leaves=None)).tree
    made = fit.decisions[:count].copy()
    made["node"] = np.searchsorted(tree.nodes["origin"], made["node"])
    return apply_decisions(tree, made)


def _steps(
    unpruned: Fit,
    values: Iterable[float],
    trees: Callable[[Fit], Iterator[Tree]],
    progress: Progress | None,
    in_use: Callable[[Fit], Iterator[Tree]] | None = None,
) -> pd.DataFrame:
    """``trees`` gives a fit's tree for each of the values, from the last to the first. So does
    ``in_use``, if fitting with those values would give other trees."""
    costs, dealt = unpruned.tree.costs, folds_of(unpruned.source)
    weights = unpruned.dataset.weights_with(costs)
    sizes = [
        (tree.n_leaves, np.average(row_losses(tree, unpruned.dataset), weights=weights))
        for tree in trees(unpruned)
    ]
    weights = dealt.cases.weights_with(costs)
    shares = weights / weights.sum()
    unit = unpruned.tree.spread**2 or 1.0  # so that the squares of squared errors cannot overflow
    # For each step: the mean loss, the sums that its standard error needs, and the loss in use.
    means, crossed, squares, others = np.zeros((4, len(sizes)))
    for left_out, fit in fold_fits(unpruned, dealt, progress):
        held_out, share = dealt.cases.take(left_out), shares[left_out]
        spread = share**2 / dealt.counts[left_out]
        pairs = zip(trees(fit), in_use(fit) if in_use else repeat(None), strict=False)
        for step, (tree, other) in enumerate(pairs):
            loss = row_losses(tree, held_out) / unit
            means[step] += weighted_sum(loss, share)
            crossed[step] += weighted_sum(loss, spread)
            squares[step] += weighted_sum(loss**2, spread)
            # Of one fold's trees, each is a part of the next, so the same size is the same tree.
            if other is not None and len(other) != len(tree):
                loss = row_losses(other, held_out) / unit
            others[step] += weighted_sum(loss, share)
    variances = squares - 2 * means * crossed + means**2 * (shares**2 / dealt.counts).sum()
    steps = pd.DataFrame(sizes, columns=["leaves", "training"])
    steps = steps.assign(
        held_out=means * unit, standard_error=variances.clip(0) ** 0.5 * unit, in_use=others * unit
    )
    return steps.iloc[::-1].reset_index(drop=True).assign(value=list(values))


def _spread_out(count: int) -> list[int]:
    """All of a short path; of a long one the smallest trees, and ever fewer of the larger."""
    if count <= _MOST_STEPS:
        return list(range(count))
    later = np.geomspace(_MOST_STEPS // 2, count - 1, _MOST_STEPS // 2).round().astype(int)
    return sorted({*range(_MOST_STEPS // 2), *later.tolist()})


def _short_between(low: float, high: float) -> float:
    """A number of few digits from ``low`` up to, but short of, ``high``."""
    middle = float(np.sqrt(low * high))
    shorter = (float(f"{middle:.{digits}g}") for digits in range(1, 12))
    return next((value for value in shorter if low <= value < high - 2e-9), float(low))
